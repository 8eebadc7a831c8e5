/** Copies the core's packed lists into ordinary arrays, which no growth of its memory can affect. */

import type { Heap } from '../core/heap.ts';
import type { FieldPlan, Storage } from '../define/plan.ts';
import { COLUMN_TYPES, type Column } from '../define/values.ts';
import { DOUBLE_BYTES } from './channel.ts';

/** The doubles that `count` values take. Starting each column on one keeps them all aligned. */
export function columnDoubles(storage: Storage, count: number): number {
  return Math.ceil((COLUMN_TYPES[storage].BYTES_PER_ELEMENT * count) / DOUBLE_BYTES);
}

/** A column in the core's memory. */
export interface PackedColumn {
  readonly storage: Storage;
  readonly address: number;
  readonly count: number;
}

export interface PackedList {
  readonly ids: PackedColumn;
  readonly fields: readonly (PackedColumn & { readonly name: string })[];
}

/** Reads a reply from front to back. */
export class ReplyReader {
  readonly #heap: Heap;
  #index: number;

  constructor(heap: Heap, index: number) {
    this.#heap = heap;
    this.#index = index;
  }

  number(): number {
    return this.#heap.doubles[this.#index++] as number;
  }

  list(fields: readonly FieldPlan[] = []): PackedList {
    const count = this.number();
    return {
      ids: { storage: 'f64', address: this.number(), count },
      fields: fields.map(({ name, storage }) => ({ name, storage, address: this.number(), count })),
    };
  }
}

/** Copies a column into `buffer` at `offset` bytes, or into a buffer of its own. */
export function copyColumn(
  heap: Heap,
  source: PackedColumn,
  buffer?: ArrayBuffer,
  offset = 0,
): Column {
  const { storage, address, count } = source;
  const Type = COLUMN_TYPES[storage];
  const column = buffer ? new Type(buffer, offset, count) : new Type(count);
  if (count > 0) {
    const end = address + column.byteLength;
    new Uint8Array(column.buffer, offset).set(heap.upTo(end).bytes.subarray(address, end));
  }
  return column;
}
