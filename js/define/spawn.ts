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
  if (component === part.component) return part;
  const columns = part.columns?.map(([{ name }, column]): PossibleColumn => {
    const property = findProperty(component, name);
    if (property === undefined) throw noPlace(component, name);
    return [property, column];
  });
  const values = convertInitial(part.component, part.values, component, part.given);
  return { ...part, component, values, columns };
}

function collectParts(
  call: string,
  spawnables: readonly unknown[],
  world: Versioned | undefined,
): InitialPart[] {
  const collected: InitialPart[] = [];
  for (const spawnable of spawnables) {
    const parts = (spawnable as BulkSpawnable | null | undefined)?.[PARTS];
    if (parts === undefined) {
      throw new PreceptError(
        'invalid-argument',
        `${call}() takes components and archetypes, bare or called with values, ` +
          `but got ${describe(spawnable)}`,
      );
    }
    for (const given of parts) {
      const part = world ? upToDate(given, world.current(given.component)) : given;
      if (collected.some(({ component }) => component === part.component)) {
        throw new PreceptError(
          'invalid-argument',
          `${call}() was given ${part.component.name} twice; ` +
            'to change a part of an archetype, call the archetype with overrides',
        );
      }
      collected.push(part);
    }
  }
  return collected;
}

export function spawnParts(spawnables: readonly unknown[], world?: Versioned): SpawnPart[] {
  const parts = collectParts('spawn', spawnables, world);
  return parts.some((part) => part.columns || part.values.some(isFresh))
    ? parts.map((part) => fixedPart(part.component, singleValues(part).map(resolveFresh)))
    : parts;
}

/** Checks columns for `count` entities, and stores them in `values`, which go by field. */
export function putColumns(
  component: DataPlan,
  count: number,
  columns: readonly PossibleColumn[],
  values: (BulkValue | undefined)[],
): void {
  for (const [property, source] of columns) {
    const { name, first, length } = property;
    if (source.length !== count * (length ?? 1)) {
      throw new PreceptError(
        'invalid-value',
        `${component.name}.${name} has a column of length ${String(source.length)}, ` +
          `but the count is ${String(count)}` +
          (length === undefined ? '' : ` and each entity takes ${String(length)}`),
      );
    }
    values.splice(first, length ?? 1, ...encodeColumns(component, property, source));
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
