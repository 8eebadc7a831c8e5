const SAMPLES = 15;
/** The clock runs this share fast or slow to reach a new estimate. */
const SLEW = 0.1;
/** A clock that is further off than this jumps to the estimate. */
const JUMP_MILLISECONDS = 500;

/** Estimates which of the server's steps goes with a time here, from pairs of the two. */
export class StepClock {
  readonly #millisecondsPerStep: number;
  readonly #quantile: number;
  readonly #samples: number;
  /** By how much the steps' time was ahead of ours, oldest first. */
  readonly #leads: number[] = [];
  #wanted = 0;
  #lead: number | undefined;
  #readAt = 0;

  /**
   * @param quantile which of the recent samples to believe: 1 is the one furthest ahead.
   * @param samples how many count as recent.
   */
  constructor(tickRate: number, quantile: number, samples = SAMPLES) {
    this.#millisecondsPerStep = 1000 / tickRate;
    this.#quantile = quantile;
    this.#samples = samples;
  }

  add(time: number, step: number): void {
    const leads = this.#leads;
    if (leads.push(step * this.#millisecondsPerStep - time) > this.#samples) leads.shift();
    const sorted = [...leads].sort((a, b) => a - b);
    this.#wanted = sorted[Math.ceil((leads.length - 1) * this.#quantile)];
  }

  /** A step with a fraction, or 0 before any sample. */
  at(time: number): number {
    if (this.#leads.length === 0) return 0;
    const off = this.#wanted - (this.#lead ??= this.#wanted);
    const most = Math.abs(off) > JUMP_MILLISECONDS ? Infinity : (time - this.#readAt) * SLEW;
    this.#lead += Math.min(Math.max(off, -most), most);
    this.#readAt = time;
    return (time + this.#lead) / this.#millisecondsPerStep;
  }
}
