import type { Address } from '../core/bindings.ts';
import { dataPlan, tryDataPlan, type Component } from '../define/data.ts';
import type { Columns, Fields } from '../define/fields.ts';
import type { DataPlan } from '../define/plan.ts';
import { tryTermPlan, type Term } from '../define/terms.ts';
import { PreceptError } from '../errors.ts';
import type { Channel } from './channel.ts';
import { badArgument } from './options.ts';
import { copyColumn, ReplyReader } from './packed.ts';
import type { Registry } from './registry.ts';

/** A component that entities must have, or a filter on one, such as `not(Frozen)`. */
export type QueryTerm = Component | Term<string, Component, false>;

/**
 * The entities that match some terms, as they are whenever it is asked. It costs nothing between
 * calls and needs no closing. The arrays that it returns are the caller's to keep.
 */
export interface LiveQuery extends Iterable<number> {
  readonly count: number;
  /** The ids, in the order that rules visit them. */
  entities(): Float64Array;
  /** An array for every field of a component that the query requires, in `entities()` order. */
  columns<F extends Fields>(component: Component<F>): Columns<F>;
  /**
   * Yields those that match when the loop starts and still do when it reaches them. The loop may
   * change the world in any way.
   */
  [Symbol.iterator](): Iterator<number>;
}

function planTerm(term: unknown): { data: DataPlan; excluded: boolean } {
  const data = tryDataPlan(term);
  if (data?.kind === 'component') return { data, excluded: false };
  const plan = tryTermPlan(term);
  if (plan?.subject === 'data' && plan.data.kind === 'component' && !plan.optional) {
    return { data: plan.data, excluded: plan.access === 'not' };
  }
  throw badArgument('query', 'components, and has() or not() of them', term);
}

export class CoreQuery implements LiveQuery {
  readonly #channel: Channel;
  readonly #required = new Map<DataPlan, number>();
  readonly #filter: readonly number[];

  constructor(channel: Channel, registry: Registry, terms: readonly unknown[]) {
    const plans = terms.map(planTerm);
    channel.enter();
    registry.numbersOf(plans.map((plan) => plan.data));
    const excluded = new Set<number>();
    for (const plan of plans) {
      const number = registry.numberOf(plan.data);
      if (plan.excluded) excluded.add(number);
      else this.#required.set(plan.data, number);
    }
    this.#channel = channel;
    this.#filter = [this.#required.size, ...this.#required.values(), excluded.size, ...excluded];
  }

  get count(): number {
    const channel = this.#channel;
    return channel.check(channel.core._precept_count(this.#sendFilter()));
  }

  entities(): Float64Array {
    const { core, heap } = this.#channel;
    const reply = this.#channel.reply(core._precept_entities(this.#sendFilter()));
    return copyColumn(heap, new ReplyReader(heap, reply).list().ids) as Float64Array;
  }

  columns<F extends Fields>(component: Component<F>): Columns<F> {
    const plan = dataPlan(component, 'columns', 'component');
    const number = this.#required.get(plan);
    if (number === undefined) {
      throw new PreceptError(
        'invalid-argument',
        `columns() takes a component that the query requires; add ${plan.name} to the query`,
      );
    }
    const { core, heap } = this.#channel;
    const reply = this.#channel.reply(core._precept_columns(this.#sendFilter(), number));
    const { fields } = new ReplyReader(heap, reply).list(plan.fields);
    return Object.fromEntries(
      fields.map((field) => [field.name, copyColumn(heap, field)]),
    ) as Columns<F>;
  }

  *[Symbol.iterator](): Iterator<number> {
    const channel = this.#channel;
    for (const id of this.entities()) {
      if (channel.check(channel.core._precept_matches(this.#sendFilter(), id))) yield id;
    }
  }

  #sendFilter(): Address {
    const world = this.#channel.enter();
    this.#channel.send(this.#filter);
    return world;
  }
}
