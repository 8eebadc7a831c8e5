/** Finds the partners of a member under all of the constraints between two sides. */

import type { Stored } from '../../define/plan.ts';
import { NearTest, SameTest, type Side, type Test } from './constraints.ts';
import { byCloseness, KdTree, type Closeness } from './kd-tree.ts';

/** The members of the other side that go with this one, rising. */
export type Partners = (member: number) => readonly number[];

/** Members with one value of a `same` field. Its tree is built when it is first searched. */
interface Group {
  readonly members: number[];
  tree?: KdTree;
}

/** Searches `to` for one member of `from` at a time: by a `same` field first, then by place. */
class Finder {
  readonly #from: Side;
  readonly #to: Side;
  readonly #tests: readonly Test[];
  readonly #near: NearTest | undefined;
  readonly #same: SameTest | undefined;
  readonly #groups = new Map<Stored | undefined, Group>();

  constructor(from: Side, to: Side, tests: readonly Test[], near: NearTest | undefined) {
    this.#from = from;
    this.#to = to;
    this.#tests = tests;
    this.#near = near;
    this.#same = tests.find((test) => test instanceof SameTest);
    for (const member of to.items.keys()) {
      const key = this.#same?.keys(to)[member];
      if (Number.isNaN(key) || near?.isPlaced(to, member) === false) continue;
      const group = this.#groups.get(key) ?? { members: [] };
      this.#groups.set(key, group);
      group.members.push(member);
    }
  }

  every(member: number): number[] {
    const found: number[] = [];
    this.#search(
      member,
      () => undefined,
      (other) => found.push(other),
    );
    return found.sort((a, b) => a - b);
  }

  /** For a `near` that has `nearest`, and `from` as its first side. */
  nearest(member: number): number[] {
    const near = this.#near as NearTest;
    const count = near.nearest as number;
    const kept: Closeness[] = [];
    let limit: Closeness | undefined;
    const trim = () => {
      kept.sort(byCloseness).splice(count);
      limit = kept.at(count - 1);
    };
    this.#search(
      member,
      () => limit,
      (other) => {
        if (kept.push(near.closeness(member, other)) === 2 * count) trim();
      },
    );
    trim();
    return kept.map((closeness) => closeness.member).sort((a, b) => a - b);
  }

  #search(member: number, limit: () => Closeness | undefined, take: (other: number) => void) {
    const near = this.#near;
    const group = this.#groups.get(this.#same?.keys(this.#from)[member]);
    if (group === undefined || near?.isPlaced(this.#from, member) === false) return;
    const offer = (other: number) => {
      if (this.#passes(member, other)) take(other);
    };
    if (near === undefined) return group.members.forEach(offer);

    const squaredReach = (side: Side, at: number) => near.reach(side, at) * near.reach(side, at);
    group.tree ??= new KdTree(
      group.members.map((other) => ({
        member: other,
        at: near.point(this.#to, other),
        squaredReach: squaredReach(this.#to, other),
      })),
    );
    const edge = { squaredDistance: squaredReach(this.#from, member), member: Infinity };
    group.tree.search(near.point(this.#from, member), () => limit() ?? edge, offer);
  }

  #passes(member: number, other: number): boolean {
    const [from, to] = [this.#from, this.#to];
    if (from.isEntities && to.isEntities && from.items[member].id === to.items[other].id) {
      return false;
    }
    return this.#tests.every((test) =>
      test.first === from ? test.passes(member, other) : test.passes(other, member),
    );
  }
}

export function intersect([first, ...rest]: readonly (readonly number[])[]): readonly number[] {
  const others = rest.map((members) => new Set(members));
  return first.filter((member) => others.every((set) => set.has(member)));
}

/** `nearest` ranks the members that pass every other test between the same two sides. */
function nearestPartners(from: Side, tests: readonly Test[], ranking: NearTest): Partners {
  const finder = new Finder(ranking.first, ranking.second, tests, ranking);
  if (ranking.first === from) return (member) => finder.nearest(member);
  const keptBy = from.items.map((): number[] => []);
  for (const first of ranking.first.items.keys()) {
    for (const second of finder.nearest(first)) keptBy[second].push(first);
  }
  return (member) => keptBy[member];
}

export function relate(from: Side, to: Side, tests: readonly Test[]): Partners {
  const nears = tests.filter((test) => test instanceof NearTest);
  const rankings = nears
    .filter((near) => near.nearest !== undefined)
    .map((ranking) => nearestPartners(from, tests, ranking));
  if (rankings.length > 0) return (member) => intersect(rankings.map((kept) => kept(member)));
  const finder = new Finder(from, to, tests, nears.at(0));
  return (member) => finder.every(member);
}
