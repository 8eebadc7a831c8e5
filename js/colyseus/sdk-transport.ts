import type { Room } from '@colyseus/sdk';
import type { Receiver, Transport } from '../net/transport.ts';
import { closeReason, comesBackAfter, MAY_TRY_RECONNECT, MESSAGE } from './channel.ts';
import { forReturningClient } from './join-errors.ts';

/** A process that takes longer to answer may be gone, so the matchmaker is asked. */
const RESUME_MILLISECONDS = 3000;

/** Hands a room's patches on. The server says nothing before the client has listened and spoken. */
export class ByteSerializer {
  receiver: Receiver | undefined;

  patch(bytes: Uint8Array, { offset }: { offset: number }): void {
    this.receiver?.data(bytes.subarray(offset));
  }

  setState(): void {}
  getState(): void {}
  teardown(): void {}
}

/**
 * A client's transport over the SDK's `Room`, across sockets. It goes back by Colyseus's reconnection token, which
 * opens a room that is locked or full, and keeps the SDK's `Room` with the user's handlers on it.
 */
export class SdkTransport implements Transport {
  readonly #room: Room;
  readonly #serializer: ByteSerializer;
  #state: 'open' | 'dropped' | 'left';
  /** Hears the outcome of the `resume` under way. */
  #resumed: ((back: boolean) => void) | undefined;
  #reconnections = 0;

  constructor(room: Room, serializer: ByteSerializer) {
    this.#room = room;
    this.#serializer = serializer;
    this.#state = room.connection.isOpen ? 'open' : 'left';
    // The SDK would either retry on its own timers, at a process that may be gone, or discard the room.
    Object.assign(room, { handleReconnection() {} });
    room.onReconnect(() => this.#resumed?.(true));
    room.onError(() => this.#resumed?.(false));
    room.onDrop(() => this.#ended('dropped')?.end());
    room.onLeave((code, reason) => {
      const receiver = this.#ended('left');
      if (comesBackAfter(code)) receiver?.end();
      else receiver?.dismiss?.(reason || closeReason(code));
    });
  }

  listen(receiver: Receiver): void {
    if (this.#state === 'open') this.#serializer.receiver = receiver;
    else receiver.end();
  }

  send(bytes: Uint8Array): void {
    if (this.#room.connection.isOpen) this.#room.sendBytes(MESSAGE, bytes);
  }

  close(): void {
    this.#serializer.receiver = undefined;
    if (this.#room.connection.isOpen) void this.#room.leave();
  }

  abandon(): void {
    this.#serializer.receiver = undefined;
    if (this.#state !== 'open') return;
    const { connection } = this.#room;
    // The next socket shares its handlers, and those of `ws` deliver messages while they close.
    const { ws } = connection.transport as { ws?: { onmessage: unknown } };
    if (ws) ws.onmessage = null;
    connection.close(MAY_TRY_RECONNECT);
  }

  async reconnect(connect: () => Transport | PromiseLike<Transport>): Promise<Transport> {
    const reconnection = ++this.#reconnections;
    if (await this.#resume()) return this;
    let other: Transport;
    try {
      other = await connect();
    } catch (error) {
      throw forReturningClient(error);
    }
    if (reconnection !== this.#reconnections) return other;
    // If the network came back only now, the matchmaker may have passed over a room that is locked.
    if (await this.#resume()) {
      other.close();
      return this;
    }
    if (this.#state === 'dropped') this.#room.onLeave.invoke(MAY_TRY_RECONNECT);
    return other;
  }

  /** Gives `false` if the room does not answer, or has no seat for this client any more. */
  #resume(): Promise<boolean> {
    this.#resumed?.(false);
    if (this.#state === 'left') return Promise.resolve(false);
    return new Promise((resolve) => {
      const timer = setTimeout(() => this.#resumed?.(false), RESUME_MILLISECONDS);
      this.#resumed = (back) => {
        this.#resumed = undefined;
        clearTimeout(timer);
        if (!back) this.abandon();
        resolve(back);
      };
      this.#state = 'open';
      const [, reconnectionToken] = this.#room.reconnectionToken.split(':');
      this.#room.connection.reconnect({ reconnectionToken, skipHandshake: true });
    });
  }

  /** Gives the receiver that has yet to hear of it. */
  #ended(state: 'dropped' | 'left'): Receiver | undefined {
    const { receiver } = this.#serializer;
    this.#serializer.receiver = undefined;
    if (this.#state !== 'left') this.#state = state;
    this.#resumed?.(false);
    return receiver;
  }
}
