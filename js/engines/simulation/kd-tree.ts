/** x, y and z. In two dimensions z is 0. */
export type Point = readonly number[];

export interface Site {
  readonly member: number;
  /** Finite. */
  readonly at: Point;
  /** The square of its own radius, or Infinity. */
  readonly squaredReach: number;
}

/** A place in the order of `nearest`: by distance, then by member. */
export interface Closeness {
  readonly squaredDistance: number;
  readonly member: number;
}

export const byCloseness = (a: Closeness, b: Closeness) =>
  a.squaredDistance === b.squaredDistance
    ? a.member - b.member
    : a.squaredDistance - b.squaredDistance;

export function squaredDistance(from: Point, to: Point): number {
  const dx = to[0] - from[0];
  const dy = to[1] - from[1];
  const dz = to[2] - from[2];
  return dx * dx + dy * dy + dz * dz;
}

const AXES = [0, 1, 2];
const MOST_IN_LEAF = 8;

/** Sites, halved again and again along their widest axis. There is at least one. */
export class KdTree {
  readonly #low = [Infinity, Infinity, Infinity];
  readonly #high = [-Infinity, -Infinity, -Infinity];
  readonly #squaredReach: number = 0;
  readonly #firstMember: number = Infinity;
  readonly #sites: readonly Site[] = [];
  readonly #halves: readonly KdTree[] = [];

  constructor(sites: Site[]) {
    const [low, high] = [this.#low, this.#high];
    for (const { member, at, squaredReach } of sites) {
      for (const axis of AXES) {
        low[axis] = Math.min(low[axis], at[axis]);
        high[axis] = Math.max(high[axis], at[axis]);
      }
      this.#squaredReach = Math.max(this.#squaredReach, squaredReach);
      this.#firstMember = Math.min(this.#firstMember, member);
    }
    if (sites.length <= MOST_IN_LEAF) {
      this.#sites = sites;
      return;
    }
    const axis = AXES.reduce((a, b) => (high[b] - low[b] > high[a] - low[a] ? b : a));
    sites.sort((a, b) => a.at[axis] - b.at[axis] || a.member - b.member);
    const middle = sites.length >> 1;
    this.#halves = [new KdTree(sites.slice(0, middle)), new KdTree(sites.slice(middle))];
  }

  /**
   * Offers at least every member that reaches `from` and is no farther than `limit()`, which may
   * shrink meanwhile. Closer members tend to come first.
   */
  search(from: Point, limit: () => Closeness, offer: (member: number) => void): void {
    for (const { member } of this.#sites) offer(member);
    const halves = this.#halves.map((half) => ({ half, best: half.#best(from) }));
    for (const { half, best } of halves.sort((a, b) => byCloseness(a.best, b.best))) {
      if (best.squaredDistance > half.#squaredReach || byCloseness(best, limit()) > 0) continue;
      half.search(from, limit, offer);
    }
  }

  /** No site here is closer. Rounding keeps order, so that holds for computed distances too. */
  #best(from: Point): Closeness {
    const corner = from.map((at, axis) =>
      Math.min(Math.max(at, this.#low[axis]), this.#high[axis]),
    );
    return { squaredDistance: squaredDistance(from, corner), member: this.#firstMember };
  }
}
