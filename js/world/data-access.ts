/** `get`, `has`, `set` and `remove`, each of which takes an id and a component, or a resource. */

import { DATA } from '../define/brand.ts';
import { copyBuffers } from '../define/containers.ts';
import { dataPlan, tryDataPlan, type Definition } from '../define/data.ts';
import { describe, describeChoices } from '../define/describe.ts';
import { withCommas } from '../define/limits.ts';
import { isBuffer, TIME_PLAN, type DataPlan } from '../define/plan.ts';
import { PlanTable } from '../define/plan-table.ts';
import {
  COLUMN_TYPES,
  encodeFields,
  isId,
  type Column,
  type FieldValue,
} from '../define/values.ts';
import { PreceptError } from '../errors.ts';
import { NO_ENTITY, type Access, type Engine } from '../engines/interface/engine.ts';
import { badArgument } from './arguments.ts';
import type { Guard } from './guard.ts';
import { checkTargets, deadEntity } from './references.ts';
import type { Registry } from './registry.ts';

/** The definition that a call's first two arguments name. */
function targetPlan(call: string, first: unknown, second: unknown): DataPlan {
  if (isId(first)) {
    // Not through `tryDataPlan`, which sees every kind of definition and so is slower.
    const plan = (second as Definition | null | undefined)?.[DATA];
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

export class DataAccess {
  readonly #guard: Guard;
  readonly #registry: Registry;
  readonly #known = new PlanTable<Access>();
  /** Each component's `get` by its `serial`, for use until a definition has a second version. */
  readonly #readers: (Access['get'] | undefined)[] = [];

  constructor(guard: Guard, registry: Registry) {
    this.#guard = guard;
    this.#registry = registry;
  }

  get(first: unknown, second: unknown): Record<string, FieldValue> | undefined {
    if (typeof first !== 'number' || this.#registry.edition !== 0) return this.#get(first, second);
    const plan = (second as Definition | null | undefined)?.[DATA];
    if (plan === undefined) return this.#get(first, second);
    const read = this.#readers[plan.serial] ?? this.#newReader(first, second);
    this.#guard.enter();
    const value = read(first);
    // What is found needs no check of its id.
    if (value === undefined) targetPlan('get', first, second);
    return value;
  }

  #newReader(id: number, component: unknown): Access['get'] {
    const plan = targetPlan('get', id, component);
    const access = this.#enter(plan);
    return (this.#readers[plan.serial] =
      access.quickGet ?? ((of) => (isId(of) ? access.get(of) : undefined)));
  }

  #get(first: unknown, second: unknown): Record<string, FieldValue> | undefined {
    const plan = this.#registry.current(targetPlan('get', first, second));
    const value = this.#enter(plan).get(targetId(first));
    return value && plan.kind === 'resource' ? copyBuffers(plan, value) : value;
  }

  getRange(resource: unknown, name: unknown, start: unknown, end: unknown): Column | undefined {
    const plan = this.#registry.current(dataPlan(resource, 'getRange', 'resource'));
    const buffers = plan.fields.filter(isBuffer);
    const field = buffers.find((buffer) => buffer.name === name);
    if (!field) {
      const choices = describeChoices(buffers.map((buffer) => buffer.name));
      const message = `${plan.name} has no buffer ${describe(name)}; it has ${choices}`;
      throw new PreceptError('unknown-field', message);
    }
    const bound = (label: string, given: unknown, least: number) => {
      const index = given as number;
      if (Number.isInteger(index) && index >= least && index <= field.length) return index;
      throw badArgument(
        'getRange',
        `${label} from ${withCommas(least)} to ${withCommas(field.length)}`,
        given,
      );
    };
    const from = bound('a start', start ?? 0, 0);
    const to = bound('an end', end ?? field.length, from);
    const elements = this.#enter(plan).get(NO_ENTITY)?.[field.name] as Column | undefined;
    return elements && new COLUMN_TYPES[field.element.storage](elements.subarray(from, to));
  }

  has(first: unknown, second: unknown): boolean {
    const plan = this.#registry.current(targetPlan('has', first, second));
    return this.#enter(plan).has(targetId(first));
  }

  set(first: unknown, second: unknown, third: unknown): void {
    const plan = this.#registry.current(targetPlan('set', first, second));
    checkWritable(plan);
    const id = targetId(first);
    if (this.#known.get(plan)?.trySet?.(id, third, this.#guard)) return;
    const update = encodeFields(plan, id === NO_ENTITY ? second : third);
    const engine = this.#guard.enter();
    checkTargets(engine, plan, update);
    const known = this.#known.get(plan);
    // A refused call must not claim the definition's name.
    const refused = !known && id !== NO_ENTITY && !engine.alive(id);
    if (refused || !(known ?? this.#register(engine, plan)).set(id, update))
      throw deadEntity(plan, id);
  }

  remove(first: unknown, second: unknown): boolean {
    const plan = this.#registry.current(targetPlan('remove', first, second));
    checkWritable(plan);
    return this.#enter(plan).remove(targetId(first));
  }

  #enter(plan: DataPlan): Access {
    const engine = this.#guard.enter();
    return this.#known.get(plan) ?? this.#register(engine, plan);
  }

  #register(engine: Engine, plan: DataPlan): Access {
    this.#registry.register(plan);
    const access = engine.access(plan);
    this.#known.set(plan, access);
    return access;
  }
}
