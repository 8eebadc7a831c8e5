/** Generated readers and writers for one definition. Each is `undefined` where code may not be generated. */

import type { Address } from '../core/bindings.ts';
import type { DataPlan } from '../../../define/plan.ts';
import type { FieldValue } from '../../../define/values.ts';
import type { Access, CallGuard } from '../../interface/engine.ts';
import { GENERATION_UNIT, SLOT_MASK } from '../../interface/ids.ts';
import { LANES_PER_BLOCK, SLOTS_PER_PAGE } from '../../../generated/constants.ts';
import type { Bridge } from '../bridge.ts';
import { Script } from './script.ts';
import {
  declare,
  inRecord,
  inRow,
  objectOf,
  readProperty,
  updateOf,
  type ValueAddress,
} from './values.ts';

export type ValueReader = (
  data: DataView,
  row: Address,
  lane: number,
) => Record<string, FieldValue>;
/** Where a `ValueWriter` stores. It is asked only once the fields have been read. */
export interface WriteTarget {
  /** The entity's row, which `view` then covers; or 0 or less to give up. */
  rowToWrite(id: number, guard: CallGuard): Address;
  readonly view: DataView;
}

/** Returns `false`, having stored nothing, unless `fields` is plain and right. */
export type ValueWriter = (
  target: WriteTarget,
  id: number,
  lane: number,
  fields: unknown,
  guard: CallGuard,
) => boolean;

/** Where a page's three arrays start in `Heap.words`, and an address past all of them. */
export interface Page {
  readonly lanes: number;
  readonly rows: number;
  readonly generations: number;
  readonly end: Address;
}

/** Statements that return a copy of the value at `address`. */
function returning(
  script: Script,
  { handles }: Bridge,
  plan: DataPlan,
  address: ValueAddress,
): string {
  const entries = plan.properties.map(({ name }) => [name, script.variable()] as const);
  const reads = plan.properties.map((property, at) =>
    readProperty(script, handles, plan, property, address, entries[at][1]),
  );
  const variables = entries.map(([, variable]) => variable);
  return `${declare(variables)} ${reads.join('\n')} return ${objectOf(entries)};`;
}

function reader(bridge: Bridge, plan: DataPlan, address: ValueAddress) {
  if (!bridge.generatesCode) return undefined;
  const script = new Script();
  const source = `(data, row, lane) => { ${returning(script, bridge, plan, address)} }`;
  return script.evaluate(plan.name, source) as ValueReader | undefined;
}

export const rowReader = (bridge: Bridge, plan: DataPlan, offsets: readonly number[]) =>
  reader(bridge, plan, inRow('row', 'lane', offsets));

/** `Access.tryGet`, in one function. It looks only in the `pages` that have been found so far. */
export function entityReader(
  bridge: Bridge,
  plan: DataPlan,
  pages: readonly (Page | undefined)[],
  { rowBytes, offsets }: { rowBytes: number; offsets: readonly number[] },
) {
  if (!bridge.generatesCode) return undefined;
  const script = new Script();
  // A page that the views do not cover reads as `undefined`, which matches nothing.
  const source = `(id) => {
    const slot = (id - 1) & ${SLOT_MASK}, place = slot & ${SLOTS_PER_PAGE - 1};
    const page = ${script.constant(pages)}[slot >> ${Math.log2(SLOTS_PER_PAGE)}];
    if (page === undefined) return undefined;
    const { words, data } = ${script.constant(bridge.channel.heap)};
    if ((words[page.lanes + (place >> 5)] & (1 << place)) === 0) return undefined;
    if (words[page.generations + place] * ${GENERATION_UNIT} + slot + 1 !== id) return undefined;
    const row = words[page.rows + (place >> ${Math.log2(LANES_PER_BLOCK)})], lane = slot & ${LANES_PER_BLOCK - 1};
    if (!(row + ${rowBytes} <= words.length * 4)) return undefined;
    ${returning(script, bridge, plan, inRow('row', 'lane', offsets))}
  }`;
  return script.evaluate(plan.name, source) as Access['tryGet'];
}

/** A reader for fields that lie in order as doubles, at `row`. */
export const recordReader = (bridge: Bridge, plan: DataPlan) =>
  reader(bridge, plan, inRecord('row', plan));

/** The writer gives up on an `entity` field, as the world must check that what it names is alive. */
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
