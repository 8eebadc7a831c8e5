/** What a scene gives the runner. Every contestant does the same work on the same data. */

import type { Precision, RunMode } from 'precept-ecr';

export interface Contestant {
  tick(): void;
  /** The state after all ticks so far, in the order of spawning. */
  result(): ArrayLike<number>[];
}

export interface Mode {
  readonly run: RunMode;
  readonly precision: Precision;
  readonly threads: number;
}

export interface Scene {
  precept(entities: number, mode: Mode): Promise<Contestant>;
  bitecs(entities: number): Contestant;
}

export const BASELINE = 'bitECS';

export const MODES: Readonly<Record<string, Mode>> = {
  exact: { run: 'wasm', precision: 'exact', threads: 1 },
  fast: { run: 'wasm', precision: 'fast', threads: 1 },
  'exact, 2 threads': { run: 'wasm', precision: 'exact', threads: 2 },
  'fast, 2 threads': { run: 'wasm', precision: 'fast', threads: 2 },
};

export const DT = 1 / 60;
