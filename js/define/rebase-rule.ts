/** Moves a rule that is older than a reload onto the new versions of its definitions. */

import { RuleError } from '../errors.ts';
import type { ConstraintPlan, DataPlan, FieldRef, RulePlan, TermPlan } from './plan.ts';
import { haveSameFields, convertInitial, lostProperty, sourcesOf } from './versions.ts';

/** The version of a definition that a rule must use. */
export type Versions = (plan: DataPlan) => DataPlan;

function rebaseTerm(term: TermPlan, update: Versions): TermPlan {
  if ('data' in term) return { ...term, data: update(term.data) };
  if (term.subject === 'anyOf') return { ...term, components: term.components.map(update) };
  if (term.subject !== 'spawns') return term;
  const parts = term.archetype.parts.map(({ key, component, initial }) => ({
    key,
    component: update(component),
    initial: convertInitial(component, initial, update(component)),
  }));
  return { ...term, archetype: { ...term.archetype, parts } };
}

/** Its code finds fields by name, so only the plan changes. Throws if the code might miss one. */
export function rebaseRule(rule: RulePlan, versions: Versions): RulePlan {
  const update: Versions = (old) => {
    const now = versions(old);
    const lost = lostProperty(old, now);
    if (lost === undefined && (rule.cpp === undefined || haveSameFields(old, now))) return now;
    throw new RuleError(
      'duplicate-name',
      rule.name,
      `uses an old version of ${old.name}${lost ? `, with the field "${lost.name}"` : ''}; ` +
        'reload the rule too',
    );
  };
  const move = ({ term, field }: FieldRef): FieldRef => {
    const named = rule.terms[term];
    if (!('data' in named)) return { term, field };
    return { term, field: sourcesOf(named.data, update(named.data)).indexOf(field) };
  };
  const moveAll = (constraint: ConstraintPlan): ConstraintPlan => {
    if (constraint.kind === 'distinct') return constraint;
    if (constraint.kind === 'same') {
      return { ...constraint, first: move(constraint.first), second: move(constraint.second) };
    }
    const { first, second, radius } = constraint;
    return {
      ...constraint,
      first: first.map(move),
      second: second.map(move),
      radius: typeof radius === 'number' ? radius : move(radius),
    };
  };
  return {
    ...rule,
    terms: rule.terms.map((term) =>
      term.subject === 'follow' ? { ...term, via: move(term.via) } : rebaseTerm(term, update),
    ),
    constraints: rule.constraints.map(moveAll),
    parentsFirst: rule.parentsFirst && move(rule.parentsFirst),
    sortedBy: rule.sortedBy && { ...rule.sortedBy, ...move(rule.sortedBy) },
  };
}
