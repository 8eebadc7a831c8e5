import { PreceptError } from '../errors.ts';
import type { ClientOptions } from './client/client.ts';
import { checkTransport, Connection, Traffic, type ConnectionListener } from './connection.ts';
import type { Frame } from './frames.ts';
import { MOST_SERVER_BYTES } from './messages.ts';
import type { Transport } from './transport.ts';

const FIRST_WAIT_MILLISECONDS = 250;
const LONGEST_WAIT_MILLISECONDS = 5000;
/** A client's clock need not be the timers', so a timer only says when to look at it again. */
const SHORTEST_TIMER_MILLISECONDS = 10;

export interface ReconnectorListener {
  /** The first frame of each connection. */
  hello(): Frame;
  body(bytes: Uint8Array): void;
  /** The present connection has had this many bytes by now. */
  progressed(bytes: number): void;
  /** A connection has gone or could not be made, and another will be tried. */
  lost(error: Error | undefined): void;
  /** What no other connection would mend. */
  failed(error: Error): void;
}

const isThenable = (value: unknown): value is PromiseLike<unknown> =>
  typeof (value as Partial<PromiseLike<unknown>> | null | undefined)?.then === 'function';

/** Whether `connect` has said that there is no point in calling it again. */
const isRefusal = (error: unknown) =>
  error instanceof PreceptError && ['disconnected', 'invalid-argument'].includes(error.code);

/**
 * Keeps a connection open: it gives up on a silent one, and waits longer after each failure. It has
 * a timer of its own, as a hidden tab has no frames in which to call `update`.
 */
export class Reconnector {
  readonly #connect: ClientOptions['connect'];
  readonly #now: () => number;
  readonly #timeoutMilliseconds: number;
  readonly #listener: ReconnectorListener;
  readonly #traffic = new Traffic();
  #connection: Connection | undefined;
  #lastTransport: Transport | undefined;
  /** Stands for the attempt under way, so that one which ends too late is known. */
  #attempt: object | undefined;
  /** When to give up the attempt, or if there is none, to start one. */
  #deadline = -Infinity;
  #closed = false;
  #wait = FIRST_WAIT_MILLISECONDS;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    connect: ClientOptions['connect'],
    now: () => number,
    timeout: number,
    listener: ReconnectorListener,
  ) {
    this.#connect = connect;
    this.#now = now;
    this.#timeoutMilliseconds = timeout * 1000;
    this.#listener = listener;
  }

  get traffic() {
    return this.#traffic.total([this.#connection]);
  }

  update(): void {
    if (this.#now() < this.#deadline) return;
    if (this.#attempt) this.drop(new PreceptError('disconnected', 'the server does not answer'));
    else this.#reconnect();
  }

  send(frame: Frame): void {
    this.#connection?.send(frame);
  }

  /** The connection works, so the next failure counts as a first. */
  succeeded(): void {
    this.#wait = FIRST_WAIT_MILLISECONDS;
  }

  drop(error?: Error): void {
    this.#end((connection) => connection.abandon());
    // At random, so that the clients of a server that restarts do not all come at once.
    this.#deadline = this.#now() + this.#wait * (1 - Math.random() / 2);
    this.#wait = Math.min(this.#wait * 2, LONGEST_WAIT_MILLISECONDS);
    this.#setTimer();
    this.#listener.lost(error);
  }

  close(last?: Frame): void {
    this.#closed = true;
    this.#deadline = Infinity;
    clearTimeout(this.#timer);
    this.#end((connection) => connection.close(last));
  }

  #end(close: (connection: Connection) => void): void {
    const connection = this.#connection;
    this.#connection = this.#attempt = undefined;
    if (connection === undefined) return;
    close(connection);
    this.#traffic.add(connection);
  }

  #setTimer(): void {
    clearTimeout(this.#timer);
    const left = Math.min(this.#deadline - this.#now(), LONGEST_WAIT_MILLISECONDS);
    const look = () => {
      this.#setTimer();
      this.update();
    };
    this.#timer = setTimeout(look, Math.max(left, SHORTEST_TIMER_MILLISECONDS));
    // In Node, a client that nothing else uses must not keep the process alive.
    (this.#timer as { unref?: () => void }).unref?.();
  }

  #reconnect(): void {
    const attempt = (this.#attempt = {});
    this.#heard();
    this.#setTimer();
    const fail = (error: unknown) => {
      if (attempt !== this.#attempt) return;
      if (isRefusal(error)) this.#listener.failed(error as Error);
      else this.drop(error as Error);
    };
    const connect = () => {
      if (attempt !== this.#attempt) throw new Error('the client has given this attempt up');
      return this.#connect();
    };
    try {
      const opened = this.#lastTransport?.reconnect?.(connect) ?? connect();
      if (isThenable(opened)) {
        Promise.resolve(opened)
          .then((late) => this.#open(late, attempt))
          .catch(fail);
      } else {
        this.#open(opened, attempt);
      }
    } catch (error) {
      fail(error);
    }
  }

  #open(opened: unknown, attempt: object): void {
    const listener = this.#listener;
    const events: ConnectionListener = {
      body: (bytes) => listener.body(bytes),
      progressed: () => {
        this.#heard();
        listener.progressed(connection.bytesReceived);
      },
      failed: (error) => listener.failed(error),
      ended: () => this.drop(),
      dismissed: (reason) => listener.failed(new PreceptError('disconnected', reason)),
    };
    const transport = checkTransport('connect', opened);
    const connection = new Connection(transport, MOST_SERVER_BYTES, events);
    if (attempt !== this.#attempt) {
      if (this.#closed) connection.close();
      else connection.abandon();
      return;
    }
    this.#lastTransport = transport;
    this.#connection = connection;
    connection.listen();
    connection.send(listener.hello());
  }

  #heard(): void {
    this.#deadline = this.#now() + this.#timeoutMilliseconds;
  }
}
