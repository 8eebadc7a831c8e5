/** The numbers of core/kernel/random.hpp. */

import { Digest } from './digest.ts';

/** What a visit's call number `call` of `Random.next()` gives. */
export type RandomFunction = (match: number, call: number) => number;

function mix(value: number): number {
  let bits = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (bits ^ (bits >>> 16)) >>> 0;
}

/** @param run how often the rule has already run in this tick. */
export function randomSource(
  seed: number,
  tick: number,
  rule: string,
  run: number,
): RandomFunction {
  const name = new Digest().addName(rule).value;
  const key = new Digest().add(seed).add(tick).add(name).add(run).value;
  const low = Number(key & 0xffffffffn);
  const high = Number(key >> 32n);
  return (match, call) => mix((mix(match ^ low) ^ high) + Math.imul(call, 0x9e3779b9)) / 2 ** 32;
}
