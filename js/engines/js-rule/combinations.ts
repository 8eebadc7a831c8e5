/** Runs a rule's own `combine` function. */

import { describe } from '../../define/describe.ts';
import type { RuleFunction, RulePlan } from '../../define/plan.ts';
import { isRecord } from '../../define/values.ts';
import type { InputLog } from './input-log.ts';
import type { Input, Inputs, Reader } from './inputs.ts';
import type { Match } from './match.ts';
import { childrenOf, termAt } from './term-tree.ts';
import { VisitError } from '../interface/visit-error.ts';

export interface Combinations {
  /** For one combination after another, the index of its member in each `each`, in key order. */
  readonly members: number[];
  /** By combination: its other properties, for `when` and the body. */
  readonly extras: Input[];
}

export class CustomCombiner {
  readonly #plan: RulePlan;
  readonly #combine: RuleFunction;
  readonly #lists: readonly { term: number; key: string; readMember: Reader<Input> }[];
  readonly #log: InputLog;
  readonly #readRest: Reader<Input>;

  constructor(plan: RulePlan, combine: RuleFunction, inputs: Inputs) {
    const options = { checks: true, log: inputs.runLog };
    const terms = childrenOf(plan, undefined).filter(
      (term) => termAt(plan, term).subject === 'each',
    );
    // A follow is resolved for each visit, so at the top of the query it has no value yet.
    const follows = childrenOf(plan, undefined).filter(
      (term) => termAt(plan, term).subject === 'follow',
    );
    this.#plan = plan;
    this.#combine = combine;
    this.#log = inputs.runLog;
    this.#lists = terms.map((term) => ({
      term,
      key: termAt(plan, term).key,
      readMember: inputs.group(term, options),
    }));
    this.#readRest = inputs.group(undefined, options, [...terms, ...follows]);
  }

  choose(match: Match): Combinations {
    const input = { ...this.#readRest(match) };
    const indices = new Map<string, Map<unknown, number>>();
    for (const { term, key, readMember } of this.#lists) {
      const list = match.list(term);
      const members = Array.from({ length: list.length }, (_, index) =>
        readMember(list.member(list.keyAt(index))),
      );
      indices.set(key, new Map(members.map((member, index) => [member, index])));
      // The array is not noted: it is there to be sorted and picked from.
      input[key] = members;
    }
    this.#log.note(input, '');

    const chosen = this.#combine.call(undefined, input, this.#plan.uses);
    if (!Array.isArray(chosen)) {
      throw new VisitError(`got ${describe(chosen)} from its combine, which must return an array`);
    }
    const combinations: Combinations = { members: [], extras: [] };
    for (const combination of chosen as unknown[]) {
      if (!isRecord(combination)) {
        throw new VisitError(
          `got ${describe(combination)} as a combination from its combine; it takes plain objects`,
        );
      }
      for (const [key, members] of indices) {
        const index = members.get(combination[key]);
        if (index === undefined) {
          throw new VisitError(
            `got ${describe(combination[key])} under \`${key}\` from its combine; ` +
              'it takes one of the members that combine was given there, not a copy',
          );
        }
        combinations.members.push(index);
      }
      const others = Object.entries(combination).filter(([key]) => !indices.has(key));
      combinations.extras.push(Object.fromEntries(others));
    }
    return combinations;
  }
}
