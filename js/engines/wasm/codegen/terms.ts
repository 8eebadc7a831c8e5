/**
 * Source that finds a rule's terms as `FrameMatch` does, in the frame at `frame`, for the lane `lane`
 * of the block `block`. That lane is `first + bit`. It reads through `data`, a view of the whole memory.
 */

import type { FrameLayout } from '../core/bindings.ts';
import type { DataPlan } from '../../../define/plan.ts';
import { NO_COLUMN } from '../../../generated/constants.ts';
import type { KernelAbi } from '../../../generated/kernel-abi.ts';
import { DOUBLE_BYTES } from '../channel.ts';
import { MASK_BYTES, POINTER_BYTES, type FrameCursor } from '../frame.ts';
import { GENERATION_UNIT } from '../../interface/ids.ts';
import type { Script } from './script.ts';
import { inRecord, inRow, type ValueAddress } from './values.ts';

const GENERATION_BYTES = Uint32Array.BYTES_PER_ELEMENT;

export class Terms {
  /** Declarations to make before the first lane. */
  readonly declarations = new Set<string>();
  /** The name of the `FrameCursor`. */
  readonly cursor: string;
  /** A statement that renews `data`, after any code that may have grown the memory. */
  readonly refresh: string;
  readonly #cursor: FrameCursor;
  readonly #layout: FrameLayout;

  constructor(script: Script, cursor: FrameCursor, layout: FrameLayout) {
    this.cursor = script.constant(cursor);
    this.#cursor = cursor;
    this.#layout = layout;
    const heap = script.constant(cursor.heap);
    this.refresh = `data = ${heap}.bytes[0] === undefined ? ${this.cursor}.wholeView() : ${heap}.data;`;
  }

  /** Whether a value, or the target of a follow, is there. */
  presence(term: number): string {
    const { inCell, inPage, inMember, cellPresent, pageLanes, absentAddress } = this.#cursor.abi;
    const { holding, column, recordsPresence } = this.#layout.shapes[term];
    if (holding === inCell) return `${this.#word(this.#binding(term), cellPresent)} !== 0`;
    if (holding === inPage) return `((${this.#mask(term, pageLanes)} >> bit) & 1) === 1`;
    if (holding !== inMember) return `${this.#column(column)} !== ${absentAddress}`;
    if (!recordsPresence) return 'true';
    return `data.getFloat64(${this.#record(term)} - ${DOUBLE_BYTES}, true) !== 0`;
  }

  isTracked(term: number): string {
    const flags = this.#inFrame('frameTracked');
    return this.#declare(`tracked${term}`, `data.getUint8(${flags} + ${term}) !== 0`);
  }

  /** A statement that notes a change to the term, unless only the core can. */
  touch(term: number): string | undefined {
    const { inCell, inPage, cellTouched, pageTouched } = this.#cursor.abi;
    const { holding } = this.#layout.shapes[term];
    if (holding === inCell)
      return `data.setInt32(${this.#binding(term)} + ${cellTouched}, 1, true);`;
    if (holding !== inPage) return undefined;
    const marks = `${this.#mask(term, pageTouched)} | (1 << bit)`;
    return `data.setInt32(${this.#maskAddress(term, pageTouched)}, ${marks}, true);`;
  }

  /** The id that an entity term gives: see `Frame::id`. */
  entity(term: number): string {
    const { inMember, lanesPerBlock } = this.#cursor.abi;
    const { holding, column, slotColumn } = this.#layout.shapes[term];
    if (holding === inMember) return `data.getFloat64(${this.#record(term)}, true)`;
    const place = `(block * ${lanesPerBlock} + lane)`;
    const isNone = (it: number) => it === NO_COLUMN;
    const generation = isNone(column)
      ? `${this.#inFrame('frameGenerations')} + ${place} * ${GENERATION_BYTES}`
      : this.#column(column);
    const slot = isNone(slotColumn)
      ? `${this.#inFrame('frameFirstSlot')} + ${place}`
      : this.#column(slotColumn);
    return `${this.#word(generation, 0)} * ${GENERATION_UNIT} + ${slot} + 1`;
  }

  /** A block in which `use` has the term's value. */
  at(term: number, plan: DataPlan, use: (address: ValueAddress) => string): string {
    const { abi } = this.#cursor;
    const { holding, column, slotColumn, offsets } = this.#layout.shapes[term];
    const within = (find: string, address: ValueAddress) => `{ ${find}; ${use(address)} }`;
    if (holding === abi.inMember) {
      return within(`const row = ${this.#record(term)}`, inRecord('row', plan));
    }
    if (holding === abi.inColumn) {
      const own = `const own = ${this.#column(slotColumn)} % ${abi.lanesPerBlock}`;
      const row = `row = ${this.#column(column)} - own * ${abi.bytesPerAddressedLane}`;
      return within(`${own}, ${row}`, inRow('row', 'own', offsets));
    }
    const isCell = holding === abi.inCell;
    const offset = isCell ? abi.cellRow : `${abi.pageRows} + block * ${POINTER_BYTES}`;
    this.#declare(`row${term}`, this.#word(this.#binding(term), offset));
    return within(`const row = row${term}`, inRow('row', isCell ? '0' : 'lane', offsets));
  }

  #word(address: string, offset: number | string): string {
    return `data.getUint32(${address} + ${offset}, true)`;
  }

  #declare(name: string, value: string): string {
    this.declarations.add(`const ${name} = ${value};`);
    return name;
  }

  #inFrame(member: keyof KernelAbi): string {
    return this.#declare(member, this.#word('frame', this.#cursor.abi[member]));
  }

  #binding(term: number): string {
    const bindings = this.#inFrame('frameBindings');
    return this.#declare(`binding${term}`, this.#word(bindings, term * POINTER_BYTES));
  }

  /** Where a page's array of masks has the word for the lanes from `first`. */
  #maskAddress(term: number, masks: number): string {
    return `${this.#binding(term)} + ${masks} + block * ${MASK_BYTES} + (first >> 3)`;
  }

  #mask(term: number, masks: number): string {
    return `data.getInt32(${this.#maskAddress(term, masks)}, true)`;
  }

  #column(column: number): string {
    const columnBytes = this.#cursor.abi.lanesPerBlock * POINTER_BYTES;
    const tileBytes = this.#layout.columns * columnBytes;
    const tile = this.#declare('tile', `${this.#inFrame('frameTiles')} + block * ${tileBytes}`);
    return this.#word(`${tile} + lane * ${POINTER_BYTES}`, column * columnBytes);
  }

  #record(term: number): string {
    const { column, recordOffset } = this.#layout.shapes[term];
    return `${this.#column(column)} + ${recordOffset * DOUBLE_BYTES}`;
  }
}
