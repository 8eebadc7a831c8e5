import type { Precision, RulePlan, RunMode, TermPlan } from '../define/plan.ts';
import { describeTerm } from '../define/terms.ts';
import type { Conflict, ConflictCause, Obstacle, RuleReport } from '../engines/interface/engine.ts';
import { definitionsOf, pathOf } from '../engines/js-rule/term-tree.ts';

/** How a world runs its rules. Reasons are for people, and their wording may change. */
export interface Explanation {
  /** The listed rules, in order, with each set's members in its place. */
  readonly rules: readonly RuleExplanation[];
}

/** One use that a rule makes of something that other rules can use too. */
export interface Borrow {
  /** `'entity'` is `Entity` itself, which a rule borrows exclusively in order to destroy. */
  readonly kind: 'component' | 'resource' | 'event' | 'entity';
  readonly name: string;
  /** Whether it writes, spawns or emits it, rather than reading it or filtering by it. */
  readonly exclusive: boolean;
  /** The term as it is written, such as `'write(Position)'`. */
  readonly term: string;
  /** If the term is in the condition of one of the rule's sets: that set. */
  readonly set?: string;
}

/** One reason why two rules cannot share a stage. */
export interface RuleConflict {
  /** The other rule. */
  readonly rule: string;
  /** Later releases may add more causes. */
  readonly cause: 'component' | 'resource' | 'event' | 'destroys' | 'ids' | 'spawns' | 'itself';
  /** For the causes `'component'`, `'resource'` and `'event'`: its name. */
  readonly definition?: string;
  readonly reason: string;
}

/** How a rule's matches reach its code. All but `visits` can change from one run to the next. */
export interface Execution {
  /** As the masks of a page of entities, read in place, or as tuples of addresses. */
  readonly frames: 'pages' | 'tuples';
  /**
   * What a visit can see of earlier ones: nothing, what they write to resources, their updates to
   * entities too, or their adds, removals and destructions too.
   */
  readonly visits: 'independent' | 'accumulating' | 'ordered' | 'immediate';
  /** Whether its last run used the tuples, or the targets of follows, that an earlier one found. */
  readonly kept: boolean;
  /** What its last run found its combinations with, such as `'grid'`. The names may change. */
  readonly indexes: readonly string[];
}

/** How the rule at one place in the list is run. */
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
  /** What its terms and those of its sets' conditions use, apart from locals and `Random`. */
  readonly borrows: readonly Borrow[];
  /** From 0. The rules of one stage may run side by side. */
  readonly stage: number;
  /** The other rules that cannot share its stage, once for each reason. */
  readonly conflicts: readonly RuleConflict[];
  /**
   * The conflicts that keep it out of an earlier stage. `rule` names a set if the other side is a
   * set's condition, and `set` is there if it is the condition of one of its own sets that waits.
   */
  readonly waits: readonly (RuleConflict & { readonly set?: string })[];
  /** The other rules that it now runs with, each on some entities while they are in the cache. */
  readonly fusedWith: readonly string[];
  readonly execution: Execution;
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
  writesResource: 'it writes a resource, so its visits are made in order',
  scalarKernel: 'its compiled code takes one entity at a time',
  oneThread: 'the world has one thread',
  combinations: 'it visits combinations, one at a time',
  visitsRecords: 'it visits events or removals, one at a time',
  follows: 'it can change what it reaches through a follow or a lookup',
  narrowed: 'it narrows a list for each visit',
  parentsFirst: 'it visits parents first',
  sorted: 'it visits its matches in the order of a field',
  hint: 'it has parallel: false',
};

const CALLS_HOST = 'it joins strings or prints, which it does on the main thread';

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

function explainConflict({ rule, cause, definition }: Conflict): RuleConflict {
  const reason = describeConflict(cause, definition);
  return definition === undefined ? { rule, cause, reason } : { rule, cause, definition, reason };
}

/** An event stands for its list, whose path it has. */
function termText({ terms }: RulePlan, term: TermPlan, index: number): string {
  if (term.subject !== 'event') return describeTerm(term);
  return `${terms[index - 1].subject}(${term.data.name})`;
}

const describeAccess = (plan: RulePlan): Record<string, string> =>
  Object.fromEntries(plan.terms.map((term, at) => [pathOf(plan, at), termText(plan, term, at)]));

function borrowsOf(plan: RulePlan): Borrow[] {
  return plan.terms.flatMap((term, index) => {
    const exclusive =
      'access' in term ? term.access === 'write' : ['spawns', 'emits'].includes(term.subject);
    const used: readonly Pick<Borrow, 'kind' | 'name'>[] =
      // A removal's record has an entity term too, which is only a number.
      term.subject === 'entity' && plan.terms[index + 1]?.subject !== 'removed'
        ? [{ kind: 'entity', name: 'Entity' }]
        : definitionsOf(term).filter(({ purpose }) => purpose.scope !== 'local');
    return used.map(({ kind, name }) => ({
      kind,
      name,
      exclusive,
      term: termText(plan, term, index),
    }));
  });
}

/** In a longer list, the two lists of other rules are made when they are first read. */
const MOST_EAGER_RULES = 100;

/** Replaces a property with one that gets its value when first read, and otherwise acts the same. */
function defer<Target, Key extends keyof Target>(
  target: Target,
  key: Key,
  make: () => Target[Key],
): void {
  let value: Target[Key] | undefined;
  Object.defineProperty(target, key, {
    get: () => (value ??= make()),
    set(given: Target[Key]) {
      value = given;
    },
  });
}

export function explain(reports: readonly RuleReport[]): Explanation {
  const rules = reports.map((report) => {
    const rule = explainAlone(report);
    const conflicts = () => report.conflicts().map(explainConflict);
    if (reports.length <= MOST_EAGER_RULES) {
      return { ...rule, conflicts: conflicts(), fusedWith: report.fusedWith() };
    }
    defer(rule, 'conflicts', conflicts);
    defer(rule, 'fusedWith', () => report.fusedWith());
    return rule;
  });
  return { rules };
}

/** With `conflicts` and `fusedWith` left empty. */
function explainAlone(report: RuleReport): RuleExplanation {
  const { plan, run, precision, sets, enabled, stage, notVectorised, notParallel } = report;
  const { frames, visits, kept, indexes } = report;
  const why = (obstacle: Obstacle) =>
    obstacle === 'mainThreadOnly' && run === 'wasm' ? CALLS_HOST : OBSTACLES[obstacle];
  return {
    name: plan.name,
    sets: sets.map((set) => set.name),
    enabled,
    run,
    precision,
    access: describeAccess(plan),
    borrows: [
      ...borrowsOf(plan),
      ...sets.flatMap(({ name, gate }) =>
        gate ? borrowsOf(gate).map((borrow) => ({ ...borrow, set: name })) : [],
      ),
    ],
    stage,
    conflicts: [],
    waits: report.waits.map((wait) => ({
      ...explainConflict(wait),
      ...(wait.waiter !== plan.name && { set: wait.waiter }),
    })),
    fusedWith: [],
    execution: { frames, visits, kept, indexes: [...indexes] },
    vectorised: notVectorised === undefined,
    ...(notVectorised && { whyNotVectorised: why(notVectorised) }),
    parallel: notParallel === undefined,
    ...(notParallel && { whyNotParallel: why(notParallel) }),
  };
}
