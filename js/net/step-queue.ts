/** Limits the rate of inputs, on a server and on a relay. */

/** Fractions of a token may add up to a little less than one. */
const ROUNDING = 1e-9;

/** Fills at a rate, up to a second's worth or one token. */
export class TokenBucket {
  readonly #capacity: number;
  readonly #perStep: number;
  #tokens: number;
  #filledAt = 0;

  constructor(perSecond: number, tickRate: number) {
    this.#capacity = this.#tokens = Math.max(perSecond, 1);
    this.#perStep = perSecond / tickRate;
  }

  take(step: number, tokens = 1): boolean {
    if (step > this.#filledAt) {
      const gained = (step - this.#filledAt) * this.#perStep;
      this.#tokens = Math.min(this.#tokens + gained, this.#capacity);
      this.#filledAt = step;
    }
    if (this.#tokens < tokens - ROUNDING) return false;
    this.#tokens -= tokens;
    return true;
  }
}

/** One sender's inputs, each of which waits for its step. They leave in order, at a limited rate. */
export class StepQueue<Item extends { readonly step: number }> {
  readonly waiting: Item[] = [];
  readonly #rate: TokenBucket;

  constructor(perSecond: number, tickRate: number) {
    this.#rate = new TokenBucket(perSecond, tickRate);
  }

  /** The first that is waiting, if it may go in this step. The caller must then remove it. */
  due(step: number): Item | undefined {
    const first = this.waiting.at(0);
    return first && first.step <= step && this.#rate.take(step) ? first : undefined;
  }
}
