/** Checks what is given to a list or a buffer. */

import { MAX_LIST_LENGTH } from '../generated/constants.ts';
import { listText } from './containers.ts';
import { describe } from './describe.ts';
import { withCommas } from './limits.ts';
import type { BufferPlan, ContainerPlan, Stored } from './plan.ts';
import { COLUMN_TYPES } from './typed-arrays.ts';

/** Gives an element's stored number, or else why it is refused. */
export type EncodeElement = (value: unknown) => number | string;

/** The problem reads on from the field's name. */
export type Encoded = { stored: Stored; problem?: undefined } | { problem: string };

function encodeAll(
  given: ArrayLike<unknown>,
  encode: EncodeElement,
  into: Record<number, number>,
  indices?: Uint32Array,
): Encoded | undefined {
  for (let at = 0; at < given.length; at++) {
    const stored = encode(given[at]);
    if (typeof stored === 'string')
      return { problem: `[${String(indices?.[at] ?? at)}] ${stored}` };
    into[at] = stored;
  }
  return undefined;
}

export function encodeList(
  field: ContainerPlan,
  given: ArrayLike<unknown>,
  encode: EncodeElement,
): Encoded {
  if (given.length > MAX_LIST_LENGTH) {
    const [most, found] = [MAX_LIST_LENGTH, given.length].map(withCommas);
    return { problem: ` takes at most ${most} elements, but got ${found}` };
  }
  const numbers: number[] = [];
  return encodeAll(given, encode, numbers) ?? { stored: listText(field, numbers) };
}

export function encodeWholeBuffer(
  { element, length }: BufferPlan,
  given: ArrayLike<unknown>,
  encode: EncodeElement,
): Encoded {
  if (given.length !== length) {
    return { problem: ` has ${withCommas(length)} elements, but got ${withCommas(given.length)}` };
  }
  const Type = COLUMN_TYPES[element.storage];
  if (ArrayBuffer.isView(given) && typeof given[0] === 'number') {
    return { stored: { values: new Type(given as ArrayLike<number>) } };
  }
  const values = new Type(length);
  return encodeAll(given, encode, values) ?? { stored: { values } };
}

export function encodeSomeElements(
  { element, length }: BufferPlan,
  given: Record<string, unknown>,
  encode: EncodeElement,
): Encoded {
  const keys = Object.keys(given);
  const stray = keys.find((key) => String(Number(key) >>> 0) !== key || Number(key) >= length);
  if (stray !== undefined) {
    return { problem: ` has no index ${describe(stray)}; it has 0 to ${withCommas(length - 1)}` };
  }
  const indices = new Uint32Array(
    keys.filter((key) => given[key] !== undefined).map(Number),
  ).sort();
  const values = new COLUMN_TYPES[element.storage](indices.length);
  const elements = Array.from(indices, (index) => given[index]);
  return encodeAll(elements, encode, values, indices) ?? { stored: { values, indices } };
}
