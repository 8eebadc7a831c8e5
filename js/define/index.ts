/** The public part of this folder. The engine imports the rest from the files themselves. */

export { archetype, type Archetype, type Overrides } from './archetype.ts';
export type { Commands } from './command-types.ts';
export { component, resource, Time } from './data.ts';
export type {
  Component,
  Definition,
  Initial,
  ReadonlyResource,
  Resource,
  ValueOf,
} from './data.ts';
export { bool, f32, f64, i16, i32, i8, oneOf, u16, u32, u8 } from './fields.ts';
export type { Columns, Field, Fields, FieldType, Update, Values } from './fields.ts';
export type { BulkSpawnable, Spawnable } from './initial.ts';
export type { BodyInput, RandomSource, WhenInput } from './input-types.ts';
export type { Precision, RunMode } from './plan.ts';
export { rule, type Rule } from './rule.ts';
export { check, Entity, has, maybe, not, Random, read, spawns, write } from './terms.ts';
export type { Query, Term } from './terms.ts';
