import { NO_WAITING } from '../../define/conditions.ts';
import type { RulePlan } from '../../define/plan.ts';
import { CustomCombiner } from './combinations.ts';
import { CommandReader } from './commands.ts';
import { Inputs, type Exposed, type Input, type Reader } from './inputs.ts';
import type { CommandSink, Match, Member } from './match.ts';
import { VisitError } from '../interface/visit-error.ts';

/** A promise is truthy whatever it will give, so it is no answer. */
export function truthOf(result: unknown): boolean {
  if (typeof result === 'object' && result !== null && 'then' in result) {
    if (typeof result.then !== 'function') return true;
    throw new VisitError(`got a promise from its condition; ${NO_WAITING}`, 'rule-failed');
  }
  return Boolean(result);
}

/**
 * Calls a rule's own functions for an engine, which decides what is visited. It defines what
 * compiled rules must equal. Every method may throw; `ruleFailure` makes the error of that.
 *
 * A run is `open`, perhaps `combine`, the visits, and then `close` whatever happened after `open`.
 */
export class JsRule {
  readonly inputs: Inputs;
  readonly commands: CommandReader;
  readonly #plan: RulePlan;
  readonly #combiner: CustomCombiner | undefined;
  readonly #whenInput: Reader<Input>;
  readonly #bodyInput: Reader<Input>;
  readonly #memberTests = new Map<number, (member: Member) => unknown>();
  readonly #views;
  #extras: readonly Input[] | undefined;
  #isOpen = false;

  /** If `exposed` is given, the rule is known to change no other part of its input. */
  constructor(plan: RulePlan, exposed?: Exposed) {
    const inputs = new Inputs(plan, exposed);
    const forCondition = { checks: true, log: inputs.callLog };
    const forView = { checks: true, log: inputs.runLog };
    this.#plan = plan;
    this.inputs = inputs;
    this.commands = new CommandReader(plan, inputs.lent);
    this.#combiner = plan.combine && new CustomCombiner(plan, plan.combine, inputs);
    this.#whenInput = inputs.group(undefined, forCondition);
    this.#bodyInput = inputs.group(undefined, { ...forCondition, checks: false });
    this.#views = plan.terms.flatMap((view, term) =>
      view.subject === 'view' ? { ...view, term, read: inputs.group(term, forView) } : [],
    );
    for (const [list, term] of plan.terms.entries()) {
      if (!('when' in term) || term.when === undefined) continue;
      const { test, uses } = term.when;
      const read = inputs.group(list, forCondition);
      this.#memberTests.set(list, (member) => test(read(member), uses));
    }
  }

  /** Opens the views. If one throws, those before it have been closed. */
  open(match: Match): void {
    this.#isOpen = true;
    try {
      for (const { term, open, read } of this.#views) {
        this.inputs.views.set(term, open(read(match)));
      }
    } catch (thrown) {
      this.#closeViews();
      throw thrown;
    }
  }

  /** Closes every view and checks the run's inputs, and then throws the first failure. */
  close(): void {
    const failures = this.#closeViews();
    if (failures.length > 0) throw failures[0];
  }

  /** For one combination after another, the index of its member in each `each`, in key order. */
  combine(match: Match): number[] {
    this.inputs.combining = match;
    try {
      const { members, extras } = (this.#combiner as CustomCombiner).choose(match);
      this.#extras = extras;
      return members;
    } finally {
      this.inputs.combining = undefined;
    }
  }

  /** The `when` of a list that has one. It needs no `open`. */
  admits(list: number, member: Member): boolean {
    try {
      return truthOf(this.#checked(this.#memberTests.get(list)?.(member)));
    } finally {
      this.#end();
    }
  }

  /** The rule's `when` alone. A set's gate needs no `open`. */
  test(match: Match): boolean {
    this.#begin(match);
    try {
      return this.#holds(match);
    } finally {
      this.#end();
    }
  }

  /** The rule's `when`, unless it is `known` to hold, and then its body. */
  visit(match: Match, sink: CommandSink, known = false): void {
    const { body, uses } = this.#plan;
    this.#begin(match);
    try {
      if (!known && !this.#holds(match)) return;
      const result = this.#checked(body(this.#input(this.#bodyInput, match), uses));
      this.commands.read(result, match, sink);
    } finally {
      this.#end();
    }
  }

  /** Runs a loop that calls the functions itself. A list's `when` has no `match`. */
  during<Result>(match: Match | undefined, loop: () => Result): Result {
    this.inputs.visit = match;
    try {
      return loop();
    } finally {
      this.#end();
    }
  }

  #begin(match: Match): void {
    this.inputs.visit = match;
    this.inputs.randomCalls = 0;
  }

  #end(): void {
    this.inputs.visit = undefined;
    this.inputs.callLog.clear();
    if (!this.#isOpen) this.inputs.lent.check();
  }

  /** The result of a call, unless that has changed its input. */
  #checked(result: unknown): unknown {
    this.inputs.callLog.check();
    return result;
  }

  #holds(match: Match): boolean {
    const { when, uses } = this.#plan;
    if (when === undefined) return true;
    return truthOf(this.#checked(when(this.#input(this.#whenInput, match), uses)));
  }

  #input(read: Reader<Input>, match: Match): Input {
    if (!this.#extras) return read(match);
    return this.inputs.callLog.note({ ...read(match), ...this.#extras[match.key()] }, '');
  }

  /** Ends the run, and returns what was thrown. */
  #closeViews(): unknown[] {
    const { views } = this.inputs;
    const failures: unknown[] = [];
    for (let at = this.#views.length - 1; at >= 0; at--) {
      const { term, close } = this.#views[at];
      try {
        if (views.has(term)) close?.(views.get(term));
      } catch (thrown) {
        failures.push(thrown);
      }
    }
    for (const given of [this.inputs.runLog, this.inputs.lent]) {
      try {
        given.check();
      } catch (thrown) {
        failures.push(thrown);
      }
    }
    this.#isOpen = false;
    this.inputs.endRun();
    this.#extras = undefined;
    return failures;
  }
}
