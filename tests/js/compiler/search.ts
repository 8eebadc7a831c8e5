// Vite passes variables with this prefix to tests, in the browser too.
const env = (import.meta as unknown as { env: Record<string, string | undefined> }).env;
const RUNS = Number(env.VITE_DIFFERENTIAL_RUNS ?? 50);
const SEED = Number(env.VITE_DIFFERENTIAL_SEED ?? 1);

/** In milliseconds, for one search. */
export const TIMEOUT = RUNS * 2000;

/** The settings of fast-check for a search with this share of the usual runs. */
export const searchOf = (share: number) => ({
  seed: SEED,
  numRuns: Math.ceil(RUNS * share),
  includeErrorInReport: true,
});
