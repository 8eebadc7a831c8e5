import type { Welcome } from './messages.ts';
import { StepClock } from './step-clock.ts';

/** Inputs are aimed this many steps after their likely arrival. */
const MARGIN_STEPS = 1;
/** An input's arrival is estimated by this quantile of recent messages' arrivals. */
const ARRIVAL_QUANTILE = 0.75;
/** Drawing stays far enough behind that only this share of recent updates would have been late. */
const LATE_SHARE = 0.01;
/** How far back updates count as recent. */
const JITTER_SECONDS = 3;
/** Drawing stays this much further behind, as a margin. */
const SPARE_SECONDS = 0.02;
/** The most delay that late updates can add. */
const MOST_JITTER_SECONDS = 0.4;

/** One time here, in the server's steps with their fractions. */
export interface Moment {
  readonly serverTime: ServerTime;
  readonly time: number;
  /** See `ServerTime.received`. */
  readonly received: number;
  /** Where other players are drawn: as close behind that as the updates' jitter allows. */
  readonly drawn: number;
  /** Where the player's own entities are. Its whole part is `ServerTime.predicted`. */
  readonly predicted: number;
}

/** Where a server is in its steps, as far as one connection to it shows. */
export class ServerTime {
  readonly tickRate: number;
  readonly sendRate: number;
  /** The step of the latest update. */
  confirmed = 0;
  readonly #updates: StepClock;
  readonly #arrivals: StepClock;
  /** Pairs each update's arrival with the step before it, past which nothing could be drawn. */
  readonly #drawable: StepClock;
  #updatedAt = -Infinity;
  #drawn = -Infinity;

  constructor({ tickRate, sendRate }: Pick<Welcome, 'tickRate' | 'sendRate'>) {
    this.tickRate = tickRate;
    this.sendRate = sendRate;
    this.#updates = new StepClock(tickRate, 1);
    this.#arrivals = new StepClock(tickRate, ARRIVAL_QUANTILE);
    this.#drawable = new StepClock(tickRate, LATE_SHARE, JITTER_SECONDS * sendRate);
  }

  updated(time: number, step: number): void {
    const { tickRate, sendRate } = this;
    const interval = tickRate / sendRate;
    this.#updates.add(time, step);
    // Updates that come in a bunch count as their first, so that one stall is one late update.
    if (time - this.#updatedAt > 1000 / sendRate / 2) {
      const before = this.#updatedAt === -Infinity ? step - interval : this.confirmed;
      const oldest = this.received(time) - interval - MOST_JITTER_SECONDS * tickRate;
      this.#drawable.add(time, Math.max(before, oldest));
    }
    this.#updatedAt = time;
    this.confirmed = step;
  }

  /** Times must not go back from one call to the next. */
  at(time: number): Moment {
    const drawn = this.#drawable.at(time) - SPARE_SECONDS * this.tickRate;
    this.#drawn = Math.min(Math.max(this.#drawn, drawn), this.confirmed);
    return {
      serverTime: this,
      time,
      received: this.received(time),
      drawn: this.#drawn,
      predicted: this.#arrivals.at(time) + MARGIN_STEPS + 0.5,
    };
  }

  /** A message that was sent at this time arrived in this step. */
  echoed(time: number, step: number): void {
    this.#arrivals.add(time, step);
  }

  /** The step that an update would bring if it came at this time, with the least delay seen. */
  received(time: number): number {
    return this.#updates.at(time);
  }

  /** The last step that an input sent at this time will be too late for. */
  predicted(time: number): number {
    return Math.round(this.#arrivals.at(time)) + MARGIN_STEPS;
  }
}
