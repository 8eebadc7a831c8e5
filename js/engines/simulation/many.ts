/** One component of many entities, an entity at a time. */

import { describe } from '../../define/describe.ts';
import type { DataPlan } from '../../define/plan.ts';
import type { StoredColumn } from '../interface/engine.ts';
import { PreceptError } from '../../errors.ts';
import { columnsOf } from './matches.ts';
import type { State } from './state.ts';

function checkAlive(state: State, ids: Float64Array, verb: string, { name }: DataPlan): void {
  for (const id of ids) {
    if (!Number.isSafeInteger(id) || id < 1) {
      throw new PreceptError('invalid-argument', 'an entity id is a positive whole number');
    }
    if (state.entities.isAlive(id)) continue;
    const problem = `cannot ${verb} ${describe(name)} on entity ${String(id)}, which is not alive`;
    throw new PreceptError('dead-entity', problem);
  }
}

export function getMany(state: State, ids: Float64Array, component: DataPlan): StoredColumn[] {
  checkAlive(state, ids, 'get', component);
  const table = state.table(component);
  const lacking = ids.find((id) => state.read(id, table) === undefined);
  if (lacking === undefined) return columnsOf(state, table, [...ids]);
  const problem = `entity ${String(lacking)} has no ${describe(component.name)} to get`;
  throw new PreceptError('invalid-argument', problem);
}

export function setMany(
  state: State,
  ids: Float64Array,
  component: DataPlan,
  columns: readonly (StoredColumn | undefined)[],
): void {
  checkAlive(state, ids, 'set', component);
  ids.forEach((id, index) => {
    const update = columns.map((column) => column?.[index]);
    state.set(id, state.table(component), update);
  });
}
