/**
 * If a function's first call is one long loop, V8 may leave it in code that is three times slower.
 * So every loop that races Precept is called for short runs, and is optimised as a whole function.
 */

const RUN = 512;

export function inRuns(count: number, loop: (first: number, last: number) => void): void {
  for (let first = 0; first < count; first += RUN) loop(first, Math.min(first + RUN, count));
}

export function inRunsBackwards(count: number, loop: (first: number, last: number) => void): void {
  for (let last = count; last > 0; last -= RUN) loop(Math.max(last - RUN, 0), last);
}

/** Visits the members of a list from `first` up to `last`. */
export type Loop<List> = (list: List, first: number, last: number) => void;

export function walk<List>(loop: Loop<List>, list: List, first: number, last: number): void {
  for (let from = first; from < last; from += RUN) loop(list, from, Math.min(from + RUN, last));
}
