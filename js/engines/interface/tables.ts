/** A save as both engines give and take it: core/saves/tables.hpp, with rows in place of columns. */

import { checkLimit, LIMITS } from '../../define/limits.ts';
import type { PropertyPlan, Stored } from '../../define/plan.ts';
import type { Shape } from '../../define/versions.ts';
import type { TABLE_KINDS } from '../../generated/enums.ts';

export type TableKind = (typeof TABLE_KINDS)[number];

/** The kinds that follow a rule's table, in the order of the core's `CursorKind`. */
export const CURSOR_KINDS = ['added', 'changed', 'removed', 'events'] as const;

/** docs/save-format.md says what each kind holds. */
export interface SavedTable {
  readonly kind: TableKind;
  readonly name: string;
  readonly numbers: readonly number[];
  /** One for each row. */
  readonly ids: readonly number[];
  /** For a kind with values. A table on its way into an engine has that world's own `DataPlan`. */
  readonly shape: Shape;
  /** In a save, an object is its text: see objects.ts. */
  readonly rows: readonly (readonly Stored[])[];
}

const NO_FIELDS: Shape = { fields: [], properties: [] };

export const savedTable = (
  kind: TableKind,
  name: string,
  numbers: SavedTable['numbers'],
  ids: SavedTable['ids'] = [],
  shape = NO_FIELDS,
  rows: SavedTable['rows'] = [],
): SavedTable => ({ kind, name, numbers, ids, shape, rows });

/** Those that a save holds: all but transient objects. */
export const savedProperties = ({ fields, properties }: Shape): PropertyPlan[] =>
  properties.filter(({ first }) => fields[first].saving !== 'transient');

/** Each row counts one value, and one for each field. */
export const countValues = (rows: number, { fields }: Shape = NO_FIELDS) =>
  rows * (1 + fields.filter(({ saving }) => saving !== 'transient').length);

export function checkFitsJson(values: number): void {
  checkLimit(values, LIMITS.jsonValues, "a save's JSON form", 'values');
}

const HALF = 2 ** 32;

/** A seed's low and high 32 bits, in two's complement. */
export const splitSeed = (seed: number) => [seed >>> 0, Math.floor(seed / HALF) >>> 0];
export const joinSeed = ([low = 0, high = 0]: readonly number[]) => low + (high | 0) * HALF;
