import type { Precision, RulePlan, RunMode } from '../../define/plan.ts';
import { RuleError, type PreceptError } from '../../errors.ts';
import { ERROR_CODES } from '../../generated/enums.ts';
import type { EngineSettings, Runnable } from '../interface/engine.ts';
import { toError } from './channel.ts';
import { compileKernels, cppKernels, jsKernels, type Kernels } from './kernels.ts';
import type { Bridge } from './bridge.ts';
import { ruleSpec, termSpecs } from './rule-spec.ts';
import { UsesGuard } from './uses-guard.ts';

/** A rule's or a gate's kernels, and the strings that they hold. */
interface Code {
  readonly kernels: Kernels;
  readonly pins: readonly number[];
}

interface Entry {
  readonly plan: Runnable;
  readonly number: number;
  readonly code: Code | undefined;
}

/** The core's numbers for a world's rules and sets, and what their kernels keep alive. */
export class RuleTable {
  readonly uses = new UsesGuard((plan) => this.#byPlan.get(plan)?.code?.kernels.snapshots);
  readonly #bridge: Bridge;
  readonly #settings: EngineSettings;
  /** What has been compiled and waits for the next `add` or `setRules`. */
  readonly #admitted = new Map<RulePlan, Code>();
  readonly #byPlan = new Map<Runnable, Entry>();
  readonly #byNumber = new Map<number, Entry>();

  constructor(bridge: Bridge, settings: EngineSettings) {
    this.#bridge = bridge;
    this.#settings = settings;
  }

  numberOf(plan: Runnable): number {
    return (this.#byPlan.get(plan) as Entry).number;
  }

  planOf(number: number): Runnable {
    return (this.#byNumber.get(number) as Entry).plan;
  }

  modeOf(plan: RulePlan): { run: RunMode; precision: Precision } {
    if (plan.cpp) return { run: 'wasm', precision: 'exact' };
    const run = this.#settings.run === 'js' ? 'js' : (plan.run ?? 'wasm');
    return {
      run,
      precision: run === 'js' ? 'exact' : (plan.precision ?? this.#settings.precision),
    };
  }

  admit(plan: RulePlan): void {
    const { handles } = this.#bridge;
    const { run, precision } = this.modeOf(plan);
    const pins: number[] = [];
    const handleOf = (text: string) => {
      const handle = handles.encode(text);
      handles.pin(handle, true);
      pins.push(handle);
      return handle;
    };
    try {
      const kernels = plan.cpp
        ? cppKernels(plan, plan.cpp.number)
        : run === 'js'
          ? jsKernels(plan, this.#bridge)
          : compileKernels(plan, precision, handleOf, this.#bridge);
      this.#unpin(this.#admitted.get(plan)?.pins);
      this.#admitted.set(plan, { kernels, pins });
    } catch (error) {
      this.#unpin(pins);
      this.#dropAdmitted();
      throw error;
    }
  }

  /** The new rules and sets are proposed, so that a refusal of any takes back all. */
  setRules(listed: readonly Runnable[]): void {
    const { channel } = this.#bridge;
    const { core, world } = channel;
    const before = new Set(this.#byPlan.keys());
    try {
      const numbers = listed.map((plan) => this.#enter(plan, true));
      channel.send([numbers.length, ...numbers]);
      channel.check(core._precept_set_rules(channel.world));
    } catch (error) {
      core._precept_withdraw(world);
      this.#keepOnly(before);
      throw error;
    } finally {
      this.#dropAdmitted();
    }
    const kept = new Set(listed);
    for (const plan of kept) {
      if (plan.kind === 'set') for (const member of plan.members) kept.add(member);
    }
    this.#keepOnly(kept);
    this.uses.setRules(listed, kept);
  }

  add(plan: Runnable): void {
    try {
      this.#enter(plan, false);
    } finally {
      this.#dropAdmitted();
    }
  }

  /** The error for a tick or a run that has just failed. */
  failure(): PreceptError {
    const failure = this.#bridge.channel.core.lastFailure();
    if (failure.rule === undefined) return toError(failure);
    const { plan, code } = this.#byNumber.get(failure.rule) as Entry;
    if (failure.status && code?.kernels.faultError) return code.kernels.faultError(failure.status);
    return new RuleError(ERROR_CODES[failure.code], plan.name, `failed: ${failure.message}`);
  }

  /** Returns its number, after giving it to the core if it is new. */
  #enter(plan: Runnable, proposed: boolean): number {
    const known = this.#byPlan.get(plan);
    if (known) return known.number;
    const { channel, definitions } = this.#bridge;
    const source = plan.kind === 'rule' ? plan : plan.gate;
    const code = source && this.#admitted.get(source);

    const number =
      plan.kind === 'rule'
        ? channel.handle.addRule(
            plan.name,
            ruleSpec(plan, (code as Code).kernels, definitions),
            proposed,
          )
        : channel.handle.addSet(
            plan.name,
            {
              members: plan.members.map((member) => this.#enter(member, proposed)),
              terms: source ? termSpecs(source, definitions) : [],
              gate: code?.kernels.main,
            },
            proposed,
          );
    if (number < 0) {
      const failure = channel.core.lastFailure();
      throw new RuleError(
        ERROR_CODES[failure.code],
        plan.name,
        `cannot be prepared: ${failure.message}`,
      );
    }

    const entry = { plan, number, code };
    if (source) this.#admitted.delete(source);
    this.#byPlan.set(plan, entry);
    this.#byNumber.set(number, entry);
    return number;
  }

  #keepOnly(kept: ReadonlySet<Runnable>): void {
    for (const { plan, number, code } of this.#byPlan.values()) {
      if (kept.has(plan)) continue;
      this.#byPlan.delete(plan);
      this.#byNumber.delete(number);
      this.#unpin(code?.pins);
    }
  }

  #dropAdmitted(): void {
    for (const { pins } of this.#admitted.values()) this.#unpin(pins);
    this.#admitted.clear();
  }

  #unpin(pins: readonly number[] = []): void {
    for (const handle of pins) this.#bridge.handles.pin(handle, false);
  }
}
