/** What a scene gives the runner. Every contestant does the same work on the same data. */

import type { Precision, RunMode, World } from 'precept-ecr';

export interface Contestant {
  /** What happens between ticks, and is not timed. */
  prepare?(): void;
  tick(): void;
  /** The state after all ticks so far, in an order that all contestants share. */
  result(): ArrayLike<number>[];
}

export interface Mode {
  readonly run: RunMode;
  readonly precision: Precision;
  readonly threads: number;
}

type Start = (entities: number) => Contestant | Promise<Contestant>;

export interface Scene {
  /** The counts of entities to race at, unless others are asked for. */
  readonly sizes: readonly number[];
  /** Entities times ticks in one turn of one contestant. */
  readonly workPerRound: number;
  /** By name. The others are measured and checked against the first. */
  readonly contestants: Readonly<Record<string, Start>>;
}

export const MODES: Readonly<Record<string, Mode>> = {
  exact: { run: 'wasm', precision: 'exact', threads: 1 },
  fast: { run: 'wasm', precision: 'fast', threads: 1 },
  'exact, 2 threads': { run: 'wasm', precision: 'exact', threads: 2 },
  'fast, 2 threads': { run: 'wasm', precision: 'fast', threads: 2 },
};

/** For scenes in which a difference in rounding soon grows too large to check a result. */
export const EXACT_MODES = ['exact', 'exact, 2 threads'];

/** A contestant for each of these modes. */
export function inModes(
  names: readonly string[],
  start: (entities: number, mode: Mode) => Promise<Contestant>,
): Scene['contestants'] {
  return Object.fromEntries(
    names.map((name) => [name, (size: number) => start(size, MODES[name])]),
  );
}

export function checkThreads(world: World, mode: Mode): void {
  if (world.info.threads !== mode.threads) throw new Error(world.info.reason);
}
