import type { DataPlan } from '../../define/plan.ts';
import { findProperty } from '../../define/versions.ts';
import { PreceptError } from '../../errors.ts';
import type { BoundsPlan, WherePlan } from '../interface/engine.ts';
import type { Row } from '../interface/store.ts';
import type { State } from './state.ts';

/** From the row's point to the bounds' box. */
export function squaredDistance({ axes }: BoundsPlan, row: Row): number {
  let squares = 0;
  for (const { field, min, max } of axes) {
    const value = row[field] as number;
    const distance = value - Math.min(Math.max(value, min), max);
    squares += distance * distance;
  }
  return squares;
}

export const isWithin = (bounds: BoundsPlan, row: Row) =>
  squaredDistance(bounds, row) <= bounds.radius * bounds.radius;

/** The entities that a feed is limited to, as core/feeds/view.hpp has them. */
export class View {
  inside = new Set<number>();
  readonly #state: State;
  #where: WherePlan;
  /** The version of the region's component whose fields the bounds name. */
  #placed: DataPlan | undefined;

  constructor(state: State, where: WherePlan) {
    this.#state = state;
    this.#where = where;
    this.#placed = where.region && state.table(where.region.component).plan;
  }

  move(bounds: BoundsPlan): void {
    const { filter, region } = this.#where;
    this.#where = { filter, region: region && { ...region, bounds } };
    this.#placed = region && this.#state.table(region.component).plan;
  }

  /** Looks at every entity again, and returns those that have come in or gone out. */
  update(): number[] {
    const state = this.#state;
    this.#findAxes();
    const { filter, region } = this.#where;
    const always = region?.always && state.query(region.always);
    const admits = (id: number) => {
      if (region === undefined || always?.includes(id)) return true;
      const row = state.read(id, state.table(region.component));
      return row !== undefined && isWithin(region.bounds, row);
    };
    const before = this.inside;
    const now = (this.inside = new Set(state.query(filter).entities().filter(admits)));
    return [...before, ...now].filter((id) => before.has(id) !== now.has(id));
  }

  #findAxes(): void {
    const [{ region }, placed] = [this.#where, this.#placed];
    if (region === undefined || placed === undefined) return;
    const { plan } = this.#state.table(placed);
    const axes = region.bounds.axes.map((axis) => {
      const { name } = placed.fields[axis.field];
      const field = findProperty(plan, name)?.first;
      if (field !== undefined) return { ...axis, field };
      throw new PreceptError(
        'invalid-argument',
        `the feed's region is over ${plan.name}.${name}, which has gone; move it`,
      );
    });
    this.move({ ...region.bounds, axes });
  }
}
