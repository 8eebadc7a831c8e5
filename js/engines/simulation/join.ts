import type { ConstraintPlan } from '../../define/plan.ts';
import { NearTest, testOf, type Side, type SideOf, type Test } from './constraints.ts';
import { intersect, relate, type Partners } from './relation.ts';

/** The member of each loop, outermost first. */
export type Choice = readonly number[];

function compareKeys(a: readonly number[], b: readonly number[]): number {
  const part = a.findIndex((value, index) => value !== b[index]);
  return part < 0 ? 0 : a[part] - b[part];
}

/** Asks again only when the member differs from the last, as it does not in an outer loop. */
function rememberLast(partners: Partners): Partners {
  let last = { member: -1, found: [] as readonly number[] };
  return (member) => {
    if (member !== last.member) last = { member, found: partners(member) };
    return last.found;
  };
}

/**
 * A rule's lists as nested loops: the resources, then each `each`. A constraint narrows the deeper
 * of its two sides, and an `all` lies below every loop.
 */
export class Join {
  readonly #loops: readonly Side[];
  readonly #tests: readonly Test[];
  readonly #narrowings = new Map<Side, readonly { depth: number; partners: Partners }[]>();

  constructor(loops: readonly Side[], constraints: readonly ConstraintPlan[], sideOf: SideOf) {
    this.#loops = loops;
    this.#tests = constraints.map((constraint) => testOf(constraint, sideOf));
  }

  /** Calls `visit` for each combination in order, with an array that it must copy to keep. */
  forEach(visit: (choice: Choice) => void, choice: number[] = []): void {
    const side = this.#loops.at(choice.length);
    if (side === undefined) return visit(choice);
    for (const member of this.#candidates(side, choice) ?? side.items.keys()) {
      if (this.#isChosen(side, member, choice)) continue;
      choice.push(member);
      this.forEach(visit, choice);
      choice.pop();
    }
  }

  /** An `all` list's members for a combination, in their order; `undefined` if it is whole. */
  narrow(side: Side, choice: Choice): readonly number[] | undefined {
    const members = this.#candidates(side, choice);
    const near = this.#tests.find((test) => test instanceof NearTest && test.second === side);
    if (members === undefined || !(near instanceof NearTest)) return members;
    const first = choice[this.#loops.indexOf(near.first)];
    return members
      .map((member) => ({ member, key: near.sortKey(first, member) }))
      .sort((a, b) => compareKeys(a.key, b.key))
      .map(({ member }) => member);
  }

  repeatsEntity(choice: Choice): boolean {
    return choice.some((member, depth) =>
      this.#isChosen(this.#loops[depth], member, choice.slice(0, depth)),
    );
  }

  #isChosen(side: Side, member: number, choice: Choice): boolean {
    return choice.some((chosen, depth) => {
      const outer = this.#loops[depth];
      const bothEntities = side.isEntities && outer.isEntities;
      return bothEntities && outer.items[chosen].id === side.items[member].id;
    });
  }

  /** `choice` has the loops outside `side`. */
  #candidates(side: Side, choice: Choice): readonly number[] | undefined {
    const narrowings = this.#narrowings.get(side) ?? this.#plan(side, choice.length);
    this.#narrowings.set(side, narrowings);
    if (narrowings.length === 0) return undefined;
    return intersect(narrowings.map(({ depth, partners }) => partners(choice[depth])));
  }

  #plan(side: Side, outerLoops: number) {
    return this.#loops.slice(0, outerLoops).flatMap((outer, depth) => {
      const tests = this.#tests.filter(({ first, second }) =>
        [first, second].every((end) => end === outer || end === side),
      );
      return tests.length > 0 ? { depth, partners: rememberLast(relate(outer, side, tests)) } : [];
    });
  }
}
