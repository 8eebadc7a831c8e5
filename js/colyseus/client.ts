import { registerSerializer, type Room } from '@colyseus/sdk';
import type { Transport } from '../net/transport.ts';
import { badArgument } from '../world/arguments.ts';
import { SERIALIZER } from './channel.ts';
import { asRefusal } from './join-errors.ts';
import { ByteSerializer, SdkTransport } from './sdk-transport.ts';

/**
 * A transport through the room that `join` joins, which must host a world or a relay. Use it as a client's
 * `connect`: `() => joinRoom(() => sdk.joinOrCreate('arena'))`. After a drop the client goes back to
 * its seat in the same room, and `join` is called again only if that fails.
 */
export async function joinRoom(join: () => PromiseLike<Room>): Promise<Transport> {
  if (typeof join !== 'function') throw badArgument('joinRoom', 'a function that joins', join);
  registerSerializer(SERIALIZER, ByteSerializer);
  let room: Room;
  try {
    room = await join();
  } catch (error) {
    throw asRefusal(error) ?? error;
  }
  const serializer: unknown = room.serializer;
  if (serializer instanceof ByteSerializer) return new SdkTransport(room, serializer);
  void room.leave();
  throw badArgument('joinRoom', 'a room that has called hostWorld() or hostRelay()', room.name);
}
