import { PreceptError, RuleError } from '../errors.ts';
import { branded, RULE, seal } from './brand.ts';
import type { AnyResult, Commands, Mistakes, Verdict } from './command-types.ts';
import { describe, describeChoices } from './describe.ts';
import type { BodyInput, WhenInput } from './input-types.ts';
import { checkName, isPlainObject } from './names.ts';
import type { Precision, RuleFunction, RulePlan, RunMode } from './plan.ts';
import { planQuery } from './query.ts';
import type { Query } from './terms.ts';

export interface RuleOptions<Q extends Query, Uses, Result> {
  /** Everything that the rule can see or do. */
  readonly query: Q;
  /** Constants, tables and helper functions: the second parameter of `when` and `body`. */
  readonly uses?: Uses;
  /** The body runs only for the matches where this is truthy. */
  readonly when?: ((input: WhenInput<Q>, uses: Readonly<Uses>) => unknown) | undefined;
  /** Returns commands as plain data, under the query's own keys. */
  // `Commands` is here for editors' completions.
  readonly body: ((input: BodyInput<Q>, uses: Readonly<Uses>) => Result | NoInfer<Commands<Q>>) &
    NoInfer<Verdict<Mistakes<Result, Q>>>;
  /** `'js'` runs the functions as they are, on the main thread. The default is the world's. */
  readonly run?: RunMode | undefined;
  /** `'fast'` lets a compiled rule use single precision. The default is the world's. */
  readonly precision?: Precision | undefined;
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

const OPTIONS = ['query', 'when', 'body', 'uses', 'run', 'precision'];

function planRule(name: string, options: unknown): RulePlan {
  checkName('rule', name);
  const refuse = (problem: string) => new RuleError('invalid-rule', name, problem);
  const expected = (what: string, found: unknown) =>
    refuse(`needs ${what}, but got ${describe(found)}`);

  if (!isPlainObject(options)) throw expected('a plain object with `query` and `body`', options);
  const unknown = Object.keys(options).find((key) => !OPTIONS.includes(key));
  if (unknown !== undefined) {
    throw refuse(
      `has the unknown option ${describe(unknown)}; the options are ${describeChoices(OPTIONS)}`,
    );
  }

  const { query, when, body, uses = {}, run, precision } = options;
  if (query === undefined) throw refuse('needs a `query`; {} runs it once per tick');
  const terms = planQuery(name, query);
  if (typeof body !== 'function') throw expected('a function as `body`', body);
  if (when !== undefined && typeof when !== 'function') {
    throw expected('a function as `when`', when);
  }
  if (!isPlainObject(uses)) throw expected('a plain object as `uses`', uses);
  if (run !== undefined && run !== 'wasm' && run !== 'js') {
    throw expected('"wasm" or "js" as `run`', run);
  }
  if (precision !== undefined && precision !== 'exact' && precision !== 'fast') {
    throw expected('"exact" or "fast" as `precision`', precision);
  }
  return {
    name,
    terms,
    when: when as RuleFunction | undefined,
    body: body as RuleFunction,
    uses: Object.freeze({ ...uses }),
    run,
    precision,
  };
}

/**
 * Defines a rule: for each match of `query` that passes `when`, `body` returns commands. The types
 * of both functions are inferred from the query. Whether they compile is found by `createWorld`.
 */
export function rule<
  Q extends Query,
  Uses extends object = Record<never, never>,
  Result extends AnyResult = undefined,
>(
  name: string,
  options: RuleOptions<Q, Uses, Result>,
): Rule<BodyInput<Q>, Inferred<Result>, WhenInput<Q>> {
  const plan = planRule(name, options);
  const { when, body, uses } = plan;
  return seal({}, `the rule ${name}`, {
    kind: 'rule',
    name,
    body: (input: Record<string, unknown>) => body(input, uses),
    when: (input: Record<string, unknown>) => when === undefined || Boolean(when(input, uses)),
    [RULE]: plan,
  });
}

/** The plan of a rule; throws for any other value, naming the function `call` that was given it. */
export function rulePlan(value: unknown, call: string): RulePlan {
  const plan = branded<Rule, typeof RULE>(value, RULE);
  if (plan !== undefined) return plan;
  throw new PreceptError(
    'invalid-argument',
    `${call}() takes rules made by rule(), but got ${describe(value)}`,
  );
}
