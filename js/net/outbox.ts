import type { EventDefinition } from '../define/data.ts';
import { PreceptError } from '../errors.ts';
import type { Input } from './input-queue.ts';
import { checkInput, inputPlan } from './inputs.ts';
import { bodySize, jsonFrame, MOST_CLIENT_BYTES, MOST_WAITING_INPUTS } from './messages.ts';
import type { ClientMessage, Frame } from './messages.ts';

export const frameOf: (message: ClientMessage) => Frame = jsonFrame;

const inputFrame = ({ event, fields, step }: Input) =>
  frameOf({ type: 'input', event: event.name, fields, step });

/** A client's inputs that no update has shown yet. */
export class Outbox {
  /** The count of those before them. */
  applied = 0;
  readonly waiting: Input[] = [];

  /** Gives its frame, or `undefined` if there is no room. */
  add(event: EventDefinition, record: unknown, step: number): Frame | undefined {
    const input = { event, fields: checkInput(inputPlan('send', event), record), step };
    const frame = inputFrame(input);
    const size = bodySize(frame);
    if (size > MOST_CLIENT_BYTES) {
      throw new PreceptError(
        'too-large',
        `this ${event.name} takes ${String(size)} bytes; the most is ${String(MOST_CLIENT_BYTES)}`,
      );
    }
    if (this.waiting.length >= MOST_WAITING_INPUTS) return undefined;
    this.waiting.push(input);
    return frame;
  }

  /** The frames for a new connection to a server that has `received` so many. */
  resend(received: number): Frame[] {
    for (const input of this.waiting) input.step = 0;
    return this.waiting.slice(received - this.applied).map(inputFrame);
  }

  confirm(applied: number): void {
    this.waiting.splice(0, applied - this.applied);
    this.applied = applied;
  }
}
