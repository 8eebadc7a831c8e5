import { setting } from '../settings.ts';

const RUNS = setting('VITE_DIFFERENTIAL_RUNS', 50);
const SEED = setting('VITE_DIFFERENTIAL_SEED', 1);

/** In milliseconds, for one search. */
export const TIMEOUT = RUNS * 2000;

/** The settings of fast-check for a search with this share of the usual runs. */
export const searchOf = (share: number) => ({
  seed: SEED,
  numRuns: Math.ceil(RUNS * share),
  includeErrorInReport: true,
});
