import type { EventDefinition } from '../define/data.ts';
import type { World } from '../world/world.ts';

export interface Input {
  readonly event: EventDefinition;
  readonly fields: Record<string, unknown>;
  /** It waits for this step. */
  step: number;
}

export const emitInput = (world: World, { event, fields }: Input, sender: string) =>
  world.emit(event, { ...fields, sender });

/** One client's inputs on the server, which take effect in order and at a limited rate. */
export class InputQueue {
  /** Since the client's first. */
  applied: number;
  readonly waiting: Input[] = [];
  readonly #perSecond: number;
  readonly #perStep: number;
  /** How many may go now. It grows by the step, up to a second's worth. */
  #allowance: number;

  constructor(applied: number, perSecond: number, tickRate: number) {
    this.applied = applied;
    this.#perSecond = this.#allowance = perSecond;
    this.#perStep = perSecond / tickRate;
  }

  get received(): number {
    return this.applied + this.waiting.length;
  }

  /** Emits those that are due in this step. */
  deliver(world: World, sender: string, step: number): void {
    const { waiting } = this;
    this.#allowance = Math.min(this.#allowance + this.#perStep, this.#perSecond);
    while (waiting.length > 0 && waiting[0].step <= step && this.#allowance >= 1) {
      emitInput(world, waiting[0], sender);
      waiting.shift();
      this.applied++;
      this.#allowance--;
    }
  }
}
