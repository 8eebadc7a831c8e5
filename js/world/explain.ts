import type { Precision, RulePlan, RunMode } from '../define/plan.ts';
import { describeTerm } from '../define/terms.ts';
import type { ConflictCause, Obstacle, RuleReport } from './engine.ts';
import { pathOf } from './js-rule/term-tree.ts';

/** How a world runs its rules. Reasons are for people, and their wording may change. */
export interface Explanation {
  /** The listed rules, in order, with each set's members in its place. */
  readonly rules: readonly RuleExplanation[];
}

export interface RuleExplanation {
  readonly name: string;
  /** The names of the sets that it is in, outermost first. */
  readonly sets: readonly string[];
  /** Whether it and all of those sets are enabled. */
  readonly enabled: boolean;
  readonly run: RunMode;
  readonly precision: Precision;
  /** Each term under its path in the query, such as `{ 'enemy.pos': 'write(Position)' }`. */
  readonly access: Readonly<Record<string, string>>;
  /** From 0. The rules of one stage may run side by side. */
  readonly stage: number;
  /** The other rules that cannot share its stage, once for each reason. */
  readonly conflicts: readonly { readonly rule: string; readonly reason: string }[];
  /** The other rules that it now runs with, each on some entities while they are in the cache. */
  readonly fusedWith: readonly string[];
  /** Whether it handles several entities per instruction. */
  readonly vectorised: boolean;
  readonly whyNotVectorised?: string;
  /** Whether it is split across threads whenever it has enough work. */
  readonly parallel: boolean;
  readonly whyNotParallel?: string;
}

const OBSTACLES: Record<Obstacle, string> = {
  mainThreadOnly: 'it runs as JavaScript, on the main thread',
  runsOnce: 'it has no per-entity term, so it runs once',
  writesResource: 'it writes a resource, so it visits one entity at a time',
  scalarKernel: 'its compiled code takes one entity at a time',
  oneThread: 'the world has one thread',
  combinations: 'it visits combinations, one at a time',
  visitsRecords: 'it visits events or removals, one at a time',
  follows: 'it follows a reference to another entity',
  narrowed: 'it narrows a list for each visit',
  parentsFirst: 'it visits parents first',
  hint: 'it has parallel: false',
};

function describeConflict(cause: ConflictCause, definition = ''): string {
  switch (cause) {
    case 'component':
    case 'resource':
      return `one writes ${definition} and the other uses it`;
    case 'event':
      return `one emits ${definition} and the other uses it`;
    case 'destroys':
      return 'one destroys entities that the other may visit';
    case 'ids':
      return 'one spawns and the other spawns or destroys, so their order decides the ids';
    case 'spawns':
      return 'one spawns entities that the other may visit';
    case 'itself':
      return 'they are one rule, listed twice';
  }
}

function describeAccess(plan: RulePlan): Record<string, string> {
  const access: Record<string, string> = {};
  plan.terms.forEach((term, index) => {
    const path = pathOf(plan, index);
    // An event has the path of its list.
    access[path] =
      term.subject === 'event'
        ? `${plan.terms[index - 1].subject}(${term.data.name})`
        : describeTerm(term);
  });
  return access;
}

export function explainRule(report: RuleReport): RuleExplanation {
  const { plan, run, precision, sets, enabled, stage, notVectorised, notParallel } = report;
  return {
    name: plan.name,
    sets: [...sets],
    enabled,
    run,
    precision,
    access: describeAccess(plan),
    stage,
    conflicts: report.conflicts.map(({ rule, cause, definition }) => ({
      rule,
      reason: describeConflict(cause, definition),
    })),
    fusedWith: [...report.fusedWith],
    vectorised: notVectorised === undefined,
    ...(notVectorised && { whyNotVectorised: OBSTACLES[notVectorised] }),
    parallel: notParallel === undefined,
    ...(notParallel && { whyNotParallel: OBSTACLES[notParallel] }),
  };
}
