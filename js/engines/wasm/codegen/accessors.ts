/** Generated readers and writers for one definition. Each is `undefined` where code may not be generated. */

import type { Address } from '../core/bindings.ts';
import type { DataPlan } from '../../../define/plan.ts';
import type { FieldValue } from '../../../define/values.ts';
import type { Access } from '../../interface/engine.ts';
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

/** Where a page's three arrays start in `Heap.words`, and an address past all of them. */
export interface Page {
  readonly lanes: number;
  readonly rows: number;
  readonly generations: number;
  readonly end: Address;
}

/** Where a component's values are. */
export interface Placement {
  /** Its number in the core. */
  readonly component: number;
  /** Those that have been found, by index. */
  readonly pages: readonly (Page | undefined)[];
  readonly findPage: (index: number) => Page | undefined;
  readonly rowBytes: number;
  readonly offsets: readonly number[];
  /** Of a byte that is 0 unless the component is watched. */
  readonly watchedFlag: Address;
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

/**
 * Statements that declare the `row` and `lane` of the entity `id`, and a view `data` of them, or
 * else run `giveUp`. What the views do not cover reads as `undefined`, which matches nothing.
 */
function findingRow(script: Script, { channel }: Bridge, at: Placement, giveUp: string): string {
  return `const slot = (id - 1) & ${SLOT_MASK}, place = slot & ${SLOTS_PER_PAGE - 1};
    const index = slot >> ${Math.log2(SLOTS_PER_PAGE)};
    let page = ${script.constant(at.pages)}[index];
    if (page === undefined && (page = ${script.constant(at.findPage)}(index)) === undefined) ${giveUp};
    const { words, data } = ${script.constant(channel.heap)};
    if ((words[page.lanes + (place >> 5)] & (1 << place)) === 0) ${giveUp};
    if (words[page.generations + place] * ${GENERATION_UNIT} + slot + 1 !== id) ${giveUp};
    const row = words[page.rows + (place >> ${Math.log2(LANES_PER_BLOCK)})], lane = slot & ${LANES_PER_BLOCK - 1};
    if (!(row + ${at.rowBytes} <= words.length * 4)) ${giveUp};`;
}

/**
 * `Access.quickGet`, in one function. It leaves a miss to `get`, and so has one result until a miss
 * is met: V8 need not make that object, if its caller only reads it.
 */
export function entityReader(bridge: Bridge, plan: DataPlan, at: Placement, get: Access['get']) {
  if (!bridge.generatesCode) return undefined;
  const script = new Script();
  const source = `(id) => {
    ${findingRow(script, bridge, at, `return ${script.constant(get)}(id)`)}
    ${returning(script, bridge, plan, inRow('row', 'lane', at.offsets))}
  }`;
  return script.evaluate(plan.name, source) as Access['quickGet'];
}

/** A reader for fields that lie in order as doubles, at `row`. */
export const recordReader = (bridge: Bridge, plan: DataPlan) =>
  reader(bridge, plan, inRecord('row', plan));

/** `Access.trySet`. It gives up on an `entity` field, as the world must check that what it names is alive. */
export function entityWriter(bridge: Bridge, plan: DataPlan, at: Placement) {
  if (!bridge.generatesCode) return undefined;
  const script = new Script();
  const giveUp = 'return false';
  const update = updateOf(script, plan, 'fields', ['number', 'bool', 'oneOf', 'string'], giveUp);
  const isWatched = `${script.constant(bridge.channel.heap)}.bytes[${at.watchedFlag}] !== 0`;
  const address = inRow('row', 'lane', at.offsets);
  const source = `(id, fields, guard) => {
    ${declare(update.variables)}
    ${update.check}
    guard.enter();
    ${update.intern(bridge.handles)}
    ${findingRow(script, bridge, at, giveUp)}
    if (${isWatched}) {
      const world = ${script.constant(bridge.channel)}.world;
      ${update.store(address, `${script.constant(bridge.channel.core)}._precept_touch(world, slot, ${at.component});`)}
    } else {
      ${update.store(address)}
    }
    return true;
  }`;
  return script.evaluate(plan.name, source) as Access['trySet'];
}
