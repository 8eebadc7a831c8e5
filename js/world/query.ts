import type { Direction } from '../define/combine.ts';
import { tryDataPlan, type Component } from '../define/data.ts';
import type { Columns, Fields, Values } from '../define/fields.ts';
import type { DataPlan } from '../define/plan.ts';
import { tryTermPlan, type Term } from '../define/terms.ts';
import { badArgument } from './arguments.ts';
import type { Subscriber } from './subscriptions.ts';
import type { Filter } from '../engines/interface/engine.ts';

/** A component that entities must have, or a filter such as `not(Frozen)` or `anyOf(A, B)`. */
export type QueryTerm = Component | Term<string, Component, false>;

/** The names of the fields that hold one number. */
export type NumberKey<F extends Fields> = string extends keyof F
  ? string
  : { [K in keyof F & string]: Values<F>[K] extends number ? K : never }[keyof F & string];

/** A value for each of the component's fields that is to count as an axis, such as `{ x: 0, y: 0 }`. */
export type Coordinates<F extends Fields> = { readonly [K in NumberKey<F>]?: number };

/**
 * The entities that match some terms, as they are whenever it is asked. It needs no closing.
 * The arrays that it returns are the caller's to keep.
 */
export interface LiveQuery extends Iterable<number> {
  readonly count: number;
  /** The ids, in slot order, which is that of rules' visits, unless the query is sorted. */
  entities(): Float64Array;
  /** An array for every field of a component that the query requires, in `entities()` order. */
  columns<F extends Fields>(component: Component<F>): Columns<F>;
  /**
   * The same query, whose `entities`, `columns` and loops go by a number field of a component that
   * it requires, as that is at each call. Ties keep this query's order, and NaN comes last.
   */
  sortedBy<F extends Fields>(
    component: Component<F>,
    field: NoInfer<NumberKey<F>>,
    direction?: Direction,
  ): LiveQuery;
  /**
   * The ids whose `component` is at most `radius` from the point: nearest first, then by slot.
   *
   * @example
   * const [, bush] = world.spawnMany(2, Position({ x: [0, 9] }));
   * world.query(Position).near(Position, { x: 8, y: 0 }, 20)[0] === bush; // true
   */
  near<F extends Fields>(
    component: Component<F>,
    point: NoInfer<Coordinates<F>>,
    radius: number,
  ): Float64Array;
  /** The ids whose `component` is in the box, edges included, in slot order. */
  within<F extends Fields>(
    component: Component<F>,
    box: NoInfer<{ readonly min: Coordinates<F>; readonly max: Coordinates<F> }>,
  ): Float64Array;
  /**
   * After each tick, `apply`, `load` or `restore`, calls `exit` and then `enter` for the entities
   * that have stopped or started matching since the last such call, or since now. Both may call the
   * world, but not `tick`, and `enter` may return its clean-up. Returns the function that ends the
   * subscription.
   *
   * @example
   * const shown = new Set<number>();
   * world.query(Position).subscribe({
   *   enter(id) {
   *     shown.add(id);
   *     return () => shown.delete(id);
   *   },
   * });
   * world.spawn(Position);
   * world.tick(1 / 60);
   * shown.size; // 1
   */
  subscribe(subscriber: Subscriber): () => void;
  /**
   * Yields those that match when the loop starts and still do when it reaches them. The loop may
   * change the world in any way. They are fetched as it goes, so one that stops early is cheap.
   */
  [Symbol.iterator](): Iterator<number>;
}

/** The filter of each live query. */
export const filters = new WeakMap<object, Filter>();

/** `undefined` for anything but a live query. */
export const filterOf = (query: unknown) => filters.get(query as object);

export const componentsInFilter = ({ required, excluded, anyOf }: Filter) => [
  ...required,
  ...excluded,
  ...anyOf.flat(),
];

export function planFilter(terms: readonly unknown[], call: string): Filter {
  const required: DataPlan[] = [];
  const excluded: DataPlan[] = [];
  const anyOf: (readonly DataPlan[])[] = [];
  for (const term of terms) {
    const data = tryDataPlan(term);
    const plan = tryTermPlan(term);
    const isPlain = plan?.subject === 'data' && !plan.optional && plan.since === undefined;
    if (data?.kind === 'component') {
      required.push(data);
    } else if (plan?.subject === 'anyOf') {
      anyOf.push(plan.components);
    } else if (isPlain && plan.data.kind === 'component') {
      (plan.access === 'not' ? excluded : required).push(plan.data);
    } else {
      throw badArgument(call, 'components, and has(), not() or anyOf() of them', term);
    }
  }
  return { required, excluded, anyOf };
}
