import type { RuleFunction, RulePlan } from '../define/plan.ts';
import type { RuleError } from '../errors.ts';
import { call, syntaxOf } from './calls.ts';
import { emitCommands } from './commands.ts';
import { encode, liveNodes } from './encode.ts';
import { buildInputs } from './inputs.ts';
import { LIMITS } from './limits.ts';
import { Machine, SIMPLIFY, ruleError, type Problem } from './machine.ts';
import { FALSE } from './node.ts';
import { toBoolean } from './operators.ts';
import { constant } from './tables.ts';
import type { Value } from './value.ts';

export interface CompiledRule {
  /** The IR, encoded for the core. */
  readonly program: Float64Array;
  /** The error for a positive status from the rule's kernel. */
  faultError(status: number): RuleError;
}

const UNKNOWN_FAULT: Problem = {
  code: 'rule-failed',
  text: 'failed',
  remedy: "Give it run: 'js' to find out where.",
};

function translate(m: Machine, plan: RulePlan): Float64Array {
  const { graph } = m;
  const inputs = buildInputs(m, plan.terms);
  const run = (host: RuleFunction, input: Value) => {
    // An error from reading the function must not point at the other one.
    m.site = undefined;
    m.site = syntaxOf(m, host);
    return call(m, constant(m, host), [input, constant(m, plan.uses)]);
  };

  if (plan.when) {
    const condition = toBoolean(m, run(plan.when, inputs.when));
    graph.effect('when', [condition]);
    // The body is checked even if it can never run.
    if (m.decide(condition) !== FALSE) m.split(graph.not(condition));
    m.region = { ...m.region, known: m.state.path };
  }
  const result = run(plan.body, inputs.body);
  // Every other path has failed by now.
  m.region = { ...m.region, known: m.state.path };
  if (m.isLive()) emitCommands(m, plan.terms, result);

  const nodes = liveNodes(graph);
  if (nodes.length > LIMITS.programNodes) {
    m.refuse(`compiles to more than ${String(LIMITS.programNodes)} operations`, SIMPLIFY);
  }
  return encode(nodes);
}

/** Firefox throws an InternalError, and other engines a RangeError. */
const isStackOverflow = (error: unknown) =>
  error instanceof Error && /call stack|too much recursion/i.test(error.message);

/** Kept apart from `compileRule`, so that the result does not hold on to the machine. */
function compiled(name: string, program: Float64Array, faults: Machine['faults']): CompiledRule {
  return {
    program,
    faultError(status) {
      const fault = faults[status - 1];
      return ruleError(name, fault?.problem ?? UNKNOWN_FAULT, fault?.site);
    },
  };
}

/** Translates a rule into the IR, or throws a `RuleError` that says why it cannot be. */
export function compileRule(plan: RulePlan): CompiledRule {
  const m = new Machine(plan.name);
  try {
    return compiled(plan.name, translate(m, plan), m.faults);
  } catch (error) {
    if (isStackOverflow(error)) m.refuse('nests code too deeply for the stack', SIMPLIFY);
    throw error;
  }
}
