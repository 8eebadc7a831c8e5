import { toCommands } from '../batches/to-commands.ts';
import { badArgument, refusal } from './arguments.ts';
import { planBounds, planWhere } from './where.ts';
import { dataPlan } from '../define/data.ts';
import type { Quota } from '../define/limits.ts';
import { checkOptions } from '../define/names.ts';
import { isBuffer, type DataPlan, type Elements, type Stored } from '../define/plan.ts';
import { decodeFields, type Column } from '../define/values.ts';
import { PreceptError } from '../errors.ts';
import { MAX_WAITING_RECORDS } from '../generated/constants.ts';
import type { Batch, Feed } from './batch.ts';
import { decodeColumns } from './columns.ts';
import type {
  Engine,
  StoredBatch,
  StoredFeed,
  StoredList,
  Watched,
} from '../engines/interface/engine.ts';
import type { Guard } from './guard.ts';
import type { Internals } from './internals.ts';
import { componentsInFilter } from './query.ts';
import type { Registry } from './registry.ts';

const anyPlan = (value: unknown, call: string) =>
  dataPlan(value, call, 'component', 'resource', 'event');

function decodeResource(plan: DataPlan, row: readonly Stored[]): unknown {
  const value = decodeFields(plan, row);
  plan.fields.forEach((field, at) => {
    if (!isBuffer(field)) return;
    // A whole buffer may be a store's own array.
    const [values, { indices }] = [value[field.name] as Column, row[at] as Elements];
    value[field.name] = indices
      ? { indices, values }
      : {
          indices: new Uint32Array(values.length).map((_, index) => index),
          values: values.slice(),
        };
  });
  return value;
}

/** @param index the definition's place among those of its kind. */
function decodeChanges(batch: StoredBatch, plan: DataPlan, index: number): unknown {
  switch (plan.kind) {
    case 'component': {
      const { added, changed, removed } = batch.components[index];
      const decode = ({ entities, columns }: StoredList) => ({
        entities,
        fields: decodeColumns(plan, columns),
      });
      return { added: decode(added), changed: decode(changed), removed };
    }
    case 'resource': {
      const stored = batch.resources[index];
      return stored && decodeResource(plan, stored);
    }
    case 'event':
      return batch.events[index].map((record) => decodeFields(plan, record));
  }
}

/** The feed that a batch came from, as `apply` needs it. */
export interface BatchSource {
  readonly definitions: readonly DataPlan[];
  readonly encodes: boolean;
  readonly sender: Engine['sender'];
}

const sources = new WeakMap<object, BatchSource>();

/** `undefined` for anything but a batch. */
export const sourceOf = (batch: unknown) => sources.get(batch as object);

export class WorldFeed implements Feed {
  readonly #guard: Guard;
  readonly #registry: Registry;
  readonly #quota: Quota;
  /** The current versions of its definitions, as of `#edition`. */
  #watched: Watched;
  #edition: number;
  /** By name: each one's place among those of its kind. */
  readonly #places = new Map<string, number>();
  /** The component that its region goes by, if it has one. */
  readonly #placed: DataPlan | undefined;
  readonly #identity: BatchSource;
  #source: StoredFeed | undefined;
  #takes = 0;
  /** The number of the batch that can be read. A take that fails leaves none. */
  #readable = 0;
  readonly #open: Set<WorldFeed>;
  /** By event: the records for the next take, while they do not come from the engine. */
  #diverted: Map<string, (readonly Stored[])[]> | undefined;

  constructor(internals: Internals, quota: Quota, definitions: unknown, options: unknown) {
    const { guard, registry, feeds } = internals;
    if (!Array.isArray(definitions)) {
      throw badArgument('watch', 'an array of components, resources and events', definitions);
    }
    const plans = Array.from(definitions, (definition) =>
      registry.current(anyPlan(definition, 'watch')),
    );
    const given = checkOptions(options, ['where', 'encode'], refusal('watch'));
    const { encode: encodes = true } = given;
    if (typeof encodes !== 'boolean') throw badArgument('watch', 'a boolean as `encode`', encodes);
    const where = given.where === undefined ? undefined : planWhere(given.where, registry);
    this.#placed = where?.region?.component;
    const selecting = [where?.filter, where?.region?.always].flatMap((filter) =>
      filter ? componentsInFilter(filter) : [],
    );
    const engine = guard.enter();
    registry.registerAll([...plans, ...selecting, ...(this.#placed ? [this.#placed] : [])]);
    const watched: Record<DataPlan['kind'], DataPlan[]> = {
      component: [],
      resource: [],
      event: [],
    };
    for (const plan of new Set(plans))
      this.#places.set(plan.name, watched[plan.kind].push(plan) - 1);
    this.#watched = watched;
    this.#edition = registry.edition;
    this.#guard = guard;
    this.#registry = registry;
    this.#quota = quota;
    this.#source = quota.take(() => engine.watch(this.#watched, { where, encodes }));
    this.#identity = {
      definitions: plans,
      encodes: encodes && this.#source.encode !== undefined,
      sender: engine.sender,
    };
    this.#open = feeds.add(this);
  }

  take(): Batch {
    const source = this.#enter();
    this.#readable = 0;
    const watched = this.#currentVersions();
    const stored = this.#withDiverted(source.take(watched));
    const number = ++this.#takes;
    this.#readable = number;
    const decoded = new Map<DataPlan, unknown>();
    const checkIsLatest = () => {
      if (number === this.#readable) return;
      throw new PreceptError('disposed', "a batch is valid only until its feed's next take");
    };

    const batch = {
      tick: stored.tick,
      number,
      destroyed: stored.destroyed,
      of: (definition: unknown) => {
        const given = anyPlan(definition, 'of');
        checkIsLatest();
        const index = this.#indexOf(given);
        const plan = watched[given.kind][index];
        if (!decoded.has(plan)) decoded.set(plan, decodeChanges(stored, plan, index));
        return decoded.get(plan);
      },
      commands: () => {
        checkIsLatest();
        return toCommands(stored, watched, number === 1);
      },
      encode: () => {
        checkIsLatest();
        return this.#encode('encode');
      },
    } as Batch;
    sources.set(batch, this.#identity);
    return batch;
  }

  encodeState(): Uint8Array<ArrayBuffer> {
    return this.#encode('encodeState');
  }

  move(bounds: unknown): void {
    if (this.#placed === undefined) throw refusal('move')('was called on a feed with no region');
    const plan = planBounds('move', this.#registry.current(this.#placed), bounds);
    this.#enter().move(plan);
  }

  close(): void {
    if (this.#source !== undefined && !this.#guard.disposed) {
      this.#guard.enter();
      this.#source.close();
      this.#quota.giveBack();
    }
    this.#source = undefined;
    this.#open.delete(this);
  }

  /**
   * For a world that runs its ticks more than once: until `endDiversion`, the feed reports only the
   * records that `addRecord` is given. Returns the names of its events.
   */
  divertRecords(): Iterable<string> {
    this.#diverted ??= new Map(this.#watched.event.map(({ name }) => [name, []]));
    return this.#diverted.keys();
  }

  addRecord(event: string, record: readonly Stored[]): void {
    const records = this.#diverted?.get(event);
    if (records?.push(record) === 2 * MAX_WAITING_RECORDS) records.splice(0, MAX_WAITING_RECORDS);
  }

  endDiversion(): void {
    this.#diverted = undefined;
  }

  #withDiverted(stored: StoredBatch): StoredBatch {
    if (this.#diverted === undefined) return stored;
    const { tick, introduced, destroyed, components, resources } = stored;
    const events = Array.from(this.#diverted.values(), (records) => records.splice(0));
    return { tick, introduced, destroyed, components, resources, events };
  }

  #currentVersions(): Watched {
    const registry = this.#registry;
    if (this.#edition === registry.edition) return this.#watched;
    const current = (kind: DataPlan['kind']) =>
      this.#watched[kind].map((plan) => registry.current(plan));
    this.#edition = registry.edition;
    return (this.#watched = {
      component: current('component'),
      resource: current('resource'),
      event: current('event'),
    });
  }

  #enter(): StoredFeed {
    this.#guard.enter();
    if (this.#source === undefined) throw new PreceptError('disposed', 'the feed is closed');
    return this.#source;
  }

  #encode(call: 'encode' | 'encodeState'): Uint8Array<ArrayBuffer> {
    const source = this.#enter();
    if (source.encode === undefined) {
      throw refusal(call)('has no codec in a world on a `store`; use batch.commands()');
    }
    if (this.#identity.encodes) return source.encode(call === 'encodeState');
    throw refusal(call)('cannot be used on a feed that was opened with `encode: false`');
  }

  #indexOf(plan: DataPlan): number {
    const index = this.#registry.knows(plan) ? this.#places.get(plan.name) : undefined;
    if (index !== undefined) return index;
    throw new PreceptError(
      'invalid-argument',
      `of() takes a definition that the feed watches; add ${plan.name} to watch()`,
    );
  }
}
