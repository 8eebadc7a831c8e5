import type { Address, TermShape } from './core/bindings.ts';
import type { Heap } from './core/heap.ts';
import { isBuffer, type DataPlan, type FieldPlan, type Storage } from '../../define/plan.ts';
import { COLUMN_TYPES, decodeFields, hasHandle, type FieldValue } from '../../define/values.ts';
import type { Update } from '../interface/engine.ts';
import type { Bridge } from './bridge.ts';
import { writeBuffer } from './buffers.ts';
import { rowReader, type ValueReader } from './codegen/accessors.ts';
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

interface RowField {
  readonly plan: FieldPlan;
  readonly storage: Storage;
  readonly offset: number;
  readonly bytes: number;
}

/** Reads and writes single lanes of one definition's rows. */
export class RowAccess {
  readonly hasHandlesOrBuffers: boolean;
  readonly #heap: Heap;
  readonly #handles: Handles;
  readonly #data: DataPlan;
  readonly #rowBytes: number;
  readonly #fields: readonly RowField[];
  readonly #generate: () => ValueReader | undefined;
  /** Made when it is first wanted. */
  #read: ValueReader | undefined;

  constructor(bridge: Bridge, data: DataPlan, shape: Pick<TermShape, 'rowBytes' | 'offsets'>) {
    this.hasHandlesOrBuffers = data.fields.some((field) => hasHandle(field) || isBuffer(field));
    this.#heap = bridge.channel.heap;
    this.#handles = bridge.handles;
    this.#data = data;
    this.#rowBytes = shape.rowBytes | 0;
    this.#fields = data.fields.map((plan, index) => ({
      plan,
      storage: plan.storage,
      offset: shape.offsets[index] | 0,
      bytes: COLUMN_TYPES[plan.storage].BYTES_PER_ELEMENT,
    }));
    this.#generate = () => rowReader(bridge, data, shape.offsets);
  }

  /** A new object each time, so that a caller may keep or change it. */
  read(row: Address, lane: number): Record<string, FieldValue> {
    this.#read ??= this.#generate() ?? ((...place) => this.#decode(...place));
    return this.#read(this.#heap.upTo(row + this.#rowBytes).data, row, lane);
  }

  /** `write` for a definition of plain numbers, when nobody asks what was altered. */
  writeNumbers(row: Address, lane: number, update: Update): void {
    const { data } = this.#heap.upTo(row + this.#rowBytes);
    for (let index = 0; index < update.length; index++) {
      const value = update[index] as number | undefined;
      const { storage, offset, bytes } = this.#fields[index];
      if (value !== undefined) store(data, storage, row + offset + lane * bytes, value);
    }
  }

  /** Returns whether any value was altered. A NaN over a NaN alters nothing. */
  write(row: Address, lane: number, update: Update): boolean {
    let altered = false;
    let index = 0;
    for (const { plan, offset, bytes } of this.#fields) {
      const stored = update[index++];
      if (stored === undefined) continue;
      if (isBuffer(plan)) {
        const address = load(this.#heap.upTo(row + this.#rowBytes).data, 'u32', row + offset);
        altered = writeBuffer(this.#heap, plan, address, stored) || altered;
        continue;
      }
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

  #decode(data: DataView, row: Address, lane: number): Record<string, FieldValue> {
    const stored = this.#fields.map(({ plan, storage, offset, bytes }) =>
      this.#handles.decode(plan, load(data, storage, row + offset + lane * bytes)),
    );
    return decodeFields(this.#data, stored);
  }
}
