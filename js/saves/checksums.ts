/**
 * Finds what an edit or a migration has set, so that `added` and `changed` see it. The JSON form has
 * a digest of each value that a rule follows in that way, and of each resource at its defaults.
 */

import { toJsonNumber } from '../define/json-numbers.ts';
import { NO_ENTITY } from '../engines/interface/engine.ts';
import type { JsonValue } from './json-value.ts';

/** Deeper than any value that a load accepts. */
const DEEPEST_NESTING = 1024;

/** By definition, and then by entity, or `NO_ENTITY` for a resource. */
export type Checksums = ReadonlyMap<string, ReadonlyMap<number, number>>;

function addText(seed: number, text: string): number {
  for (let at = 0; at < text.length; at++) seed = Math.imul(seed ^ text.charCodeAt(at), 0x01000193);
  return Math.imul(seed ^ (seed >>> 15), 0x85ebca6b) >>> 0;
}

/** The order of keys and the spelling of numbers do not count. */
export function checksumOf(value: unknown, depth = 0): number {
  if (typeof value !== 'object' || value === null)
    return addText(1, JSON.stringify(toJsonNumber(value) ?? null));
  let sum = Array.isArray(value) ? 2 : 3;
  for (const [key, item] of depth < DEEPEST_NESTING ? Object.entries(value) : []) {
    if (item !== undefined) sum = (sum + addText(checksumOf(item, depth + 1), key)) >>> 0;
  }
  return sum;
}

/** Of a save as it is now. */
export function findChecksums(root: JsonValue): Checksums {
  const sums = new Map<string, Map<number, number>>();
  for (const { value } of root.at('atDefaults').items()) sums.set(String(value), new Map());
  for (const [, rule] of root.at('rules').entries()) {
    for (const kind of ['added', 'changed']) {
      for (const [name] of rule.at(kind).entries()) sums.set(name, new Map());
    }
  }
  for (const [name, { value }] of root.at('resources').entries()) {
    sums.get(name)?.set(NO_ENTITY, checksumOf(value));
  }
  for (const entity of sums.size > 0 ? root.at('entities').items() : []) {
    for (const [name, { value }] of entity.at('components').entries()) {
      sums.get(name)?.set(entity.at('id').value as number, checksumOf(value));
    }
  }
  return sums;
}

/** Those that a save was written with, if it has any. */
export function readChecksums(root: JsonValue): Checksums | undefined {
  const json = root.at('checksums');
  if (json.value === undefined) return undefined;
  return new Map(
    json.entries().map(([name, list]) => {
      const numbers = list.items().map((item) => item.whole(0, Number.MAX_SAFE_INTEGER));
      const sums = new Map<number, number>();
      for (let at = 0; at < numbers.length; at += 2) sums.set(numbers[at], numbers[at + 1]);
      return [name, sums];
    }),
  );
}

export const writeChecksums = (sums: Checksums): Record<string, number[]> =>
  Object.fromEntries([...sums].map(([name, byId]) => [name, [...byId].flat()]));
