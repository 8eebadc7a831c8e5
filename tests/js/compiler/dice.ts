import fc from 'fast-check';

const AWKWARD = [
  ...[NaN, -0, 0, Infinity, -Infinity, 5e-324, -1e-310, 1e-45, -1e-40, 0.1, 0.5, -0.5, 1.5, -2.5],
  ...[0.49999999999999994, 127, 128, -128, -129, 255, 256, 32767, -32768, 65535, 65536],
  ...[2 ** 24 + 1, 2 ** 23 + 0.5, 2 ** 31 - 1, 2 ** 31, -(2 ** 31), -(2 ** 31) - 1, 2 ** 32 - 1],
  ...[2 ** 32, 2 ** 52 + 1, 2 ** 53, -(2 ** 63), 1e21, 3.4028234e38, -3.5e38, Number.MAX_VALUE],
];

const POOL = fc.sample(
  fc.oneof(
    { weight: 4, arbitrary: fc.constantFrom(...AWKWARD) },
    { weight: 3, arbitrary: fc.integer({ min: -3, max: 8 }) },
    { weight: 3, arbitrary: fc.integer({ min: -9999, max: 9999 }).map((it) => it / 777) },
    { weight: 1, arbitrary: fc.integer() },
    { weight: 1, arbitrary: fc.double() },
  ),
  { seed: 1, numRuns: 997, unbiased: true },
);

/** Repeatable choices, for filling two worlds alike. */
export interface Dice {
  readonly below: (bound: number) => number;
  /** Often one on which arithmetic goes wrong. */
  readonly number: () => number;
}

export function diceOf(seed: number): Dice {
  let state = seed;
  const below = (bound: number) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state >>> 8) % bound;
  };
  return { below, number: () => POOL[below(POOL.length)] };
}
