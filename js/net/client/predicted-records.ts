import type { DataPlan, Stored } from '../../define/plan.ts';
import { originOf } from '../../engines/interface/ids.ts';
import { decodeFields } from '../../define/values.ts';
import { internalsOf, type Internals } from '../../world/internals.ts';
import type { World } from '../../world/world.ts';
import { Guesses, type Tick, type Traits } from './guesses.ts';
import type { Input } from '../inputs.ts';
import type { ServerTime } from '../server-time.ts';

export type EventRecord = Readonly<Record<string, unknown>>;

/** Those who hear of a prediction's records, besides the feeds of its world. */
export interface RecordListeners {
  /** The names of the events that they listen to. */
  names(): Iterable<string>;
  predicted(name: string, record: EventRecord): void;
}

/** Passes on each record of a prediction once, however often its tick is run. */
export class PredictedRecords {
  readonly #internals: Internals;
  readonly #listeners: RecordListeners;
  readonly #guesses = new Guesses();

  constructor(ahead: World, listeners: RecordListeners) {
    this.#internals = internalsOf(ahead);
    this.#listeners = listeners;
  }

  beforeRollback(serverTime: ServerTime, waiting: ReadonlySet<Input>): void {
    this.#guesses.rewind(serverTime, waiting);
  }

  /** Call it with the function that runs a tick, once the tick's inputs have been emitted. */
  during(tick: Tick, run: () => void): void {
    const { guard, registry, feeds } = this.#internals;
    const names = new Set(this.#listeners.names());
    for (const feed of feeds) for (const name of feed.divertRecords()) names.add(name);
    const events = [...names].flatMap((name) => {
      const plan = registry.named(name);
      return plan?.kind === 'event' ? { plan, inputs: [...guard.enter().events(plan, true)] } : [];
    });
    run();
    for (const { plan, inputs } of events) {
      this.#passOn(plan, [...inputs, ...guard.enter().events(plan)], tick);
    }
  }

  /** For each of the records that an update has brought, whether it was predicted. */
  confirm(plan: DataPlan, records: readonly EventRecord[], step: number): boolean[] {
    const traits = records.map((record) => this.#traitsOf(plan, record));
    return this.#guesses.confirm(traits, step, step).map((guess) => guess !== undefined);
  }

  close(): void {
    for (const feed of this.#internals.feeds) feed.endDiversion();
  }

  #passOn(plan: DataPlan, rows: readonly (readonly Stored[])[], tick: Tick): void {
    const records = rows.map((row) => decodeFields(plan, row));
    const traits = records.map((record) => this.#traitsOf(plan, record));
    this.#guesses.make(traits, tick).forEach(([, isNew], at) => {
      if (!isNew) return;
      for (const feed of this.#internals.feeds) feed.addRecord(plan.name, rows[at]);
      this.#listeners.predicted(plan.name, records[at]);
    });
  }

  /** Only its numbers may differ, and the ids of predicted spawns. */
  #traitsOf(plan: DataPlan, record: EventRecord): Traits {
    const { origin } = this.#internals.guard.enter().sender;
    const kind: unknown[] = [plan.name];
    const [ids, numbers]: number[][] = [[], []];
    for (const { name, first } of plan.properties) {
      const type = plan.fields[first].kind;
      if (type === 'list' || type === 'object') continue;
      for (const value of [record[name]].flat()) {
        if (type === 'number') numbers.push(value as number);
        else if (type !== 'entity') kind.push(value);
        else ids.push(value && originOf(value as number) === origin ? NaN : Number(value));
      }
    }
    return { kind: JSON.stringify(kind), ids, numbers };
  }
}
