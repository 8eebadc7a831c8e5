import type { RuleReport, RuleStats, Runnable } from '../world/engine.ts';
import { Digest, sumOf } from './digest.ts';
import { RuleRunner } from './rule-runner.ts';
import type { State } from './state.ts';

interface Entry {
  readonly plan: Runnable;
  /** A rule's own, or that of a set's gate. */
  readonly runner: RuleRunner | undefined;
  enabled: boolean;
}

/** A world's rules and sets, which run one after another. */
export class Schedule {
  readonly #state: State;
  readonly #seed: number;
  /** By name. */
  #entries = new Map<string, Entry>();
  #listed: readonly Runnable[] = [];

  constructor(state: State, seed: number) {
    this.#state = state;
    this.#seed = seed;
  }

  setRules(listed: readonly Runnable[]): void {
    const former = this.#entries;
    this.#entries = new Map();
    this.#listed = [...listed];
    for (const plan of listed) this.add(plan, former);
    for (const [name, entry] of former) {
      if (this.#entries.get(name) !== entry) entry.runner?.cursors.close();
    }
  }

  add(plan: Runnable, former?: ReadonlyMap<string, Entry>): void {
    if (this.#entries.has(plan.name)) return;
    const old = former?.get(plan.name);
    this.#entries.set(plan.name, old?.plan === plan ? old : this.#newEntry(plan, old));
    if (plan.kind === 'set') for (const member of plan.members) this.add(member, former);
  }

  enable(plan: Runnable, enabled: boolean): void {
    this.#entry(plan).enabled = enabled;
  }

  tick(): void {
    const runners = this.#runners();
    for (const runner of runners) runner.runsThisTick = 0;
    try {
      this.#runEnabled(this.#listed);
    } finally {
      for (const { cursors } of runners) cursors.endTick();
    }
  }

  /** Runs it even if it is disabled. */
  run(plan: Runnable): void {
    const { runner } = this.#entry(plan);
    if (plan.kind === 'rule') runner?.run();
    else if (runner?.test() !== false) this.#runEnabled(plan.members);
  }

  /** No two rules share a stage here, so none conflict. */
  explain(): RuleReport[] {
    const reports: RuleReport[] = [];
    const report = (plan: Runnable, sets: readonly string[], setsEnabled: boolean) => {
      const enabled = setsEnabled && this.#entry(plan).enabled;
      if (plan.kind === 'set') {
        for (const member of plan.members) report(member, [...sets, plan.name], enabled);
        return;
      }
      reports.push({
        plan,
        run: 'js',
        precision: 'exact',
        sets,
        enabled,
        stage: reports.length,
        conflicts: [],
        notVectorised: 'mainThreadOnly',
        notParallel: 'mainThreadOnly',
      });
    };
    for (const plan of this.#listed) report(plan, [], true);
    return reports;
  }

  stats(): RuleStats[] {
    return [...this.#entries.values()].flatMap(({ plan, runner }) =>
      plan.kind === 'rule' && runner ? runner.stats : [],
    );
  }

  hash(): bigint {
    const entries = [...this.#entries.values()].flatMap(({ plan, runner, enabled }) => {
      const name = new Digest().addName(plan.name).value;
      return [
        enabled ? 0n : new Digest().add(name).value,
        runner?.runsThisTick ? new Digest().add(name).add(runner.runsThisTick).value : 0n,
        ...(runner?.cursors.hashes(name) ?? []),
      ];
    });
    return new Digest().add(this.#seed).add(sumOf(entries)).value;
  }

  #newEntry(plan: Runnable, old: Entry | undefined): Entry {
    const rule = plan.kind === 'rule' ? plan : plan.gate;
    const runner = rule && new RuleRunner(this.#state, this.#seed, rule, old?.runner);
    return { plan, runner, enabled: old?.enabled ?? true };
  }

  #entry(plan: Runnable): Entry {
    return this.#entries.get(plan.name) as Entry;
  }

  #runners(): RuleRunner[] {
    return [...this.#entries.values()].flatMap(({ runner }) => runner ?? []);
  }

  #runEnabled(plans: readonly Runnable[]): void {
    for (const plan of plans) {
      if (this.#entry(plan).enabled) this.run(plan);
    }
  }
}
