import type { BoundsPlan, FeedSettings, Ownership, Watched } from '../interface/engine.ts';
import type { Bridge } from './bridge.ts';
import { ReplyReader } from './packed.ts';

export function boundsRequest({ radius, axes }: BoundsPlan): number[] {
  const request = [radius, axes.length];
  for (const { field, min, max } of axes) request.push(field, min, max);
  return request;
}

interface Settings extends FeedSettings {
  readonly forClients?: boolean;
  readonly ownership?: Ownership | undefined;
}

/** One of the core's feeds, with the calls that do not read its batches. */
export class FeedHandle {
  protected readonly bridge: Bridge;
  protected readonly number: number;

  constructor(
    bridge: Bridge,
    watched: Watched,
    { where, encodes, forClients = false, ownership }: Settings,
  ) {
    const { channel, definitions, handles } = bridge;
    const lists = [watched.component, watched.resource, watched.event].map((plans) =>
      definitions.list(plans),
    );
    const region = where?.region;
    const parts = [
      where && definitions.filter(where.filter),
      region && [definitions.of(region.component).number, ...boundsRequest(region.bounds)],
      region?.always && definitions.filter(region.always),
    ].filter((part) => part !== undefined);
    if (ownership) handles.sweep();
    const owner = ownership
      ? [
          handles.encode(ownership.client),
          definitions.of(ownership.component).number,
          ownership.property,
          ...definitions.list(ownership.privateComponents),
        ]
      : [0];
    channel.send([...lists, owner, ...parts].flat());
    this.bridge = bridge;
    this.number = channel.check(
      channel.core._precept_watch(channel.world, parts.length, encodes, forClients),
    );
  }

  move(bounds: BoundsPlan): void {
    const { channel } = this.bridge;
    channel.send(boundsRequest(bounds));
    channel.check(channel.core._precept_move_region(channel.world, this.number));
  }

  encode(state: boolean): Uint8Array<ArrayBuffer> {
    const { channel } = this.bridge;
    return new ReplyReader(
      channel,
      channel.core._precept_encode(channel.world, this.number, state),
    ).bytes();
  }

  close(): void {
    const { channel } = this.bridge;
    channel.check(channel.core._precept_close(channel.world, this.number));
  }
}
