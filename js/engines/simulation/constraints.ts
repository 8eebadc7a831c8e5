/** What `near`, `same` and `distinct` mean for one pair of members. core/combine does the same. */

import type { ConstraintPlan, FieldRef, Stored } from '../../define/plan.ts';
import type { Binding, Item } from './binder.ts';
import { slotOf } from '../interface/ids.ts';
import { squaredDistance, type Closeness, type Point } from './kd-tree.ts';

/** A list as its rule starts, after its `when`. The resources form a side of one member. */
export interface Side {
  readonly isEntities: boolean;
  readonly items: readonly Item[];
  /** By member. */
  readonly bindings: readonly Binding[];
  /** By member: its place before the list's `when`. */
  readonly places: readonly number[];
}

/** A constraint between two sides. `passes` leaves `nearest` aside. */
export type Test = NearTest | SameTest | DistinctTest;

export type SideOf = (term: number) => Side;

const valuesOf = (side: Side, ref: FieldRef) => side.bindings.map((member) => member.field(ref));

export class NearTest {
  readonly first: Side;
  readonly second: Side;
  readonly nearest: number | undefined;
  readonly #constantRadius: number | undefined;
  readonly #points: ReadonlyMap<Side, readonly Point[]>;
  /** The side that has the radius, if one of the two does, and the radius by its members. */
  readonly #owner: Side | undefined;
  readonly #radii: readonly number[];

  constructor(plan: ConstraintPlan & { kind: 'near' }, sideOf: SideOf) {
    const locate = (axes: readonly FieldRef[]): [Side, Point[]] => {
      const side = sideOf(axes[0].term);
      const pointOf = (member: Binding) =>
        [0, 1, 2].map((axis) => (axis < axes.length ? (member.field(axes[axis]) as number) : 0));
      return [side, side.bindings.map(pointOf)];
    };
    this.#points = new Map([locate(plan.first), locate(plan.second)]);
    [this.first, this.second] = this.#points.keys();
    this.nearest = plan.nearest;
    if (typeof plan.radius === 'number') {
      this.#constantRadius = plan.radius;
      this.#radii = [plan.radius];
    } else {
      const side = sideOf(plan.radius.term);
      this.#owner = this.#points.has(side) ? side : undefined;
      this.#radii = valuesOf(side, plan.radius) as number[];
    }
  }

  point(side: Side, member: number): Point {
    return (this.#points.get(side) as readonly Point[])[member];
  }

  /** How far a partner of this member can be, as far as the member alone tells. */
  reach(side: Side, member: number): number {
    if (this.#owner === undefined) return this.#radii[0];
    return this.#owner === side ? this.#radii[member] : Infinity;
  }

  /** Whether the member can be near anything. */
  isPlaced(side: Side, member: number): boolean {
    return this.reach(side, member) >= 0 && this.point(side, member).every(Number.isFinite);
  }

  closeness(first: number, second: number): Closeness {
    const [from, to] = [this.point(this.first, first), this.point(this.second, second)];
    return { squaredDistance: squaredDistance(from, to), member: second };
  }

  passes(first: number, second: number): boolean {
    const radius = Math.min(this.reach(this.first, first), this.reach(this.second, second));
    return (
      this.closeness(first, second).squaredDistance <= radius * radius &&
      this.isPlaced(this.first, first) &&
      this.isPlaced(this.second, second)
    );
  }

  /**
   * What an `all` list that this narrows is sorted by, ahead of its members' own order: distance
   * with `nearest`, else the grid cell (z, y, x) for a constant radius, else nothing.
   */
  sortKey(first: number, second: number): readonly number[] {
    if (this.nearest !== undefined) return [this.closeness(first, second).squaredDistance];
    if (this.#constantRadius === undefined) return [];
    const cell = Math.max(this.#constantRadius, 2 ** -100);
    return this.point(this.second, second)
      .map((at) => Math.floor(at / cell))
      .reverse();
  }
}

export class SameTest {
  readonly first: Side;
  readonly second: Side;
  readonly #firstKeys: readonly Stored[];
  readonly #secondKeys: readonly Stored[];

  constructor(plan: ConstraintPlan & { kind: 'same' }, sideOf: SideOf) {
    this.first = sideOf(plan.first.term);
    this.second = sideOf(plan.second.term);
    this.#firstKeys = valuesOf(this.first, plan.first);
    this.#secondKeys = valuesOf(this.second, plan.second);
  }

  keys(side: Side): readonly Stored[] {
    return side === this.first ? this.#firstKeys : this.#secondKeys;
  }

  passes(first: number, second: number): boolean {
    return this.#firstKeys[first] === this.#secondKeys[second];
  }
}

export class DistinctTest {
  readonly first: Side;
  readonly second: Side;
  readonly #firstIds: ReadonlySet<number>;
  readonly #secondIds: ReadonlySet<number>;

  constructor(plan: ConstraintPlan & { kind: 'distinct' }, sideOf: SideOf) {
    this.first = sideOf(plan.first);
    this.second = sideOf(plan.second);
    this.#firstIds = new Set(this.first.items.map(({ id }) => id));
    this.#secondIds = new Set(this.second.items.map(({ id }) => id));
  }

  /** Two entities pass in either order if the lists could not offer them the other way round. */
  passes(first: number, second: number): boolean {
    if (!this.first.isEntities) return this.first.places[first] < this.second.places[second];
    const [a, b] = [this.first.items[first].id, this.second.items[second].id];
    return slotOf(a) < slotOf(b) || !this.#secondIds.has(a) || !this.#firstIds.has(b);
  }
}

export function testOf(plan: ConstraintPlan, sideOf: SideOf): Test {
  if (plan.kind === 'near') return new NearTest(plan, sideOf);
  return plan.kind === 'same' ? new SameTest(plan, sideOf) : new DistinctTest(plan, sideOf);
}
