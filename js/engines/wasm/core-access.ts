import { isBuffer, type DataPlan } from '../../define/plan.ts';
import { decodeFields, type FieldValue } from '../../define/values.ts';
import type { Access, Update } from '../interface/engine.ts';
import { writeBuffer } from './buffers.ts';
import type { Channel } from './channel.ts';
import type { Defined } from './definitions.ts';
import type { Handles } from './handles.ts';
import type { Bridge } from './bridge.ts';

/** A resource, through calls into the core. `set` and `remove` serve a component too. */
export class CoreAccess implements Access {
  readonly #channel: Channel;
  readonly #handles: Handles;
  readonly #data: DataPlan;
  readonly #defined: Defined;
  readonly #hasBuffers: boolean;

  constructor({ channel, handles, definitions }: Bridge, data: DataPlan) {
    this.#channel = channel;
    this.#handles = handles;
    this.#data = data;
    this.#defined = definitions.of(data);
    this.#hasBuffers = data.fields.some(isBuffer);
  }

  has(): boolean {
    const { core, world } = this.#channel;
    return core._precept_has_resource(world, this.#defined.number) === 1;
  }

  get(): Record<string, FieldValue> | undefined {
    const data = this.#data;
    const start = this.#read();
    if (start === undefined) return undefined;
    const { doubles } = this.#channel.heap;
    return this.#defined.hasHandles || this.#hasBuffers
      ? decodeFields(data, this.#handles.decodeAll(data, doubles, start))
      : decodeFields(data, doubles, start);
  }

  set(id: number, update: Update): boolean {
    if (!this.#hasBuffers) return this.#setFields(id, update);
    const { core, world, heap } = this.#channel;
    const { fields } = this.#data;
    // This makes room for the reply, so that nothing can fail once a field is set.
    this.#read();
    this.#setFields(
      id,
      fields.map((field, at) => (isBuffer(field) ? undefined : update[at])),
    );
    const start = this.#read() as number;
    fields.forEach((field, at) => {
      const given = update[at];
      if (!isBuffer(field) || given === undefined) return;
      if (!writeBuffer(heap, field, heap.doubles[start + at], given)) return;
      core._precept_touch_resource(world, this.#defined.number);
    });
    return true;
  }

  /** Where the resource's fields are in `heap.doubles`, unless it is absent. */
  #read(): number | undefined {
    const { core, world } = this.#channel;
    const result = core._precept_get_resource(
      world,
      this.#defined.number,
      this.#data.fields.length,
    );
    return result === 0 ? undefined : this.#channel.reply(result);
  }

  #setFields(id: number, update: Update): boolean {
    const channel = this.#channel;
    const { number, hasHandles } = this.#defined;
    const values = hasHandles ? this.#handles.encodeAll(update) : update;
    let index = channel.request(2 * values.length);
    const { doubles, words } = channel.heap;
    let given = 0;
    for (let field = 0; field < values.length; field++) {
      const value = values[field];
      if (value === undefined) continue;
      words[2 * index++] = field;
      doubles[index++] = value as number;
      given++;
    }
    return channel.check(channel.core._precept_set(channel.world, id, number, given)) === 1;
  }

  remove(id: number): boolean {
    const { core, world } = this.#channel;
    return this.#channel.check(core._precept_remove(world, id, this.#defined.number)) === 1;
  }
}
