import { compileRule } from '../compiler/index.ts';
import type { KernelSpec, TermSpec } from '../core/bindings.ts';
import type { DataPlan, Precision, RulePlan, RunMode, TermPlan } from '../define/plan.ts';
import { RuleError, type PreceptError } from '../errors.ts';
import { toError, type Channel } from './channel.ts';
import { JsKernel } from './js-rule/kernel.ts';
import type { Settings } from './options.ts';
import type { Registry } from './registry.ts';

/** A rule as one world runs it. */
export interface RuleEntry {
  readonly plan: RulePlan;
  readonly number: number;
  readonly run: RunMode;
  readonly precision: Precision;
  readonly faultError: (status: number) => RuleError;
}

function definitionsOf(term: TermPlan): DataPlan[] {
  if (term.subject === 'spawns') return term.archetype.parts.map((part) => part.component);
  return term.subject === 'data' ? [term.data] : [];
}

/** The rules that a world has met, listed or not, and the running of them. */
export class RuleBook {
  readonly #channel: Channel;
  readonly #registry: Registry;
  readonly #settings: Settings;
  readonly #byName = new Map<string, RuleEntry>();
  readonly #byNumber: RuleEntry[] = [];

  constructor(channel: Channel, registry: Registry, settings: Settings) {
    this.#channel = channel;
    this.#registry = registry;
    this.#settings = settings;
  }

  entry(number: number): RuleEntry {
    return this.#byNumber[number] as RuleEntry;
  }

  list(plan: RulePlan): void {
    if (this.#find(plan)) {
      throw new RuleError(
        'duplicate-name',
        plan.name,
        'is listed twice; a tick runs each rule once',
      );
    }
    this.#add(plan, true);
  }

  tick(dt: number): void {
    const channel = this.#channel;
    const world = channel.enter();
    channel.busy = true;
    try {
      if (channel.core._precept_tick(world, dt) < 0) throw this.#failure();
    } finally {
      channel.busy = false;
    }
  }

  run(plan: RulePlan): void {
    const channel = this.#channel;
    const world = channel.enter();
    // Compiling reads `uses`, whose getters are the rule's code too.
    channel.busy = true;
    try {
      const { number } = this.#find(plan) ?? this.#add(plan, false);
      if (channel.core._precept_run(world, number) < 0) throw this.#failure();
    } finally {
      channel.busy = false;
    }
  }

  #find(plan: RulePlan): RuleEntry | undefined {
    const entry = this.#byName.get(plan.name);
    if (entry === undefined || entry.plan === plan) return entry;
    throw new RuleError(
      'duplicate-name',
      plan.name,
      'has the name of a different rule in this world; define it once and share it, or rename one',
    );
  }

  #add(plan: RulePlan, listed: boolean): RuleEntry {
    const run = this.#settings.run === 'js' ? 'js' : (plan.run ?? 'wasm');
    const precision = run === 'js' ? 'exact' : (plan.precision ?? this.#settings.precision);
    const { kernel, faultError } = run === 'js' ? this.#interpret(plan) : compile(plan, precision);

    this.#registry.numbersOf(plan.terms.flatMap(definitionsOf));
    const terms = plan.terms.map((term) => this.#termSpec(term));
    const number = this.#channel.handle.addRule(plan.name, terms, kernel, listed);
    if (number < 0) {
      const { code, message } = this.#channel.core.lastFailure();
      throw new RuleError(code, plan.name, `cannot be prepared: ${message}`);
    }

    const entry: RuleEntry = { plan, number, run, precision, faultError };
    this.#byName.set(plan.name, entry);
    this.#byNumber[number] = entry;
    return entry;
  }

  #interpret(plan: RulePlan): Runnable {
    const visitor = new JsKernel(this.#channel.core, plan);
    return { kernel: { visitor }, faultError: () => visitor.takeFault() };
  }

  #termSpec(term: TermPlan): TermSpec {
    return {
      subject: term.subject === 'data' ? term.data.kind : term.subject,
      access: term.subject === 'spawns' ? 'write' : term.access,
      optional: term.subject === 'data' && term.optional,
      definitions: this.#registry.numbersOf(definitionsOf(term)),
    };
  }

  #failure(): PreceptError {
    const failure = this.#channel.core.lastFailure();
    if (failure.rule === undefined) return toError(failure);
    const { plan, faultError } = this.entry(failure.rule);
    if (failure.status) return faultError(failure.status);
    return new RuleError(failure.code, plan.name, `failed: ${failure.message}`);
  }
}

interface Runnable {
  readonly kernel: KernelSpec;
  readonly faultError: RuleEntry['faultError'];
}

function compile(plan: RulePlan, precision: Precision): Runnable {
  const compiled = compileRule(plan);
  return {
    kernel: { program: compiled.program, fast: precision === 'fast' },
    faultError: (status) => compiled.faultError(status),
  };
}
