import type { Address, TermShape } from '../core/bindings.ts';
import type { Heap } from '../core/heap.ts';
import type { DataPlan, FieldPlan, Storage, Stored } from '../define/plan.ts';
import { COLUMN_TYPES, decodeFields, hasHandle, type FieldValue } from '../define/values.ts';
import type { Update } from '../world/engine.ts';
import type { Handles } from './handles.ts';

function load(data: DataView, storage: Storage, address: Address): number {
  switch (storage) {
    case 'f32':
      return data.getFloat32(address, true);
    case 'f64':
      return data.getFloat64(address, true);
    case 'i8':
      return data.getInt8(address);
    case 'u8':
      return data.getUint8(address);
    case 'i16':
      return data.getInt16(address, true);
    case 'u16':
      return data.getUint16(address, true);
    case 'i32':
      return data.getInt32(address, true);
    case 'u32':
      return data.getUint32(address, true);
  }
}

function store(data: DataView, storage: Storage, address: Address, value: number): void {
  switch (storage) {
    case 'f32':
      data.setFloat32(address, value, true);
      break;
    case 'f64':
      data.setFloat64(address, value, true);
      break;
    case 'i8':
    case 'u8':
      data.setUint8(address, value);
      break;
    case 'i16':
    case 'u16':
      data.setUint16(address, value, true);
      break;
    case 'i32':
    case 'u32':
      data.setUint32(address, value, true);
      break;
  }
}

/** Reads and writes single lanes of one definition's rows. */
export class RowAccess {
  readonly #heap: Heap;
  readonly #handles: Handles;
  readonly #data: DataPlan;
  readonly #rowBytes: number;
  /** Reused by each read, unless that would keep a string or an object alive. */
  readonly #numbers: Stored[] | undefined;
  readonly #fields: readonly { plan: FieldPlan; offset: number; bytes: number }[];

  constructor(heap: Heap, handles: Handles, data: DataPlan, shape: TermShape) {
    this.#heap = heap;
    this.#handles = handles;
    this.#data = data;
    this.#rowBytes = shape.rowBytes;
    this.#numbers = data.fields.some(hasHandle) ? undefined : [];
    this.#fields = data.fields.map((plan, index) => ({
      plan,
      offset: shape.offsets[index],
      bytes: COLUMN_TYPES[plan.storage].BYTES_PER_ELEMENT,
    }));
  }

  /** A new object each time, so that a rule may keep or spoil its input. */
  read(row: Address, lane: number): Record<string, FieldValue> {
    const { data } = this.#heap.upTo(row + this.#rowBytes);
    const stored = this.#numbers ?? new Array<Stored>(this.#fields.length);
    let index = 0;
    for (const { plan, offset, bytes } of this.#fields) {
      const value = load(data, plan.storage, row + offset + lane * bytes);
      stored[index++] = this.#handles.decode(plan, value);
    }
    return decodeFields(this.#data, stored);
  }

  /** Returns whether any value was altered. A NaN over a NaN alters nothing. */
  write(row: Address, lane: number, update: Update): boolean {
    let altered = false;
    let index = 0;
    for (const { plan, offset, bytes } of this.#fields) {
      const stored = update[index++];
      if (stored === undefined) continue;
      // Making a handle may grow the memory.
      const value = this.#handles.encode(stored);
      const { data } = this.#heap.upTo(row + this.#rowBytes);
      const address = row + offset + lane * bytes;
      if (Object.is(value, load(data, plan.storage, address))) continue;
      store(data, plan.storage, address, value);
      altered = true;
    }
    return altered;
  }
}
