/** Copies the core's packed lists into ordinary arrays, which no growth of its memory can affect. */

import type { Address } from './core/bindings.ts';
import type { Heap } from './core/heap.ts';
import type { DataPlan, FieldPlan, Storage, Stored } from '../../define/plan.ts';
import { COLUMN_TYPES, hasHandle, type Column } from '../../define/values.ts';
import type { StoredColumn } from '../interface/engine.ts';
import type { Bridge } from './bridge.ts';
import { DOUBLE_BYTES, type Channel } from './channel.ts';
import type { Handles } from './handles.ts';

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
  readonly fields: readonly PackedColumn[];
}

/** Reads a reply from front to back. */
export class ReplyReader {
  readonly #heap: Heap;
  #index: number;

  /** Throws if `result` is a failure. */
  constructor(channel: Channel, result: Address) {
    this.#heap = channel.heap;
    this.#index = channel.reply(result);
  }

  number(): number {
    return this.#heap.doubles[this.#index++] as number;
  }

  /** Reads a count, and then that many of something. */
  repeat<Item>(read: () => Item): Item[] {
    const items: Item[] = [];
    for (let left = this.number(); left > 0; left--) items.push(read());
    return items;
  }

  /** Reads an address and a size, and copies those bytes. A slice of shared memory would be shared. */
  bytes(): Uint8Array<ArrayBuffer> {
    const [address, size] = [this.number(), this.number()];
    return new Uint8Array(this.#heap.upTo(address + size).bytes.subarray(address, address + size));
  }

  /** Copies the ids of a packed list that has no columns. */
  ids(): Float64Array {
    return copyColumn(this.#heap, this.list().ids) as Float64Array;
  }

  list(fields: readonly FieldPlan[] = []): PackedList {
    const count = this.number();
    return {
      ids: { storage: 'f64', address: this.number(), count },
      fields: fields.map(({ storage }) => ({ storage, address: this.number(), count })),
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

/** A column as the core takes it. Strings and objects get handles, which uses the request. */
export function packColumn(handles: Handles, stored: StoredColumn): Column {
  return Array.isArray(stored)
    ? Uint32Array.from(stored as Stored[], (value) => handles.encode(value))
    : (stored as Column);
}

/** Turns the copies of a packed list's columns into stored values, where they hold handles. */
export function resolveColumns(
  handles: Handles,
  { fields }: DataPlan,
  columns: readonly Column[],
): StoredColumn[] {
  return fields.map((field, index) =>
    hasHandle(field)
      ? Array.from(columns[index], (handle) => handles.decode(field, handle))
      : columns[index],
  );
}

/** Copies of a component's columns, from a reply that starts with their list. */
export function readColumns(
  { channel, handles }: Bridge,
  component: DataPlan,
  result: Address,
): StoredColumn[] {
  const { fields } = new ReplyReader(channel, result).list(component.fields);
  const copies = fields.map((field) => copyColumn(channel.heap, field));
  return resolveColumns(handles, component, copies);
}
