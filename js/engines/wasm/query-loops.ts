import { slotOf } from '../interface/ids.ts';

/** Each chunk has this many times the blocks of the one before. */
const GROWTH = 8;
const ALL_BLOCKS = 2 ** 31 - 1;
/** An iterator that is dropped unfinished stays open, so their number needs a limit. */
const MAX_OPEN_LOOPS = 8;

/** The matches from slot `first` on in at most `mostBlocks` blocks, and the slot to go on from or 0. */
type FetchChunk = (first: number, mostBlocks: number) => { next: number; ids: Float64Array };

interface Loop {
  readonly fetch: FetchChunk;
  /** The first slot that it has yet to fetch. */
  next: number;
  /** The matches from there on, once a change has made it fetch them. */
  rest?: Float64Array;
}

/**
 * The loops over a world's queries that have not fetched all their matches. A loop sees the matches
 * as they were when it began, so it fetches the rest just before anything that could change them.
 */
export class QueryLoops {
  readonly #open: Loop[] = [];

  *chunks(fetch: FetchChunk): Generator<Float64Array> {
    let { next, ids } = fetch(0, 1);
    if (next === 0) {
      yield ids;
      return;
    }
    if (this.#open.length === MAX_OPEN_LOOPS) this.#finish(this.#open[0]);
    const loop: Loop = { fetch, next };
    this.#open.push(loop);
    try {
      for (let blocks = GROWTH; next !== 0; blocks *= GROWTH) {
        yield ids;
        ({ next, ids } = loop.rest ? { next: 0, ids: loop.rest } : fetch(next, blocks));
        loop.next = next;
      }
    } finally {
      this.#close(loop);
    }
    yield ids;
  }

  /** Call before any entity may come, go, or gain or lose a component, and before the request is written. */
  beforeChange(): void {
    while (this.#open.length > 0) this.#finish(this.#open[0]);
  }

  /** `beforeChange` for a change to that entity alone. */
  beforeChangeOf(id: number): void {
    for (let index = this.#open.length - 1; index >= 0; index--) {
      if (slotOf(id) >= this.#open[index].next) this.#finish(this.#open[index]);
    }
  }

  #finish(loop: Loop): void {
    loop.rest = loop.fetch(loop.next, ALL_BLOCKS).ids;
    this.#close(loop);
  }

  #close(loop: Loop): void {
    const index = this.#open.indexOf(loop);
    if (index >= 0) this.#open.splice(index, 1);
  }
}
