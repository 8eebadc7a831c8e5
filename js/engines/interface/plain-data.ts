/**
 * Plain data as values that survive JSON. What JSON lacks becomes a tag, such as `{ $: 'NaN' }`, and
 * a key that has only dollar signs gains one more.
 */

import { describe } from '../../define/describe.ts';
import { withCommas, LIMITS } from '../../define/limits.ts';
import { isPlainObject } from '../../define/names.ts';
import type { Refuse } from '../../define/names.ts';

const DEEPEST_NESTING = 1000;
const TAGS = new Map<unknown, unknown>([
  ['undefined', undefined],
  ['NaN', NaN],
  ['Infinity', Infinity],
  ['-Infinity', -Infinity],
  ['-0', -0],
]);

function describeObject(value: unknown): string {
  const maker = (value as { constructor?: unknown }).constructor;
  const isInstance = describe(value) === 'an object' && typeof maker === 'function';
  return isInstance && maker.name ? `an instance of ${maker.name}` : describe(value);
}

/** Whether it has nothing that a copy of its elements or its entries would lack. */
function isContainer(value: unknown): value is object {
  if (!Array.isArray(value)) {
    return isPlainObject(value) && Reflect.ownKeys(value).length === Object.keys(value).length;
  }
  // Indices come first among the keys.
  return isPlainObject(Object.getPrototypeOf(value)) && Reflect.ownKeys(value).at(-1) === 'length';
}

/**
 * @param refuse gets a phrase for the part that is not plain, such as `a Map at .pockets[2]`.
 * @param tagged whether the value has its tags and longer keys already.
 */
export function tagPlainData(root: unknown, refuse: Refuse, tagged = false): unknown {
  const path: string[] = [];
  const open = new Set<object>();
  let count = 0;
  const fail = (what: string) =>
    refuse(path.length > 0 ? `${what} at ${path.slice(0, 12).join('')}` : what);

  function within(step: string, value: unknown): unknown {
    path.push(step);
    const result = visit(value);
    path.pop();
    return result;
  }

  function visit(value: unknown): unknown {
    if (++count > LIMITS.jsonValues) throw refuse(`over ${withCommas(LIMITS.jsonValues)} values`);
    if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
    if (Object.is(value, -0)) return { $: '-0' };
    if (typeof value === 'number') return Number.isFinite(value) ? value : { $: String(value) };
    if (value === undefined) return { $: 'undefined' };
    if (!isContainer(value)) throw fail(describeObject(value));
    if (open.has(value)) throw fail('a cycle');
    if (open.size === DEEPEST_NESTING) throw fail(`over ${withCommas(DEEPEST_NESTING)} levels`);
    open.add(value);
    const result = Array.isArray(value)
      ? Array.from(value, (item, index) => within(`[${String(index)}]`, item))
      : Object.fromEntries(
          Object.entries(value).map(([key, item]) => [
            !tagged && /^\$+$/.test(key) ? `$${key}` : key,
            within(`.${key}`, item),
          ]),
        );
    open.delete(value);
    return result;
  }
  return visit(root);
}

export function untagPlainData(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(untagPlainData);
  if (!isPlainObject(value)) return value;
  const entries = Object.entries(value);
  if (entries.length === 1 && TAGS.has(value.$)) return TAGS.get(value.$);
  return Object.fromEntries(
    entries.map(([key, item]) => [/^\$\$+$/.test(key) ? key.slice(1) : key, untagPlainData(item)]),
  );
}
