import type { EventDefinition } from '../define/data.ts';
import type { World } from '../world/world.ts';
import { MOST_WAITING_INPUTS, type Ledger } from './messages.ts';
import type { ServerSettings } from './server-settings.ts';

export interface Input {
  readonly event: EventDefinition;
  readonly fields: Record<string, unknown>;
  /** It waits for this step. */
  step: number;
}

export const emitInput = (world: World, { event, fields }: Input, sender: string) =>
  world.emit(event, { ...fields, sender });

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

/** One seat's inputs on the server, which take effect in order and at a limited rate. */
export class InputQueue extends StepQueue<Input> {
  /** Counts those that arrived after the step in which they were predicted. */
  late = 0;
  /** Counts those that were over their event's limit. */
  refused = 0;
  readonly #settings: ServerSettings;
  readonly #byEvent = new Map<EventDefinition, TokenBucket>();

  constructor(settings: ServerSettings) {
    super(settings.inputsPerSecond, settings.tickRate);
    this.#settings = settings;
  }

  /** Emits those that are due in this step, and enters them in the ledger. */
  deliver(world: World, sender: string, ledger: Ledger, step: number): void {
    const { waiting } = this;
    while (this.due(step)) {
      if (this.#allows(waiting[0].event, step)) {
        emitInput(world, waiting[0], sender);
      } else {
        ledger.refused.push(ledger.count);
        this.refused++;
      }
      waiting.shift();
      ledger.count++;
      // A client can be unsure of no more than its last so many.
      const [oldest = Infinity] = ledger.refused;
      if (oldest < ledger.count - MOST_WAITING_INPUTS) ledger.refused.shift();
    }
  }

  #allows(event: EventDefinition, step: number): boolean {
    const { inputs, tickRate } = this.#settings;
    const perSecond = inputs.get(event.name)?.perSecond;
    if (perSecond === undefined) return true;
    let bucket = this.#byEvent.get(event);
    if (bucket === undefined) {
      this.#byEvent.set(event, (bucket = new TokenBucket(perSecond, tickRate)));
    }
    return bucket.take(step);
  }
}
