import type { EventDefinition } from '../../define/data.ts';
import { PreceptError } from '../../errors.ts';
import type { LostInputs } from './client.ts';
import { concatenate, jsonFrame, SIZE_BYTES, sizeAt, type Frame } from '../frames.ts';
import { checkInput, inputPlan, schemaHash, type Input } from '../inputs.ts';
import { MOST_CLIENT_BYTES, MOST_WAITING_INPUTS } from '../messages.ts';
import type { ClientMessage, Ledger } from '../messages.ts';

/** How many confirmed inputs are kept, to name those that a restart from an older save undoes. */
const MOST_RECENT_INPUTS = 1024;

export const frameOf: (message: ClientMessage) => Frame = jsonFrame;

function inputFrame({ event, fields, step }: Input): Frame {
  const schema = schemaHash(inputPlan('send', event));
  return frameOf({ type: 'input', event: event.name, schema, fields, step });
}

/** Joins frames into as few messages as a server takes, as a transport may limit their rate. */
function packed(frames: readonly Frame[]): Frame[] {
  const groups: Frame[][] = [];
  let room = 0;
  for (const frame of frames) {
    if (frame.length > room) {
      groups.push([]);
      room = SIZE_BYTES + MOST_CLIENT_BYTES;
    }
    groups[groups.length - 1].push(frame);
    room -= frame.length;
  }
  return groups.map(concatenate);
}

/**
 * A client's inputs, until their fate is known. One is sent again only to a server whose ledger
 * shows that its world has not had it.
 */
export class Outbox {
  /** Those that no update has shown yet. */
  readonly waiting: Input[] = [];
  /** What the client has yet to be told. */
  readonly losses: LostInputs[] = [];
  /** How many of the waiting ones have been given to a connection. */
  #sent = 0;
  #ledgerId: number | undefined;
  /** The number of the first that is waiting. */
  #count = 0;
  /** Those just before it, with a hole for each that was refused. */
  #recent: (Input | undefined)[] = [];
  readonly #refused = new Set<number>();

  /** Checks a record, and gives it as an input and as a frame. */
  prepare(event: EventDefinition, record: unknown, step: number): [Input, Frame] {
    const input = { event, fields: checkInput(inputPlan('send', event), record), step };
    const frame = inputFrame(input);
    const size = sizeAt(frame);
    if (size > MOST_CLIENT_BYTES) {
      throw new PreceptError(
        'too-large',
        `this ${event.name} takes ${String(size)} bytes; the most is ${String(MOST_CLIENT_BYTES)}`,
      );
    }
    return [input, frame];
  }

  /** Returns `false` if there is no room. */
  add(input: Input, sent: boolean): boolean {
    if (this.waiting.length >= MOST_WAITING_INPUTS) return false;
    this.waiting.push(input);
    if (sent) this.#sent = this.waiting.length;
    return true;
  }

  /** Takes the ledger of a new connection, and gives what to send on it. */
  resume(ledger: Ledger): Frame[] {
    if (ledger.id !== this.#ledgerId) {
      this.#lose('unconfirmed', this.waiting.splice(0, this.#sent));
      this.#recent = [];
    } else if (ledger.count < this.#count) {
      this.#undo(this.#count - ledger.count);
    } else {
      this.#settle(ledger);
    }
    this.#ledgerId = ledger.id;
    this.#count = ledger.count;
    this.#refused.clear();
    this.#sent = this.waiting.length;
    for (const input of this.waiting) input.step = 0;
    return packed(this.waiting.map(inputFrame));
  }

  refuse(numbers: readonly number[]): void {
    for (const number of numbers) if (number >= this.#count) this.#refused.add(number);
  }

  /** The inputs before this number have had their turn. */
  confirm(count: number): void {
    if (count <= this.#count) return;
    const refused: Input[] = [];
    for (const input of this.waiting.splice(0, Math.min(count - this.#count, this.#sent))) {
      const wasRefused = this.#refused.delete(this.#count++);
      if (wasRefused) refused.push(input);
      this.#recent.push(wasRefused ? undefined : input);
      this.#sent--;
    }
    this.#recent.splice(0, this.#recent.length - MOST_RECENT_INPUTS);
    this.#lose('refused', refused);
  }

  /** Gives up all that are waiting. Without a final ledger, those that were sent are in doubt. */
  close(ledger?: Ledger): void {
    if (ledger && ledger.id === this.#ledgerId) this.#settle(ledger);
    else this.#lose('unconfirmed', this.waiting.splice(0, this.#sent));
    this.#lose('refused', this.waiting.splice(0));
    this.#sent = 0;
  }

  #settle({ count, refused }: Ledger): void {
    this.refuse(refused);
    this.confirm(count);
  }

  #undo(count: number): void {
    const known = this.#recent.splice(-count);
    const inputs = known.filter((input) => input !== undefined);
    this.#lose('undone', inputs, inputs.length + count - known.length);
  }

  #lose(reason: LostInputs['reason'], lost: readonly Input[], count = lost.length): void {
    if (count === 0) return;
    const inputs = lost.map(({ event, fields }) => ({ event, record: fields }));
    this.losses.push({ reason, count, inputs });
  }
}
