/** Checks a rule's options. */

import { RuleError } from '../errors.ts';
import { checkCondition, NO_USES } from './conditions.ts';
import { describe } from './describe.ts';
import { checkName, checkOptions, isPlainObject, type Refuse } from './names.ts';
import { isBuffer, type RuleFunction, type RulePlan, type TermPlan } from './plan.ts';
import { isPositiveInteger, planCombine, planOrder } from './plan-combine.ts';
import { planQuery } from './plan-query.ts';
import { checkPresentationTerms } from './presentation.ts';

const OPTIONS = [
  'query',
  'when',
  'combine',
  'order',
  'body',
  'uses',
  'run',
  'precision',
  'parallel',
  'impure',
];

const LARGEST_GRAIN = 2 ** 32 - 1;

function planParallel(parallel: unknown, refuse: Refuse): RulePlan['parallel'] {
  if (parallel === undefined || parallel === false) return parallel;
  if (!isPlainObject(parallel)) {
    throw refuse(`needs false or { grain } as \`parallel\`, but got ${describe(parallel)}`);
  }
  const { grain } = checkOptions(parallel, ['grain'], refuse, ' in `parallel`');
  if (isPositiveInteger(grain, LARGEST_GRAIN)) return { grain };
  throw refuse(`needs a positive integer as \`grain\`, but got ${describe(grain)}`);
}

/** An `all` list is a snapshot, but a buffer is read in place. */
function checkBuffers(terms: readonly TermPlan[], refuse: Refuse): void {
  const isListed = ({ parent }: TermPlan): boolean =>
    parent !== undefined && (terms[parent].subject === 'all' || isListed(terms[parent]));
  for (const term of terms) {
    if (term.subject !== 'data' || !term.data.fields.some(isBuffer) || !isListed(term)) continue;
    throw refuse(
      `has ${term.data.name}, which holds a buffer, in an all(); put it at the top of the query`,
    );
  }
}

/** The plan of a rule, or with `owner: 'gate'`, of the rule that stands for a set's condition. */
export function planRule(
  name: string,
  options: unknown,
  owner: 'rule' | 'gate' = 'rule',
): RulePlan {
  checkName('rule', name);
  const refuse: Refuse = (problem) => new RuleError('invalid-rule', name, problem);
  const expected = (what: string, found: unknown) =>
    refuse(`needs ${what}, but got ${describe(found)}`);

  if (!isPlainObject(options)) throw expected('a plain object with `query` and `body`', options);
  checkOptions(options, OPTIONS, refuse);
  const { query, when, body, uses = NO_USES, run, precision, impure } = options;
  if (query === undefined) throw refuse('needs a `query`; {} runs it once per tick');
  if (!isPlainObject(uses)) throw expected('a plain object as `uses`', uses);
  const terms = planQuery(owner, name, query, uses, refuse);
  checkBuffers(terms, refuse);
  checkPresentationTerms(terms, refuse);
  if (typeof body !== 'function') throw expected('a function as `body`', body);
  if (when !== undefined) checkCondition(when, '`when`', refuse);
  if (run !== undefined && run !== 'wasm' && run !== 'js') {
    throw expected('"wasm" or "js" as `run`', run);
  }
  if (precision !== undefined && precision !== 'exact' && precision !== 'fast') {
    throw expected('"exact" or "fast" as `precision`', precision);
  }
  if (impure !== undefined && typeof impure !== 'boolean') {
    throw expected('a boolean as `impure`', impure);
  }

  const { constraints, combine } = planCombine(terms, options.combine, refuse);
  const order = planOrder(terms, options.order, refuse);
  if (combine !== undefined && options.order !== undefined) {
    throw refuse('has an `order` and a function as `combine`; let the function give the order');
  }
  if (run === 'wasm' && (combine !== undefined || terms.some((term) => term.subject === 'view'))) {
    const cause = combine === undefined ? 'a view' : 'a function as `combine`';
    throw refuse(`has ${cause}, which cannot be compiled; use run: 'js'`);
  }
  return {
    kind: 'rule',
    name,
    terms,
    constraints,
    combine,
    ...order,
    when: when as RuleFunction | undefined,
    body: body as RuleFunction,
    uses,
    run,
    precision,
    parallel: planParallel(options.parallel, refuse),
    impure,
  };
}
