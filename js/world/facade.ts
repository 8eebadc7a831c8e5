import { Applier } from './applier.ts';
import { componentOf, dataPlan, type Component } from '../define/data.ts';
import { describe } from '../define/describe.ts';
import { LIMITS, Quota } from '../define/limits.ts';
import { rulePlan } from '../define/rule.ts';
import { decodeFields, encodeFields } from '../define/values.ts';
import { PreceptError } from '../errors.ts';
import { badArgument } from './arguments.ts';
import { Persistence } from './persistence.ts';
import type { Checkpoint, SavedWorld } from '../saves/saved-world.ts';
import type { Feed } from './batch.ts';
import { Subscriptions } from './subscriptions.ts';
import { CHANGES, ChangeSignal } from './change-signal.ts';
import { clone, componentsHeld } from './cloning.ts';
import { DataAccess } from './data-access.ts';
import { DISPOSE } from './disposal.ts';
import { ALL_ENTITIES, type Engine } from '../engines/interface/engine.ts';
import { explain, type Explanation } from './explain.ts';
import { WorldFeed } from './feed.ts';
import { Guard } from './guard.ts';
import { INTERNALS, type Internals } from './internals.ts';
import { withDefaults } from '../engines/js-rule/updates.ts';
import { getMany, setMany } from './many.ts';
import type { Settings } from './options.ts';
import { refill } from './providers.ts';
import { planFilter, type LiveQuery } from './query.ts';
import { checkId, namedEntityFields } from './references.ts';
import { Registry } from './registry.ts';
import { RuleRegistry } from './rule-registry.ts';
import { spawn, spawnMany } from './spawning.ts';
import type { WorldInfo } from '../engines/interface/results.ts';
import type { Stats, World } from './world.ts';
import { WorldQuery } from './world-query.ts';

/** The key of the method that the sync test ticks with, which the package does not export. */
export const TICK = Symbol('tick');

/** Refuses an argument that would otherwise be ignored. */
function checkNoMore(call: string, takes: string, extra: unknown): void {
  if (extra === undefined) return;
  throw new PreceptError(
    'invalid-argument',
    `${call}() takes ${takes}, but also got ${describe(extra)}`,
  );
}

/**
 * The public world over any engine. Parameters are `unknown`, because callers in plain JavaScript
 * may pass anything; results are `never` where only the overloads of `World` know the fields.
 */
export class Facade implements World {
  readonly info: WorldInfo;
  readonly [CHANGES] = new ChangeSignal();
  readonly [INTERNALS]: Internals;
  readonly #guard: Guard;
  readonly #registry: Registry;
  readonly #rules: RuleRegistry;
  readonly #data: DataAccess;
  readonly #subscriptions: Subscriptions;
  readonly #persistence: Persistence;
  readonly #applier: Applier;
  readonly #feeds = new Quota(LIMITS.feeds, 'open feeds; close() those that are no longer read');
  /** From the start of a tick, apply, load or restore to its last subscriber. */
  #ticking = false;

  constructor(engine: Engine, settings: Settings) {
    this.info = Object.freeze({ ...engine.info });
    this.#guard = new Guard(engine);
    this.#registry = new Registry(engine);
    this.#rules = new RuleRegistry(this.#guard, this.#registry, settings.core);
    this.#data = new DataAccess(this.#guard, this.#registry);
    this.#subscriptions = new Subscriptions(this.#guard);
    this.#applier = new Applier(this.#guard, this.#registry);
    this.#persistence = new Persistence(this.#guard, this.#registry, this.#rules);
    this[INTERNALS] = {
      guard: this.#guard,
      registry: this.#registry,
      rules: this.#rules,
      persistence: this.#persistence,
      feeds: new Set(),
      tickControl: undefined,
    };
    this.#registry.registerAll(settings.definitions);
    this.#rules.list(settings.rules, false);
    for (const rule of settings.unlisted) this.#rules.add(rule);
  }

  get saves(): Map<string, Uint8Array> {
    return this.#persistence.slots;
  }

  tick(dt: unknown): void {
    this[TICK](dt);
  }

  /** A tick in which `runRules`, if it is given, stands in for the engine's. */
  [TICK](dt: unknown, runRules?: (dt: number) => void): void {
    if (typeof dt !== 'number' || !(dt >= 0 && dt < Infinity)) {
      throw badArgument('tick', 'a finite time step, 0 or more', dt);
    }
    const guard = this.#guard;
    const engine = this.#begin('start another tick');
    try {
      if (this[INTERNALS].tickControl?.admits(dt) === false) return;
      const { managed } = this.#registry;
      if (managed.size > 0) refill(guard, [...managed.values()]);
      const carryOut = this.#persistence.awaitRequests(engine);
      if (runRules) {
        runRules(dt);
      } else {
        // Not through `exclusively`, whose closure would be garbage.
        guard.busy = true;
        engine.tick(dt);
      }
      guard.busy = false;
      try {
        carryOut?.();
      } finally {
        this.#subscriptions.notify();
      }
    } finally {
      guard.busy = this.#ticking = false;
    }
  }

  run(rule: unknown, extra?: unknown): void {
    checkNoMore('run', 'one rule or set', extra);
    this[CHANGES].raise();
    this.#rules.run(rulePlan(rule, 'run'));
  }

  enable(rule: unknown, enabled: unknown = true): void {
    const plan = rulePlan(rule, 'enable');
    if (typeof enabled !== 'boolean') throw badArgument('enable', 'true or false second', enabled);
    this[CHANGES].raise();
    this.#rules.enable(plan, enabled);
  }

  setRules(rules: unknown, extra?: unknown): void {
    if (!Array.isArray(rules)) throw badArgument('setRules', 'an array of rules and sets', rules);
    checkNoMore('setRules', 'one array', extra);
    const plans = Array.from(rules, (rule) => rulePlan(rule, 'setRules'));
    this[CHANGES].raise();
    this.#rules.list(plans, true);
  }

  spawn(...values: readonly unknown[]): number {
    this[CHANGES].raise();
    return spawn(this.#guard, this.#registry, values);
  }

  spawnMany(count: number, ...values: readonly unknown[]): Float64Array {
    this[CHANGES].raise();
    return spawnMany(this.#guard, this.#registry, count, values);
  }

  clone(id: unknown, extra?: unknown): number {
    checkNoMore('clone', 'one id', extra);
    this[CHANGES].raise();
    return clone(this.#guard.enter(), this.#registry, checkId('clone', id));
  }

  destroy(id: unknown): boolean {
    this[CHANGES].raise();
    return this.#guard.enter().destroy(checkId('destroy', id));
  }

  alive(id: unknown): boolean {
    return this.#guard.enter().alive(checkId('alive', id));
  }

  componentsOf(id: unknown): Component[] {
    const held = componentsHeld(this.#guard.enter(), this.#registry, checkId('componentsOf', id));
    return held.map(componentOf);
  }

  get(first: unknown, second?: unknown, extra?: unknown): never {
    checkNoMore('get', 'one definition', extra);
    return this.#data.get(first, second) as never;
  }

  getRange(resource: unknown, buffer: unknown, start?: unknown, end?: unknown): never {
    return this.#data.getRange(resource, buffer, start, end) as never;
  }

  has(first: unknown, second?: unknown, extra?: unknown): boolean {
    checkNoMore('has', 'one definition', extra);
    return this.#data.has(first, second);
  }

  set(first: unknown, second?: unknown, third?: unknown): void {
    this[CHANGES].raise();
    this.#data.set(first, second, third);
  }

  getMany(ids: unknown, component: unknown, extra?: unknown): never {
    checkNoMore('getMany', 'one component', extra);
    return getMany(this.#guard, this.#registry, ids, component) as never;
  }

  setMany(ids: unknown, component: unknown, columns?: unknown): void {
    this[CHANGES].raise();
    setMany(this.#guard, this.#registry, ids, component, columns);
  }

  remove(first: unknown, second?: unknown, extra?: unknown): boolean {
    checkNoMore('remove', 'one definition', extra);
    this[CHANGES].raise();
    return this.#data.remove(first, second);
  }

  emit(event: unknown, record?: unknown, extra?: unknown): void {
    checkNoMore('emit', 'one record', extra);
    const plan = this.#registry.current(dataPlan(event, 'emit', 'event'));
    const values = withDefaults(plan, encodeFields(plan, record));
    const engine = this.#guard.enter();
    this.#registry.register(plan);
    engine.emit(plan, values);
  }

  events(event: unknown, extra?: unknown): never {
    checkNoMore('events', 'one event', extra);
    const plan = this.#registry.current(dataPlan(event, 'events', 'event'));
    const engine = this.#guard.enter();
    this.#registry.register(plan);
    if (this[INTERNALS].tickControl?.skipped) return [] as never;
    return engine.events(plan).map((record) => decodeFields(plan, record)) as never;
  }

  referrers(id: unknown, component: unknown, field: unknown): Float64Array {
    const target = checkId('referrers', id);
    const plan = this.#registry.current(dataPlan(component, 'referrers', 'component'));
    const fields = namedEntityFields(plan, field);
    const engine = this.#guard.enter();
    this.#registry.register(plan);
    return engine.referrers(target, plan, fields);
  }

  query(...terms: readonly unknown[]): LiveQuery {
    return new WorldQuery(
      this.#guard,
      this.#registry,
      this.#subscriptions,
      planFilter(terms, 'query'),
    );
  }

  watch(definitions: unknown, options?: unknown): Feed {
    return new WorldFeed(this[INTERNALS], this.#feeds, definitions, options);
  }

  apply(changes: unknown, options?: unknown): never {
    return this.#replaceState('apply changes', () =>
      this.#applier.apply(changes, options),
    ) as never;
  }

  save(extra?: unknown): Uint8Array {
    checkNoMore('save', 'nothing', extra);
    return this.#persistence.save();
  }

  toJSON(): SavedWorld {
    return this.#persistence.toJSON();
  }

  load(source: unknown, options?: unknown): void {
    this.#replaceState('load a save', () => this.#persistence.load(source, options));
  }

  checkpoint(): Checkpoint {
    return this.#persistence.checkpoint();
  }

  restore(checkpoint: unknown): void {
    this.#replaceState('restore a checkpoint', () => this.#persistence.restore(checkpoint));
  }

  hash(): string {
    return this.#guard.enter().hash();
  }

  explain(): Explanation {
    return explain(this.#guard.enter().explain());
  }

  stats(): Stats {
    const engine = this.#guard.enter();
    const { rules, bytes } = engine.stats();
    const entities = engine.query(ALL_ENTITIES).count();
    return { entities, ...(bytes !== undefined && { bytes }), rules };
  }

  dispose(): void {
    this[CHANGES].raise();
    this.#subscriptions.endAll(() => this.#guard.dispose());
  }

  [DISPOSE](): void {
    this.dispose();
  }

  /** For the calls that end by telling the subscribers. They must clear `#ticking`. */
  #begin(action: string): Engine {
    const engine = this.#guard.enter();
    if (this.#ticking) {
      throw new PreceptError('world-busy', `a provider or a subscriber cannot ${action}`);
    }
    this[CHANGES].raise();
    this.#ticking = true;
    return engine;
  }

  #replaceState<Result>(action: string, replace: () => Result): Result {
    this.#begin(action);
    try {
      const result = replace();
      this.#subscriptions.notify();
      return result;
    } finally {
      this.#ticking = false;
    }
  }
}
