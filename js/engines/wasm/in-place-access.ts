import type { Address } from './core/bindings.ts';
import type { Heap } from './core/heap.ts';
import type { DataPlan } from '../../define/plan.ts';
import type { FieldValue } from '../../define/values.ts';
import type { Access, Update } from '../interface/engine.ts';
import { GENERATION_UNIT, slotOf } from '../interface/ids.ts';
import { LANES_PER_BLOCK, SLOTS_PER_PAGE } from '../../generated/constants.ts';
import type { Channel } from './channel.ts';
import { entityReader, entityWriter, type Page, type Placement } from './codegen/accessors.ts';
import { CoreAccess } from './core-access.ts';
import type { Bridge } from './bridge.ts';
import { ReplyReader } from './packed.ts';
import type { QueryLoops } from './query-loops.ts';
import { RowAccess } from './row.ts';

// See core/store/geometry.hpp.
const LANE_BITS = Math.log2(LANES_PER_BLOCK);
const PLACE_BITS = Math.log2(SLOTS_PER_PAGE);
const LAST_LANE = LANES_PER_BLOCK - 1;
const WORD_BYTES = Uint32Array.BYTES_PER_ELEMENT;

/**
 * One component of single entities, reached in place: a call into the core costs several times as
 * much. Only the addresses of pages are kept, which the core never moves or frees.
 */
export class InPlaceAccess implements Access {
  readonly quickGet: Access['quickGet'];
  readonly trySet: Access['trySet'];
  readonly #channel: Channel;
  readonly #heap: Heap;
  readonly #loops: QueryLoops;
  readonly #number: number;
  readonly #coreAccess: CoreAccess;
  readonly #rows: RowAccess;
  readonly #watchedFlag: Address;
  readonly #pages: (Page | undefined)[] = [];

  constructor(bridge: Bridge, component: DataPlan) {
    const { channel, definitions } = bridge;
    const { core, world, heap } = channel;
    this.#channel = channel;
    this.#heap = heap;
    this.#loops = bridge.loops;
    this.#coreAccess = new CoreAccess(bridge, component);
    this.#number = definitions.of(component).number;
    const reply = new ReplyReader(channel, core._precept_layout(world, this.#number));
    this.#watchedFlag = reply.number() >>> 0;
    const rowBytes = reply.number();
    const offsets = component.fields.map(() => reply.number());
    this.#rows = new RowAccess(bridge, component, { rowBytes, offsets });
    const placement: Placement = {
      component: this.#number,
      pages: this.#pages,
      findPage: (index) => this.#findPage(index),
      rowBytes,
      offsets,
      watchedFlag: this.#watchedFlag,
    };
    this.quickGet = entityReader(bridge, component, placement, (id) => this.get(id));
    this.trySet = entityWriter(bridge, component, placement);
  }

  has(id: number): boolean {
    return this.#rowOf(id) >= 0;
  }

  get(id: number): Record<string, FieldValue> | undefined {
    const row = this.#rowOf(id);
    return row < 0 ? undefined : this.#rows.read(row, slotOf(id) & LAST_LANE);
  }

  /** Only the core can make handles, add the component, or note a change for those who watch. */
  set(id: number, update: Update): boolean {
    const row = this.#rows.hasHandlesOrBuffers ? -1 : this.#rowOf(id);
    if (row < 0) this.#loops.beforeChangeOf(id);
    if (row < 0 || this.#isWatched()) return this.#coreAccess.set(id, update);
    this.#rows.writeNumbers(row, slotOf(id) & LAST_LANE, update);
    return true;
  }

  remove(id: number): boolean {
    this.#loops.beforeChangeOf(id);
    return this.#coreAccess.remove(id);
  }

  #isWatched(): boolean {
    return this.#heap.upTo(this.#watchedFlag + 1).bytes[this.#watchedFlag] !== 0;
  }

  /** Negative if the entity is dead or lacks the component; 0 for a tag. */
  #rowOf(id: number): Address {
    const slot = slotOf(id);
    const page = this.#pages[slot >> PLACE_BITS] ?? this.#findPage(slot >> PLACE_BITS);
    if (page === undefined) return -1;
    const { words } = this.#heap.upTo(page.end);
    const place = slot & (SLOTS_PER_PAGE - 1);
    const holds =
      (words[page.lanes + (place >> 5)] & (1 << (place & 31))) !== 0 &&
      words[page.generations + place] * GENERATION_UNIT + slot + 1 === id;
    return holds ? words[page.rows + (place >> LANE_BITS)] : -1;
  }

  #findPage(index: number): Page | undefined {
    const channel = this.#channel;
    const result = channel.core._precept_page(channel.world, this.#number, index);
    if (result === 0) return undefined;
    const reply = new ReplyReader(channel, result);
    const word = () => reply.number() >>> 2;
    const [lanes, rows, generations] = [word(), word(), word()];
    // The rows follow the lanes.
    const lastWord = Math.max(rows + (SLOTS_PER_PAGE >> LANE_BITS), generations + SLOTS_PER_PAGE);
    return (this.#pages[index] = { lanes, rows, generations, end: lastWord * WORD_BYTES });
  }
}
