import type { RulePlan } from '../../define/plan.ts';
import type { RuleStats } from '../interface/engine.ts';
import { JsRule } from '../js-rule/js-rule.ts';
import { ruleFailure } from '../interface/visit-error.ts';
import { Binder } from './binder.ts';
import { Cursors, wantedBy } from './cursors.ts';
import { Effects } from './effects.ts';
import { randomSource } from './random.ts';
import { RuleRun, type RuleParts } from './rule-run.ts';
import type { State } from './state.ts';

/** What a rule hands on to the one that takes its place. */
export interface Progress {
  readonly cursors: Cursors;
  runsThisTick: number;
  readonly stats?: RuleStats;
}

/** A rule, or a set's gate, in one world. */
export class RuleRunner implements RuleParts {
  readonly plan: RulePlan;
  readonly code: JsRule;
  readonly binder: Binder;
  readonly cursors: Cursors;
  /** Counted only for a rule that uses `Random`, as only there is it state. */
  runsThisTick: number;
  stats: RuleStats;
  readonly #state: State;
  readonly #seed: () => number;

  /** Takes over the counts and cursors of `former`. */
  constructor(state: State, seed: () => number, plan: RulePlan, former: Progress | undefined) {
    this.plan = plan;
    this.code = new JsRule(plan);
    this.binder = new Binder(state, plan);
    this.cursors = new Cursors(state, plan.terms.map(wantedBy), former?.cursors);
    this.runsThisTick = former?.runsThisTick ?? 0;
    const unused = { name: plan.name, runs: 0, matches: 0, evaluations: 0, milliseconds: 0 };
    this.stats = former?.stats ?? unused;
    this.#state = state;
    this.#seed = seed;
  }

  /** Whether a gate lets its set run. */
  test(): boolean {
    if (!this.binder.hasResources()) return false;
    return this.#blame(() => {
      const run = this.#start();
      return !run.idle && this.code.test(run.start);
    });
  }

  run(): void {
    if (!this.binder.hasResources()) return;
    const { references } = this.#state;
    const effects = new Effects(this.#state, this.plan, this.binder);
    const startedAt = performance.now();
    this.cursors.ignoreUpdates(true);
    try {
      const { matches, evaluations } = this.#blame(() => this.#visit(effects));
      effects.finish();
      const milliseconds = performance.now() - startedAt;
      this.stats = { ...this.stats, runs: this.stats.runs + 1, matches, evaluations, milliseconds };
    } catch (error) {
      references.resolve(new Map());
      throw error;
    } finally {
      this.cursors.ignoreUpdates(false);
      references.settle();
    }
  }

  #start(): RuleRun {
    const { name, terms } = this.plan;
    const random = randomSource(this.#seed(), this.#state.time.tick, name, this.runsThisTick);
    if (terms.some(({ subject }) => subject === 'random')) this.runsThisTick++;
    const run = new RuleRun(this, random);
    this.cursors.advance();
    return run;
  }

  #visit(effects: Effects): RuleRun {
    const run = this.#start();
    this.code.open(run.start);
    try {
      run.visitAll(effects);
    } catch (error) {
      try {
        this.code.close();
      } catch {
        // The first failure is the one to report.
      }
      throw error;
    }
    this.code.close();
    return run;
  }

  #blame<Result>(call: () => Result): Result {
    try {
      return call();
    } catch (thrown) {
      throw ruleFailure(this.plan.name, thrown);
    }
  }
}
