import type { Storage } from '../../../define/plan.ts';
import { COLUMN_TYPES, type Column } from '../../../define/typed-arrays.ts';
import type { Address } from './bindings.ts';

/**
 * Views of the core's memory. Growth empties the views of a plain memory and leaves those of a
 * shared one short, so after anything that may allocate, reach them only through `upTo`.
 */
export class Heap {
  bytes: Uint8Array = new Uint8Array();
  words: Uint32Array = new Uint32Array();
  doubles: Float64Array = new Float64Array();
  data: DataView = new DataView(new ArrayBuffer(0));
  #columns: Partial<Record<Storage, Column>> = {};
  readonly #memory: WebAssembly.Memory;

  constructor(memory: WebAssembly.Memory) {
    this.#memory = memory;
  }

  /** Makes the views cover every byte before `end`, which is above 0. */
  upTo(end: Address): this {
    if (end > this.bytes.length) this.#refresh(end);
    return this;
  }

  /** Copies a column to `address`, which is aligned for it and which the views cover. */
  putColumn(storage: Storage, column: Column, address: Address): void {
    const view = (this.#columns[storage] ??= new COLUMN_TYPES[storage](
      this.bytes.buffer as ArrayBuffer,
    ));
    view.set(column, address / view.BYTES_PER_ELEMENT);
  }

  #refresh(end: Address): void {
    // A worker's growth may not have reached this thread's `buffer` yet; growing by 0 fetches it.
    if (end > this.#memory.buffer.byteLength) this.#memory.grow(0);
    const { buffer } = this.#memory;
    this.bytes = new Uint8Array(buffer);
    this.words = new Uint32Array(buffer);
    this.doubles = new Float64Array(buffer);
    this.data = new DataView(buffer);
    this.#columns = {};
  }
}
