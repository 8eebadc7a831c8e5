import type { Obstacle, RuleReport } from '../core/bindings.ts';
import type { Precision, RunMode } from '../define/plan.ts';
import { describeTerm } from '../define/terms.ts';
import type { Registry } from './registry.ts';
import type { RuleBook } from './rule-book.ts';

/** How a world runs its rules. Reasons are for people, and their wording may change. */
export interface Explanation {
  /** The listed rules, in order. */
  readonly rules: readonly RuleExplanation[];
}

export interface RuleExplanation {
  readonly name: string;
  readonly run: RunMode;
  readonly precision: Precision;
  /** Each key of the query with its term, such as `{ pos: 'write(Position)' }`. */
  readonly access: Readonly<Record<string, string>>;
  /** From 0. The rules of one stage may run side by side. */
  readonly stage: number;
  /** The other rules that cannot share its stage, once for each reason. */
  readonly conflicts: readonly { readonly rule: string; readonly reason: string }[];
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
};

const STRUCTURAL_CONFLICTS = {
  destroys: 'one destroys entities that the other may visit',
  ids: 'one spawns and the other spawns or destroys, so their order decides the ids',
  spawns: 'one spawns entities that the other may visit',
};

export function explainRule(
  report: RuleReport,
  rules: RuleBook,
  registry: Registry,
): RuleExplanation {
  const { plan, run, precision } = rules.entry(report.rule);
  const { notVectorised, notParallel } = report;
  return {
    name: plan.name,
    run,
    precision,
    access: Object.fromEntries(plan.terms.map((term) => [term.key, describeTerm(term)])),
    stage: report.stage,
    conflicts: report.conflicts.map(({ rule, cause, definition }) => ({
      rule: rules.entry(rule).plan.name,
      reason:
        cause === 'component' || cause === 'resource'
          ? `one writes ${registry.nameOf(cause, definition)} and the other uses it`
          : STRUCTURAL_CONFLICTS[cause],
    })),
    vectorised: notVectorised === 'none',
    ...(notVectorised !== 'none' && { whyNotVectorised: OBSTACLES[notVectorised] }),
    parallel: notParallel === 'none',
    ...(notParallel !== 'none' && { whyNotParallel: OBSTACLES[notParallel] }),
  };
}
