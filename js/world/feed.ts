import { dataPlan } from '../define/data.ts';
import type { DataPlan } from '../define/plan.ts';
import { decodeFields } from '../define/values.ts';
import { PreceptError } from '../errors.ts';
import type { Batch, Feed } from './batch.ts';
import { decodeColumns } from './columns.ts';
import type { StoredBatch, StoredFeed, StoredList } from './engine.ts';
import type { Guard } from './guard.ts';
import { badArgument } from './options.ts';
import type { Registry } from './registry.ts';

const anyPlan = (value: unknown, call: string) =>
  dataPlan(value, call, 'component', 'resource', 'event');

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
      return stored && decodeFields(plan, stored);
    }
    case 'event':
      return batch.events[index].map((record) => decodeFields(plan, record));
  }
}

export class WorldFeed implements Feed {
  readonly #guard: Guard;
  readonly #registry: Registry;
  readonly #watched: Record<DataPlan['kind'], DataPlan[]> = {
    component: [],
    resource: [],
    event: [],
  };
  #source: StoredFeed | undefined;
  #takes = 0;

  constructor(guard: Guard, registry: Registry, definitions: unknown) {
    if (!Array.isArray(definitions)) {
      throw badArgument('watch', 'an array of components, resources and events', definitions);
    }
    const plans = Array.from(definitions, (definition) => anyPlan(definition, 'watch'));
    const engine = guard.enter();
    registry.meetAll(plans);
    for (const plan of new Set(plans.map((given) => registry.original(given)))) {
      this.#watched[plan.kind].push(plan);
    }
    const { component, resource, event } = this.#watched;
    this.#guard = guard;
    this.#registry = registry;
    this.#source = engine.watch(component, resource, event);
  }

  take(): Batch {
    this.#guard.enter();
    if (this.#source === undefined) throw new PreceptError('disposed', 'the feed is closed');
    const stored = this.#source.take();
    const take = ++this.#takes;
    const decoded = new Map<DataPlan, unknown>();

    const of = (definition: unknown) => {
      const plan = this.#registry.original(anyPlan(definition, 'of'));
      if (take !== this.#takes) {
        throw new PreceptError('disposed', "a batch is valid only until its feed's next take");
      }
      if (!decoded.has(plan)) decoded.set(plan, decodeChanges(stored, plan, this.#indexOf(plan)));
      return decoded.get(plan);
    };
    return { tick: stored.tick, destroyed: stored.destroyed, of } as Batch;
  }

  close(): void {
    if (this.#source !== undefined && !this.#guard.disposed) {
      this.#guard.enter();
      this.#source.close();
    }
    this.#source = undefined;
  }

  #indexOf(plan: DataPlan): number {
    const index = this.#watched[plan.kind].indexOf(plan);
    if (index >= 0) return index;
    throw new PreceptError(
      'invalid-argument',
      `of() takes a definition that the feed watches; add ${plan.name} to watch()`,
    );
  }
}
