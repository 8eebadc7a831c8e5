/** Takes a rule's result apart, and reports what in it is not a valid command. */
import { isRecord } from '../../define/values.ts';
import { mergeCell } from '../evaluation/cells.ts';
import type { Machine } from '../evaluation/machine.ts';
import { testChoice } from '../evaluation/tables.ts';
import {
  isTyped,
  guardOf,
  isArray,
  isOwnObject,
  presenceOf,
  type Value,
  type Variant,
} from '../evaluation/value.ts';
import { FALSE, truth, type Node } from '../ir/node.ts';
import { ownProperties } from '../language/properties.ts';
import type { Syntax } from '../source/source.ts';

/** A value within the result. */
export interface Part {
  readonly value: Value;
  /** The keys that lead to it. */
  readonly path: readonly string[];
  readonly site: Syntax | undefined;
}

/** Runs `run` as if only the paths on which `condition` holds led here. */
export function supposing<T>(m: Machine, condition: Node, run: () => T): T {
  const { state } = m;
  m.state = { ...state, path: m.graph.both(state.path, condition) };
  const result = run();
  m.state = state;
  return result;
}

const nameOf = ({ path }: Part): string =>
  path.length > 0 ? `\`${path.join('.')}\`` : 'its result';

export function describe(variant: Variant): string {
  const { kind } = variant;
  if (kind === 'outer') return 'a value from outside it';
  if (kind === 'input' || isOwnObject(variant)) return 'an object';
  if (kind === 'native') return 'a function';
  if (isArray(variant)) return 'an array';
  if (kind === 'text') return 'a string';
  return kind === 'null' || kind === 'undefined' ? kind : `a ${kind}`;
}

export function reportBad(
  m: Machine,
  part: Part,
  found: string,
  wanted: string,
  where: Node,
): void {
  m.site = part.site;
  const text = `returns ${found} as ${nameOf(part)}`;
  m.report({ code: 'invalid-command', text, remedy: `It takes ${wanted}.` }, where);
}

/** Where the variant is a command, which all but `undefined` and `false` are. */
function whereCommand(m: Machine, variant: Variant): Node {
  if (variant.kind === 'undefined' || variant.kind === 'absent') return FALSE;
  const { guard } = variant;
  return m.decide(variant.kind === 'boolean' ? m.graph.both(guard, variant.node) : guard);
}

/** Reports every command other than those that `allowed` passes. */
export function reportOthers(
  m: Machine,
  part: Part,
  wanted: string,
  allowed: (variant: Variant) => Node,
): void {
  m.site = part.site;
  for (const variant of m.inspect(part.value)) {
    const where = m.graph.both(whereCommand(m, variant), m.graph.not(allowed(variant)));
    reportBad(m, part, variant.kind === 'boolean' ? 'true' : describe(variant), wanted, where);
  }
}

/** Reports every command for an entity but `null`. */
export function reportUnlessNull(m: Machine, part: Part): void {
  reportOthers(m, part, 'only null, which destroys the entity', (it) => truth(it.kind === 'null'));
}

/** Refuses a rule that may give a command here, for a term that takes none. */
export function checkNoCommand(m: Machine, part: Part, remedy: string): void {
  if (m.inspect(part.value).every((it) => whereCommand(m, it) === FALSE)) return;
  m.refuse(
    `returns a command for \`${part.path.join('.')}\`, which its query does not let it write`,
    remedy,
    'invalid-command',
  );
}

/** Where the variant is an object that may hold commands or fields. */
export function whereRecord(m: Machine, variant: Variant): Node {
  if (isOwnObject(variant) || variant.kind === 'input') return variant.guard;
  if (variant.kind !== 'outer') return FALSE;
  return m.graph.both(variant.guard, testChoice(m, variant, isRecord));
}

/** Where the variant is an array, of a kind that passes `test`. */
export function whereArray(m: Machine, variant: Variant, test: (item: unknown) => boolean): Node {
  if (variant.kind === 'outer') return m.graph.both(variant.guard, testChoice(m, variant, test));
  return isArray(variant) && test(isTyped(variant) ? new Uint8Array() : []) ? variant.guard : FALSE;
}

export const whereNull = (m: Machine, { value }: Part): Node =>
  guardOf(m.graph, m.narrow(value), (it) => it.kind === 'null');

/** The property of an object literal that wrote `key`. */
function siteOf(variant: Variant, key: string): Syntax | undefined {
  const literal = variant.kind === 'object' ? variant.ref.site : undefined;
  if (literal?.type !== 'ObjectExpression') return literal;
  const writes = (name: Syntax) =>
    name.type === 'Literal' ? name.value === key : name.type === 'Identifier' && name.name === key;
  return literal.properties.findLast((it) => it.type === 'Property' && writes(it.key)) ?? literal;
}

/**
 * Merges the objects that the part may be, and refuses keys other than `keys`.
 * @returns where it is an object, and the members, which are meaningful only there.
 */
export function readRecord(m: Machine, part: Part, owner: string, keys: readonly string[]) {
  const { graph } = m;
  const known = new Set(keys);
  const sites = new Map<string, Syntax | undefined>();
  let guard = FALSE;
  let merged: ReadonlyMap<string, Value> | undefined;
  for (const variant of m.narrow(part.value).toReversed()) {
    const here = m.decide(whereRecord(m, variant));
    if (here === FALSE) continue;
    m.site = part.site;
    if (variant.kind === 'outer') checkPlain(m, variant.items, keys);
    const properties = supposing(m, here, () => ownProperties(m, recordsOnly(variant)));
    for (const [key, value] of properties) {
      if (presenceOf(graph, value) === FALSE) continue;
      m.site = siteOf(variant, key) ?? part.site;
      sites.set(key, m.site);
      if (known.has(key)) continue;
      m.refuse(
        `returns \`${[...part.path, key].join('.')}\`, but ${owner} has no \`${key}\``,
        `It has: ${listOf(keys)}.`,
        'invalid-command',
      );
    }
    const sides = [here, guard] as const;
    guard = graph.either(here, guard);
    const test = graph.assume(here, graph.both(m.state.path, guard));
    merged = merged ? mergeCell(graph, test, properties, merged, sides) : properties;
  }
  const member = (key: string): Part => ({
    value: merged?.get(key) ?? [],
    path: [...part.path, key],
    site: sites.get(key) ?? part.site,
  });
  return { guard, member };
}

/** Commands are read through their own enumerable properties, so no others may matter. */
function checkPlain(m: Machine, items: readonly unknown[], keys: readonly string[]): void {
  m.graph.spend((items.length * keys.length) / 8);
  const hides = (item: object) =>
    keys.some((key) => key in item && !Object.prototype.propertyIsEnumerable.call(item, key));
  if (items.filter(isRecord).some(hides)) {
    m.refuse('returns an object from outside it that has inherited fields', 'Use a plain object.');
  }
}

const NO_PROPERTIES = Object.freeze({});

/** The same choice, with the items that are not records blanked out. */
export function recordsOnly(variant: Variant): Variant {
  if (variant.kind !== 'outer') return variant;
  return { ...variant, items: variant.items.map((it) => (isRecord(it) ? it : NO_PROPERTIES)) };
}

export const listOf = (names: Iterable<string>): string => [...names].join(', ') || 'none';
