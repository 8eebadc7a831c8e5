import { dataPlan, type EventDefinition } from '../../define/data.ts';
import { badArgument } from '../../world/arguments.ts';
import type { TickResult } from './tick-history.ts';

type Listener = (record: never, tick: number) => void;
/** Each call of `on` has its own, even with the same function. */
type Listening = { readonly listener: Listener };

/** Those who listen to a session's confirmed records, and the calls that they are owed. */
export class SessionListeners {
  readonly #byEvent = new Map<EventDefinition, Set<Listening>>();
  #owed: (() => void)[] = [];
  #told = 0;

  get events(): Iterable<EventDefinition> {
    return this.#byEvent.keys();
  }

  add(event: EventDefinition, listener: Listener): () => void {
    dataPlan(event, 'on', 'event');
    if (typeof listener !== 'function') throw badArgument('on', 'a function second', listener);
    const [entry, entries] = [{ listener }, this.#byEvent.get(event) ?? new Set<Listening>()];
    this.#byEvent.set(event, entries.add(entry));
    return () => {
      if (entries.delete(entry) && entries.size === 0) this.#byEvent.delete(event);
    };
  }

  confirm({ tick, records }: TickResult): void {
    for (const [event, emitted] of records) {
      const entries = this.#byEvent.get(event) ?? new Set();
      for (const record of emitted) {
        for (const entry of entries) {
          this.#owed.push(() => entries.has(entry) && entry.listener(record as never, tick));
        }
      }
    }
  }

  /** If a listener throws, the next call goes on after it. */
  tell(): void {
    while (this.#told < this.#owed.length) this.#owed[this.#told++]();
    [this.#owed, this.#told] = [[], 0];
  }
}
