import type { DataPlan, Stored } from '../define/plan.ts';
import type { Column } from '../define/values.ts';
import type {
  BoundsPlan,
  FeedSettings,
  StoredBatch,
  StoredFeed,
  StoredList,
  Watched,
} from '../world/engine.ts';
import { DOUBLE_BYTES } from './channel.ts';
import type { Link } from './link.ts';
import {
  columnDoubles,
  copyColumn,
  ReplyReader,
  resolveColumns,
  type PackedColumn,
  type PackedList,
} from './packed.ts';

/** Headroom, so that batches that grow a little each time do not each need a new buffer. */
const BUFFER_GROWTH = 1.25;

const bytesOf = ({ storage, count }: PackedColumn) => columnDoubles(storage, count) * DOUBLE_BYTES;

const boundsRequest = ({ radius, axes }: BoundsPlan) => [
  radius,
  axes.length,
  ...axes.flatMap(({ field, min, max }) => [field, min, max]),
];

export class CoreFeed implements StoredFeed {
  readonly #link: Link;
  readonly #components: readonly DataPlan[];
  readonly #resources: readonly DataPlan[];
  readonly #events: readonly DataPlan[];
  readonly #longestReply: number;
  readonly #number: number;
  /** Holds every typed array of the latest batch, in its first `#usedBytes`. */
  #buffer = new ArrayBuffer(0);
  #usedBytes = 0;

  constructor(
    link: Link,
    { component: components, resource: resources, event: events }: Watched,
    { where, encodes }: FeedSettings,
  ) {
    const { channel, definitions } = link;
    const lists = [components, resources, events];
    this.#link = link;
    this.#components = components;
    this.#resources = resources;
    this.#events = events;
    this.#longestReply = lists.flat().reduce((sum, plan) => sum + 6 + 2 * plan.fields.length, 5);
    const region = where?.region;
    const parts = [
      where && definitions.filter(where.filter),
      region && [definitions.of(region.component).number, ...boundsRequest(region.bounds)],
      region?.always && definitions.filter(region.always),
    ].filter((part) => part !== undefined);
    channel.send([...lists.map((plans) => definitions.list(plans)), ...parts].flat());
    this.#number = channel.check(channel.core._precept_watch(channel.world, parts.length, encodes));
  }

  take(): StoredBatch {
    const { channel, handles } = this.#link;
    const result = channel.core._precept_take(channel.world, this.#number, this.#longestReply);
    const reply = new ReplyReader(channel, result);
    const tick = reply.number();
    const [introduced, destroyed] = [reply.list(), reply.list()];
    const lists = this.#components.map(({ fields }) => [
      reply.list(fields),
      reply.list(fields),
      reply.list(),
    ]);
    const resources = this.#resources.map((plan) => this.#readResource(reply, plan));
    const events = this.#events.map((plan) =>
      handles.decodeRecords(plan, reply.number(), reply.number()),
    );

    this.#makeRoom([introduced, destroyed, ...lists.flat()]);
    const components = lists.map(([added, changed, removed], index) => ({
      added: this.#keepList(this.#components[index], added),
      changed: this.#keepList(this.#components[index], changed),
      removed: this.#keepIds(removed),
    }));
    return {
      tick,
      introduced: this.#keepIds(introduced),
      destroyed: this.#keepIds(destroyed),
      components,
      resources,
      events,
    };
  }

  move(bounds: BoundsPlan): void {
    const { channel } = this.#link;
    channel.send(boundsRequest(bounds));
    channel.check(channel.core._precept_move_region(channel.world, this.#number));
  }

  encode(state: boolean): Uint8Array<ArrayBuffer> {
    const { channel } = this.#link;
    return new ReplyReader(
      channel,
      channel.core._precept_encode(channel.world, this.#number, state),
    ).bytes();
  }

  close(): void {
    const { channel } = this.#link;
    channel.check(channel.core._precept_close(channel.world, this.#number));
  }

  #readResource(reply: ReplyReader, plan: DataPlan): Stored[] | null | undefined {
    const [removed, changed] = [reply.number(), reply.number()];
    if (!changed) return removed ? null : undefined;
    return plan.fields.map((field) => this.#link.handles.decode(field, reply.number()));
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
    const column = copyColumn(this.#link.channel.heap, source, this.#buffer, this.#usedBytes);
    this.#usedBytes += bytesOf(source);
    return column;
  }

  #keepIds(list: PackedList): Float64Array {
    return this.#keep(list.ids) as Float64Array;
  }

  #keepList(component: DataPlan, list: PackedList): StoredList {
    const entities = this.#keepIds(list);
    const copies = list.fields.map((field) => this.#keep(field));
    return { entities, columns: resolveColumns(this.#link.handles, component, copies) };
  }
}
