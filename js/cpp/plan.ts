/** Makes of a C++ rule the plan that a world takes, so that only its kernels differ. */

import {
  defaultsOf,
  type DataPlan,
  type FieldRef,
  type RulePlan,
  type TermPlan,
} from '../define/plan.ts';
import { checkPresentationTerms } from '../define/presentation.ts';
import { RuleError } from '../errors.ts';
import { ACCESSES, SINCES, SUBJECTS } from '../generated/enums.ts';
import type { CppRunnable } from './manifest.ts';
import { planOfSchema } from './schemas.ts';

function planTerm(
  { terms, listsWithConditions }: CppRunnable,
  index: number,
  plans: readonly DataPlan[],
  inCpp: () => never,
): TermPlan {
  const { parent, optional, since, via, definitions } = terms[index];
  const [subject, access] = [SUBJECTS[terms[index].subject], ACCESSES[terms[index].access]];
  const siblings = terms.slice(0, index).filter((term) => term.parent === parent);
  const place = { key: String(siblings.length), parent };
  const components = definitions.map((definition) => plans[definition]);
  const [data] = components;

  switch (subject) {
    case 'component':
    case 'resource':
      if (access === 'any') return { ...place, subject: 'anyOf', components };
      return { ...place, subject: 'data', access, optional, since: SINCES[since], data };
    case 'entity':
      return { ...place, subject, access: access === 'write' ? access : 'read' };
    case 'random':
      return { ...place, subject, access: 'read' };
    case 'spawns': {
      const parts = components.map((component) => ({
        key: component.name,
        component,
        initial: defaultsOf(component),
      }));
      const name = components.map((component) => component.name).join(', ');
      return { ...place, subject, archetype: { name, parts } };
    }
    case 'each':
    case 'all': {
      const when = listsWithConditions.includes(index) ? { test: inCpp, uses: {} } : undefined;
      return { ...place, subject, when };
    }
    case 'follow':
      return { ...place, subject, via: via as FieldRef };
    default:
      return { ...place, subject, data };
  }
}

/** For a workload, this is the plan of its condition. */
export function planCppRule(
  runnable: CppRunnable,
  cpp: RulePlan['cpp'] & object,
  byName: ReadonlyMap<string, DataPlan>,
): RulePlan {
  const { name, grain } = runnable;
  const refuse = (problem: string) => new RuleError('invalid-rule', name, problem);
  const inCpp = () => {
    throw refuse('is C++, so only a world can call it');
  };
  const plans = runnable.schemas.map((schema) => planOfSchema(schema, byName, refuse));
  const terms = runnable.terms.map((_, index) => planTerm(runnable, index, plans, inCpp));
  checkPresentationTerms(terms, refuse);
  return {
    kind: 'rule',
    name,
    terms,
    constraints: runnable.constraints,
    combine: undefined,
    parentsFirst: runnable.parentsFirst,
    sortedBy: undefined,
    when: runnable.hasCondition ? inCpp : undefined,
    body: inCpp,
    uses: {},
    run: undefined,
    precision: undefined,
    parallel: runnable.parallel ? (grain > 0 ? { grain } : undefined) : false,
    impure: runnable.impure,
    cpp,
  };
}
