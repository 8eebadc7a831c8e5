import type { Address, FrameLayout, TermShape } from './core/bindings.ts';
import type { DataPlan, RulePlan } from '../../define/plan.ts';
import { decodeFields } from '../../define/values.ts';
import type { Member, MemberList } from '../js-rule/match.ts';
import type { Bridge } from './bridge.ts';
import { DOUBLE_BYTES } from './channel.ts';
import { recordReader, type ValueReader } from './codegen/accessors.ts';
import type { FrameCursor } from './frame.ts';

const INDEX_BYTES = Uint32Array.BYTES_PER_ELEMENT;

/** One list as the present lane of a frame sees it, and the member last chosen from it. */
export class RecordList implements MemberList, Member {
  readonly #frame: FrameCursor;
  readonly #bridge: Bridge;
  readonly #plan: RulePlan;
  readonly #shapes: readonly TermShape[];
  readonly #columns: number;
  readonly #list: number;
  /** By term. */
  readonly #readers: (ValueReader | undefined)[] = [];
  length = 0;
  /** Where the members' keys are, or 0 if its only member has the key 0. */
  #order: Address = 0;
  #key = 0;

  constructor(
    frame: FrameCursor,
    bridge: Bridge,
    plan: RulePlan,
    { shapes, columns }: FrameLayout,
    list: number,
  ) {
    this.#frame = frame;
    this.#bridge = bridge;
    this.#plan = plan;
    this.#shapes = shapes;
    this.#columns = columns;
    this.#list = list;
  }

  /** Finds the members for the frame's present lane. */
  locate(): this {
    const { inList, inMember, listLength, listOrder } = this.#frame.abi;
    if (this.#isHeld(inMember)) {
      this.length = 1;
    } else {
      const isWhole = this.#isHeld(inList);
      this.length = isWhole ? this.#viewWord(listLength) : this.#columnWord(1);
      this.#order = isWhole ? this.#viewWord(listOrder) : this.#columnWord(0);
    }
    return this;
  }

  keyAt(index: number): number {
    return this.#order === 0 ? 0 : this.#frame.word(this.#order + index * INDEX_BYTES);
  }

  member(key: number): Member {
    this.#key = key;
    return this;
  }

  value(term: number): Record<string, unknown> | undefined {
    if (!this.reaches(term)) return undefined;
    const { data } = this.#plan.terms[term] as { data: DataPlan };
    const address = this.#addressOf(term);
    const heap = this.#frame.heap.upTo(address + data.fields.length * DOUBLE_BYTES);
    const read = (this.#readers[term] ??= recordReader(this.#bridge, data));
    if (read) return read(heap.data, address, 0);
    const { handles } = this.#bridge;
    return decodeFields(data, handles.decodeAll(data, heap.doubles, address / DOUBLE_BYTES));
  }

  entity(term: number): number {
    return this.#frame.double(this.#addressOf(term));
  }

  reaches(term: number): boolean {
    if (!this.#shapes[term].recordsPresence) return true;
    return this.#frame.double(this.#addressOf(term) - DOUBLE_BYTES) !== 0;
  }

  #isHeld(holding: number): boolean {
    return this.#shapes[this.#list].holding === holding;
  }

  #columnWord(offset: number): number {
    return this.#frame.inColumn(this.#shapes[this.#list].column + offset, this.#columns);
  }

  #viewWord(offset: number): number {
    return this.#frame.word(this.#frame.binding(this.#list) + offset);
  }

  #addressOf(term: number): Address {
    const { recordOffset, recordWidth } = this.#shapes[term];
    const { inMember, listRecords } = this.#frame.abi;
    const records = this.#isHeld(inMember) ? this.#columnWord(0) : this.#viewWord(listRecords);
    return records + (this.#key * recordWidth + recordOffset) * DOUBLE_BYTES;
  }
}
