/**
 * V8 may leave a loop in code that is two or three times slower: if its function's first call is a
 * long one, or if that function is inlined in another loop. So every loop that races Precept is
 * called for short runs, through `apply` with an array that V8 cannot see through.
 */

const RUN = 1024;

type Range = (first: number, last: number) => void;
/** Visits the members of a list from `first` up to `last`. */
export type Loop<List> = (list: List, first: number, last: number) => void;

const rangeArguments: Parameters<Range> = [0, 0];
const loopArguments: Parameters<Loop<unknown>> = [undefined, 0, 0];

function runRange(loop: Range, first: number, last: number): void {
  rangeArguments[0] = first;
  rangeArguments[1] = last;
  Reflect.apply(loop, undefined, rangeArguments);
}

export function inRuns(count: number, loop: Range): void {
  for (let first = 0; first < count; first += RUN)
    runRange(loop, first, Math.min(first + RUN, count));
}

export function inRunsBackwards(count: number, loop: Range): void {
  for (let last = count; last > 0; last -= RUN) runRange(loop, Math.max(last - RUN, 0), last);
}

export function walk<List>(loop: Loop<List>, list: List, first: number, last: number): void {
  loopArguments[0] = list;
  for (let from = first; from < last; from += RUN) {
    loopArguments[1] = from;
    loopArguments[2] = Math.min(from + RUN, last);
    Reflect.apply(loop, undefined, loopArguments);
  }
}
