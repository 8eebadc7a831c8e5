import type { Address } from './core/bindings.ts';
import type { DataPlan } from '../../define/plan.ts';
import type {
  BoundsPlan,
  Filter,
  Matches,
  MatchTracker,
  SortKey,
  StoredColumn,
} from '../interface/engine.ts';
import type { Bridge } from './bridge.ts';
import { boundsRequest } from './feed-handle.ts';
import { readColumns, ReplyReader } from './packed.ts';

const NO_DIFFERENCE = { exited: [], entered: [] } as const;
const NO_COLUMNS = -1;

export class CoreMatches implements Matches {
  readonly #bridge: Bridge;
  readonly #filter: readonly number[];

  constructor(bridge: Bridge, filter: Filter) {
    this.#bridge = bridge;
    this.#filter = bridge.definitions.filter(filter);
  }

  count(): number {
    const { channel } = this.#bridge;
    return channel.check(channel.core._precept_count(this.#sendFilter()));
  }

  includes(id: number): boolean {
    const { channel } = this.#bridge;
    return channel.check(channel.core._precept_matches(this.#sendFilter(), id)) === 1;
  }

  entities(): Float64Array {
    const { channel } = this.#bridge;
    return new ReplyReader(channel, channel.core._precept_entities(this.#sendFilter())).ids();
  }

  someEntities(skipped: number, most: number): Float64Array {
    const { channel } = this.#bridge;
    const result = channel.core._precept_some_entities(this.#sendFilter(), skipped, most);
    return new ReplyReader(channel, result).ids();
  }

  chunks(): Iterable<Float64Array> {
    const { channel, loops } = this.#bridge;
    return loops.chunks((first, mostBlocks) => {
      const result = channel.core._precept_entities_from(this.#sendFilter(), first, mostBlocks);
      const reply = new ReplyReader(channel, result);
      return { next: reply.number(), ids: reply.ids() };
    });
  }

  columns(component: DataPlan): StoredColumn[] {
    const { channel, definitions } = this.#bridge;
    const { number } = definitions.of(component);
    return readColumns(
      this.#bridge,
      component,
      channel.core._precept_columns(this.#sendFilter(), number),
    );
  }

  sortedEntities(keys: readonly SortKey[]): Float64Array {
    return new ReplyReader(this.#bridge.channel, this.#sort(keys, NO_COLUMNS)).ids();
  }

  sortedColumns(keys: readonly SortKey[], component: DataPlan): StoredColumn[] {
    const { number } = this.#bridge.definitions.of(component);
    return readColumns(this.#bridge, component, this.#sort(keys, number));
  }

  search(component: DataPlan, bounds: BoundsPlan, nearestFirst: boolean): Float64Array {
    const { channel, definitions } = this.#bridge;
    channel.send([...this.#filter, definitions.of(component).number, ...boundsRequest(bounds)]);
    return new ReplyReader(
      channel,
      channel.core._precept_search(channel.world, nearestFirst),
    ).ids();
  }

  track(): MatchTracker {
    const { channel } = this.#bridge;
    const { core, world } = channel;
    const subscription = channel.check(core._precept_subscribe(this.#sendFilter()));
    return {
      take() {
        const result = core._precept_take_matches(world, subscription);
        if (result === 0) return NO_DIFFERENCE;
        const reply = new ReplyReader(channel, result);
        return { exited: reply.ids(), entered: reply.ids() };
      },
      close() {
        channel.check(core._precept_unsubscribe(channel.world, subscription));
      },
    };
  }

  #sort(keys: readonly SortKey[], columnsOf: number): Address {
    const { channel, definitions } = this.#bridge;
    const request = keys.flatMap(({ component, field, descending }) => [
      definitions.of(component).number,
      field,
      Number(descending),
    ]);
    channel.send([...this.#filter, keys.length, ...request]);
    return channel.core._precept_sorted(channel.world, columnsOf);
  }

  #sendFilter(): Address {
    const { channel } = this.#bridge;
    channel.send(this.#filter);
    return channel.world;
  }
}
