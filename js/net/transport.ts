import { badArgument } from '../world/arguments.ts';

/** What a transport tells its user. */
export interface Receiver {
  /** The next bytes, in pieces of any size. They are not kept after the call. */
  data(bytes: Uint8Array): void;
  /** The connection has gone. The client will try another. */
  end(): void;
  /** In place of `end`: the connection was ended on purpose, and the client is not to come back. */
  dismiss?(reason: string): void;
}

/** One end of a connection that delivers bytes in order until it ends. */
export interface Transport {
  /** Called once, before any `send`. */
  listen(receiver: Receiver): void;
  /** The bytes never change, so they need no copy. */
  send(bytes: Uint8Array<ArrayBuffer>): void;
  /** Ends the connection after what has been sent. */
  close(): void;
  /** Called in place of `close` for a connection that has failed, when the client may come back. */
  abandon?(): void;
  /**
   * For a transport with a way back of its own. Once it is lost, a client calls this in place of its
   * `connect`, which is given to fall back on.
   */
  reconnect?(connect: () => Transport | PromiseLike<Transport>): PromiseLike<Transport>;
  /** The bytes that were sent but have not yet left this process, if the transport knows. */
  readonly queuedBytes?: number | undefined;
}

/** What browsers' WebSockets and those of `ws` have in common. */
export interface WebSocketLike {
  binaryType: string;
  readonly readyState: number;
  readonly bufferedAmount: number;
  /** Sends one binary message. */
  send(bytes: Uint8Array<ArrayBuffer>): void;
  /** Starts closing the connection. */
  close(): void;
  /** Hears the connection open, end or fail. */
  addEventListener(type: 'open' | 'close' | 'error', listener: () => void): void;
  /** Hears each message. */
  addEventListener(type: 'message', listener: (event: { readonly data: unknown }) => void): void;
}

const CONNECTING = 0;
const OPEN = 1;

/** A transport over a WebSocket, which may still be connecting. */
export function webSocket(socket: WebSocketLike): Transport {
  if (typeof (socket as Partial<WebSocketLike> | null)?.addEventListener !== 'function') {
    throw badArgument('webSocket', 'a WebSocket', socket);
  }
  const early: Uint8Array<ArrayBuffer>[] = [];
  socket.binaryType = 'arraybuffer';
  socket.addEventListener('open', () => early.splice(0).forEach((bytes) => socket.send(bytes)));
  // A `close` follows each of these. Without a listener, `ws` would end the process.
  socket.addEventListener('error', () => {});
  return {
    listen(receiver) {
      socket.addEventListener('close', () => receiver.end());
      socket.addEventListener('message', ({ data }) => {
        if (typeof data === 'string') socket.close();
        else receiver.data(new Uint8Array(data as ArrayBuffer));
      });
      if (socket.readyState > OPEN) receiver.end();
    },
    send(bytes) {
      if (socket.readyState === CONNECTING) early.push(bytes);
      else if (socket.readyState === OPEN) socket.send(bytes);
    },
    close: () => socket.close(),
    get queuedBytes() {
      return socket.bufferedAmount;
    },
  };
}
