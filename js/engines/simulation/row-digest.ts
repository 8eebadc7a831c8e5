/** The digest of core/store/row_digest.cpp. */

import type { FieldPlan, Stored } from '../../define/plan.ts';
import { LANES_PER_BLOCK } from '../../generated/constants.ts';
import type { Row } from '../interface/store.ts';
import { Digest, sumOf, textDigest } from './digest.ts';

const LANES_PER_PART = 8;

type FieldType = Pick<FieldPlan, 'kind' | 'storage'>;

const laneKey = (lane: number) => Number(BigInt.asUintN(32, new Digest().add(lane).value));

const isWide = ({ kind, storage }: FieldType) =>
  kind === 'string' || kind === 'list' || storage === 'f64';

/** As 32-bit words, two of them for a wide field. */
function wordsOf(field: FieldType, value: Stored | undefined): Iterable<number> {
  if (value === undefined) return isWide(field) ? [0, 0] : [0];
  if (typeof value === 'string')
    return new Uint32Array(BigUint64Array.of(textDigest(value)).buffer);
  if (Number.isNaN(value)) return isWide(field) ? [-1, -1] : [-1];
  const [number, { storage }] = [value as number, field];
  if (storage === 'f64') return new Uint32Array(Float64Array.of(number).buffer);
  if (storage === 'f32') return new Uint32Array(Float32Array.of(number).buffer);
  return [storage === 'i8' ? number & 0xff : storage === 'i16' ? number & 0xffff : number];
}

function partDigest(
  fields: readonly FieldType[],
  rows: readonly (Row | undefined)[],
  keys: readonly number[],
): bigint {
  const sums = new BigUint64Array(4);
  const words = new Uint32Array(sums.buffer);
  fields.forEach((field, position) => {
    if (field.kind === 'object') return;
    const input = rows.flatMap((row) => [...wordsOf(field, row?.[position])]);
    for (let first = 0; first < input.length; first += words.length) {
      for (let at = 0; at < words.length; at++)
        words[at] = (words[at] ^ input[first + at]) + keys[at];
      const products = [0, 1, 2, 3].map((at) => BigInt(words[at]) * BigInt(words[at + 4]));
      products.forEach((product, at) => (sums[at] += product));
    }
  });
  return sumOf([...sums]);
}

let laneKeys: number[] | undefined;

/** @param rows by lane of one block. */
export function rowDigest(
  fields: readonly FieldType[],
  rows: readonly (Row | undefined)[],
): bigint {
  laneKeys ??= Array.from({ length: LANES_PER_BLOCK }, (_, lane) => laneKey(lane));
  const parts: bigint[] = [];
  for (let first = 0; first < LANES_PER_BLOCK; first += LANES_PER_PART) {
    const own = Array.from({ length: LANES_PER_PART }, (_, lane) => rows.at(first + lane));
    if (own.some(Boolean)) parts.push(partDigest(fields, own, laneKeys.slice(first)));
  }
  return sumOf(parts);
}
