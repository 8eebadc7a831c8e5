import { PreceptError } from '../errors.ts';
import { branded, RULE, seal } from './brand.ts';
import type { AnyResult, Commands, Mistakes, Verdict } from './command-types.ts';
import { describe } from './describe.ts';
import type { BodyInput, Combination, CombineInput, TestInput } from './input-types.ts';
import type { WhenInput, WithExtras } from './input-types.ts';
import type { ConstraintOf, FollowMistakes, OrderOf } from './path-types.ts';
import type { Precision, RulePlan, RuleSetPlan, RunMode } from './plan.ts';
import { planRule } from './plan-rule.ts';
import type { RuleSet } from './rule-set.ts';
import type { Query } from './terms.ts';

/** The options of `rule`, which infers the type parameters. */
export interface RuleOptions<Q extends Query, Uses, Result, Chosen> {
  /** Everything that the rule can see or do. */
  readonly query: Q & NoInfer<Verdict<FollowMistakes<Q>>>;
  /** The second parameter of the rule's functions: their constants and helpers, without the plugin. */
  readonly uses?: Uses;
  /** Narrows the combinations of the lists. A JS rule may give a function that picks them. */
  readonly combine?:
    | NoInfer<ConstraintOf<Q> | readonly ConstraintOf<Q>[]>
    | ((input: CombineInput<Q>, uses: Readonly<Uses>) => readonly Chosen[])
    | undefined;
  /** The order of visits, in place of slot order. */
  readonly order?: NoInfer<OrderOf<Q>> | undefined;
  /** The body runs only for the matches where this is truthy. */
  readonly when?:
    | ((input: WithExtras<WhenInput<Q>, Chosen, Q>, uses: Readonly<Uses>) => unknown)
    | undefined;
  /** Returns commands as plain data, under the query's own keys. */
  // `Commands` is here for editors' completions.
  readonly body: ((
    input: WithExtras<BodyInput<Q>, Chosen, Q>,
    uses: Readonly<Uses>,
  ) => Result | NoInfer<Commands<Q>>) &
    NoInfer<Verdict<Mistakes<Result, Q>>>;
  /** `'js'` runs the functions as they are, on the main thread. The default is the world's. */
  readonly run?: RunMode | undefined;
  /** `'fast'` lets a compiled rule use single precision. The default is the world's. */
  readonly precision?: Precision | undefined;
  /** `false` keeps it on one thread; `grain` is how many entities a thread takes at a time. */
  readonly parallel?: false | { readonly grain: number } | undefined;
  /**
   * `true` never caches conditions. `false` promises that they read only their input, and caches them
   * where it can. By default the engine chooses, among those that it can prove that of.
   */
  readonly impure?: boolean | undefined;
}

/** A rule for any number of worlds. Plain `Rule` stands for every rule. */
export interface Rule<Input = never, Result = unknown, ConditionInput = never> {
  readonly kind: 'rule';
  readonly name: string;
  /** The body with `uses` bound, for unit tests. It does not consult `when`. */
  readonly body: (input: Input) => Result;
  /** The condition with `uses` bound, for unit tests. Always true if the rule has none. */
  readonly when: (input: ConditionInput) => boolean;
  readonly [RULE]: RulePlan;
}

/** `T`, but not inferred from the place where a rule is put. Unlike `NoInfer`, it leaves no trace. */
type Inferred<T> = [T] extends [infer Same] ? Same : never;

/**
 * Defines a rule: for each match of `query` that passes `when`, `body` returns commands. The types
 * of both functions are inferred from the query. Whether they compile is found by `createWorld`.
 *
 * @example
 * const GRAVITY = 10;
 * const fall = rule('fall', {
 *   query: { pos: read(Position), vel: write(Velocity), time: read(Time) },
 *   when: ({ pos }) => pos.y > 0,
 *   body: ({ vel, time }) => ({ vel: { y: vel.y - GRAVITY * time.dt } }),
 * });
 * world.setRules([fall]);
 * const apple = world.spawn(Position({ y: 3 }), Velocity);
 * world.tick(0.5);
 * world.get(apple, Velocity); // { x: 0, y: -5 }
 */
export function rule<
  Q extends Query,
  Uses extends object = Record<never, never>,
  Result extends AnyResult = undefined,
  Chosen extends Combination<Q> = Combination<Q>,
>(
  name: string,
  options: RuleOptions<Q, Uses, Result, Chosen>,
): Rule<
  WithExtras<TestInput<Q>, Chosen, Q>,
  Inferred<Result>,
  WithExtras<WhenInput<Q>, Chosen, Q>
> {
  return sealRule(planRule(name, options));
}

export function sealRule<R extends Rule = Rule>(plan: RulePlan): R {
  const { name, when, body, uses } = plan;
  return seal({}, `the rule ${name}`, {
    kind: 'rule',
    name,
    body: (input: Record<string, unknown>) => body(input, uses),
    when: (input: Record<string, unknown>) => when === undefined || Boolean(when(input, uses)),
    [RULE]: plan,
  });
}

export const tryRulePlan = (value: unknown) => branded<Rule | RuleSet, typeof RULE>(value, RULE);

/** The plan of a rule or set; throws for any other value, naming the function `call`. */
export function rulePlan(value: unknown, call: string): RulePlan | RuleSetPlan {
  const plan = tryRulePlan(value);
  if (plan !== undefined) return plan;
  throw new PreceptError(
    'invalid-argument',
    `${call}() takes rules made by rule() or ruleSet(), but got ${describe(value)}`,
  );
}
