/** Functions of its own for one definition. Each is `undefined` where none may be generated. */

import type { Address } from '../core/bindings.ts';
import type { DataPlan } from '../../../define/plan.ts';
import type { FieldValue } from '../../../define/values.ts';
import type { Gate } from '../../interface/engine.ts';
import type { Bridge } from '../bridge.ts';
import { Script } from './script.ts';
import {
  declare,
  inRecord,
  inRow,
  objectOf,
  readProperty,
  updateOf,
  type Place,
} from './values.ts';

export type ValueReader = (
  data: DataView,
  row: Address,
  lane: number,
) => Record<string, FieldValue>;
/** Where a `ValueWriter` stores. It is asked only once the fields have been read. */
export interface WriteTarget {
  /** The entity's row, which `view` then covers; or 0 or less to give up. */
  rowToWrite(id: number, guard: Gate): Address;
  readonly view: DataView;
}

/** Returns `false`, having stored nothing, unless `fields` is plain and right. */
export type ValueWriter = (
  target: WriteTarget,
  id: number,
  lane: number,
  fields: unknown,
  guard: Gate,
) => boolean;

function reader({ handles, generatesCode }: Bridge, plan: DataPlan, place: Place) {
  if (!generatesCode) return undefined;
  const script = new Script();
  const entries = plan.properties.map(({ name }) => [name, script.variable()] as const);
  const reads = plan.properties.map((property, at) =>
    readProperty(script, handles, plan, property, place, entries[at][1]),
  );
  const body = `${declare(entries.map(([, variable]) => variable))} ${reads.join('\n')}`;
  const source = `(data, row, lane) => { ${body} return ${objectOf(entries)}; }`;
  return script.evaluate(plan.name, source) as ValueReader | undefined;
}

export const rowReader = (bridge: Bridge, plan: DataPlan, offsets: readonly number[]) =>
  reader(bridge, plan, inRow('row', 'lane', offsets));

/** For fields that lie in order as doubles, at `row`. */
export const recordReader = (bridge: Bridge, plan: DataPlan) =>
  reader(bridge, plan, inRecord('row', plan));

/** It takes no entity, since the host's must be alive. */
export function rowWriter({ generatesCode }: Bridge, plan: DataPlan, offsets: readonly number[]) {
  if (!generatesCode) return undefined;
  const script = new Script();
  const update = updateOf(script, plan, 'fields', ['number', 'bool', 'oneOf'], 'return false');
  const store = update.store(inRow('row', 'lane', offsets));
  const source = `(target, id, lane, fields, guard) => {
    ${declare(update.variables)}
    ${update.check}
    const row = target.rowToWrite(id, guard);
    if (row <= 0) return false;
    const data = target.view;
    ${store}
    return true;
  }`;
  return script.evaluate(plan.name, source) as ValueWriter | undefined;
}
