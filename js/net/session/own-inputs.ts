import { ByteReader } from '../bytes.ts';
import type { Frame } from '../frames.ts';
import { MOST_WAITING_INPUTS } from '../messages.ts';
import { readInput, type Entry } from './entries.ts';
import { begin, MOST_WAITING_BYTES, type Welcome } from './protocol.ts';
import type { SessionSettings } from './settings.ts';

interface Waiting {
  /** The tick that it is meant for. It takes effect later if it arrives too late. */
  readonly tick: number;
  readonly bytes: Uint8Array;
  /** Once the player has a seat. */
  entry?: Entry;
}

const frameOf = ({ tick, bytes }: Waiting) => begin('input').count(tick).bytes(bytes).toFrame();

/** A player's inputs from `send` until they are confirmed, over any number of connections. */
export class OwnInputs {
  readonly #settings: SessionSettings;
  readonly #waiting: Waiting[] = [];
  #welcome: Welcome | undefined;
  /** How many of the seat's inputs came before those that wait. */
  #sealed = 0;

  constructor(settings: SessionSettings) {
    this.#settings = settings;
  }

  get count(): number {
    return this.#waiting.length;
  }

  /** Gives its frame, unless the relay would take that for a flood. */
  add(bytes: Uint8Array, earliest: number): Frame | undefined {
    const waiting = this.#waiting;
    const total = waiting.reduce((sum, input) => sum + input.bytes.length, bytes.length);
    if (waiting.length >= MOST_WAITING_INPUTS || total > MOST_WAITING_BYTES) return undefined;
    const input = { bytes, tick: Math.max(earliest, waiting.at(-1)?.tick ?? 0) };
    waiting.push(input);
    return frameOf(input);
  }

  /** Gives the frames of those that the relay has yet to seal. */
  resume(welcome: Welcome): Frame[] {
    if (this.#welcome) this.#waiting.splice(0, welcome.inputs - this.#sealed);
    [this.#welcome, this.#sealed] = [welcome, welcome.inputs];
    return this.#waiting.map(frameOf);
  }

  confirm(tick: number, entries: readonly Entry[]): void {
    const welcome = this.#welcome;
    // The welcome has counted those of earlier ticks.
    if (welcome === undefined || tick <= welcome.tick) return;
    const own = entries.filter(({ kind, seat }) => kind === 'input' && seat === welcome.seat);
    this.#sealed += this.#waiting.splice(0, own.length).length;
  }

  /** The guess for a tick: the inputs that are due by then, after the last that was guessed. */
  guess(tick: number, last: Entry | undefined): Entry[] {
    const seat = this.#welcome?.seat;
    if (seat === undefined) return [];
    const first = last ? this.#waiting.findIndex(({ entry }) => entry === last) + 1 : 0;
    return this.#waiting
      .filter((input, index) => index >= first && input.tick <= tick)
      .map(
        (input) => (input.entry ??= readInput(this.#settings, seat, new ByteReader(input.bytes))),
      );
  }
}
