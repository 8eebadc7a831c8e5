/** One contestant in a process or worker of its own, so that none disturbs another's JIT or heap. */

import { type Contestant, SitsOut, type Start } from './contest.ts';

export interface Entry {
  readonly scene: string;
  readonly entities: number;
  /** One of the scene's contestants. */
  readonly name: string;
}

/** How long a contestant runs before the next has the machine. */
export type Turn = { readonly ticks: number } | { readonly milliseconds: number };

export type Request = { setUp: Entry } | { turn: Turn } | 'result';

export interface Reply {
  /** To `setUp`, if the contestant cannot take part. */
  readonly sitsOut?: string;
  /** To `turn`: the milliseconds of a tick, for each sample. */
  readonly samples?: number[];
  readonly result?: ArrayLike<number>[];
  readonly bytes?: number;
  readonly error?: string;
}

export interface Sandbox {
  ask(request: Request): Promise<Reply>;
  stop(): void;
}

/** A turn by time runs over for this many samples, but not beyond `LONGEST_OVERRUN` times its length. */
const FEWEST_SAMPLES = 4;
const LONGEST_OVERRUN = 6;
const CLOCK_STEPS_PER_SAMPLE = 20;
const SHORTEST_SAMPLE_MILLISECONDS = 0.01;

/** Browsers coarsen their clocks, to anything from 5 microseconds to a millisecond. */
function clockStep(): number {
  const steps = Array.from({ length: 5 }, () => {
    const start = performance.now();
    let now = start;
    while (now === start) now = performance.now();
    return now - start;
  });
  return Math.min(...steps);
}

class Stopwatch {
  readonly #step = clockStep();
  readonly #shortest = Math.max(SHORTEST_SAMPLE_MILLISECONDS, CLOCK_STEPS_PER_SAMPLE * this.#step);
  /** Ticks that are too quick for the clock are timed together, and their mean is the sample. */
  #ticksPerSample = 1;

  constructor(readonly contestant: Contestant) {}

  async take(turn: Turn): Promise<number[]> {
    const samples: number[] = [];
    const start = performance.now();
    let ticksLeft = 'ticks' in turn ? turn.ticks : Infinity;
    while (ticksLeft > 0) {
      const ticks = Math.min(this.#ticksPerSample, ticksLeft);
      const spent = await this.#time(ticks);
      ticksLeft -= ticks;
      samples.push(Math.max(spent, this.#step) / ticks);
      if (spent < this.#shortest && ticks === this.#ticksPerSample) this.#ticksPerSample *= 2;
      if ('milliseconds' in turn) {
        const allowed = samples.length < FEWEST_SAMPLES ? LONGEST_OVERRUN : 1;
        if (performance.now() - start >= allowed * turn.milliseconds) break;
      }
    }
    // The first sample finds the caches full of another contestant's data.
    return samples.length > 1 ? samples.slice(1) : samples;
  }

  async #time(ticks: number): Promise<number> {
    const { contestant } = this;
    const together = contestant.prepare ? 1 : ticks;
    let spent = 0;
    for (let done = 0; done < ticks; done += together) {
      contestant.prepare?.();
      const start = performance.now();
      for (let tick = 0; tick < together; tick++) {
        const running = contestant.tick();
        if (running instanceof Promise) await running;
      }
      spent += performance.now() - start;
    }
    return spent;
  }
}

/** The other end of a `Sandbox`: a function that answers its requests. */
export function serveSandbox(find: (entry: Entry) => Start): Sandbox['ask'] {
  let stopwatch: Stopwatch;
  return async (request) => {
    try {
      if (request === 'result') {
        return { result: stopwatch.contestant.result(), bytes: stopwatch.contestant.bytes?.() };
      }
      if ('turn' in request) return { samples: await stopwatch.take(request.turn) };
      stopwatch = new Stopwatch(await find(request.setUp)(request.setUp.entities));
      return {};
    } catch (error) {
      return error instanceof SitsOut ? { sitsOut: error.message } : { error: String(error) };
    }
  };
}
