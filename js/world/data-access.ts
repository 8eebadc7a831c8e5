/** `get`, `has`, `set` and `remove`, each of which takes an id and a component, or a resource. */

import { NO_ENTITY } from '../core/bindings.ts';
import { dataPlan, tryDataPlan } from '../define/data.ts';
import { TIME_PLAN, type DataPlan } from '../define/plan.ts';
import { decodeFields, encodeFields, type FieldValue } from '../define/values.ts';
import { PreceptError } from '../errors.ts';
import type { Channel } from './channel.ts';
import { badArgument } from './options.ts';
import type { Registry } from './registry.ts';

const isId = (value: unknown): value is number =>
  Number.isSafeInteger(value) && (value as number) > 0;

export function checkId(call: string, id: unknown): number {
  if (isId(id)) return id;
  throw badArgument(call, 'an entity id, which is a positive whole number', id);
}

/** The definition that a call's first two arguments name. */
function targetPlan(call: string, first: unknown, second: unknown): DataPlan {
  if (isId(first)) return dataPlan(second, call, 'component');
  const plan = tryDataPlan(first);
  if (plan?.kind === 'resource') return plan;
  throw badArgument(call, 'an entity id and a component, or a resource', first);
}

const targetId = (first: unknown) => (typeof first === 'number' ? first : NO_ENTITY);

function checkWritable(plan: DataPlan): void {
  if (plan === TIME_PLAN) throw new PreceptError('invalid-argument', 'only tick() changes Time');
}

export class DataAccess {
  readonly #channel: Channel;
  readonly #registry: Registry;

  constructor(channel: Channel, registry: Registry) {
    this.#channel = channel;
    this.#registry = registry;
  }

  get(first: unknown, second: unknown): Record<string, FieldValue> | undefined {
    const plan = targetPlan('get', first, second);
    const channel = this.#channel;
    const world = channel.enter();
    const number = this.#registry.numberOf(plan);
    const result = channel.core._precept_get(world, targetId(first), number, plan.fields.length);
    if (result === 0) return undefined;
    const start = channel.reply(result);
    return decodeFields(plan, channel.heap.doubles, start);
  }

  has(first: unknown, second: unknown): boolean {
    const plan = targetPlan('has', first, second);
    const channel = this.#channel;
    const world = channel.enter();
    const number = this.#registry.numberOf(plan);
    return channel.check(channel.core._precept_has(world, targetId(first), number)) === 1;
  }

  set(first: unknown, second: unknown, third: unknown): void {
    const plan = targetPlan('set', first, second);
    checkWritable(plan);
    const id = targetId(first);
    const stored = encodeFields(plan, id === NO_ENTITY ? second : third);
    const channel = this.#channel;
    const world = channel.enter();
    // Asked here, since a refused call must not register its component.
    if (id !== NO_ENTITY && !channel.core._precept_alive(world, id)) {
      throw new PreceptError(
        'dead-entity',
        `cannot set ${plan.name}: entity ${String(id)} is dead`,
      );
    }
    const number = this.#registry.numberOf(plan);

    let index = channel.request(2 * stored.length);
    const { doubles } = channel.heap;
    let given = 0;
    for (let field = 0; field < stored.length; field++) {
      const value = stored[field];
      if (value === undefined) continue;
      doubles[index++] = field;
      doubles[index++] = value;
      given++;
    }
    channel.check(channel.core._precept_set(world, id, number, given));
  }

  remove(first: unknown, second: unknown): boolean {
    const plan = targetPlan('remove', first, second);
    checkWritable(plan);
    const channel = this.#channel;
    const world = channel.enter();
    const number = this.#registry.numberOf(plan);
    return channel.check(channel.core._precept_remove(world, targetId(first), number)) === 1;
  }
}
