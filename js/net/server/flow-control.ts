import type { Connection } from '../connection.ts';
import { damaged } from '../frames.ts';

/** A client acknowledges at the latest when this share of the queue has arrived. */
export const ACK_SHARE = 1 / 4;
/** The weight of each new sample in the round trip. */
const SMOOTHING = 1 / 4;

/** Follows the bytes on their way to one client, to find when it is too far behind. */
export class FlowControl {
  /** In milliseconds, from sending an update to its acknowledgement. */
  roundTrip: number | undefined;
  readonly #connection: Connection;
  readonly #mostBytes: number;
  #acknowledgedBytes = 0;
  /** Where one full state lies in the stream. It may be of any size, so it is not counted. */
  #stateStart = 0;
  #stateEnd = 0;
  /** For each update on its way: where it ends in the stream, and when it was sent. */
  readonly #ends: number[] = [];
  readonly #times: number[] = [];

  constructor(connection: Connection, mostBytes: number) {
    this.#connection = connection;
    this.#mostBytes = mostBytes;
  }

  get unacknowledgedBytes(): number {
    return this.#connection.bytesSent - this.#acknowledgedBytes;
  }

  get hasAcknowledgedState(): boolean {
    return this.#stateEnd > 0 && this.#acknowledgedBytes >= this.#stateEnd;
  }

  /** The transport is asked too, as a client could acknowledge what it has not read. */
  isBehind(): boolean {
    const ofState = this.#stateEnd - Math.max(this.#stateStart, this.#acknowledgedBytes);
    const queued = this.#connection.queuedBytes - (this.#stateEnd - this.#stateStart);
    return Math.max(this.unacknowledgedBytes - Math.max(ofState, 0), queued) > this.#mostBytes;
  }

  /** Whether all has arrived, as far as the client is bound to say. */
  isDrained(): boolean {
    const unacknowledged = this.unacknowledgedBytes < this.#mostBytes * ACK_SHARE;
    return unacknowledged && this.#connection.queuedBytes <= this.#mostBytes;
  }

  /** Call it just before an update goes out. */
  sending(bytes: number, full: boolean, time: number): void {
    const start = this.#connection.bytesSent;
    if (full && this.#acknowledgedBytes >= this.#stateEnd) {
      this.#stateStart = start;
      this.#stateEnd = start + bytes;
    }
    this.#ends.push(start + bytes);
    this.#times.push(time);
  }

  acknowledge(bytes: number, time: number): void {
    if (!(bytes > this.#acknowledgedBytes && bytes <= this.#connection.bytesSent)) {
      throw damaged('bytes are acknowledged twice, or were never sent');
    }
    this.#acknowledgedBytes = bytes;
    const ends = this.#ends;
    while (ends.length > 0 && ends[0] <= bytes) {
      const sample = time - (this.#times.shift() as number);
      if (ends.shift() !== bytes) continue;
      this.roundTrip ??= sample;
      this.roundTrip += (sample - this.roundTrip) * SMOOTHING;
    }
  }
}
