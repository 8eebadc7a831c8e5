import { DATA, RULE } from '../define/brand.ts';
import { Time, type Component, type Resource } from '../define/data.ts';
import type { DataPlan, RulePlan } from '../define/plan.ts';
import type { Rule } from '../define/rule.ts';
import { NO_ENTITY, type Runnable, type Timeline } from '../engines/interface/engine.ts';
import type { Explanation } from '../world/explain.ts';
import type { Internals } from '../world/internals.ts';
import { definitionsOf } from '../engines/js-rule/term-tree.ts';
import type { Stats, World } from '../world/world.ts';
import { listingsOf, type Listing } from './listing.ts';
import { Pause } from './pause.ts';
import { RuleCosts } from './rule-costs.ts';

export type FieldValues = Readonly<Record<string, unknown>>;

/** What the inspector's header shows. */
export interface Vitals extends Stats {
  readonly tick: number;
}

/** A world knows its definitions only as plans, and its calls look no further than these keys. */
const asComponent = (plan: DataPlan) => ({ [DATA]: plan }) as Component;
const asResource = (plan: DataPlan) => ({ [DATA]: plan }) as Resource;
const asRule = (plan: Runnable) => ({ [RULE]: plan }) as Rule;

/** An explanation takes time in the square of the rules, so it is kept this many times as long. */
const EXPLANATION_LIFE = 200;
const LEAST_EXPLANATION_MILLISECONDS = 1000;

/**
 * A running world, by name and by plan. Every change goes through the world's public calls, with
 * their checks. Only the getters and `explanation` may be used once it is `disposed`.
 */
export class LiveWorld {
  readonly world: World;
  readonly pause: Pause;
  readonly costs = new RuleCosts();
  readonly #internals: Internals;
  #explained: { of: object; explanation: Explanation; expires: number } | undefined;
  #definitions: readonly DataPlan[] = [];
  #edition = 0;

  constructor(world: World, internals: Internals) {
    internals.guard.enter().timeline(true);
    this.world = world;
    this.#internals = internals;
    this.pause = Pause.join(internals);
  }

  close(): void {
    const { guard } = this.#internals;
    this.pause.leave();
    // A rule may have closed the inspector, and the world takes no calls until that has ended.
    queueMicrotask(() => {
      if (!guard.disposed && !this.#internals.tickControl) guard.enter().timeline(false);
    });
  }

  get disposed(): boolean {
    return this.#internals.guard.disposed;
  }

  /** The same object until the rules change, or with `current` until fusion may have. */
  explanation(current: boolean): Explanation {
    const [known, of, start] = [this.#explained, this.runnables, performance.now()];
    if (this.disposed) return known?.explanation ?? { rules: [] };
    if (known?.of === of && !(current && start > known.expires)) return known.explanation;
    const explanation = this.world.explain();
    const end = performance.now();
    const life = Math.max(LEAST_EXPLANATION_MILLISECONDS, EXPLANATION_LIFE * (end - start));
    this.#explained = { of, explanation, expires: end + life };
    return explanation;
  }

  /** Every rule and set, listed or not. */
  get runnables(): ReadonlyMap<string, Runnable> {
    return this.#internals.rules.byName;
  }

  /** All but the locals, by name. It is the same array until the world meets another or reloads one. */
  get definitions(): readonly DataPlan[] {
    const { registry } = this.#internals;
    const [all, edition] = [registry.all(), registry.edition];
    if (all.length !== this.#definitions.length || edition !== this.#edition) {
      this.#edition = edition;
      this.#definitions = all.sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
    }
    return this.#definitions;
  }

  get locals(): DataPlan[] {
    const terms = [...this.runnables.values()].flatMap((plan) =>
      plan.kind === 'rule' ? plan.terms : [],
    );
    return terms.flatMap(definitionsOf).filter(({ purpose }) => purpose.scope === 'local');
  }

  /** Also brings `costs` up to date. */
  sample(): Vitals {
    const vitals = { ...this.world.stats(), tick: this.world.get(Time)?.tick ?? 0 };
    this.costs.update(vitals.tick, vitals.rules, !this.pause.paused);
    return vitals;
  }

  /** Compiling reads `uses`, whose getters must not call the world. */
  listings(plan: RulePlan): Listing[] {
    return this.#internals.guard.exclusively(() => listingsOf(plan));
  }

  timeline(): Timeline {
    return this.#internals.guard.enter().timeline(true);
  }

  /** The names of the rules and sets whose own switch is off. */
  switchedOff(): string[] {
    const engine = this.#internals.guard.enter();
    return [...this.runnables.values()].flatMap((plan) =>
      engine.isEnabled(plan) ? [] : plan.name,
    );
  }

  enable(plan: Runnable, enabled: boolean): void {
    this.world.enable(asRule(plan), enabled);
  }

  /** The entities that have all of these components. */
  matches(required: readonly DataPlan[]) {
    return this.#internals.guard.enter().query({ required, excluded: [], anyOf: [] });
  }

  /** Gives, for any id, those of `components` that the entity has. */
  componentFinder(components: readonly DataPlan[]): (id: number) => DataPlan[] {
    const handles = components.map(asComponent);
    return (id) => components.filter((_, at) => this.world.has(id, handles[at]));
  }

  /** These three take `NO_ENTITY` for a resource. */
  get(id: number, plan: DataPlan): FieldValues | undefined {
    const { world } = this;
    return id === NO_ENTITY ? world.get(asResource(plan)) : world.get(id, asComponent(plan));
  }

  set(id: number, plan: DataPlan, fields: FieldValues): void {
    if (id === NO_ENTITY) this.world.set(asResource(plan), fields as never);
    else this.world.set(id, asComponent(plan), fields as never);
  }

  remove(id: number, plan: DataPlan): void {
    if (id === NO_ENTITY) this.world.remove(asResource(plan));
    else this.world.remove(id, asComponent(plan));
  }
}
