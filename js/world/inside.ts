import type { WorldFeed } from './feed.ts';
import type { Guard } from './guard.ts';
import type { Persistence } from './persistence.ts';
import type { Registry } from './registry.ts';
import type { RuleBook } from './rule-book.ts';
import type { World } from './world.ts';

/** The key of a world's `Inside`, which the package does not export. */
export const INSIDE = Symbol('inside');

/** Stands between a game's loop and its world. */
export interface TickGate {
  /** Whether this call of `tick` goes ahead. */
  admits(dt: number): boolean;
  /** Whether the last one was turned away, and so emitted nothing. */
  readonly skipped: boolean;
}

/** What the inspector and the network need of a world beyond its public calls. */
export interface Inside {
  readonly guard: Guard;
  readonly registry: Registry;
  readonly rules: RuleBook;
  /** Its calls tell no subscriber. */
  readonly persistence: Persistence;
  /** Those that are open. */
  readonly feeds: Set<WorldFeed>;
  gate: TickGate | undefined;
}

export const insideOf = (world: World) => (world as World & Record<typeof INSIDE, Inside>)[INSIDE];
