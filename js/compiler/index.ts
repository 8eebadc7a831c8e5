import type { ConditionPlan, RuleFunction, RulePlan, Uses } from '../define/plan.ts';
import { isStackOverflow } from '../define/stack-overflow.ts';
import { PreceptError, type RuleError } from '../errors.ts';
import { toBoolean } from './evaluation/conversions.ts';
import {
  Machine,
  RUN_AS_JS,
  SIMPLIFY,
  ruleError,
  type HandleOf,
  type Problem,
} from './evaluation/machine.ts';
import { constant } from './evaluation/tables.ts';
import type { Value } from './evaluation/value.ts';
import { encode, liveNodes } from './ir/encode.ts';
import { FALSE, type Node } from './ir/node.ts';
import { call } from './language/calls.ts';
import { LIMITS } from './limits.ts';
import { emitCommands } from './rule/commands.ts';
import { Inputs } from './rule/inputs.ts';
import { callCore } from './scratch/memory.ts';
import { readFunction } from './source/functions.ts';
import type { Snapshots } from './source/snapshots.ts';

interface CompiledRule {
  /** The IR, encoded for the core. */
  readonly program: Float64Array;
  /** The program is right for as long as none of these differs. */
  readonly snapshots: Snapshots;
  /** The constants that its messages refer to: see messages.ts. */
  readonly constants: readonly unknown[];
  readonly prints: boolean;
  /** The error for a positive status from the rule's kernel. */
  faultError(status: number): RuleError;
}

const UNKNOWN_FAULT: Problem = {
  code: 'rule-failed',
  text: 'failed',
  remedy: "Give it run: 'js' to find out where.",
};

/** A proxy in `uses` may throw anything, wherever it is looked at. */
const UNREADABLE: Problem = {
  code: 'unsupported-code',
  text: "could not be compiled: see this error's cause",
  remedy: `Keep what it uses to plain data and functions, or ${RUN_AS_JS}.`,
};

function run(m: Machine, fn: RuleFunction, input: Value): Value {
  // An error from reading the function must not point at another.
  m.site = undefined;
  m.site = readFunction(m, fn).syntax;
  return call(m, constant(m, fn), [input, constant(m, m.uses)]);
}

/** Scratch memory lasts for a visit, so the first function that may use it clears it. */
function begin(m: Machine, name: 'when' | 'body'): void {
  const { sequential } = m.layouts;
  m.layouts.compiling = name;
  const first = sequential.has('when') ? 'when' : 'body';
  if (name === first && sequential.has(name)) callCore(m, 'clearScratch', []);
}

function emitCondition(m: Machine, test: RuleFunction, input: Value): Node {
  begin(m, 'when');
  const condition = toBoolean(m, run(m, test, input));
  m.graph.effect('when', [condition]);
  return condition;
}

function checkCompilable(m: Machine, { terms, combine }: RulePlan): void {
  if (combine) {
    m.refuse(
      'has a function as `combine`, which does not compile',
      `Use near(), same(), distinct() or \`when\`, or ${RUN_AS_JS}.`,
    );
  }
  const view = terms.find((term) => term.subject === 'view');
  if (view) {
    m.refuse(
      `has the view \`${view.key}\`, which does not compile`,
      `Put the view's own terms in the query, or ${RUN_AS_JS}.`,
    );
  }
}

function emitWrites(m: Machine): void {
  if (m.writes.length > 0) m.graph.effect('commit', []);
  for (const { state, run } of m.writes) {
    m.state = state;
    run();
  }
}

function emitRule(m: Machine, plan: RulePlan, inputs: Record<'when' | 'body', Value>): void {
  if (plan.when) {
    const condition = emitCondition(m, plan.when, inputs.when);
    // The body is checked even if it can never run.
    if (m.decide(condition) !== FALSE) m.split(m.graph.not(condition));
    m.region = { ...m.region, known: m.state.path };
  }
  begin(m, 'body');
  const result = run(m, plan.body, inputs.body);
  // Every other path has failed by now.
  m.region = { ...m.region, known: m.state.path };
  if (m.isLive()) emitCommands(m, plan.terms, result);
  emitWrites(m);
}

/** Kept apart from `compile`, so that the result does not hold on to the machine. */
function compiled(
  name: string,
  program: Float64Array,
  { faults, constants, prints, snapshots }: Machine,
): CompiledRule {
  return {
    program,
    snapshots: snapshots.taken,
    constants: [...constants.keys()],
    prints,
    faultError(status) {
      const fault = faults[status - 1];
      return ruleError(name, fault?.problem ?? UNKNOWN_FAULT, fault);
    },
  };
}

/** @param prepare makes the inputs, which all rounds share, and gives what emits one round. */
function compile(
  plan: RulePlan,
  uses: Uses,
  handleOf: HandleOf,
  prepare: (m: Machine, inputs: Inputs) => () => void,
): CompiledRule {
  const m = new Machine(plan.name, uses, handleOf);
  try {
    checkCompilable(m, plan);
    m.settle(prepare(m, new Inputs(m, plan.terms)));
  } catch (error) {
    if (error instanceof PreceptError) throw error;
    if (isStackOverflow(error)) m.refuse('nests code too deeply for the stack', SIMPLIFY);
    throw ruleError(plan.name, UNREADABLE, m, { cause: error });
  }
  const nodes = liveNodes(m.graph);
  if (nodes.length > LIMITS.programNodes) {
    m.refuse(`compiles to more than ${String(LIMITS.programNodes)} operations`, SIMPLIFY);
  }
  return compiled(plan.name, encode(nodes), m);
}

/**
 * Translates a rule or a set's gate into the IR, or throws a `RuleError` that says why it cannot
 * be. The handles that `handleOf` gives must last as long as the program.
 */
export function compileRule(plan: RulePlan, handleOf: HandleOf): CompiledRule {
  return compile(plan, plan.uses, handleOf, (m, inputs) => {
    const values = { when: inputs.forWhen(), body: inputs.forBody() };
    return () => {
      emitRule(m, plan, values);
    };
  });
}

/** `compileRule` for the `when` of the term `list`. It reads one member, as the body of an `each` does. */
export function compileCondition(plan: RulePlan, list: number, handleOf: HandleOf): CompiledRule {
  const { test, uses } = (plan.terms[list] as { when: ConditionPlan }).when;
  return compile(plan, uses, handleOf, (m, inputs) => {
    const input = inputs.forList(list);
    return () => emitCondition(m, test, input);
  });
}

/**
 * Whether the `when` of the term `list`, or else the rule's own, gives the same for the same input.
 * The proof is that it compiles, prints nothing, and reads no outer value that could change.
 */
export function isPureCondition(plan: RulePlan, list: number | undefined): boolean {
  const handles = new Map<string, number>();
  const handleOf = (text: string) => handles.get(text) ?? handles.set(text, handles.size + 1).size;
  try {
    const { snapshots, prints } =
      list === undefined
        ? compile(plan, plan.uses, handleOf, (m, inputs) => {
            const input = inputs.forWhen();
            return () => emitCondition(m, plan.when as RuleFunction, input);
          })
        : compileCondition(plan, list, handleOf);
    return snapshots.size === 0 && !prints;
  } catch (error) {
    if (error instanceof PreceptError) return false;
    throw error;
  }
}
