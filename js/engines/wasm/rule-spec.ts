/** A rule's plan in the core's terms, with its definitions numbered. */

import type { RuleSpec, TermSpec } from './core/bindings.ts';
import type { RulePlan, TermPlan } from '../../define/plan.ts';
import { definitionsOf } from '../js-rule/term-tree.ts';
import { ACCESSES, SINCES, SUBJECTS } from '../../generated/enums.ts';
import type { Definitions } from './definitions.ts';
import type { Kernels } from './kernels.ts';

function subjectOf(term: TermPlan): (typeof SUBJECTS)[number] {
  if (term.subject === 'data') return term.data.kind;
  if (term.subject === 'anyOf') return 'component';
  // The core has no views. What one holds stands at the top, and an idle term keeps its place.
  return term.subject === 'view' ? 'random' : term.subject;
}

function accessOf(term: TermPlan): (typeof ACCESSES)[number] {
  if ('access' in term) return term.access;
  if (term.subject === 'anyOf') return 'any';
  if (term.subject === 'view') return 'has';
  return term.subject === 'spawns' || term.subject === 'emits' ? 'write' : 'read';
}

export function termSpecs({ terms }: RulePlan, definitions: Definitions): TermSpec[] {
  return terms.map((term) => ({
    subject: SUBJECTS.indexOf(subjectOf(term)),
    access: ACCESSES.indexOf(accessOf(term)),
    optional: term.subject === 'data' && term.optional,
    definitions: definitionsOf(term).map((plan) => definitions.of(plan).number),
    parent:
      term.parent !== undefined && terms[term.parent].subject === 'view' ? undefined : term.parent,
    since: SINCES.indexOf(term.subject === 'data' ? term.since : undefined),
    via: term.subject === 'follow' ? term.via : undefined,
  }));
}

export function ruleSpec(plan: RulePlan, kernels: Kernels, definitions: Definitions): RuleSpec {
  const { parallel } = plan;
  return {
    terms: termSpecs(plan, definitions),
    kernel: kernels.main,
    conditions: kernels.conditions,
    constraints: plan.constraints,
    customCombine: plan.combine !== undefined,
    parentsFirst: plan.parentsFirst,
    sortedBy: plan.sortedBy,
    parallel: parallel !== false,
    grain: parallel ? parallel.grain : 0,
    impure: plan.impure,
  };
}
