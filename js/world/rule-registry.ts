import { describe } from '../define/describe.ts';
import { checkLimit, LIMITS } from '../define/limits.ts';
import { defaultsOf, isLocal, type DataPlan, type RulePlan } from '../define/plan.ts';
import { rebaseRule, type Versions } from '../define/rebase-rule.ts';
import { countPlaces } from '../define/rule-set.ts';
import { haveSameFields, lostProperty } from '../define/versions.ts';
import { PreceptError, RuleError } from '../errors.ts';
import { NO_ENTITY, type Engine, type Runnable } from '../engines/interface/engine.ts';
import type { Guard } from './guard.ts';
import { definitionsOf } from '../engines/js-rule/term-tree.ts';
import { handOver, refuseSaved, ruleOf } from './locals.ts';
import type { Registry } from './registry.ts';

const usedBy = (rule: RulePlan) => rule.terms.flatMap(definitionsOf);

/** The rules among these, and the sets' conditions. */
const codeOf = (runnables: Iterable<Runnable>): RulePlan[] =>
  [...runnables].flatMap((plan) => (plan.kind === 'rule' ? plan : (plan.gate ?? [])));

/** Adds to `byName` all that `plans` lead to. */
function gather(plans: readonly Runnable[], byName: Map<string, Runnable>): Map<string, Runnable> {
  for (const plan of plans) {
    const namesake = byName.get(plan.name);
    if (namesake === plan) continue;
    if (namesake !== undefined) {
      throw new RuleError(
        'duplicate-name',
        plan.name,
        `has the name of a different ${namesake.kind} in this world; ` +
          'define it once and share it, or rename one',
      );
    }
    byName.set(plan.name, plan);
    if (plan.kind === 'set') gather(plan.members, byName);
  }
  return byName;
}

/** The rules and sets that a world knows, listed or not. */
export class RuleRegistry {
  readonly #guard: Guard;
  readonly #registry: Registry;
  readonly #core: object | undefined;
  #byName = new Map<string, Runnable>();
  /** Every rule and set that the world has ever had. */
  readonly #everKnown = new WeakSet<Runnable>();
  /** For a rule that is older than a reload of its definitions: the rebased copy that the engine runs. */
  readonly #copies = new WeakMap<Runnable, Runnable>();

  constructor(guard: Guard, registry: Registry, core: object | undefined) {
    this.#guard = guard;
    this.#registry = registry;
    this.#core = core;
  }

  /** Each set before its members. The map is replaced whenever the rules or their list change. */
  get byName(): ReadonlyMap<string, Runnable> {
    return this.#byName;
  }

  list(given: readonly Runnable[], reloading: boolean): void {
    // Compiling reads `uses`, whose getters are the rule's code too.
    this.#guard.exclusively((engine) => {
      const places = countPlaces(given);
      checkLimit(places, LIMITS.listPlaces, 'a list', 'places, with its sets unfolded');
      const reached = [...gather(given, new Map()).values()];
      const incoming = this.#incoming(reached, reloading);
      const versions = this.#versions(incoming);
      const listed = given.map((plan) => this.#upToDate(plan, versions));
      const before = this.#locals();
      this.#admit(engine, reached, incoming, gather(listed, new Map()), () =>
        engine.setRules(listed),
      );
      const after = this.#locals();
      for (const name of before) {
        const local = this.#registry.local(name) as DataPlan;
        if (!after.has(name)) engine.access(local).set(NO_ENTITY, defaultsOf(local));
      }
    });
  }

  run(given: Runnable): void {
    this.#guard.exclusively((engine) => engine.run(this.#register(engine, given)));
  }

  /** Makes it known without running or listing it. */
  add(given: Runnable): void {
    this.#guard.exclusively((engine) => this.#register(engine, given));
  }

  enable(given: Runnable, enabled: boolean): void {
    const engine = this.#guard.enter();
    const plan = this.#find(given);
    if (plan === undefined) {
      const namesake = this.#byName.has(given.name) ? ', which has another of that name' : '';
      throw new PreceptError(
        'invalid-argument',
        `enable() got the ${given.kind} ${describe(given.name)}, but it is not in this world${namesake}`,
      );
    }
    engine.enable(plan, enabled);
  }

  /** One that the world has ever had stands for whichever has its name now. */
  #find(given: Runnable): Runnable | undefined {
    return this.#everKnown.has(given) ? this.#byName.get(given.name) : undefined;
  }

  #register(engine: Engine, given: Runnable): Runnable {
    const known = this.#find(given);
    if (known) return known;
    const reached = [...gather([given], new Map()).values()];
    const incoming = this.#incoming(reached, false);
    const plan = this.#upToDate(given, this.#versions(incoming), true);
    this.#admit(engine, reached, incoming, gather([plan], new Map(this.#byName)), () =>
      engine.add(plan),
    );
    return plan;
  }

  /** The plans that are to become current versions, apart from locals. Refuses those that clash. */
  #incoming(reached: readonly Runnable[], reloading: boolean): DataPlan[] {
    const registry = this.#registry;
    const rules = codeOf(reached);
    const used = [...new Set(rules.flatMap(usedBy))].filter((plan) => !isLocal(plan));
    // A list that has only an old version, and needs a field that has gone since, goes back to it.
    const goesBack = (old: DataPlan) =>
      reloading &&
      lostProperty(old, registry.current(old)) !== undefined &&
      used.every((plan) => plan.name !== old.name || haveSameFields(plan, old));
    const incoming = used.filter((plan) => !registry.knows(plan) || goesBack(plan));
    const clash = registry.findClash(incoming, reloading);
    const culprit = clash && rules.find((rule) => usedBy(rule).includes(clash.plan));
    if (culprit)
      throw new RuleError('duplicate-name', culprit.name, `cannot join: ${clash.problem}`);
    return incoming;
  }

  #versions(incoming: readonly DataPlan[]): Versions {
    const byName = new Map(incoming.map((plan) => [plan.name, plan]));
    return (plan) =>
      isLocal(plan) ? plan : (byName.get(plan.name) ?? this.#registry.current(plan));
  }

  /** `given` itself, or a cached copy of it that uses the new versions of its definitions. */
  #upToDate<Plan extends Runnable>(given: Plan, versions: Versions, standsIn = false): Plan {
    const known = standsIn ? this.#find(given) : undefined;
    if (known) return known as Plan;
    let plan = this.#copies.get(given) ?? given;
    if (given.kind === 'rule') {
      const isCurrent = usedBy(plan as RulePlan).every((used) =>
        haveSameFields(used, versions(used)),
      );
      if (!isCurrent) plan = rebaseRule(given, versions);
    } else if (plan.kind === 'set') {
      const { members: old } = plan;
      const members = given.members.map((member) => this.#upToDate(member, versions, standsIn));
      const gate = given.gate && this.#upToDate(given.gate, versions);
      const isCurrent = gate === plan.gate && members.every((member, at) => member === old[at]);
      if (!isCurrent) plan = { ...plan, members, gate };
    }
    if (plan !== given) this.#copies.set(given, plan);
    return plan as Plan;
  }

  /** Checks the new ones, and only then defines what they use and has `work` take them in. */
  #admit(
    engine: Engine,
    given: readonly Runnable[],
    incoming: readonly DataPlan[],
    byName: Map<string, Runnable>,
    work: () => void,
  ): void {
    checkLimit(byName.size, LIMITS.rules, 'a world', 'rules and sets');
    const registry = this.#registry;
    const rules = codeOf(
      [...byName.values()].filter((plan) => this.#byName.get(plan.name) !== plan),
    );
    const foreign = rules.find(({ cpp }) => cpp && cpp.core !== this.#core);
    if (foreign) {
      throw new RuleError(
        'invalid-rule',
        foreign.name,
        'is C++, so createWorld() needs its `core`',
      );
    }
    const locals = rules.flatMap(usedBy).filter(isLocal);
    for (const awaited of registry.awaitedLocals()) {
      const isOrphan =
        rules.some(({ name }) => name === ruleOf(awaited.name)) &&
        !locals.some(({ name }) => name === awaited.name);
      if (isOrphan && engine.access(awaited).has(NO_ENTITY)) {
        throw refuseSaved(awaited, `the local ${describe(awaited.name)}, which the rule lacks`);
      }
    }
    const updates = locals.map((local) => {
      const former = registry.local(local.name);
      return former ? handOver(engine, former, local) : [];
    });
    for (const rule of rules) engine.admit(rule);
    registry.update([...incoming, ...locals], work);
    this.#byName = byName;
    for (const plan of [...given, ...byName.values()]) this.#everKnown.add(plan);
    locals.forEach((local, index) => {
      if (updates[index].length > 0) engine.access(local).set(NO_ENTITY, updates[index]);
    });
  }

  /** The names of those that rules use. */
  #locals(): Set<string> {
    const used = codeOf(this.#byName.values()).flatMap(usedBy);
    return new Set(used.filter(isLocal).map(({ name }) => name));
  }
}
