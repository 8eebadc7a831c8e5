/** The public part of this folder. The engine imports the rest from the files themselves. */

export { archetype, type Archetype, type Overrides, type Parts } from './archetype.ts';
export { by, distinct, near, parentsFirst, same } from './combine.ts';
export type { Constraint, Direction, NearOptions, Order } from './combine.ts';
export type { Commands } from './command-types.ts';
export { buffer, list } from './container-fields.ts';
export type { BufferChanges, BufferField, ListField } from './container-fields.ts';
export type { EntityListField, ListFieldType, ReadonlyBuffer } from './container-fields.ts';
export { component, event, LoadGame, resource, SaveGame, Time } from './data.ts';
export type {
  Component,
  ComponentOptions,
  Definition,
  EventDefinition,
  EventOptions,
  Initial,
  ReadonlyResource,
  Resource,
  ResourceOptions,
  ValueOf,
} from './data.ts';
export { array, bool, entity, f32, f64, i16, i32, i8, object, oneOf } from './fields.ts';
export { string, u16, u32, u8 } from './fields.ts';
export type { ArrayField, ArrayFieldType, EntityFieldType, ObjectField } from './fields.ts';
export type { Columns, Field, Fields, FieldType, FloatType, Update, Values } from './fields.ts';
export type { ColumnUpdate } from './fields.ts';
export { fresh, type Fresh } from './fresh.ts';
export type { BulkSpawnable, Spawnable } from './initial.ts';
export type { BodyInput, Lookup, NewEntities, RandomSource, WhenInput } from './input-types.ts';
export { all, each, follow, lookup, removed, view } from './nesting.ts';
export type { ListOptions, Removed, Source, ViewOptions } from './nesting.ts';
export type { Precision, Quantising, RunMode } from './plan.ts';
export { rule, type Rule, type RuleOptions } from './rule.ts';
export { ruleSet, type RuleSet, type SetCondition } from './rule-set.ts';
export { added, anyOf, changed, check, emits, Entity, has, local, maybe } from './terms.ts';
export { not, Random, read, spawns, updated, write } from './terms.ts';
export type { Query, Term } from './terms.ts';
export type { ObjectOptions } from './fields.ts';
export type { ObjectCodec } from './plan.ts';
