import type { Conflict, ConflictCause } from '../interface/engine.ts';

/** See `Claim` in core/kernel/report.hpp. */
export interface Claim {
  readonly cause: ConflictCause;
  readonly alters: boolean;
  readonly uses: boolean;
  readonly keys: readonly number[];
  /** One for each key, if those are components, resources or events. */
  readonly names: readonly string[] | undefined;
}

/** A rule at one place in the list. */
interface Claimant {
  readonly rule: string;
  /** Places that are fused with each other have the same number, and the rest have 0. */
  readonly fusion: number;
  readonly claims: readonly Claim[];
}

const indexKey = (cause: ConflictCause, key: number, alters: boolean) =>
  `${cause} ${String(key)} ${String(alters)}`;

function isAmong(
  { cause, definition }: Conflict,
  found: readonly Conflict[],
  first: number,
): boolean {
  for (let at = first; at < found.length; at++) {
    if (found[at].cause === cause && found[at].definition === definition) return true;
  }
  return false;
}

/** Appends each reason once. If both are the same rule, that is the only reason. */
function findConflicts(own: Claimant, { rule, claims }: Claimant, found: Conflict[]): void {
  const first = found.length;
  for (const { cause, alters, uses, keys, names } of own.claims) {
    for (const other of claims) {
      if (other.cause !== cause || !((alters && other.uses) || (other.alters && uses))) continue;
      for (let at = 0; at < keys.length; at++) {
        if (!other.keys.includes(keys[at])) continue;
        const conflict = { rule, cause, definition: names?.[at] };
        if (!isAmong(conflict, found, first)) found.push(conflict);
        if (cause === 'itself') return;
      }
    }
  }
}

/**
 * What a list's rules have to do with each other. All of it may be as large as the square of the
 * list, so it is worked out a place at a time, and needs the world no longer.
 */
export class RulePairs {
  readonly #places: Claimant[] = [];
  readonly #firstPlaceByRule = new Map<string, number>();
  /** By place: that of its rule's first listing. */
  readonly #firstPlaces: number[] = [];
  /** The places that alter each key, and those that use it. */
  #index: Map<string, number[]> | undefined;

  /** Returns its place. Add every rule before asking about any. */
  add(claimant: Claimant): number {
    const place = this.#places.push(claimant) - 1;
    const first = this.#firstPlaceByRule.get(claimant.rule) ?? place;
    this.#firstPlaceByRule.set(claimant.rule, first);
    this.#firstPlaces.push(first);
    return place;
  }

  fusedWith(place: number): string[] {
    const { fusion } = this.#places[place];
    if (fusion === 0) return [];
    return this.#places
      .filter((other, at) => other.fusion === fusion && at !== place)
      .map(({ rule }) => rule);
  }

  /** The place's conflicts with every other rule, in list order. */
  conflicts(place: number): Conflict[] {
    const index = (this.#index ??= this.#makeIndex());
    const own = this.#places[place];
    const lists: number[][] = [];
    for (const { cause, alters, uses, keys } of own.claims) {
      for (const key of keys) {
        if (alters) lists.push(index.get(indexKey(cause, key, false)) ?? []);
        if (uses) lists.push(index.get(indexKey(cause, key, true)) ?? []);
      }
    }
    const candidates: number[] = [];
    for (const list of lists) for (const at of list) candidates.push(at);

    const conflicts: Conflict[] = [];
    const compared = new Uint8Array(this.#places.length);
    // Each list is in order, so this sort only merges them.
    for (const at of candidates.sort((a, b) => a - b)) {
      if (at === place || compared[this.#firstPlaces[at]] === 1) continue;
      compared[this.#firstPlaces[at]] = 1;
      findConflicts(own, this.#places[at], conflicts);
    }
    return conflicts;
  }

  #makeIndex(): Map<string, number[]> {
    const index = new Map<string, number[]>();
    const add = (key: string, place: number) =>
      index.get(key)?.push(place) ?? index.set(key, [place]);
    this.#places.forEach(({ claims }, place) => {
      for (const { cause, alters, uses, keys } of claims) {
        for (const key of keys) {
          if (alters) add(indexKey(cause, key, true), place);
          if (uses) add(indexKey(cause, key, false), place);
        }
      }
    });
    return index;
  }
}
