/** From the arguments of `spawn` and `spawnMany` to components with checked, stored values. */

import { PreceptError } from '../errors.ts';
import { PARTS } from './brand.ts';
import { describe } from './describe.ts';
import { isFresh, resolveFresh } from './fresh.ts';
import { fixedPart, singleValues, type BulkSpawnable, type InitialPart } from './initial.ts';
import type { Boxed, DataPlan, Stored } from './plan.ts';
import { encodeColumns, type Column, type HandleColumn, type PossibleColumn } from './values.ts';
import { convertInitial, findProperty, noPlace } from './versions.ts';

/** One value for every entity, or a column; `isColumnLike` tells which. */
export type BulkValue = Stored | Column | HandleColumn;

export interface SpawnPart<Value = Stored> {
  readonly component: DataPlan;
  /** One for each of the component's fields. */
  readonly values: readonly Value[];
}

/** Gives a world's present version of a definition, which a hot reload may have replaced. */
export interface Versioned {
  current(plan: DataPlan): DataPlan;
}

function upToDate(part: InitialPart, component: DataPlan): InitialPart {
  const columns = part.columns?.map(([{ name }, column]): PossibleColumn => {
    const property = findProperty(component, name);
    if (property === undefined) throw noPlace(component, name);
    return [property, column];
  });
  const values = convertInitial(part.component, part.values, component, part.given);
  return { ...part, component, values, columns };
}

function partsOf(call: string, spawnable: unknown): readonly InitialPart[] {
  const parts = (spawnable as BulkSpawnable | null | undefined)?.[PARTS];
  if (parts !== undefined) return parts;
  throw new PreceptError(
    'invalid-argument',
    `${call}() takes components and archetypes, bare or called with values, ` +
      `but got ${describe(spawnable)}`,
  );
}

const givenTwice = (call: string, { name }: DataPlan) =>
  new PreceptError(
    'invalid-argument',
    `${call}() was given ${name} twice; ` +
      'to change a part of an archetype, call the archetype with overrides',
  );

/** Every spawn comes here, so its loops have no iterator or closure to allocate. */
function collectParts(
  call: string,
  spawnables: readonly unknown[],
  world: Versioned | undefined,
): InitialPart[] {
  const collected = new Array<InitialPart>(spawnables.length);
  let count = 0;
  for (let at = 0; at < spawnables.length; at++) {
    const parts = partsOf(call, spawnables[at]);
    for (let index = 0; index < parts.length; index++) {
      const given = parts[index];
      const component = world ? world.current(given.component) : given.component;
      const part = component === given.component ? given : upToDate(given, component);
      for (let earlier = 0; earlier < count; earlier++) {
        if (collected[earlier].component === component) throw givenTwice(call, component);
      }
      collected[count++] = part;
    }
  }
  // An archetype may have no parts left.
  if (count < collected.length) collected.length = count;
  return collected;
}

const isReady = ({ component, columns, values }: InitialPart) =>
  columns === undefined && (component.hasOnlyNumbers || !values.some(isFresh));

const madeReady = (part: InitialPart) =>
  fixedPart(part.component, singleValues(part).map(resolveFresh));

export function spawnParts(spawnables: readonly unknown[], world?: Versioned): SpawnPart[] {
  const parts = collectParts('spawn', spawnables, world);
  for (let at = 0; at < parts.length; at++) {
    if (!isReady(parts[at])) parts[at] = madeReady(parts[at]);
  }
  return parts;
}

/** Checks columns for `count` entities, and stores them in `values`, which go by field. */
export function putColumns(
  component: DataPlan,
  count: number,
  columns: readonly PossibleColumn[],
  values: (BulkValue | undefined)[],
): void {
  for (let at = 0; at < columns.length; at++) {
    const property = columns[at][0];
    const source = columns[at][1];
    const { name, first, length } = property;
    if (source.length !== count * (length ?? 1)) {
      throw new PreceptError(
        'invalid-value',
        `${component.name}.${name} has a column of length ${String(source.length)}, ` +
          `but the count is ${String(count)}` +
          (length === undefined ? '' : ` and each entity takes ${String(length)}`),
      );
    }
    const encoded = encodeColumns(component, property, source);
    for (let index = 0; index < encoded.length; index++) values[first + index] = encoded[index];
  }
}

/** Each column has `count` values and its field's storage, and may be the caller's own array. */
export function spawnManyParts(
  count: number,
  spawnables: readonly unknown[],
  world?: Versioned,
): SpawnPart<BulkValue>[] {
  return collectParts('spawnMany', spawnables, world).map(({ component, values, columns }) => {
    const bulk: BulkValue[] = [...values];
    putColumns(component, count, columns ?? [], bulk);
    const column = (value: Boxed) => Array.from({ length: count }, () => resolveFresh(value));
    return { component, values: bulk.map((value) => (isFresh(value) ? column(value) : value)) };
  });
}
