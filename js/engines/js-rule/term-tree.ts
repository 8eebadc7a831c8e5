/** Questions about how a rule's terms nest. Terms are named by their positions. */

import { keyPath } from '../../define/paths.ts';
import type { DataPlan, RulePlan, TermPlan } from '../../define/plan.ts';

export const termAt = (plan: RulePlan, term: number) => plan.terms[term] as TermPlan;

/** The terms directly in `parent`, or at the top of the query. */
export function childrenOf(plan: RulePlan, parent: number | undefined): number[] {
  return plan.terms.flatMap((term, index) => (term.parent === parent ? index : []));
}

/** Whether `term` is `group` or lies anywhere within it. */
export function isWithin(plan: RulePlan, term: number, group: number): boolean {
  const { parent } = termAt(plan, term);
  return term === group || (parent !== undefined && isWithin(plan, parent, group));
}

/** Whether `term` is one of `groups` or lies within one. `undefined` is the whole query. */
export function liesIn(
  plan: RulePlan,
  groups: ReadonlySet<number | undefined>,
  term: number | undefined,
): boolean {
  return (
    groups.has(term) || (term !== undefined && liesIn(plan, groups, termAt(plan, term).parent))
  );
}

/** The keys that lead to the term, such as `enemy.health`. */
export const pathOf = (plan: RulePlan, term: number) => keyPath(plan.terms, term);

/** Whether a constraint may give the list other members from one visit to the next. */
export function isNarrowed(plan: RulePlan, list: number): boolean {
  return plan.constraints.some((constraint) => {
    const sides =
      constraint.kind === 'distinct'
        ? [constraint.first, constraint.second]
        : [constraint.first, constraint.second].flat().map((side) => side.term);
    return sides.some((term) => isWithin(plan, term, list));
  });
}

export function definitionsOf(term: TermPlan): readonly DataPlan[] {
  if (term.subject === 'spawns') return term.archetype.parts.map((part) => part.component);
  if (term.subject === 'anyOf') return term.components;
  return 'data' in term ? [term.data] : [];
}

export function onlyFilters(term: TermPlan): boolean {
  if (term.subject === 'anyOf') return true;
  return term.subject === 'data' && (term.access === 'has' || term.access === 'not');
}

function hidesChanges(term: TermPlan): boolean {
  if ('data' in term && term.subject !== 'emits') {
    return term.data.fields.some((field) => field.kind === 'object');
  }
  return ['random', 'view', 'all', 'follow', 'lookup'].includes(term.subject);
}

/**
 * The terms on which the result of a list's `when`, or with no list the rule's own, depends; or
 * `undefined` if it may depend on more, and so cannot be cached.
 */
export function conditionTerms(plan: RulePlan, list: number | undefined): number[] | undefined {
  if (list === undefined && (plan.when === undefined || plan.combine)) return undefined;
  const seen = [...plan.terms.keys()].filter(
    (term) =>
      !onlyFilters(termAt(plan, term)) &&
      (list === undefined || (term !== list && isWithin(plan, term, list))),
  );
  if (seen.some((term) => hidesChanges(termAt(plan, term)))) return undefined;
  return seen.filter((term) => !['each', 'spawns', 'emits'].includes(termAt(plan, term).subject));
}
