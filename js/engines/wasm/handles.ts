import {
  isBuffer,
  type Boxed,
  type DataPlan,
  type FieldPlan,
  type Stored,
} from '../../define/plan.ts';
import { textOf } from '../../define/typed-arrays.ts';
import { viewOf } from './buffers.ts';
import { DOUBLE_BYTES, type Channel } from './channel.ts';

const UNITS_PER_DOUBLE = DOUBLE_BYTES / Uint16Array.BYTES_PER_ELEMENT;
const NO_OBJECT: Boxed = { object: undefined };
/** The key for -0, which a `Map` would take for 0. */
const MINUS_ZERO = Symbol('-0');

const keyOf = ({ object }: Boxed) => (Object.is(object, -0) ? MINUS_ZERO : object);

/**
 * The strings and objects for which the core holds numbers. Equal values have one handle, so
 * storing a value again is no change. Making a handle uses the channel's request, and may grow the
 * memory; the handle must be stored or pinned before the next `sweep`.
 */
export class Handles {
  /** Set once a definition has a string, a list or an object field, or a kernel has made a string. */
  inUse = false;
  readonly #channel: Channel;
  readonly #strings = new Map<string, number>();
  readonly #objects = new Map<unknown, number>();
  /** The objects that a restore has made anew, which have handles of their own. */
  readonly #remadeObjects = new Map<unknown, number>();
  /** By handle. */
  readonly #values: (string | Boxed | undefined)[] = [undefined];

  constructor(channel: Channel) {
    this.#channel = channel;
  }

  /** The number that a field holds for the value. It does not take a buffer. */
  encode(stored: Stored): number {
    if (typeof stored === 'number') return stored;
    if (typeof stored === 'string') {
      return stored === '' ? 0 : (this.#strings.get(stored) ?? this.#intern(stored));
    }
    if (!('object' in stored) || stored.object === undefined) return 0;
    return this.#mapOf(stored).get(keyOf(stored)) ?? this.#addObject(stored);
  }

  /** Makes the handles that `put` needs for these values. */
  prepare(values: readonly Stored[]): void {
    // These arrays hold numbers in several ways, and an iterator over them would not be inlined.
    for (let at = 0; at < values.length; at++) {
      if (typeof values[at] !== 'number') this.encode(values[at]);
    }
  }

  /** Writes the numbers for prepared values from `doubles[start]` on, with no call into the core. */
  put(values: readonly Stored[], doubles: Float64Array, start: number): void {
    for (let at = 0; at < values.length; at++) {
      const value = values[at];
      doubles[start + at] = typeof value === 'number' ? value : this.encode(value);
    }
  }

  /** Sweeps, and then encodes each value that is given. */
  encodeAll(values: readonly (Stored | undefined)[]): (number | undefined)[] {
    this.sweep();
    return values.map((value) => (value === undefined ? value : this.encode(value)));
  }

  decode(field: FieldPlan, value: number): Stored {
    if (field.kind === 'string' || field.kind === 'list')
      return value === 0 ? '' : (this.#values[value] ?? this.#fetch(value));
    if (isBuffer(field)) return { values: viewOf(this.#channel.heap, field, value) };
    return field.kind === 'object' ? (this.#values[value] ?? NO_OBJECT) : value;
  }

  /** Every field of a value whose numbers lie in order from `doubles[start]`. */
  decodeAll({ fields }: DataPlan, doubles: Float64Array, start: number): Stored[] {
    return fields.map((field, index) => this.decode(field, doubles[start + index]));
  }

  /** `count` records that lie end to end at `address`. */
  decodeRecords(event: DataPlan, count: number, address: number): Stored[][] {
    const width = event.fields.length;
    const { doubles } = this.#channel.heap.upTo(address + count * width * DOUBLE_BYTES);
    return Array.from({ length: count }, (_, index) =>
      this.decodeAll(event, doubles, address / DOUBLE_BYTES + index * width),
    );
  }

  /** Keeps a handle from being swept, or lets it go. Pins are counted. */
  pin(handle: number, pinned: boolean): void {
    const { core, world } = this.#channel;
    if (handle !== 0) this.#channel.check(core._precept_pin(world, handle, pinned));
  }

  /** Lets go of what nothing holds, if enough has happened to pay for finding it. */
  sweep(): void {
    if (!this.inUse) return;
    const channel = this.#channel;
    const { core, world } = channel;
    const count = channel.check(core._precept_free_handles(world));
    for (let index = 0; index < count; index++) {
      this.#forget(core._precept_freed_handle(world, index));
    }
  }

  /** Makes a live handle of an object stand for this one, in every field that holds it. */
  bind(handle: number, boxed: Boxed): void {
    this.#forget(handle);
    this.#mapOf(boxed).set(keyOf(boxed), handle);
    this.#values[handle] = boxed;
  }

  #mapOf({ remade }: Boxed): Map<unknown, number> {
    return remade ? this.#remadeObjects : this.#objects;
  }

  #forget(handle: number): void {
    const value = this.#values[handle];
    if (typeof value === 'string') this.#strings.delete(value);
    else if (value && this.#mapOf(value).get(keyOf(value)) === handle) {
      this.#mapOf(value).delete(keyOf(value));
    }
    this.#values[handle] = undefined;
  }

  /** Reads a string that the core has made itself. */
  #fetch(handle: number): string {
    const { core, world, heap } = this.#channel;
    const [address, length] = [
      core._precept_text(world, handle),
      core._precept_text_length(world, handle),
    ];
    const { buffer } = heap.upTo(address + 2 * length).bytes;
    return this.#remember(textOf(new Uint16Array(buffer, address, length)), handle);
  }

  #remember(text: string, handle: number): string {
    this.#strings.set(text, handle);
    return (this.#values[handle] = text);
  }

  #intern(text: string): number {
    const channel = this.#channel;
    try {
      const address = channel.request(Math.ceil(text.length / UNITS_PER_DOUBLE)) * DOUBLE_BYTES;
      const { data } = channel.heap;
      for (let index = 0; index < text.length; index++) {
        data.setUint16(address + 2 * index, text.charCodeAt(index), true);
      }
      const handle = channel.check(channel.core._precept_intern(channel.world, text.length));
      this.#remember(text, handle);
      return handle;
    } finally {
      channel.trim();
    }
  }

  #addObject(boxed: Boxed): number {
    const channel = this.#channel;
    const handle = channel.check(channel.core._precept_add_object(channel.world));
    this.bind(handle, boxed);
    return handle;
  }
}
