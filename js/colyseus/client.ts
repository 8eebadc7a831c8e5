import { registerSerializer, type Room } from '@colyseus/sdk';
import type { Receiver, Transport } from '../net/transport.ts';
import { badArgument } from '../world/options.ts';
import { MESSAGE, SERIALIZER } from './channel.ts';

/** Hands a room's patches on. The server says nothing before the client has listened and spoken. */
class Relay {
  receiver: Receiver | undefined;

  patch(bytes: Uint8Array, { offset }: { offset: number }): void {
    this.receiver?.data(bytes.subarray(offset));
  }

  setState(): void {}
  getState(): void {}
  teardown(): void {}
}

/**
 * A transport through the room that `join` joins, which must host a world. Use it as a client's
 * `connect`: `() => joinRoom(() => sdk.joinOrCreate('arena'))`.
 */
export async function joinRoom(join: () => Promise<Room>): Promise<Transport> {
  if (typeof join !== 'function') throw badArgument('joinRoom', 'a function that joins', join);
  registerSerializer(SERIALIZER, Relay);
  const room = await join();
  // The client reconnects by itself, which also works when the room's process has gone.
  room.reconnection.enabled = false;
  const relay: unknown = room.serializer;
  if (!(relay instanceof Relay)) {
    room.connection.close();
    throw badArgument('joinRoom', 'a room that has called hostWorld()', room.name);
  }
  return {
    listen(receiver) {
      relay.receiver = receiver;
      room.onLeave(() => receiver.end());
    },
    send: (bytes) => room.sendBytes(MESSAGE, bytes),
    close() {
      if (room.connection.isOpen) void room.leave();
    },
  };
}
