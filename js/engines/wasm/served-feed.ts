import type { Addressing, Ownership, ServedFeed, Watched, WherePlan } from '../interface/engine.ts';
import type { Bridge } from './bridge.ts';
import { FeedHandle } from './feed-handle.ts';
import { ReplyReader } from './packed.ts';

export class CoreServedFeed extends FeedHandle implements ServedFeed {
  constructor(bridge: Bridge, watched: Watched, where?: WherePlan, ownership?: Ownership) {
    super(bridge, watched, { where, encodes: true, forClients: true, ownership });
  }

  advance(): number {
    const { channel } = this.bridge;
    return channel.check(channel.core._precept_advance(channel.world, this.number));
  }

  encodeRecords(
    client: string,
    view: CoreServedFeed,
    addressings: readonly Addressing[],
  ): Uint8Array | undefined {
    const { channel, definitions, handles } = this.bridge;
    const name = addressings.length > 0 ? handles.encode(client) : 0;
    const request = [addressings.length];
    for (const { event, field } of addressings) request.push(definitions.of(event).number, field);
    channel.send(request);
    const result = channel.core._precept_encode_records(
      channel.world,
      this.number,
      name,
      view.number,
    );
    return result === 0 ? undefined : new ReplyReader(channel, result).bytes();
  }
}
