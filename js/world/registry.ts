import { describe } from '../define/describe.ts';
import { checkLimit, LIMITS } from '../define/limits.ts';
import { isAwaited, isLocal, isPresentation, TIME_PLAN, type DataPlan } from '../define/plan.ts';
import { PlanTable } from '../define/plan-table.ts';
import { haveSameFields, conversionProblem } from '../define/versions.ts';
import { PreceptError } from '../errors.ts';
import type { Engine, Redefinition } from '../engines/interface/engine.ts';

/** One definition, of which each reload of a module makes another version. */
interface Entry {
  current: DataPlan;
}

export const describeClash = ({ name }: DataPlan) =>
  `two different definitions are named ${describe(name)} in this world; ` +
  'define it once and share it, or rename one';

/** Why a definition cannot be a new version of the one that has its name. */
function reloadProblem(old: DataPlan, plan: DataPlan): string | undefined {
  if (old.kind === plan.kind && isPresentation(old) !== isPresentation(plan)) {
    return `the world has ${plan.name} with another value of \`presentation\`; make a new world`;
  }
  if (old === TIME_PLAN || old.kind !== plan.kind || old.purpose.scope !== plan.purpose.scope) {
    return describeClash(plan);
  }
  const problem = conversionProblem(old, plan);
  return (
    problem &&
    `the world has ${problem}; load a save into a new world with a \`migrate\` that converts it`
  );
}

/** The definitions that a world has registered. Its callers have entered the engine. */
export class Registry {
  /** By name: the latest version of each managed resource. */
  readonly managed = new Map<string, DataPlan>();
  /** Goes up whenever a definition gets another version. */
  edition = 0;
  readonly #engine: Engine;
  readonly #entries = new PlanTable<Entry>();
  /** These two are by name. */
  readonly #definitions = new Map<string, Entry>();
  readonly #locals = new Map<string, Entry>();

  constructor(engine: Engine) {
    this.#engine = engine;
    this.#enter(TIME_PLAN);
  }

  knows(plan: DataPlan): boolean {
    return this.#entries.get(plan) !== undefined;
  }

  /** The plan that this one, and every other version of its definition, stands for. */
  current(plan: DataPlan): DataPlan {
    return this.edition === 0 ? plan : (this.#entries.get(plan)?.current ?? plan);
  }

  /** The definition of this name, unless it is a local. */
  named(name: string): DataPlan | undefined {
    return this.#definitions.get(name)?.current;
  }

  local(name: string): DataPlan | undefined {
    return this.#locals.get(name)?.current;
  }

  /** Every definition but the locals, in the order of registration. */
  all(): DataPlan[] {
    return Array.from(this.#definitions.values(), ({ current }) => current);
  }

  awaitedLocals(): DataPlan[] {
    return Array.from(this.#locals.values(), ({ current }) => current).filter(isAwaited);
  }

  /** Defines it if this is its first use. */
  register(plan: DataPlan): void {
    if (!this.knows(plan)) this.registerAll([plan]);
  }

  /** The same for several: if a name clashes, none of them is defined. */
  registerAll(plans: readonly DataPlan[]): void {
    const clash = this.findClash(
      plans.filter((plan) => !this.knows(plan)),
      false,
    );
    if (clash) throw new PreceptError('duplicate-name', clash.problem);
    this.#defineNew(plans);
  }

  /** The first whose name is taken. While `reloading`, one may be a new version of a known one. */
  findClash(
    plans: readonly DataPlan[],
    reloading: boolean,
  ): { plan: DataPlan; problem: string } | undefined {
    const earlier = new Map<string, DataPlan>();
    for (const plan of new Set(plans)) {
      if (isLocal(plan)) continue;
      const [old, rival] = [this.named(plan.name), earlier.get(plan.name)];
      const clashes = old ? !reloading || (rival && !haveSameFields(rival, plan)) : rival;
      const problem = clashes ? describeClash(plan) : old && reloadProblem(old, plan);
      if (problem !== undefined) return { plan, problem };
      earlier.set(plan.name, plan);
    }
    return undefined;
  }

  /**
   * Registers plans that do not clash, and calls `work`, as `Engine.redefine` does. Unless that throws,
   * each is the current version of its definition from then on.
   */
  update(plans: readonly DataPlan[], work: () => void): void {
    this.#defineNew(plans);
    const versions = [...new Set(plans)].filter((plan) => plan !== this.#entryOf(plan)?.current);
    const changes = new Map<Entry, Redefinition>();
    for (const to of versions) {
      const entry = this.#entryOf(to) as Entry;
      const from = entry.current;
      if (!changes.has(entry) && (!haveSameFields(from, to) || isAwaited(from) !== isAwaited(to))) {
        changes.set(entry, { from, to });
      } else {
        this.#engine.define(to, from);
      }
    }
    if (changes.size > 0) this.#engine.redefine([...changes.values()], work);
    else work();
    for (const plan of versions) this.#enter(plan);
    this.edition += versions.length;
  }

  #entryOf(plan: DataPlan): Entry | undefined {
    return (isLocal(plan) ? this.#locals : this.#definitions).get(plan.name);
  }

  /** Defines those of the plans whose names are free. */
  #defineNew(plans: readonly DataPlan[]): void {
    const fresh = [...new Set(plans)].filter((plan) => this.#entryOf(plan) === undefined);
    // `Time` does not count.
    const count = this.#definitions.size - 1 + fresh.filter((plan) => !isLocal(plan)).length;
    checkLimit(count, LIMITS.definitions, 'a world', 'components, resources and events');
    for (const plan of fresh) {
      this.#engine.define(plan, undefined);
      this.#enter(plan);
    }
  }

  /** Makes it the current version. */
  #enter(plan: DataPlan): void {
    const entry = this.#entryOf(plan) ?? { current: plan };
    entry.current = plan;
    (isLocal(plan) ? this.#locals : this.#definitions).set(plan.name, entry);
    if (!this.knows(plan)) this.#entries.set(plan, entry);
    if (plan.purpose.scope === 'managed') this.managed.set(plan.name, plan);
  }
}
