import { dataPlan } from '../define/data.ts';
import type { DataPlan } from '../define/plan.ts';
import { decodeFields, type Column } from '../define/values.ts';
import { PreceptError } from '../errors.ts';
import type { Batch, Feed } from './batch.ts';
import { DOUBLE_BYTES, type Channel } from './channel.ts';
import { badArgument } from './options.ts';
import {
  columnDoubles,
  copyColumn,
  ReplyReader,
  type PackedColumn,
  type PackedList,
} from './packed.ts';
import type { Registry } from './registry.ts';

/** Headroom, so that batches that grow a little each time do not each need a new buffer. */
const BUFFER_GROWTH = 1.25;

const bytesOf = ({ storage, count }: PackedColumn) => columnDoubles(storage, count) * DOUBLE_BYTES;

export class CoreFeed implements Feed {
  readonly #channel: Channel;
  readonly #components: readonly DataPlan[];
  readonly #resources: readonly DataPlan[];
  readonly #longestReply: number;
  #number: number | undefined;
  #takes = 0;
  /** Holds every array of the latest batch, in its first `#usedBytes`. */
  #buffer = new ArrayBuffer(0);
  #usedBytes = 0;

  constructor(channel: Channel, registry: Registry, definitions: unknown) {
    if (!Array.isArray(definitions)) {
      throw badArgument('watch', 'an array of components and resources', definitions);
    }
    const plans = [...new Set(Array.from(definitions, (item) => dataPlan(item, 'watch')))];
    this.#channel = channel;
    this.#components = plans.filter((plan) => plan.kind === 'component');
    this.#resources = plans.filter((plan) => plan.kind === 'resource');
    this.#longestReply = plans.reduce((length, plan) => length + 6 + 2 * plan.fields.length, 3);

    const world = channel.enter();
    registry.numbersOf(plans);
    const list = (items: readonly DataPlan[]) => [items.length, ...registry.numbersOf(items)];
    channel.send([...list(this.#components), ...list(this.#resources)]);
    this.#number = channel.check(channel.core._precept_watch(world));
  }

  take(): Batch {
    const channel = this.#channel;
    const world = channel.enter();
    if (this.#number === undefined) throw new PreceptError('disposed', 'the feed is closed');
    const start = channel.reply(
      channel.core._precept_take(world, this.#number, this.#longestReply),
    );
    const take = ++this.#takes;

    const reply = new ReplyReader(channel.heap, start);
    const tick = reply.number();
    const destroyed = reply.list();
    const components = this.#components.map((plan) => ({
      plan,
      lists: [reply.list(plan.fields), reply.list(plan.fields), reply.list()] as const,
    }));
    const changes = new Map<DataPlan, unknown>(
      this.#resources.map((plan) => [plan, readResource(reply, plan)]),
    );

    this.#makeRoom([destroyed, ...components.flatMap(({ lists }) => lists)]);
    for (const { plan, lists } of components) {
      const [added, changed, removed] = lists;
      changes.set(plan, {
        added: this.#keepList(added),
        changed: this.#keepList(changed),
        removed: this.#keep(removed.ids),
      });
    }

    const of = (definition: unknown) => {
      const plan = dataPlan(definition, 'of');
      if (take !== this.#takes) {
        throw new PreceptError('disposed', "a batch is valid only until its feed's next take");
      }
      if (changes.has(plan)) return changes.get(plan);
      throw new PreceptError(
        'invalid-argument',
        `of() takes a definition that the feed watches; add ${plan.name} to watch()`,
      );
    };
    return { tick, destroyed: this.#keep(destroyed.ids), of } as Batch;
  }

  close(): void {
    const channel = this.#channel;
    if (this.#number !== undefined && !channel.disposed) {
      channel.check(channel.core._precept_close(channel.enter(), this.#number));
    }
    this.#number = undefined;
    this.#buffer = new ArrayBuffer(0);
  }

  #makeRoom(lists: readonly PackedList[]): void {
    const columns = lists.flatMap(({ ids, fields }) => [ids, ...fields]);
    const bytes = columns.reduce((sum, column) => sum + bytesOf(column), 0);
    // A buffer that the caller has transferred has no bytes, and cannot be viewed at all.
    if (bytes >= this.#buffer.byteLength) {
      this.#buffer = new ArrayBuffer(Math.ceil(bytes * BUFFER_GROWTH) + 1);
    }
    this.#usedBytes = 0;
  }

  #keep(source: PackedColumn): Column {
    const column = copyColumn(this.#channel.heap, source, this.#buffer, this.#usedBytes);
    this.#usedBytes += bytesOf(source);
    return column;
  }

  #keepList({ ids, fields }: PackedList) {
    return {
      entities: this.#keep(ids),
      fields: Object.fromEntries(fields.map((field) => [field.name, this.#keep(field)])),
    };
  }
}

function readResource(reply: ReplyReader, plan: DataPlan) {
  const [removed, changed] = [reply.number(), reply.number()];
  if (!changed) return removed ? null : undefined;
  const stored = plan.fields.map(() => reply.number());
  return decodeFields(plan, stored);
}
