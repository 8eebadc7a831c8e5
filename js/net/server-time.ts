import type { Welcome } from './messages.ts';
import { StepClock } from './step-clock.ts';

/** Inputs are aimed this many steps after their likely arrival. */
const MARGIN_STEPS = 1;
/** Three in four of the recent messages would have been in time even without that. */
const ARRIVAL_QUANTILE = 0.75;

/** Where a server is in its steps, as far as one connection to it shows. */
export class ServerTime {
  readonly tickRate: number;
  readonly sendRate: number;
  /** That of the latest update. */
  confirmed = 0;
  readonly #updates: StepClock;
  readonly #arrivals: StepClock;

  constructor({ tickRate, sendRate }: Pick<Welcome, 'tickRate' | 'sendRate'>) {
    this.tickRate = tickRate;
    this.sendRate = sendRate;
    this.#updates = new StepClock(tickRate, 1);
    this.#arrivals = new StepClock(tickRate, ARRIVAL_QUANTILE);
  }

  updated(time: number, step: number): void {
    this.confirmed = step;
    this.#updates.add(time, step);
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
