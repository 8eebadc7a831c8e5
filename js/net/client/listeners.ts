import { dataPlan, type EventDefinition } from '../../define/data.ts';
import type { DataPlan } from '../../define/plan.ts';
import { badArgument } from '../../world/arguments.ts';
import type { Feed } from '../../world/batch.ts';
import type { World } from '../../world/world.ts';
import type { EventRecord, PredictedRecords, RecordListeners } from './predicted-records.ts';

type Listener = (record: EventRecord) => void;

/** An event that is listened to. */
interface Channel {
  readonly event: EventDefinition;
  readonly plan: DataPlan;
  readonly feed: Feed;
  /** Each is wrapped, so that one function can listen twice. */
  readonly listeners: Set<{ readonly call: Listener }>;
}

/** The records of one event in one update. */
interface Arrival {
  readonly channel: Channel;
  step: number;
  records: readonly EventRecord[];
}

/** Tells of a predicted record at once, and of the server's others when their update is drawn. */
export class ClientListeners implements RecordListeners {
  readonly #world: World;
  /** By the event's name. */
  readonly #channels = new Map<string, Channel>();
  /** Yet to be matched with the predicted records, and then yet to be drawn. Oldest first. */
  readonly #arrived: Arrival[] = [];
  readonly #delayed: Arrival[] = [];
  readonly #due: (readonly [Channel, EventRecord])[] = [];

  constructor(world: World) {
    this.#world = world;
  }

  /** The step of the oldest record that is held back. */
  get oldestStep(): number {
    return (this.#delayed.at(0) ?? this.#arrived.at(0))?.step ?? Infinity;
  }

  /** Returns the function that ends it. */
  add(event: EventDefinition, call: Listener): () => void {
    const plan = dataPlan(event, 'on', 'event');
    if (typeof call !== 'function') throw badArgument('on', 'a function second', call);
    const channel = this.#channels.get(plan.name) ?? this.#open(event, plan);
    const listener = { call };
    channel.listeners.add(listener);
    return () => {
      if (!channel.listeners.delete(listener) || channel.listeners.size > 0) return;
      channel.feed.close();
      this.#channels.delete(plan.name);
    };
  }

  names(): Iterable<string> {
    return this.#channels.keys();
  }

  predicted(name: string, record: EventRecord): void {
    const channel = this.#channels.get(name);
    if (channel) this.#due.push([channel, record]);
  }

  /** Takes the records that have just reached the replica. */
  collect(step: number): void {
    for (const channel of this.#channels.values()) {
      const records = channel.feed.take().of(channel.event);
      if (records.length > 0) this.#arrived.push({ channel, step, records });
    }
  }

  /** Makes all that are held back due, as another connection has other steps. */
  restart(): void {
    for (const arrival of this.#delayed) arrival.step = -Infinity;
  }

  /** Calls the listeners with all that is due by a step. If one throws, the rest wait. */
  deliver(step: number, predictions: readonly PredictedRecords[]): void {
    for (const arrival of this.#arrived.splice(0)) {
      for (const prediction of predictions) {
        const wasHeard = prediction.confirm(arrival.channel.plan, arrival.records, arrival.step);
        arrival.records = arrival.records.filter((_, at) => !wasHeard[at]);
      }
      this.#delayed.push(arrival);
    }
    while (this.#delayed.length > 0 && this.#delayed[0].step <= step) {
      const { channel, records } = this.#delayed.shift() as Arrival;
      for (const record of records) this.#due.push([channel, record]);
    }
    const due = this.#due.splice(0);
    let next = 0;
    try {
      while (next < due.length) {
        const [{ listeners }, record] = due[next++];
        for (const listener of [...listeners]) if (listeners.has(listener)) listener.call(record);
      }
    } finally {
      while (next < due.length) this.#due.push(due[next++]);
    }
  }

  /** Ends the feeds. The records that have arrived are still delivered. */
  close(): void {
    for (const { feed } of this.#channels.values()) feed.close();
    this.#channels.clear();
  }

  #open(event: EventDefinition, plan: DataPlan): Channel {
    const feed = this.#world.watch([event], { encode: false });
    // A first take has the records from before the feed.
    feed.take();
    const channel: Channel = { event, plan, feed, listeners: new Set() };
    this.#channels.set(plan.name, channel);
    return channel;
  }
}
