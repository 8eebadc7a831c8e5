/**
 * Ends an endless loop in code that runs as JavaScript, which would otherwise freeze the page.
 * Compiled rules have a budget of their own.
 */

const LONGEST_MILLISECONDS = 2000;
const PASSES_PER_LOOK = 256;

export const WATCH_NAME = '$loopWatch';
/**
 * Begins the body of every loop. It has the form of a coverage counter, which the compiler leaves
 * out, for the few functions that it reads as they run and not from their descriptions.
 */
export const WATCH_STATEMENT = `${WATCH_NAME}().s[0]++;`;

const counters = { s: [0] };
let deadline = Infinity;

/** Call before each entry into the visitor's code. */
export function resetLoopWatch(): void {
  deadline = performance.now() + LONGEST_MILLISECONDS;
}

export function watchLoop(): typeof counters {
  if (counters.s[0] % PASSES_PER_LOOK === 0 && performance.now() > deadline) {
    throw new RangeError(`This loop was stopped after ${LONGEST_MILLISECONDS / 1000} seconds.`);
  }
  return counters;
}
