import type { Address, FrameLayout, TermShape } from './core/bindings.ts';
import type { DataPlan, RulePlan, Stored } from '../../define/plan.ts';
import type { Update } from '../interface/engine.ts';
import type { CommandSink, Match, Member, UpdateSink } from '../js-rule/match.ts';
import { withDefaults } from '../js-rule/updates.ts';
import { DOUBLE_BYTES } from './channel.ts';
import { POINTER_BYTES, type FrameCursor } from './frame.ts';
import type { Bridge } from './bridge.ts';
import { findMember, lookupSink } from './frame-lookup.ts';
import { RecordList } from './record-list.ts';
import { RowAccess } from './row.ts';

interface DataTerm {
  readonly data: DataPlan;
  readonly optional: boolean;
  readonly rows: RowAccess;
}

/**
 * A frame's present lane as a JS rule sees it, for one layout of the rule's terms. It reads and
 * commands each term as its `Holding` says, just as a compiled kernel does.
 */
export class FrameMatch implements Match, CommandSink {
  readonly #bridge: Bridge;
  readonly #frame: FrameCursor;
  readonly #shapes: readonly TermShape[];
  readonly #columns: number;
  /** Both are indexed by term. */
  readonly #data: DataTerm[] = [];
  readonly #lists: (RecordList | undefined)[] = [];

  /** Whether the visit has given an add, a removal, a destruction or a lookup's command. */
  #restructures = false;

  constructor(bridge: Bridge, frame: FrameCursor, plan: RulePlan, layout: FrameLayout) {
    const { shapes, columns } = layout;
    const { abi } = frame;
    this.#bridge = bridge;
    this.#frame = frame;
    this.#shapes = shapes;
    this.#columns = columns;
    const listHoldings = [abi.inList, abi.inNarrowedList, abi.inMember];
    const enclosingLists: (RecordList | undefined)[] = [];
    plan.terms.forEach((term, index) => {
      const shape = shapes[index];
      if (term.subject === 'each' || term.subject === 'all') {
        enclosingLists[index] = new RecordList(frame, bridge, plan, layout, index);
      } else if (term.parent !== undefined) {
        enclosingLists[index] = enclosingLists[term.parent];
      }
      this.#lists[index] = listHoldings.includes(shape.holding) ? enclosingLists[index] : undefined;
      if (term.subject !== 'data') return;
      this.#data[index] = {
        data: term.data,
        optional: term.optional,
        rows: new RowAccess(bridge, term.data, shape),
      };
    });
  }

  value(term: number): Record<string, unknown> | undefined {
    const record = this.#record(term);
    if (record) return record.value(term);
    const { optional, rows } = this.#data[term];
    if (optional && !this.isPresent(term)) return undefined;
    return rows.read(this.#row(term), this.#lane(term));
  }

  entity(term: number): number {
    const { address, place } = this.#frame;
    return (
      this.#record(term)?.entity(term) ??
      this.#bridge.channel.core._precept_visit_entity(address, place, term)
    );
  }

  reaches(term: number): boolean {
    return this.#record(term)?.reaches(term) ?? this.isPresent(term);
  }

  list(term: number): RecordList {
    return (this.#lists[term] as RecordList).locate();
  }

  find(term: number, id: number): Member | undefined {
    return findMember(this.#bridge, this.#frame, (inner) => this.#data[inner].rows, term, id);
  }

  random(call: number): number {
    const { address, place } = this.#frame;
    return this.#bridge.channel.core._precept_visit_random(address, place, call);
  }

  key(): number {
    return this.#bridge.channel.core._precept_visit_key(this.#frame.address, this.#frame.place);
  }

  /** Whether the term's value is there. The term is held in a page, a cell or a column. */
  isPresent(term: number): boolean {
    const frame = this.#frame;
    const { inCell, inPage, cellPresent, pageLanes, absentAddress } = frame.abi;
    const { holding, column } = this.#shapes[term];
    if (holding === inCell) return frame.word(frame.binding(term) + cellPresent) !== 0;
    if (holding === inPage) return frame.hasLane(frame.binding(term) + pageLanes);
    return frame.inColumn(column, this.#columns) !== absentAddress;
  }

  write(term: number, update: Update): void {
    const frame = this.#frame;
    const { data, optional, rows } = this.#data[term];
    if ((!optional && !this.#isCell(term)) || this.isPresent(term)) {
      const row = this.#row(term);
      const lane = this.#lane(term);
      const tracked = frame.isTracked(term);
      if (!tracked && !rows.hasHandlesOrBuffers) rows.writeNumbers(row, lane, update);
      else if (rows.write(row, lane, update) && tracked) this.touch(term);
    } else if (this.#isCell(term)) {
      rows.write(this.#row(term), 0, withDefaults(data, update));
      this.#setPresent(term, true);
    } else if (data.fields.length === 0) {
      this.#restructure(term, frame.abi.addTag);
    } else {
      this.#addParts(term, 0, [withDefaults(data, update)]);
      this.#restructures = true;
    }
  }

  /** Notes a change, for those who track the term. */
  touch(term: number): void {
    const frame = this.#frame;
    const { inPage, inCell, pageTouched, cellTouched, touch } = frame.abi;
    const { holding } = this.#shapes[term];
    if (holding === inPage) frame.setLane(frame.binding(term) + pageTouched, true);
    else if (holding === inCell) frame.setWord(frame.binding(term) + cellTouched, 1);
    else this.#issue(term, touch);
  }

  remove(term: number): void {
    if (!this.isPresent(term)) return;
    if (this.#isCell(term)) this.#setPresent(term, false);
    else this.#restructure(term, this.#frame.abi.remove);
  }

  destroy(term: number): void {
    this.#restructure(term, this.#frame.abi.destroy);
  }

  address(term: number, index: number, id: number, give: (sink: UpdateSink) => void): void {
    this.#restructures = true;
    give(lookupSink(id, (values) => this.#addRecord(term, index, values)));
  }

  /** Has the visit's adds, removals and destructions carried out now. Returns whether it gave any. */
  commit(): boolean {
    if (!this.#restructures) return false;
    this.#restructures = false;
    const { channel } = this.#bridge;
    channel.check(channel.core._precept_visit_commit(this.#frame.address, this.#frame.place));
    return true;
  }

  spawn(term: number, index: number, parts: readonly (readonly Stored[] | null)[]): void {
    this.#addParts(term, index, parts);
  }

  emit(term: number, index: number, record: readonly Stored[]): void {
    this.#addParts(term, index, [record]);
  }

  /** The one member of the list that holds the term, if one does. */
  #record(term: number): Member | undefined {
    const list = this.#lists[term]?.locate();
    return list?.member(list.keyAt(0));
  }

  #isCell(term: number): boolean {
    return this.#shapes[term].holding === this.#frame.abi.inCell;
  }

  #row(term: number): Address {
    const frame = this.#frame;
    const { inColumn, cellRow, pageRows, bytesPerAddressedLane } = frame.abi;
    const { holding, column } = this.#shapes[term];
    if (holding === inColumn) {
      return frame.inColumn(column, this.#columns) - this.#lane(term) * bytesPerAddressedLane;
    }
    const offset = this.#isCell(term) ? cellRow : pageRows + frame.block * POINTER_BYTES;
    return frame.word(frame.binding(term) + offset);
  }

  #lane(term: number): number {
    const frame = this.#frame;
    const { inPage, inCell, lanesPerBlock } = frame.abi;
    const { holding, slotColumn } = this.#shapes[term];
    if (holding === inPage) return frame.lane;
    return holding === inCell ? 0 : frame.inColumn(slotColumn, this.#columns) % lanesPerBlock;
  }

  #setPresent(term: number, present: boolean): void {
    const frame = this.#frame;
    frame.setWord(frame.binding(term) + frame.abi.cellPresent, Number(present));
    this.touch(term);
  }

  #restructure(term: number, command: number): void {
    this.#issue(term, command);
    this.#restructures = true;
  }

  #issue(term: number, command: number): void {
    const { address, place } = this.#frame;
    const { channel } = this.#bridge;
    channel.check(channel.core._precept_visit_issue(address, place, term, command));
  }

  /** Adds a record of `length` doubles, and returns where they are in `heap.doubles`. */
  #reserve(term: number, index: number, length: number): number {
    const { channel } = this.#bridge;
    const { address, place } = this.#frame;
    const record = channel.check(channel.core._precept_visit_record(address, place, term, index));
    channel.heap.upTo(record + length * DOUBLE_BYTES);
    return record / DOUBLE_BYTES;
  }

  #addRecord(term: number, index: number, stored: readonly Stored[]): void {
    const { channel, handles } = this.#bridge;
    handles.prepare(stored);
    const start = this.#reserve(term, index, stored.length);
    handles.put(stored, channel.heap.doubles, start);
  }

  /** Adds a record that has each of the term's definitions, or leaves out those that are `null`. */
  #addParts(term: number, index: number, parts: readonly (readonly Stored[] | null)[]): void {
    const { channel, handles } = this.#bridge;
    const { widths } = this.#shapes[term];
    let length = 0;
    for (let at = 0; at < parts.length; at++) {
      const part = parts[at];
      if (part) handles.prepare(part);
      length += 1 + widths[at];
    }
    let next = this.#reserve(term, index, length);
    const { doubles } = channel.heap;
    for (let at = 0; at < parts.length; at++) {
      const part = parts[at];
      doubles[next++] = part ? 1 : 0;
      if (part) handles.put(part, doubles, next);
      else doubles.fill(0, next, next + widths[at]);
      next += widths[at];
    }
  }
}
