import {
  isBuffer,
  type BufferPlan,
  type DataPlan,
  type Elements,
  type Stored,
} from '../../define/plan.ts';
import { hasHandle } from '../../define/values.ts';
import type {
  FeedSettings,
  StoredBatch,
  StoredFeed,
  StoredList,
  Watched,
} from '../interface/engine.ts';
import { ColumnBuffer } from './column-buffer.ts';
import type { Bridge } from './bridge.ts';
import { FeedHandle } from './feed-handle.ts';
import { copyColumn, ReplyReader, resolveColumns, type PackedList } from './packed.ts';

type Lists = Pick<StoredBatch, 'introduced' | 'components'>;

/** Leaves its lists in the core until they are asked for, since a sender only encodes them. */
class CoreBatch implements StoredBatch {
  readonly tick: number;
  readonly destroyed: Float64Array;
  readonly resources: StoredBatch['resources'];
  readonly events: StoredBatch['events'];
  readonly #copyLists: () => Lists;
  #lists: Lists | undefined;

  constructor(rest: Omit<StoredBatch, keyof Lists>, copyLists: () => Lists) {
    this.tick = rest.tick;
    this.destroyed = rest.destroyed;
    this.resources = rest.resources;
    this.events = rest.events;
    this.#copyLists = copyLists;
  }

  get introduced(): Lists['introduced'] {
    return this.lists().introduced;
  }

  get components(): Lists['components'] {
    return this.lists().components;
  }

  lists(): Lists {
    return (this.#lists ??= this.#copyLists());
  }
}

interface Contents {
  readonly watched: Watched;
  readonly longestReply: number;
  /** Whether the lists hold handles. Those may be freed before the batch is read, so the take copies them. */
  readonly hasHandles: boolean;
}

const contentsOf = (watched: Watched): Contents => ({
  watched,
  longestReply: Object.values(watched)
    .flat()
    .reduce((sum, plan) => sum + 8 + 2 * plan.fields.length, 5),
  hasHandles: watched.component.some(({ fields }) => fields.some(hasHandle)),
});

export class CoreFeed extends FeedHandle implements StoredFeed {
  /** What the feed watched at the last take. */
  #contents: Contents;
  readonly #open: Set<CoreFeed>;
  readonly #destroyedBuffer = new ColumnBuffer();
  readonly #listBuffer = new ColumnBuffer();
  #latest: CoreBatch | undefined;
  /** Each copies one buffer's changes in the latest batch, unless it has done so. */
  #bufferReaders: (() => Elements)[] = [];

  /** @param open the world's open feeds, among which this one stays until it is closed. */
  constructor(bridge: Bridge, open: Set<CoreFeed>, watched: Watched, settings: FeedSettings) {
    super(bridge, watched, settings);
    this.#contents = contentsOf(watched);
    this.#open = open.add(this);
  }

  take(watched: Watched): StoredBatch {
    const { channel, handles } = this.bridge;
    this.#latest = undefined;
    this.#bufferReaders = [];
    if (watched !== this.#contents.watched) this.#contents = contentsOf(watched);
    const { longestReply, hasHandles } = this.#contents;
    const result = channel.core._precept_take(channel.world, this.number, longestReply);
    const reply = new ReplyReader(channel, result);
    const tick = reply.number();
    const { ids } = reply.list();
    const resources = watched.resource.map((plan, at) => this.#readResource(reply, plan, at));
    const events = watched.event.map((plan) =>
      handles.decodeRecords(plan, reply.number(), reply.number()),
    );
    this.#destroyedBuffer.reset([ids]);
    const destroyed = this.#destroyedBuffer.keep(channel.heap, ids) as Float64Array;
    this.#latest = new CoreBatch({ tick, destroyed, resources, events }, this.#copyLists);
    if (hasHandles) this.#latest.lists();
    return this.#latest;
  }

  /** After this, the latest batch needs nothing of the core. */
  detachBatch(): void {
    this.#latest?.lists();
    for (const read of this.#bufferReaders) read();
  }

  override close(): void {
    this.detachBatch();
    super.close();
    this.#open.delete(this);
  }

  #readResource(reply: ReplyReader, plan: DataPlan, position: number): Stored[] | null | undefined {
    const [removed, changed] = [reply.number(), reply.number()];
    if (!changed) return removed ? null : undefined;
    return plan.fields.map((field, at) => {
      const value = reply.number();
      return isBuffer(field)
        ? this.#lazyChanges(field, position, at)
        : this.bridge.handles.decode(field, value);
    });
  }

  #lazyChanges(field: BufferPlan, position: number, at: number): Elements {
    let copied: Elements | undefined;
    const read = () => (copied ??= this.#copyChanges(field, position, at));
    this.#bufferReaders.push(read);
    return {
      get values() {
        return read().values;
      },
      get indices() {
        return read().indices;
      },
    };
  }

  #copyChanges({ element }: BufferPlan, position: number, field: number): Elements {
    const { channel } = this.bridge;
    const { core, world, heap } = channel;
    try {
      const result = core._precept_buffer_changes(world, this.number, position, field);
      const reply = new ReplyReader(channel, result);
      const [count, indices, values] = [reply.number(), reply.number(), reply.number()];
      return {
        indices:
          indices === 0
            ? undefined
            : (copyColumn(heap, { storage: 'u32', address: indices, count }) as Uint32Array),
        values: copyColumn(heap, { storage: element.storage, address: values, count }),
      };
    } finally {
      core._precept_resize_scratch(world, 0);
    }
  }

  readonly #copyLists = (): Lists => {
    const { channel } = this.bridge;
    const result = channel.core._precept_batch_lists(channel.world, this.number);
    const reply = new ReplyReader(channel, result);
    const introduced = reply.list();
    const { component: plans } = this.#contents.watched;
    const lists = plans.map(({ fields }) => [
      reply.list(fields),
      reply.list(fields),
      reply.list(),
      reply.list(),
    ]);
    this.#listBuffer.reset(
      [introduced, ...lists.flat()].flatMap(({ ids, fields }) => [ids, ...fields]),
    );
    const components = lists.map(([added, changed, removed, renewed], index) => ({
      added: this.#keepList(plans[index], added),
      changed: this.#keepList(plans[index], changed),
      removed: this.#keepIds(removed),
      renewed: this.#keepIds(renewed),
    }));
    return { introduced: this.#keepIds(introduced), components };
  };

  #keepIds(list: PackedList): Float64Array {
    return this.#listBuffer.keep(this.bridge.channel.heap, list.ids) as Float64Array;
  }

  #keepList(component: DataPlan, list: PackedList): StoredList {
    const { channel, handles } = this.bridge;
    const entities = this.#keepIds(list);
    const copies = list.fields.map((field) => this.#listBuffer.keep(channel.heap, field));
    return { entities, columns: resolveColumns(handles, component, copies) };
  }
}
