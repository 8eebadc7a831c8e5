/** `get`, `has`, `set` and `remove`, each of which takes an id and a component, or a resource. */

import { dataPlan, tryDataPlan } from '../define/data.ts';
import { TIME_PLAN, type DataPlan } from '../define/plan.ts';
import { encodeFields, type FieldValue } from '../define/values.ts';
import { PreceptError } from '../errors.ts';
import { NO_ENTITY, type Engine } from './engine.ts';
import type { Guard } from './guard.ts';
import { badArgument } from './options.ts';
import { checkTargets, isId } from './references.ts';
import type { Registry } from './registry.ts';

/** The definition that a call's first two arguments name. */
function targetPlan(call: string, first: unknown, second: unknown): DataPlan {
  if (isId(first)) {
    const plan = tryDataPlan(second);
    return plan?.kind === 'component' ? plan : dataPlan(second, call, 'component');
  }
  const plan = tryDataPlan(first);
  if (plan?.kind === 'resource') return plan;
  throw badArgument(call, 'an entity id and a component, or a resource', first);
}

const targetId = (first: unknown) => (typeof first === 'number' ? first : NO_ENTITY);

function checkWritable(plan: DataPlan): void {
  if (plan === TIME_PLAN) throw new PreceptError('invalid-argument', 'only tick() changes Time');
}

const deadEntity = ({ name }: DataPlan, id: number) =>
  new PreceptError('dead-entity', `cannot set ${name}: entity ${String(id)} is dead`);

export class DataAccess {
  readonly #guard: Guard;
  readonly #registry: Registry;

  constructor(guard: Guard, registry: Registry) {
    this.#guard = guard;
    this.#registry = registry;
  }

  get(first: unknown, second: unknown): Record<string, FieldValue> | undefined {
    const plan = targetPlan('get', first, second);
    return this.#enter(plan).get(targetId(first), plan);
  }

  has(first: unknown, second: unknown): boolean {
    const plan = targetPlan('has', first, second);
    return this.#enter(plan).has(targetId(first), plan);
  }

  set(first: unknown, second: unknown, third: unknown): void {
    const plan = targetPlan('set', first, second);
    checkWritable(plan);
    const id = targetId(first);
    const update = encodeFields(plan, id === NO_ENTITY ? second : third);
    const engine = this.#guard.enter();
    checkTargets(engine, plan, update);
    // A refused call must not claim the definition's name.
    if (!this.#registry.knows(plan)) {
      if (id !== NO_ENTITY && !engine.alive(id)) throw deadEntity(plan, id);
      this.#registry.meet(plan);
    }
    if (!engine.set(id, plan, update)) throw deadEntity(plan, id);
  }

  remove(first: unknown, second: unknown): boolean {
    const plan = targetPlan('remove', first, second);
    checkWritable(plan);
    return this.#enter(plan).remove(targetId(first), plan);
  }

  #enter(plan: DataPlan): Engine {
    const engine = this.#guard.enter();
    this.#registry.meet(plan);
    return engine;
  }
}
