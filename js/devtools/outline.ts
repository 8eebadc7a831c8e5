/** An explanation, indexed for the questions that the inspector's tabs ask of it. */

import type { Borrow, Explanation, RuleExplanation } from '../world/explain.ts';

export type Data = Pick<Borrow, 'kind' | 'name'>;
export type Mode = 'exclusive' | 'shared';

/** Rules and definitions have separate names, and a component may be named `Entity`. */
export interface Selection {
  readonly kind: 'rule' | Data['kind'];
  readonly name: string;
}

export const keyOf = ({ kind, name }: Selection) => `${kind} ${name}`;

/** All of one rule's borrows of one thing. */
export interface Usage {
  readonly rule: Selection;
  readonly data: Data;
  readonly mode: Mode;
  readonly terms: Set<string>;
}

export interface Outline {
  /** A rule that is listed twice has two. */
  readonly places: readonly RuleExplanation[];
  /** By name, in list order: each rule's first place. */
  readonly rules: ReadonlyMap<string, RuleExplanation>;
  /** By name. */
  readonly data: readonly Data[];
  /** By the key of either side. */
  readonly usages: ReadonlyMap<string, readonly Usage[]>;
  /** By rule: a number from 1 that the rules which are fused together share. */
  readonly fusions: ReadonlyMap<string, number>;
}

export function groupBy<Item, Key>(
  items: Iterable<Item>,
  keysOf: (item: Item) => readonly Key[],
): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    for (const key of keysOf(item)) {
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key)?.push(item);
    }
  }
  return groups;
}

function usagesOf(name: string, places: readonly RuleExplanation[]): Usage[] {
  const borrows = places.flatMap((place) => place.borrows);
  return [...groupBy(borrows, (borrow) => [keyOf(borrow)]).values()].map((uses) => ({
    rule: { kind: 'rule', name },
    data: { kind: uses[0].kind, name: uses[0].name },
    mode: uses.some((use) => use.exclusive) ? 'exclusive' : 'shared',
    terms: new Set(uses.map(({ term, set }) => (set === undefined ? term : `${term} in ${set}`))),
  }));
}

function fusionsOf(places: readonly RuleExplanation[]): Map<string, number> {
  const fusions = new Map<string, number>();
  let count = 0;
  for (const { name, fusedWith } of places) {
    if (fusedWith.length === 0 || fusions.has(name)) continue;
    count++;
    for (const member of [name, ...fusedWith]) fusions.set(member, count);
  }
  return fusions;
}

const byName = new Intl.Collator('en', { numeric: true });

/** @param known definitions to list even if no rule borrows them. */
export function outlineOf({ rules: places }: Explanation, known: readonly Data[]): Outline {
  const listings = [...groupBy(places, ({ name }) => [name])];
  const usages = listings.flatMap(([name, own]) => usagesOf(name, own));
  const data = new Map([...known, ...usages.map((usage) => usage.data)].map((d) => [keyOf(d), d]));
  return {
    places,
    rules: new Map(listings.map(([name, [first]]) => [name, first])),
    data: [...data.values()].sort((a, b) => byName.compare(a.name, b.name)),
    usages: groupBy(usages, (usage) => [keyOf(usage.rule), keyOf(usage.data)]),
    fusions: fusionsOf(places),
  };
}
