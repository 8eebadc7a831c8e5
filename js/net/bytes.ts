/** Little-endian numbers and strings, written to and read from bytes. */

import type { Storage } from '../define/plan.ts';
import { COLUMN_TYPES, type Column } from '../define/typed-arrays.ts';
import { damaged, putSize, SIZE_BYTES, type Frame } from './frames.ts';

/** Numbers pass through here, as making a `DataView` for each message costs more than filling it. */
const scratch = /* @__PURE__ */ new Uint8Array(8);

/** By type: one number, over the first bytes of `scratch`. WebAssembly's hosts are little-endian. */
const views = /* @__PURE__ */ (() =>
  Object.fromEntries(
    Object.entries(COLUMN_TYPES).map(([name, Type]) => [name, new Type(scratch.buffer, 0, 1)]),
  ))() as Record<Storage, Column>;

export const isStorage = (name: unknown): name is Storage =>
  typeof name === 'string' && Object.hasOwn(views, name);

/** A count has 7 bits in each byte, lowest first, and the top bit says that another byte follows. */
const MORE = 0x80;

export class ByteWriter {
  #bytes = new Uint8Array(64);
  #length = 0;

  number(storage: Storage, value: number): this {
    const view = views[storage];
    view[0] = value;
    const at = this.#extend(view.byteLength);
    for (let i = 0; i < view.byteLength; i++) this.#bytes[at + i] = scratch[i];
    return this;
  }

  /** A safe integer that is not negative. */
  count(value: number): this {
    for (; value >= MORE; value = Math.floor(value / MORE))
      this.number('u8', MORE + (value % MORE));
    return this.number('u8', value);
  }

  /** By code units, since UTF-8 would lose half a surrogate pair. */
  string(value: string): this {
    this.count(value.length);
    for (let i = 0; i < value.length; i++) this.count(value.charCodeAt(i));
    return this;
  }

  bytes(bytes: Uint8Array): this {
    const at = this.#extend(bytes.length);
    this.#bytes.set(bytes, at);
    return this;
  }

  /** A copy of what has been written. */
  toBytes(): Uint8Array<ArrayBuffer> {
    return this.#bytes.slice(0, this.#length);
  }

  /** The same, after its size. */
  toFrame(): Frame {
    const frame = new Uint8Array(SIZE_BYTES + this.#length);
    putSize(frame, 0, this.#length);
    frame.set(this.#bytes.subarray(0, this.#length), SIZE_BYTES);
    return frame;
  }

  /** Gives where the new bytes start. */
  #extend(count: number): number {
    const at = this.#length;
    this.#length += count;
    if (this.#length > this.#bytes.length) {
      const larger = new Uint8Array(Math.max(this.#length, 2 * this.#bytes.length));
      larger.set(this.#bytes);
      this.#bytes = larger;
    }
    return at;
  }
}

/** Throws `damaged-bytes` in place of reading past the end. */
export class ByteReader {
  at = 0;
  readonly source: Uint8Array;

  constructor(source: Uint8Array) {
    this.source = source;
  }

  get left(): number {
    return this.source.length - this.at;
  }

  number(storage: Storage): number {
    const view = views[storage];
    const at = this.#skip(view.byteLength);
    for (let i = 0; i < view.byteLength; i++) scratch[i] = this.source[at + i];
    return view[0];
  }

  count(most = Number.MAX_SAFE_INTEGER): number {
    for (let value = 0, weight = 1; weight <= Number.MAX_SAFE_INTEGER; weight *= MORE) {
      const byte = this.number('u8');
      value += (byte % MORE) * weight;
      if (value > most) break;
      if (byte < MORE) return value;
    }
    throw damaged('a count is too large');
  }

  string(): string {
    let text = '';
    for (let left = this.count(); left > 0; left--) text += String.fromCharCode(this.count(0xffff));
    return text;
  }

  /** A view, and no copy. By default it is all that is left. */
  bytes(length = this.left): Uint8Array {
    return this.source.subarray(this.#skip(length), this.at);
  }

  end(): void {
    if (this.left > 0) throw damaged('a message goes on past its end');
  }

  /** Gives where those bytes start. */
  #skip(count: number): number {
    if (count > this.left) throw damaged('a message ends too soon');
    return (this.at += count) - count;
  }
}
