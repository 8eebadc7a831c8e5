import { inRuns } from '../runs.ts';

/** A uniform grid over a square from 0 to `size`, for the hand-written contestants. */
export interface Grid {
  /** The count of cells along each axis. */
  readonly across: number;
  /** Cell `row * across + column` has the places from its start up to that of the next cell. */
  readonly starts: Int32Array;
  /** By place: the index of the point. Within a cell they rise. */
  readonly order: Int32Array;
  /** Sorts the points into their cells, by counting. */
  readonly build: () => void;
}

export function createGrid(xs: Float32Array, ys: Float32Array, size: number, side: number): Grid {
  const across = Math.floor(size / side) + 1;
  // Counts are kept two cells on, and sums one, so that placing the points leaves the starts.
  const starts = new Int32Array(across * across + 2);
  const order = new Int32Array(xs.length);
  const cells = new Int32Array(xs.length);

  const count = (first: number, last: number) => {
    for (let i = first; i < last; i++) {
      const cell = ((ys[i] / side) | 0) * across + ((xs[i] / side) | 0);
      cells[i] = cell;
      starts[cell + 2]++;
    }
  };
  const sum = (first: number, last: number) => {
    let total = starts[first + 1];
    for (let cell = first; cell < last; cell++) starts[cell + 2] = total += starts[cell + 2];
  };
  const place = (first: number, last: number) => {
    for (let i = first; i < last; i++) order[starts[cells[i] + 1]++] = i;
  };
  return {
    across,
    starts,
    order,
    build() {
      starts.fill(0);
      inRuns(xs.length, count);
      inRuns(across * across, sum);
      inRuns(xs.length, place);
    },
  };
}
