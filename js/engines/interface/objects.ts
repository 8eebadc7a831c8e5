/**
 * The values of `object` fields in saves, checkpoints and hashes, for both engines. In a save each
 * is a **text**: the JSON of its plain data or of its bytes in base64, or empty for `undefined`.
 */

import { asBytes, textOf } from '../../define/typed-arrays.ts';
import { describe } from '../../define/describe.ts';
import type { Boxed, DataPlan, FieldPlan, ObjectCodec } from '../../define/plan.ts';
import { PreceptError } from '../../errors.ts';
import { callbackFailure } from './visit-error.ts';
import { tagPlainData, untagPlainData } from './plain-data.ts';

/** An object field, with its definition. */
export interface ObjectPlace {
  readonly data: DataPlan;
  readonly field: FieldPlan;
}

/** See `HeldObject` in core/saves/held_objects.hpp. */
export interface HeldObject extends ObjectPlace {
  readonly row: number;
  readonly boxed: Boxed;
}

const nameOf = ({ data, field }: ObjectPlace) => `${data.name}.${field.name}`;

function callCodec(place: ObjectPlace, name: keyof ObjectCodec, argument: unknown): unknown {
  try {
    return (place.field.codec as ObjectCodec)[name](argument as never);
  } catch (cause) {
    throw callbackFailure(`the \`${name}\` of ${nameOf(place)}`, cause);
  }
}

/** What the field's `save` gives, which may be a view that it overwrites in its next call. */
function bytesOf(place: ObjectPlace, value: unknown): Uint8Array {
  const bytes = callCodec(place, 'save', value);
  if (ArrayBuffer.isView(bytes)) return asBytes(bytes) as Uint8Array;
  throw new PreceptError(
    'invalid-value',
    `the \`save\` of ${nameOf(place)} must return a Uint8Array, but returned ${describe(bytes)}`,
  );
}

export const objectOfBytes = (place: ObjectPlace, bytes: Uint8Array): Boxed => ({
  object: callCodec(place, 'load', new Uint8Array(bytes)),
  remade: true,
});

export function textOfObject(place: ObjectPlace, { object }: Boxed): string {
  if (object === undefined) return '';
  if (place.field.codec) return `"${btoa(textOf(bytesOf(place, object)))}"`;
  const refuse = (found: string) =>
    new PreceptError(
      'invalid-value',
      `${nameOf(place)} cannot be saved, as it holds ${found}, which is not plain data; ` +
        'leave it out with object({ transient: true }), or save it with object({ save, load })',
    );
  return JSON.stringify(tagPlainData(object, refuse));
}

/** Reads a text that nobody has checked. */
export function readText<Result>(name: string, read: () => Result): Result {
  try {
    return read();
  } catch (cause) {
    const message = `the save cannot be read: a value of ${name} is malformed`;
    throw new PreceptError('damaged-bytes', message, { cause });
  }
}

export function objectOfText(place: ObjectPlace, text: string): Boxed {
  if (text === '') return { object: undefined };
  if (!place.field.codec) {
    return { object: readText(nameOf(place), () => untagPlainData(JSON.parse(text))) };
  }
  const binary = readText(nameOf(place), () => atob(JSON.parse(text) as string));
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return objectOfBytes(place, bytes);
}

/** The bytes of a checkpoint's objects, each under a key of the engine's. */
export class FrozenObjects<Key> {
  readonly #frozen = new Map<Key, { place: ObjectPlace; bytes: Uint8Array }>();

  add(key: Key, { data, field, boxed }: HeldObject): void {
    if (this.#frozen.has(key)) return;
    const place = { data, field };
    this.#frozen.set(key, { place, bytes: new Uint8Array(bytesOf(place, boxed.object)) });
  }

  /** Makes each anew, with the codec of its definition's `current` version if that has one. */
  thaw(current: (plan: DataPlan) => DataPlan): Map<Key, Boxed> {
    const made = new Map<Key, Boxed>();
    for (const [key, { place, bytes }] of this.#frozen) {
      const data = current(place.data);
      const field = data.fields.find(({ name, codec }) => codec && name === place.field.name);
      made.set(key, objectOfBytes(field ? { data, field } : place, bytes));
    }
    return made;
  }
}

/** A hash of 16 hexadecimal digits, with the bytes of these objects added in no order. */
export function addToHash(hash: string, objects: readonly HeldObject[]): string {
  if (objects.length === 0) return hash;
  const sums = [hash.slice(0, 8), hash.slice(8)].map((half) => parseInt(half, 16));
  const encoder = new TextEncoder();
  for (const held of objects) {
    let [high, low] = [held.row, 1];
    for (const bytes of [encoder.encode(nameOf(held)), bytesOf(held, held.boxed.object)]) {
      for (let at = 0; at <= bytes.length; at++) {
        high = Math.imul(high ^ (high >>> 15) ^ (at < bytes.length ? bytes[at] : 256), 0x85ebca6b);
        low = Math.imul(low ^ (low >>> 13) ^ high, 0xc2b2ae35);
      }
    }
    sums[0] = (sums[0] + high) >>> 0;
    sums[1] = (sums[1] + low) >>> 0;
  }
  return sums.map((half) => half.toString(16).padStart(8, '0')).join('');
}
