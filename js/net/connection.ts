import { PreceptError } from '../errors.ts';
import { badArgument } from '../world/arguments.ts';
import { SIZE_BYTES, sizeAt, type Frame } from './frames.ts';
import type { Transport } from './transport.ts';

export interface ConnectionListener {
  /** The bytes are valid during the call. */
  body(bytes: Uint8Array): void;
  /** Bytes have arrived, and any bodies that they completed have been handed over. */
  progressed?(): void;
  /** A frame was too large, or `body` threw. The listener must close the connection. */
  failed(error: Error): void;
  /** The transport has gone, other than by `close`. */
  ended(): void;
  /** The same, but for good. The listener must close the connection. */
  dismissed(reason: string): void;
}

/** Counts the bytes of connections that have ended, and of those that have not. */
export class Traffic {
  #bytesSent = 0;
  #bytesReceived = 0;

  /** Call it once, when the connection has ended. */
  add({ bytesSent, bytesReceived }: Connection): void {
    this.#bytesSent += bytesSent;
    this.#bytesReceived += bytesReceived;
  }

  total(open: Iterable<Connection | undefined>): { bytesSent: number; bytesReceived: number } {
    const total = { bytesSent: this.#bytesSent, bytesReceived: this.#bytesReceived };
    for (const connection of open) {
      total.bytesSent += connection?.bytesSent ?? 0;
      total.bytesReceived += connection?.bytesReceived ?? 0;
    }
    return total;
  }
}

export function checkTransport(call: string, transport: unknown): Transport {
  const { listen, send, close } = (transport ?? {}) as Record<string, unknown>;
  if ([listen, send, close].every((method) => typeof method === 'function')) {
    return transport as Transport;
  }
  throw badArgument(call, 'a transport, such as webSocket(socket)', transport);
}

/** Whole frames over a transport. Once it is closed or has ended, it does and reports nothing. */
export class Connection {
  bytesSent = 0;
  bytesReceived = 0;
  readonly #transport: Transport;
  readonly #mostBytes: number;
  readonly #listener: ConnectionListener;
  readonly #size = new Uint8Array(SIZE_BYTES);
  /** What is being filled: the size, or a body that came in pieces. */
  #part = this.#size;
  #filled = 0;
  #open = true;

  constructor(transport: Transport, mostBytes: number, listener: ConnectionListener) {
    this.#transport = transport;
    this.#mostBytes = mostBytes;
    this.#listener = listener;
  }

  get queuedBytes(): number {
    return this.#transport.queuedBytes ?? 0;
  }

  /** The listener may hear from it at once. */
  listen(): void {
    this.#transport.listen({
      data: (bytes) => {
        if (!this.#open) return;
        this.bytesReceived += bytes.length;
        try {
          this.#read(bytes);
          if (this.#open) this.#listener.progressed?.();
        } catch (error) {
          this.#listener.failed(error as Error);
        }
      },
      end: () => this.#end(),
      dismiss: (reason) => {
        if (this.#open) this.#listener.dismissed(reason);
      },
    });
  }

  send(frame: Frame): void {
    if (!this.#open) return;
    this.bytesSent += frame.length;
    try {
      this.#transport.send(frame);
    } catch {
      this.#end();
    }
  }

  /** @param last goes out first. */
  close(last?: Frame): void {
    if (!this.#open) return;
    this.#open = false;
    try {
      this.bytesSent += last?.length ?? 0;
      if (last) this.#transport.send(last);
      this.#transport.close();
    } catch {
      // One broken connection must not stop a server.
    }
  }

  /** Gives it up, for another that may take its place. */
  abandon(): void {
    if (!this.#open) return;
    this.#open = false;
    try {
      if (this.#transport.abandon) this.#transport.abandon();
      else this.#transport.close();
    } catch {
      // It is of no more use either way.
    }
  }

  #end(): void {
    if (!this.#open) return;
    this.abandon();
    this.#listener.ended();
  }

  #read(bytes: Uint8Array): void {
    for (let at = 0; this.#open && at < bytes.length;) {
      const part = this.#part;
      const piece = bytes.subarray(at, at + part.length - this.#filled);
      part.set(piece, this.#filled);
      at += piece.length;
      this.#filled += piece.length;
      if (this.#filled < part.length) return;
      this.#filled = 0;
      this.#part = this.#size;
      if (part !== this.#size) {
        this.#listener.body(part);
        continue;
      }
      const size = sizeAt(part);
      if (size > this.#mostBytes) {
        const problem = `a message has ${String(size)} bytes; the most is ${String(this.#mostBytes)}`;
        throw new PreceptError('too-large', problem);
      }
      if (at + size > bytes.length) this.#part = new Uint8Array(size);
      else this.#listener.body(bytes.subarray(at, (at += size)));
    }
  }
}
