import { CloseCode, Protocol, type Client, type Room } from '@colyseus/core';
import type { Receiver, Transport } from '../net/transport.ts';
import { MESSAGE, SERIALIZER } from './channel.ts';

/** Becomes a room's serializer, and gives a transport for each client that has joined. */
export function openTransports(
  room: Room,
  accept: (transport: Transport, client: Client) => void,
): void {
  const receivers = new WeakMap<object, Receiver>();
  /** So that bytes which go to many clients are copied once. */
  const patches = new WeakMap<Uint8Array, Uint8Array>();

  function patchOf(bytes: Uint8Array): Uint8Array {
    let patch = patches.get(bytes);
    if (patch === undefined) {
      patches.set(bytes, (patch = new Uint8Array(1 + bytes.length)));
      patch[0] = Protocol.ROOM_STATE_PATCH;
      patch.set(bytes, 1);
    }
    return patch;
  }

  const transportOf = (client: Client): Transport => ({
    listen(receiver) {
      receivers.set(client, receiver);
      client.ref.once('close', () => receiver.end());
    },
    send: (bytes) => client.raw(patchOf(bytes)),
    close: () => client.leave(CloseCode.CONSENTED),
    get queuedBytes() {
      return (client.ref as { bufferedAmount?: number }).bufferedAmount;
    },
  });

  room.onMessageBytes(MESSAGE, (client, bytes: Uint8Array) => receivers.get(client)?.data(bytes));
  room.setSerializer({
    id: SERIALIZER,
    reset() {},
    // Colyseus asks once a client has joined. Its real state follows its hello.
    getFullState(client) {
      if (client) accept(transportOf(client), client);
      return Uint8Array.of(Protocol.ROOM_STATE);
    },
    // The server sends at its own rate.
    applyPatches: () => false,
  });
  // Colyseus ignores the serializer of a room without a state.
  room.state = {};
}
