import type { EventDefinition } from '../../define/data.ts';
import type { World } from '../../world/world.ts';
import { emitInput, type Input } from '../inputs.ts';
import { MOST_WAITING_INPUTS, type Ledger } from '../messages.ts';
import type { ServerSettings } from './settings.ts';
import { StepQueue, TokenBucket } from '../step-queue.ts';

/** One seat's inputs on the server, which take effect in order and at a limited rate. */
export class InputQueue extends StepQueue<Input> {
  /** Counts the inputs that arrived after the step in which they were predicted. */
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
      // A client has at most this many inputs unconfirmed, so it never asks about older ones.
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
