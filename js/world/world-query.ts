import { dataPlan, type Component } from '../define/data.ts';
import type { Columns, Fields } from '../define/fields.ts';
import { checkOptions } from '../define/names.ts';
import type { DataPlan } from '../define/plan.ts';
import type { Filter, Matches, SortKey } from '../engines/interface/engine.ts';
import { badArgument, refusal } from './arguments.ts';
import type { Subscriptions } from './subscriptions.ts';
import { decodeColumns } from './columns.ts';
import type { Guard } from './guard.ts';
import { componentsInFilter, filters, type LiveQuery } from './query.ts';
import type { Registry } from './registry.ts';
import { numberField, planBounds } from './where.ts';

/** What one call of `sortedBy` was given. The field goes by name, since a reload may move it. */
interface Sorting {
  readonly component: DataPlan;
  readonly name: unknown;
  readonly descending: boolean;
}

export class WorldQuery implements LiveQuery {
  readonly #guard: Guard;
  readonly #registry: Registry;
  readonly #subscriptions: Subscriptions;
  readonly #filter: Filter;
  readonly #sortings: readonly Sorting[];
  readonly #matches: Matches;

  constructor(
    guard: Guard,
    registry: Registry,
    subscriptions: Subscriptions,
    filter: Filter,
    sortings: readonly Sorting[] = [],
  ) {
    const { required, excluded, anyOf } = filter;
    const engine = guard.enter();
    registry.registerAll(componentsInFilter(filter));
    filters.set(this, filter);
    const originals = (plans: readonly DataPlan[]) => [
      ...new Set(plans.map((plan) => registry.current(plan))),
    ];
    this.#guard = guard;
    this.#registry = registry;
    this.#subscriptions = subscriptions;
    this.#filter = filter;
    this.#sortings = sortings;
    this.#matches = engine.query({
      required: originals(required),
      excluded: originals(excluded),
      anyOf: anyOf.map(originals),
    });
  }

  get count(): number {
    return this.#enter().count();
  }

  entities(): Float64Array {
    const matches = this.#enter();
    return this.#sortings.length > 0 ? matches.sortedEntities(this.#keys()) : matches.entities();
  }

  columns<F extends Fields>(component: Component<F>): Columns<F> {
    const plan = this.#required(component, 'columns');
    const matches = this.#enter();
    const stored =
      this.#sortings.length > 0 ? matches.sortedColumns(this.#keys(), plan) : matches.columns(plan);
    return decodeColumns(plan, stored) as Columns<F>;
  }

  sortedBy(component: unknown, name: unknown, direction: unknown = 'ascending'): LiveQuery {
    const plan = this.#required(component, 'sortedBy');
    if (direction !== 'ascending' && direction !== 'descending') {
      throw badArgument('sortedBy', '"ascending" or "descending" third', direction);
    }
    const sorting = { component: plan, name, descending: direction === 'descending' };
    const sortings = [...this.#sortings, sorting];
    const sorted = new WorldQuery(
      this.#guard,
      this.#registry,
      this.#subscriptions,
      this.#filter,
      sortings,
    );
    sorted.#keys();
    return sorted;
  }

  near(component: unknown, center: unknown, radius: unknown): Float64Array {
    if (typeof radius !== 'number') throw badArgument('near', 'a radius third', radius);
    return this.#search('near', component, { center, radius });
  }

  within(component: unknown, box: unknown): Float64Array {
    const { min, max } = checkOptions(box, ['min', 'max'], refusal('within'));
    if (min === undefined || max === undefined) throw refusal('within')('takes `min` and `max`');
    return this.#search('within', component, { min, max });
  }

  subscribe(subscriber: unknown): () => void {
    return this.#subscriptions.add(this.#matches, subscriber);
  }

  *[Symbol.iterator](): Iterator<number> {
    for (const chunk of this.#sortings.length > 0 ? [this.entities()] : this.#enter().chunks()) {
      // An iterator here would be kept across each `yield`, which is slower.
      for (let index = 0; index < chunk.length; index++) {
        if (this.#enter().includes(chunk[index])) yield chunk[index];
      }
    }
  }

  #enter(): Matches {
    this.#guard.enter();
    return this.#matches;
  }

  /** The current version of a component, which the query must require. */
  #required(component: unknown, call: string): DataPlan {
    const registry = this.#registry;
    const plan = registry.current(dataPlan(component, call, 'component'));
    if (this.#filter.required.some((required) => registry.current(required) === plan)) return plan;
    throw refusal(call)(`takes a component that the query requires; add ${plan.name} to the query`);
  }

  /** Throws if one of them names no number field. */
  #keys(): SortKey[] {
    return this.#sortings.map(({ component: given, name, descending }) => {
      const component = this.#registry.current(given);
      return { component, field: numberField(component, name), descending };
    });
  }

  #search(call: 'near' | 'within', component: unknown, bounds: object): Float64Array {
    const plan = this.#registry.current(dataPlan(component, call, 'component'));
    const planned = planBounds(call, plan, bounds);
    const matches = this.#enter();
    this.#registry.register(plan);
    return matches.search(plan, planned, call === 'near');
  }
}
