/** The interface between a simulation and its state. See docs/stores.md. */

import type { Storage, Stored } from '../../define/plan.ts';

/** A table's structure. It says nothing of what the simulation does with the table. */
export interface TableShape {
  /** For people; two tables may share one. */
  readonly name: string;
  /** An array has one field for each element. */
  readonly fields: readonly {
    readonly name: string;
    /** A list is a string. */
    readonly type: Storage | 'string' | 'object' | 'buffer';
  }[];
}

/** A value for each field of a table, already converted to its type. A row is never altered. */
export type Row = readonly Stored[];

/** `table` is a number from `define`. `entity` is a created one, or 0 for the world's own rows. */
export type StoreCommand =
  | { readonly type: 'create'; readonly entity: number }
  /** Removes the entity's rows too. */
  | { readonly type: 'destroy'; readonly entity: number }
  /** Adds the row, or replaces one that differs from it. */
  | { readonly type: 'put'; readonly entity: number; readonly table: number; readonly row: Row }
  /** The row is present. */
  | { readonly type: 'remove'; readonly entity: number; readonly table: number };

/** The tables in which an entity must, and must not, have a row. */
export interface TableFilter {
  readonly required: readonly number[];
  readonly excluded: readonly number[];
  /** An entity needs a row in one table of each. */
  readonly anyOf: readonly (readonly number[])[];
}

/** The entities that match a filter, as they are whenever it is asked. It never has entity 0. */
export interface ObservedQuery {
  /** Whether the entity matches now. */
  includes(entity: number): boolean;
  /** By rising slot, which is `(entity - 1) % 2 ** 26`. The array is never altered afterwards. */
  entities(): readonly number[];
}

/** `before` is `undefined` for a row that was added, and `after` for one that was removed. */
export type RowObserver = (entity: number, before: Row | undefined, after: Row | undefined) => void;

/**
 * Holds one world's entities and rows: commands go in, and observed queries and changes come out.
 *
 * **Every member is unstable**: it may change in any release. Passing `objectStore()` to
 * `createWorld` is stable.
 */
export interface Store {
  /**
   * Makes an empty table, and returns its number.
   * @unstable
   */
  define(shape: TableShape): number;
  /**
   * Gives a table other fields. A `put` follows for each row that the change affects.
   * @unstable
   */
  redefine(table: number, shape: TableShape): void;
  /**
   * Carries out a command, and tells the observers of each row that it affects before it returns.
   * @unstable
   */
  apply(command: StoreCommand): void;
  /**
   * `entity` may be any number.
   * @unstable
   */
  read(entity: number, table: number): Row | undefined;
  /**
   * Gives a live result, which needs no closing.
   * @unstable
   */
  query(filter: TableFilter): ObservedQuery;
  /**
   * Reports every later change of the table's rows, until the function returned is called. An
   * observer gives no commands.
   * @unstable
   */
  observe(table: number, observer: RowObserver): () => void;
  /**
   * Forgets every table, entity and observer, as its world is disposed.
   * @unstable
   */
  clear(): void;
}
