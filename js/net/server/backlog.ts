import type { Hello } from '../messages.ts';

export interface SavedBacklog {
  readonly epoch: number;
  readonly acknowledged: number;
  readonly first: number;
  /** The end of the backlog at the first load since the client was last connected. */
  readonly fork: number;
  readonly batches: readonly Uint8Array[];
}

/**
 * The batches of records that a seat's client has not acknowledged, which are numbered in order.
 *
 * A server may run on after its save, and one that loads the save then gives the same numbers to
 * other batches. So a client's count holds only up to where the two histories forked.
 */
export class Backlog {
  /** See `Welcome.epoch`. */
  epoch = 0;
  /** The client has had the batches before this number, or knows that it has missed them. */
  acknowledged: number;
  /** The number of the oldest batch that is kept. */
  first: number;
  /** The batches before this number came from a save. */
  savedEnd = 0;
  bytes = 0;
  readonly #batches: Uint8Array[] = [];
  #fork: number | undefined;

  constructor(first: number) {
    this.acknowledged = this.first = first;
  }

  static load({ epoch, acknowledged, first, fork, batches }: SavedBacklog): Backlog {
    const backlog = new Backlog(first);
    for (const batch of batches) backlog.add(batch);
    backlog.epoch = epoch;
    backlog.acknowledged = acknowledged;
    backlog.savedEnd = backlog.end;
    backlog.#fork = fork;
    return backlog;
  }

  get end(): number {
    return this.first + this.#batches.length;
  }

  save(): SavedBacklog {
    const { epoch, acknowledged, first } = this;
    return { epoch, acknowledged, first, fork: this.#fork ?? this.end, batches: this.#batches };
  }

  add(batch: Uint8Array): void {
    this.#batches.push(batch);
    this.bytes += batch.length;
  }

  /** The batches from a number on, which must not be before `first`. */
  from(number: number): Uint8Array[] {
    return this.#batches.slice(number - this.first);
  }

  acknowledge(number: number): void {
    this.acknowledged = Math.max(this.acknowledged, number);
    this.#discardBefore(number);
  }

  /** Discards the oldest, until the rest fit. */
  trim(mostBytes: number): void {
    let count = 0;
    for (let bytes = this.bytes; bytes > mostBytes;) bytes -= this.#batches[count++].length;
    this.#discardBefore(this.first + count);
  }

  /** Goes on from a hello. A client that is new to the seat gets what the last one had not. */
  resume({ number, epoch, records }: Hello, sameClient: boolean): void {
    const fork = this.#fork;
    if (sameClient && epoch === this.epoch) {
      this.acknowledge(Math.min(records, fork ?? this.end));
    } else if (sameClient && epoch > this.epoch && fork !== undefined) {
      // The client has since been on a server whose state was never saved. Batches that it may have had
      // there count as missed.
      this.acknowledge(Math.min(records, fork));
      this.#discardBefore(Math.min(records, this.savedEnd));
    }
    if (!sameClient || fork !== undefined) this.epoch = number;
    this.#fork = undefined;
  }

  #discardBefore(number: number): void {
    if (number <= this.first) return;
    for (const { length } of this.#batches.splice(0, number - this.first)) this.bytes -= length;
    this.first = number;
  }
}
