/** A scene described once, for every engine: its entities, their history, and its systems. */

import type { Entity as BecsyEntity, ComponentType } from '@lastolivegames/becsy';
import type { Component, Rule } from 'precept-ecr';
import type { Loop } from '../runs.ts';

export type Values = Record<string, number>;

/** A component. The other engines know it by its key in `Workload.parts`. */
export interface Part {
  readonly component: Component;
  readonly type: 'f32' | 'i32';
  /** A new object with the starting values of the entity with this index. */
  readonly of: (index: number) => Values;
}

/** Entities are known by their indices, from 0 up to `Population.count`. */
export type Step =
  | { readonly spawn: Uint32Array }
  | { readonly destroy: Uint32Array }
  | { readonly add: Uint32Array; readonly part: string };

export interface Population {
  readonly count: number;
  /** The parts that an entity is spawned with. Equal lists are one array. */
  readonly shapeOf: (index: number) => readonly string[];
  /** What happens before the first tick. */
  readonly history: readonly Step[];
}

/** By part, field and the entity's id. */
export type Columns = Record<string, Record<string, Record<number, number>>>;
export type IdList = ArrayLike<number>;
export type BecsyTypes = Record<string, ComponentType<Values>>;

/**
 * A system that updates values, in each style of storage. Every one has loops of its own, as in a
 * real program: V8 would compile a loop that several systems shared for none of them.
 */
export interface System {
  readonly needs: readonly string[];
  /** For arrays by id. `at` gives the id at a place in the list, and is inlined. */
  columns(columns: Columns, at: (list: IdList, place: number) => number): Loop<IdList>;
  readonly miniplex: Loop<readonly Record<string, Values>[]>;
  becsy(types: BecsyTypes): Loop<readonly BecsyEntity[]>;
}

export interface Workload {
  readonly parts: Readonly<Record<string, Part>>;
  readonly populate: (entities: number) => Population;
  readonly rules: readonly Rule[];
  /** The same as the rules, unless the workload is structural. */
  readonly systems: readonly System[];
  /**
   * For the parts `a` and `b`, which have a `value`. `cycle` destroys every holder of `b`, then spawns
   * one for each holder of `a`, with its value. `add-remove` takes `b` away, then adds it to those.
   */
  readonly structural?: 'cycle' | 'add-remove';
}

/** An engine that holds a workload. Only the function that `start` returns is timed. */
export interface Driver<Handle> {
  spawn(indices: Uint32Array): ArrayLike<Handle>;
  add(entity: Handle, part: string, values: Values): void;
  destroy(entity: Handle): void;
  /** Follows the history, and gives the tick. */
  start(): () => unknown;
  read(entity: Handle, part: string): Values | undefined;
  /** In a structural workload, the value of each `b`. */
  made?(): ArrayLike<number>;
}

/** Single calls from outside any system, on entities that have a position. */
export interface Calls<Handle> {
  spawn(x: number, y: number): Handle;
  /** The sum of the coordinates. */
  get(entity: Handle): number;
  set(entity: Handle, x: number, y: number): void;
  destroy(entity: Handle): void;
  count(): number;
}

export const fieldsOf = (part: Part) => Object.keys(part.of(0));

export function mapParts<T>(
  { parts }: Workload,
  make: (part: Part, name: string) => T,
): Record<string, T> {
  return Object.fromEntries(Object.entries(parts).map(([name, part]) => [name, make(part, name)]));
}

/** The most entities that are alive at once. */
export const peakOf = (workload: Workload, { count }: Population) =>
  workload.structural === 'cycle' ? 2 * count : count;
