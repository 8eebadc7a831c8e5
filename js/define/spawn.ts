/** From the arguments of `spawn` and `spawnMany` to components with checked, stored values. */

import { PreceptError } from '../errors.ts';
import { branded, PARTS } from './brand.ts';
import { describe } from './describe.ts';
import type { BulkSpawnable, InitialPart } from './initial.ts';
import type { DataPlan } from './plan.ts';
import { encodeColumn, encodeField, type Column } from './values.ts';

export interface SpawnPart<Value = number> {
  readonly component: DataPlan;
  /** One for each of the component's fields. */
  readonly values: readonly Value[];
}

function collectParts(call: string, spawnables: readonly unknown[]): InitialPart[] {
  const byComponent = new Map<DataPlan, InitialPart>();
  for (const spawnable of spawnables) {
    const parts = branded<BulkSpawnable, typeof PARTS>(spawnable, PARTS);
    if (parts === undefined) {
      throw new PreceptError(
        'invalid-argument',
        `${call}() takes components and archetypes, bare or called with values, ` +
          `but got ${describe(spawnable)}`,
      );
    }
    for (const part of parts) {
      if (byComponent.has(part.component)) {
        throw new PreceptError(
          'invalid-argument',
          `${call}() was given ${part.component.name} twice; ` +
            'to change a part of an archetype, call the archetype with overrides',
        );
      }
      byComponent.set(part.component, part);
    }
  }
  return [...byComponent.values()];
}

export function spawnParts(spawnables: readonly unknown[]): SpawnPart[] {
  return collectParts('spawn', spawnables).map(({ component, values }) => ({
    component,
    values: component.fields.map((field, index) => {
      const value = values[index];
      return typeof value === 'number' ? value : encodeField(component, field, value);
    }),
  }));
}

/** Each column has `count` values and its field's storage, and may be the caller's own array. */
export function spawnManyParts(
  count: number,
  spawnables: readonly unknown[],
): SpawnPart<number | Column>[] {
  return collectParts('spawnMany', spawnables).map(({ component, values }) => ({
    component,
    values: component.fields.map((field, index) => {
      const value = values[index] as InitialPart['values'][number];
      if (typeof value === 'number') return value;
      if (value.length === count) return encodeColumn(component, field, value);
      throw new PreceptError(
        'invalid-value',
        `${component.name}.${field.name} has a column of length ${String(value.length)}, ` +
          `but the count is ${String(count)}`,
      );
    }),
  }));
}
