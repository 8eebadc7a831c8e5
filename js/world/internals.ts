import type { WorldFeed } from './feed.ts';
import type { Guard } from './guard.ts';
import type { Persistence } from './persistence.ts';
import type { Registry } from './registry.ts';
import type { RuleRegistry } from './rule-registry.ts';
import type { World } from './world.ts';

/** The key of a world's `Internals`, which the package does not export. */
export const INTERNALS = Symbol('internals');

/** Lets the inspector pause a world, by turning the game's calls of `tick` away. */
export interface TickControl {
  /** Whether this call of `tick` goes ahead. */
  admits(dt: number): boolean;
  /** Whether the last one was turned away, and so emitted nothing. */
  readonly skipped: boolean;
}

/** What the inspector and the network need of a world beyond its public calls. */
export interface Internals {
  readonly guard: Guard;
  readonly registry: Registry;
  readonly rules: RuleRegistry;
  /** Its loads and restores call no subscriber. */
  readonly persistence: Persistence;
  /** The feeds that are open. */
  readonly feeds: Set<WorldFeed>;
  tickControl: TickControl | undefined;
}

export const internalsOf = (world: World) =>
  (world as World & Record<typeof INTERNALS, Internals>)[INTERNALS];
