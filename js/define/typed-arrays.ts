/** The typed array of each storage, and text as one. */

export const COLUMN_TYPES = {
  f32: Float32Array,
  f64: Float64Array,
  i8: Int8Array,
  u8: Uint8Array,
  i16: Int16Array,
  u16: Uint16Array,
  i32: Int32Array,
  u32: Uint32Array,
} as const;

/** One field of many entities, as it is stored. */
export type Column =
  | Float32Array
  | Float64Array
  | Int8Array
  | Uint8Array
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array;

const MOST_ARGUMENTS = 4096;

/** A `TextDecoder` would alter lone surrogates. */
export function textOf(units: Uint16Array | Uint8Array): string {
  let text = '';
  for (let at = 0; at < units.length; at += MOST_ARGUMENTS) {
    text += String.fromCharCode(...units.subarray(at, at + MOST_ARGUMENTS));
  }
  return text;
}

export function codeUnits(text: string): Uint16Array<ArrayBuffer> {
  const units = new Uint16Array(text.length);
  for (let at = 0; at < units.length; at++) units[at] = text.charCodeAt(at);
  return units;
}

/** A view of the bytes of any view or `ArrayBuffer`, from any realm; `undefined` for other values. */
export function asBytes(value: unknown): Uint8Array | undefined {
  if (ArrayBuffer.isView(value)) {
    return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  }
  const isArrayBuffer = Object.prototype.toString.call(value) === '[object ArrayBuffer]';
  return isArrayBuffer ? new Uint8Array(value as ArrayBuffer) : undefined;
}
