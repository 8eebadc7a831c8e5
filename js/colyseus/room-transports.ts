import { CloseCode, logger, Protocol, type Client, type Room } from '@colyseus/core';
import type { Receiver, Transport } from '../net/transport.ts';
import { closeReason, comesBackAfter, GOING_AWAY, MESSAGE, SERIALIZER } from './channel.ts';

/** One socket of a room's client. */
class ClientTransport implements Transport {
  /** Set once the server has ended it for good. */
  closed = false;
  readonly #room: Room;
  readonly #client: Client;
  #receiver: Receiver | undefined;
  #gone = false;
  /** A client answers a message with one acknowledgement at most. */
  #unanswered = 0;

  constructor(room: Room, client: Client) {
    this.#room = room;
    this.#client = client;
  }

  get queuedBytes(): number | undefined {
    return (this.#client.ref as { bufferedAmount?: number }).bufferedAmount;
  }

  listen(receiver: Receiver): void {
    this.#receiver = receiver;
  }

  send(bytes: Uint8Array): void {
    const patch = Buffer.allocUnsafe(1 + bytes.length);
    patch[0] = Protocol.ROOM_STATE_PATCH;
    patch.set(bytes, 1);
    this.#unanswered++;
    this.#client.raw(patch);
  }

  close(): void {
    this.closed = true;
    if (!this.#gone) this.#client.leave(CloseCode.CONSENTED);
  }

  abandon(): void {
    if (!this.#gone) this.#room.kickClient(this.#client.sessionId, CloseCode.MAY_TRY_RECONNECT);
  }

  receive(bytes: Uint8Array, isAnswer: boolean): void {
    // The transport's pings queue behind a large state, so any message counts as their answer.
    const socket = this.#client.ref as { pingCount?: number };
    if (socket.pingCount) socket.pingCount = 0;
    // `maxMessagesPerSecond` is for what the application sends.
    if (isAnswer && this.#unanswered > 0) {
      const counted = this.#client as { _numMessagesLastSecond?: number };
      counted._numMessagesLastSecond = (counted._numMessagesLastSecond ?? 0) - 1;
      this.#unanswered--;
    }
    this.#receiver?.data(bytes);
  }

  /** Colyseus has removed the client, and closes its socket. */
  removed(code: number | undefined, tell: boolean): void {
    if (this.#gone) return;
    this.#gone = true;
    if (!tell) return;
    if (comesBackAfter(code)) this.#receiver?.end();
    else this.#receiver?.dismiss?.(closeReason(code));
  }
}

export interface TransportListener {
  accept(transport: Transport, client: Client): void;
  /** Whether a client's message answers one that it was sent. */
  isAnswer(bytes: Uint8Array): boolean;
  /** How long a dropped client's seat is held. */
  readonly reconnectSeconds: number;
  /** Whether the whole room is closing, so that no client is to count as having left. */
  closing(): boolean;
}

/** Becomes a room's serializer, and gives a transport for each client that has joined or is back. */
export function openTransports(room: Room, listener: TransportListener): void {
  const transports = new WeakMap<Client, ClientTransport>();
  /** The session ids of the clients that have answered the server. Only their seats are held. */
  const answered = new Set<string>();

  room.onMessageBytes(MESSAGE, (client, bytes: Uint8Array) => {
    const isAnswer = listener.isAnswer(bytes);
    if (isAnswer) answered.add(client.sessionId);
    transports.get(client)?.receive(bytes, isAnswer);
  });
  room.setSerializer({
    id: SERIALIZER,
    reset() {},
    // Colyseus asks once a client has joined. Its real state follows its hello.
    getFullState(client) {
      if (client) {
        const transport = new ClientTransport(room, client);
        transports.set(client, transport);
        listener.accept(transport, client);
      }
      return Uint8Array.of(Protocol.ROOM_STATE);
    },
    // The server sends at its own rate.
    applyPatches: () => false,
  });
  // Colyseus ignores the serializer of a room without a state.
  room.state = {};

  const onDrop = room.onDrop?.bind(room);
  const onLeave = room.onLeave?.bind(room);
  const left = new WeakSet<Client>();

  const leave = async (client: Client, code?: number) => {
    transports.get(client)?.removed(code, !listener.closing());
    answered.delete(client.sessionId);
    if (left.has(client)) return;
    left.add(client);
    try {
      await onLeave?.(client, code);
    } catch (error) {
      // After an `onDrop`, Colyseus would let this end the process.
      logger.error(`onLeave of room ${room.roomId}:`, error);
    }
  };
  room.onLeave = leave;
  room.onDrop = async (client, code) => {
    const transport = transports.get(client);
    const holds =
      comesBackAfter(code) &&
      // A page that is reloaded has lost its token, and needs its seat free to join again.
      code !== GOING_AWAY &&
      answered.has(client.sessionId) &&
      !transport?.closed &&
      !listener.closing();
    transport?.removed(code, !listener.closing());
    if (holds) room.allowReconnection(client, listener.reconnectSeconds).catch(() => {});
    if (onDrop) await onDrop(client, code);
    // Only here does Colyseus wait for it before it disposes of the room.
    else if (!holds) await leave(client, code);
  };

  // A client may know of a drop first. Colyseus would make it wait until the old socket times out.
  const hasReservedSeat = room.hasReservedSeat.bind(room);
  room.hasReservedSeat = (sessionId, token) => {
    if (token && room.clients.get(sessionId)?.reconnectionToken === token) {
      room.kickClient(sessionId, CloseCode.MAY_TRY_RECONNECT);
    }
    return hasReservedSeat(sessionId, token);
  };
}
