/** `getMany` and `setMany`. */

import { dataPlan } from '../define/data.ts';
import type { DataPlan, FieldPlan, Stored } from '../define/plan.ts';
import { putColumns, type BulkValue } from '../define/spawn.ts';
import { COLUMN_TYPES, encodeInto, hasHandle, isColumnLike } from '../define/values.ts';
import type { PossibleColumn } from '../define/values.ts';
import type { Engine, StoredColumn } from '../engines/interface/engine.ts';
import { badArgument } from './arguments.ts';
import { decodeColumns } from './columns.ts';
import type { Guard } from './guard.ts';
import { checkId, checkTargets, deadEntity } from './references.ts';
import type { Registry } from './registry.ts';

/** The engine checks the numbers of a `Float64Array`, as it finds their entities. */
function toIds(call: string, ids: unknown): Float64Array {
  if (ids instanceof Float64Array) return ids;
  if (!isColumnLike(ids)) throw badArgument(call, 'an array of entity ids first', ids);
  const checked = new Float64Array(ids.length);
  for (let index = 0; index < ids.length; index++) checked[index] = checkId(call, ids[index]);
  return checked;
}

function toColumn(field: FieldPlan, value: BulkValue, count: number): StoredColumn {
  if (isColumnLike(value)) return value as StoredColumn;
  return hasHandle(field)
    ? new Array<Stored>(count).fill(value)
    : new COLUMN_TYPES[field.storage](count).fill(value as number);
}

export function getMany(
  guard: Guard,
  registry: Registry,
  given: unknown,
  component: unknown,
): Record<string, ArrayLike<unknown>> {
  const ids = toIds('getMany', given);
  const plan = registry.current(dataPlan(component, 'getMany', 'component'));
  const engine = guard.enter();
  registry.register(plan);
  return decodeColumns(plan, engine.getMany(ids, plan));
}

/** A refused call must not claim the definition's name. */
function registerIfAlive(
  engine: Engine,
  registry: Registry,
  plan: DataPlan,
  ids: Float64Array,
): void {
  if (registry.knows(plan)) return;
  const dead = ids.find((id) => !engine.alive(checkId('setMany', id)));
  if (dead !== undefined) throw deadEntity(plan, dead);
  registry.register(plan);
}

export function setMany(
  guard: Guard,
  registry: Registry,
  given: unknown,
  component: unknown,
  fields: unknown = {},
): void {
  const ids = toIds('setMany', given);
  const plan = registry.current(dataPlan(component, 'setMany', 'component'));
  const values = plan.fields.map((): Stored | undefined => undefined);
  const possible: PossibleColumn[] = [];
  encodeInto(plan, fields, values, possible);
  putColumns(plan, ids.length, possible, values);
  const columns = values.map((value, field) =>
    value === undefined ? value : toColumn(plan.fields[field], value, ids.length),
  );
  const engine = guard.enter();
  checkTargets(engine, plan, columns);
  registerIfAlive(engine, registry, plan, ids);
  engine.setMany(ids, plan, columns);
}
