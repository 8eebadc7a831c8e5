/** Entity ids as a caller gives them: alone, and in fields. */

import { describe, describeChoices } from '../define/describe.ts';
import { elementsOf } from '../define/containers.ts';
import { isEntityList, type DataPlan, type Stored } from '../define/plan.ts';
import { isId } from '../define/values.ts';
import { PreceptError } from '../errors.ts';
import type { Engine, StoredColumn } from '../engines/interface/engine.ts';
import { badArgument } from './arguments.ts';

export function checkId(call: string, id: unknown): number {
  if (isId(id)) return id;
  throw badArgument(call, 'an entity id, which is a positive whole number', id);
}

export const deadEntity = ({ name }: DataPlan, id: number) =>
  new PreceptError('dead-entity', `cannot set ${name}: entity ${String(id)} is dead`);

/** Refuses values, or columns of them, in which an entity field names the dead. */
export function checkTargets(
  engine: Pick<Engine, 'alive'>,
  { name, fields }: DataPlan,
  values: readonly (Stored | StoredColumn | undefined)[],
): void {
  for (let index = 0; index < fields.length; index++) {
    const field = fields[index];
    if (isEntityList(field)) {
      for (const list of [values[index] ?? ''].flat() as string[]) {
        for (const id of elementsOf(field, list)) checkTarget(engine, name, field.name, id);
      }
    }
    if (field.kind !== 'entity') continue;
    const given = values[index] as number | Float64Array | undefined;
    if (typeof given === 'object') {
      for (const id of given) checkTarget(engine, name, field.name, id);
    } else if (given !== undefined) {
      checkTarget(engine, name, field.name, given);
    }
  }
}

function checkTarget(
  engine: Pick<Engine, 'alive'>,
  owner: string,
  field: string,
  id: number,
): void {
  if (id === 0 || engine.alive(id)) return;
  throw new PreceptError(
    'dead-entity',
    `${owner}.${field} cannot name entity ${String(id)}, which is dead`,
  );
}

/** The positions of the entity field with this name: one, or an array's elements. */
export function namedEntityFields(component: DataPlan, name: unknown): number[] {
  const candidates = component.properties.filter(
    ({ first }) => (component.fields[first].element ?? component.fields[first]).kind === 'entity',
  );
  const found = candidates.find((property) => property.name === name);
  if (found) return Array.from({ length: found.length ?? 1 }, (_, index) => found.first + index);
  const choices = describeChoices(candidates.map((property) => property.name));
  throw new PreceptError(
    'unknown-field',
    `${component.name} has no entity field ${describe(name)}; it has ${choices}`,
  );
}
