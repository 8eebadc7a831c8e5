import { RuleError } from '../errors.ts';
import { branded, RULE, seal } from './brand.ts';
import { checkCondition } from './conditions.ts';
import { describe } from './describe.ts';
import type { WhenInput } from './input-types.ts';
import { withCommas, LIMITS } from './limits.ts';
import { checkName, checkOptions, type Refuse } from './names.ts';
import type { RulePlan, RuleSetPlan, RunMode } from './plan.ts';
import { planRule } from './plan-rule.ts';
import type { Rule } from './rule.ts';
import type { Query } from './terms.ts';

/** Rules and sets that run in order, and that can be switched as one. */
export interface RuleSet {
  readonly kind: 'set';
  readonly name: string;
  readonly [RULE]: RuleSetPlan;
}

/** When a set runs: the `when` of `ruleSet`. */
export interface SetCondition<Q extends Query, Uses> {
  /** Resources to read. The set is skipped while they do not match. */
  readonly query: Q;
  /** Constants, tables and helper functions: the second parameter of `test`. */
  readonly uses?: Uses;
  /** The set runs only if this is truthy as it starts. */
  readonly test?: ((input: WhenInput<Q>, uses: Readonly<Uses>) => unknown) | undefined;
  /** `'js'` runs `test` as it is, on the main thread. The default is the world's. */
  readonly run?: RunMode | undefined;
}

const DEEPEST_NESTING = 64;

/** How many sets lie on the longest way from each set to a rule, itself included. */
const depths = new WeakMap<RulePlan | RuleSetPlan, number>();

/** How many places each set takes in a list: its own, and those of all that it leads to. */
const places = new WeakMap<RulePlan | RuleSetPlan, number>();

export const countPlaces = (listed: readonly (RulePlan | RuleSetPlan)[]): number =>
  listed.reduce((sum, plan) => sum + (places.get(plan) ?? 1), 0);

function planGate(name: string, when: unknown, refuse: Refuse): RulePlan | undefined {
  if (when === undefined) return undefined;
  if (typeof when === 'function') {
    throw refuse(
      'is a set, whose `when` is { query, test }: the resources to read, and the function',
    );
  }
  const known = ['query', 'test', 'uses', 'run'];
  const { test = () => true, ...rest } = checkOptions(when, known, refuse, ' in `when`');
  checkCondition(test, '`test`', refuse);
  return planRule(name, { ...rest, when: test, body: () => undefined }, 'gate');
}

/**
 * Groups rules and sets under a name, which no rule or other set of the same world may have.
 *
 * @example
 * const earn = rule('earn', {
 *   query: { score: write(Score) },
 *   body: ({ score }) => ({ score: { points: score.points + 1 } }),
 * });
 * const play = ruleSet('play', [earn], {
 *   when: { query: { score: read(Score) }, test: ({ score }) => score.points < 3 },
 * });
 * for (let run = 0; run < 10; run++) world.run(play);
 * world.get(Score); // { points: 3 }
 */
export function ruleSet<Q extends Query, Uses extends object = Record<never, never>>(
  name: string,
  rules: readonly (Rule | RuleSet)[],
  options?: { readonly when?: SetCondition<Q, Uses> | undefined },
): RuleSet {
  checkName('ruleSet', name);
  const refuse: Refuse = (problem) => new RuleError('invalid-rule', name, problem);
  if (!Array.isArray(rules)) {
    throw refuse(`is a set, so needs an array of rules and sets, but got ${describe(rules)}`);
  }
  const members = Array.from(rules, (member: unknown, index) => {
    const plan = branded<Rule | RuleSet, typeof RULE>(member, RULE);
    if (plan !== undefined) return plan;
    throw refuse(
      `has ${describe(member)} at index ${String(index)}; a set holds what rule() and ruleSet() make`,
    );
  });
  const depth = 1 + members.reduce((most, member) => Math.max(most, depths.get(member) ?? 0), 0);
  if (depth > DEEPEST_NESTING) {
    throw refuse(`nests sets too deeply; the limit is ${String(DEEPEST_NESTING)} levels`);
  }
  const taken = 1 + countPlaces(members);
  if (taken > LIMITS.listPlaces) {
    throw refuse(`can unfold to at most ${withCommas(LIMITS.listPlaces)} rules and sets`);
  }
  const { when } = checkOptions(options, ['when'], refuse);
  const plan: RuleSetPlan = { kind: 'set', name, members, gate: planGate(name, when, refuse) };
  depths.set(plan, depth);
  places.set(plan, taken);
  return sealRuleSet(plan);
}

export function sealRuleSet(plan: RuleSetPlan): RuleSet {
  const { name } = plan;
  return seal({}, `the rule set ${name}`, { kind: 'set', name, [RULE]: plan });
}
