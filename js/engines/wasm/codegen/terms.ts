/**
 * Source that finds a rule's terms for the lane `lane` of the block `block`, as `FrameMatch` does.
 * It reads through `data`, a view of the whole memory.
 */

import type { FrameLayout } from '../core/bindings.ts';
import type { DataPlan } from '../../../define/plan.ts';
import { DOUBLE_BYTES } from '../channel.ts';
import { MASK_BYTES, POINTER_BYTES, type FrameCursor } from '../frame.ts';
import type { Script } from './script.ts';
import { inRecord, inRow, type ValueAddress } from './values.ts';

export class Terms {
  /** Declarations to make once for a frame, and once for a block. */
  readonly perFrame = new Set<string>();
  readonly perBlock = new Set<string>();
  /** The name of the `FrameCursor`. */
  readonly frame: string;
  /** A statement that renews `data`, after any code that may have grown the memory. */
  readonly refresh: string;
  readonly #cursor: FrameCursor;
  readonly #layout: FrameLayout;

  constructor(script: Script, cursor: FrameCursor, layout: FrameLayout) {
    this.frame = script.constant(cursor);
    this.#cursor = cursor;
    this.#layout = layout;
    const heap = script.constant(cursor.heap);
    this.refresh = `data = ${heap}.bytes.length === 0 ? ${this.frame}.wholeView() : ${heap}.data;`;
  }

  /** Whether a value, or the target of a follow, is there. */
  presence(term: number): string {
    const { inCell, inPage, inMember, cellPresent, pageLanes, absentAddress } = this.#cursor.abi;
    const { holding, column, recordsPresence } = this.#layout.shapes[term];
    if (holding === inCell) return `${this.#word(this.#binding(term), cellPresent)} !== 0`;
    if (holding === inPage) {
      const word = this.#word(
        `${this.#binding(term)} + block * ${MASK_BYTES} + (first >> 3)`,
        pageLanes,
      );
      return `((${word} >>> bit) & 1) === 1`;
    }
    if (holding !== inMember) return `${this.#column(column)} !== ${absentAddress}`;
    if (!recordsPresence) return 'true';
    return `data.getFloat64(${this.#record(term)} - ${DOUBLE_BYTES}, true) !== 0`;
  }

  /** Whether the term belongs to the entity that a page's lane stands for. */
  isInPage(term: number): boolean {
    return this.#layout.shapes[term].holding === this.#cursor.abi.inPage;
  }

  isTracked(term: number): string {
    this.perFrame.add(`const tracked${term} = ${this.frame}.isTracked(${term});`);
    return `tracked${term}`;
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
    const declaration = `const row${term} = ${this.#word(this.#binding(term), offset)};`;
    (isCell ? this.perFrame : this.perBlock).add(declaration);
    return within(`const row = row${term}`, inRow('row', isCell ? '0' : 'lane', offsets));
  }

  #word(address: string, offset: number | string): string {
    return `data.getUint32(${address} + ${offset}, true)`;
  }

  #binding(term: number): string {
    this.perFrame.add(`const binding${term} = ${this.frame}.binding(${term});`);
    return `binding${term}`;
  }

  #column(column: number): string {
    const { frameTiles, lanesPerBlock } = this.#cursor.abi;
    const columnBytes = lanesPerBlock * POINTER_BYTES;
    this.perFrame.add(`const tiles = ${this.#word(`${this.frame}.address`, frameTiles)};`);
    this.perBlock.add(`const tile = tiles + block * ${this.#layout.columns * columnBytes};`);
    return this.#word(`tile + lane * ${POINTER_BYTES}`, column * columnBytes);
  }

  #record(term: number): string {
    const { column, recordOffset } = this.#layout.shapes[term];
    return `${this.#column(column)} + ${recordOffset * DOUBLE_BYTES}`;
  }
}
