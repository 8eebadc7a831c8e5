import type { RuleSetPlan } from '../../define/plan.ts';
import { CURSOR_KINDS, savedTable, type SavedTable } from '../interface/tables.ts';
import type { RuleReport, RuleStats, Runnable, Span, Timeline } from '../interface/engine.ts';
import { RuleError } from '../../errors.ts';
import { Cursors, wantedByTable } from './cursors.ts';
import { Digest, sumOf } from './digest.ts';
import type { Removal } from './references.ts';
import type { Table } from './rows.ts';
import { RuleRunner, type Progress } from './rule-runner.ts';
import type { State } from './state.ts';

/** A rule's or set's part of the state. */
interface RuleState {
  readonly runner: Progress | undefined;
  enabled: boolean;
}

interface AwaitedRule extends RuleState {
  /** See `caught_up` in core/schedule/schedule_image.hpp. */
  readonly caughtUp: readonly string[];
}

interface Entry extends RuleState {
  readonly plan: Runnable;
  /** A rule's own, or that of a set's gate. */
  readonly runner: RuleRunner | undefined;
}

const namesIn = (plans: readonly Runnable[]): string[] =>
  plans.flatMap((plan) => [plan.name, ...(plan.kind === 'set' ? namesIn(plan.members) : [])]);

const NO_TIMELINE: Timeline = { tick: 0, milliseconds: 0, tracks: [] };

/** A world's rules and sets, which run one after another. */
export class Schedule {
  seed: number;
  readonly #state: State;
  /** By name. */
  #entries = new Map<string, Entry>();
  /** By name: those that a save or a checkpoint has and the world has not met yet. */
  readonly #awaited = new Map<string, AwaitedRule>();
  #listed: readonly Runnable[] = [];
  /** Absent unless ticks are recorded. */
  #timeline: Timeline | undefined;
  /** During a tick that is recorded. */
  #recording: { readonly origin: number; readonly spans: Span[] } | undefined;

  constructor(state: State, seed: number) {
    this.#state = state;
    this.seed = seed;
  }

  setRules(listed: readonly Runnable[]): void {
    const former = this.#entries;
    this.#entries = new Map();
    this.#listed = [...listed];
    this.#timeline &&= NO_TIMELINE;
    for (const plan of listed) this.add(plan, former);
    for (const [name, entry] of former) {
      if (this.#entries.get(name) !== entry) entry.runner?.cursors.close();
    }
  }

  add(plan: Runnable, former?: ReadonlyMap<string, Entry>): void {
    if (this.#entries.has(plan.name)) return;
    const old = former?.get(plan.name);
    const ruleState = old ?? this.#awaited.get(plan.name);
    this.#entries.set(plan.name, old?.plan === plan ? old : this.#newEntry(plan, ruleState));
    this.#entry(plan).runner?.cursors.catchUp(this.#awaited.get(plan.name)?.caughtUp ?? []);
    this.#stopAwaiting(plan.name);
    if (plan.kind === 'set') for (const member of plan.members) this.add(member, former);
  }

  enable(plan: Runnable, enabled: boolean): void {
    this.#entry(plan).enabled = enabled;
  }

  isEnabled(plan: Runnable): boolean {
    return this.#entry(plan).enabled;
  }

  tick(): void {
    const runners = this.#runners();
    for (const runner of runners) runner.runsThisTick = 0;
    const recording = (this.#recording = this.#timeline && {
      origin: performance.now(),
      spans: [],
    });
    try {
      this.#runEnabled(this.#listed);
      this.reportOverflow();
    } finally {
      this.#recording = undefined;
      this.#timeline = recording && {
        tick: this.#state.time.tick,
        milliseconds: performance.now() - recording.origin,
        tracks: [{ dropped: 0, spans: recording.spans }],
      };
      for (const { cursors } of runners) cursors.endTick();
    }
  }

  /** Runs it even if it is disabled. */
  run(plan: Runnable): void {
    const { runner } = this.#entry(plan);
    if (plan.kind === 'set') {
      if (runner?.test() !== false) this.#runEnabled(plan.members);
      return;
    }
    const recording = this.#recording;
    const start = recording ? performance.now() - recording.origin : 0;
    runner?.run();
    recording?.spans.push({
      rule: plan.name,
      work: 'visit',
      start,
      end: performance.now() - recording.origin,
    });
  }

  /** Throws for the first rule, by name, that has just run and missed records. */
  reportOverflow(): void {
    const owed = [...this.#entries].filter(([, { runner }]) => runner?.cursors.overflows().length);
    const [name, { runner }] = owed.sort(([a], [b]) => (a < b ? -1 : 1)).at(0) ?? ['', {}];
    if (runner === undefined) return;
    const missed = runner.cursors.overflows();
    runner.cursors.forgetOverflows(missed);
    throw new RuleError(
      'backlog-overflow',
      name,
      `failed: it had not run for so long that its oldest records of ${missed.join(' and ')} ` +
        'were dropped; it has now run on the rest',
    );
  }

  timeline(records: boolean): Timeline {
    this.#timeline = records ? (this.#timeline ?? NO_TIMELINE) : undefined;
    return this.#timeline ?? NO_TIMELINE;
  }

  /** No two rules share a stage here, so none conflict. */
  explain(): RuleReport[] {
    const reports: RuleReport[] = [];
    const report = (plan: Runnable, sets: readonly RuleSetPlan[], setsEnabled: boolean) => {
      const enabled = setsEnabled && this.#entry(plan).enabled;
      if (plan.kind === 'set') {
        for (const member of plan.members) report(member, [...sets, plan], enabled);
        return;
      }
      reports.push({
        plan,
        run: 'js',
        precision: 'exact',
        sets,
        enabled,
        stage: reports.length,
        fusedWith: () => [],
        conflicts: () => [],
        waits: [],
        notVectorised: 'mainThreadOnly',
        notParallel: 'mainThreadOnly',
        frames: 'tuples',
        visits: 'immediate',
        kept: false,
        indexes: [],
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
    const entries = this.#ruleStates().flatMap(([text, { runner, enabled }]) => {
      const name = new Digest().addName(text).value;
      return [
        enabled ? 0n : new Digest().add(name).value,
        runner?.runsThisTick ? new Digest().add(name).add(runner.runsThisTick).value : 0n,
        ...(runner?.cursors.hashes(name) ?? []),
      ];
    });
    return new Digest().add(this.seed).add(sumOf(entries)).value;
  }

  /** Every removal that some rule has yet to see, oldest first. */
  removalsOf(table: Table): Removal[] {
    const backlogs = this.#runners().map(({ cursors }) => cursors.removalsOf(table));
    return backlogs.reduce((longest, each) => (each.length > longest.length ? each : longest), []);
  }

  tables(): SavedTable[] {
    const listed = new Set(namesIn(this.#listed));
    const standings = this.#ruleStates().sort(([a], [b]) => (a < b ? -1 : 1));
    return standings.flatMap(([name, { runner, enabled }]) => {
      const [runs, cursors] = [runner?.runsThisTick ?? 0, runner?.cursors.tables() ?? []];
      for (const resource of this.#awaited.get(name)?.caughtUp ?? []) {
        cursors.push(savedTable('changed', resource, []));
      }
      if (enabled && runs === 0 && cursors.length === 0) return [];
      return [savedTable('rule', name, [+!enabled, +!listed.has(name), runs]), ...cursors];
    });
  }

  /** After the data has been loaded. A rule that the tables lack is as if new. */
  rewind(seed: number, tables: readonly SavedTable[]): void {
    const saved = new Map<string, { numbers: readonly number[]; cursors: SavedTable[] }>();
    let cursors: SavedTable[] = [];
    for (const table of tables) {
      if (table.kind === 'rule') saved.set(table.name, { ...table, cursors: (cursors = []) });
      else if (CURSOR_KINDS.some((kind) => kind === table.kind)) cursors.push(table);
    }
    this.seed = seed;
    for (const name of this.#awaited.keys()) this.#stopAwaiting(name);
    for (const [name, { cursors }] of saved) {
      if (this.#entries.has(name)) continue;
      const wanted = cursors.map((table) => wantedByTable(this.#state, table));
      const runner = {
        cursors: new Cursors(this.#state, wanted, undefined, true),
        runsThisTick: 0,
      };
      const caughtUp = cursors
        .filter(({ kind, ids }, at) => kind === 'changed' && ids.length === 0 && !wanted[at])
        .map((table) => table.name);
      this.#awaited.set(name, { runner, enabled: true, caughtUp });
    }
    for (const [name, ruleState] of this.#ruleStates()) {
      const { numbers = [0, 0, 0], cursors = [] } = saved.get(name) ?? {};
      ruleState.enabled = numbers[0] === 0;
      if (ruleState.runner) ruleState.runner.runsThisTick = numbers[2];
      ruleState.runner?.cursors.rewind(cursors, tables);
    }
  }

  #newEntry(plan: Runnable, old: RuleState | undefined): Entry {
    const rule = plan.kind === 'rule' ? plan : plan.gate;
    const runner = rule && new RuleRunner(this.#state, () => this.seed, rule, old?.runner);
    return { plan, runner, enabled: old?.enabled ?? true };
  }

  #entry(plan: Runnable): Entry {
    return this.#entries.get(plan.name) as Entry;
  }

  #ruleStates(): [string, RuleState][] {
    return [...this.#entries, ...this.#awaited];
  }

  #runners(): Progress[] {
    return this.#ruleStates().flatMap(([, { runner }]) => runner ?? []);
  }

  #stopAwaiting(name: string): void {
    this.#awaited.get(name)?.runner?.cursors.close();
    this.#awaited.delete(name);
  }

  #runEnabled(plans: readonly Runnable[]): void {
    for (const plan of plans) {
      if (this.#entry(plan).enabled) this.run(plan);
    }
  }
}
