import type { EventDefinition } from '../../define/data.ts';
import type { Field } from '../../define/fields.ts';
import type { LoadOptions } from '../../saves/saved-world.ts';
import type { BroadcastOptions } from './broadcast.ts';
import type { LimitedInput } from './limited.ts';
import type { ConnectionStats, ServerStats } from '../stats.ts';
import type { Transport } from '../transport.ts';

/** An event with a string field `sender`, as every input has. */
export type SenderEvent = EventDefinition<{ sender: Field<string, string[]> }>;

/** The options of `createServer`. */
export interface ServerOptions extends BroadcastOptions {
  /** The events, defined with `input: true`, that clients may send, plain or `limited`. */
  readonly inputs?: readonly (SenderEvent | LimitedInput)[] | undefined;
  /** Emitted once when a client is new, and not when it comes back. */
  readonly join?: SenderEvent | undefined;
  /** Emitted once when a client has gone for good, in a later tick than its `join`. */
  readonly leave?: SenderEvent | undefined;
  /** Emitted when a client has lost its connection and keeps its seat, also after a `load`. */
  readonly drop?: SenderEvent | undefined;
  /** Emitted when a client is back, in a later tick than its `drop`. */
  readonly resume?: SenderEvent | undefined;
  /**
   * Tells clients the world's seed, so that they can predict rules that read `Random`. They can then
   * foresee every rule's numbers, so by default it stays secret.
   */
  readonly shareSeed?: boolean | undefined;
  /** Ticks a second: 60 by default. */
  readonly tickRate?: number | undefined;
  /** Updates a second, up to the tick rate: 20 by default. */
  readonly sendRate?: number | undefined;
  /** Counts those that may still come back: 1,000 by default. */
  readonly maxClients?: number | undefined;
  /** For each client: 240 by default. More are delayed. */
  readonly inputsPerSecond?: number | undefined;
  /** A client this far behind gets nothing until it can take a full state: 1 MiB by default. */
  readonly maxQueuedBytes?: number | undefined;
  /** The records that are kept for a client that is slow or away: 1 MiB by default. */
  readonly maxBacklogBytes?: number | undefined;
  /** A connection that is silent for this long is dropped: 15 by default. */
  readonly timeoutSeconds?: number | undefined;
  /** How long a dropped client has to come back before it leaves: 30 by default. */
  readonly reconnectSeconds?: number | undefined;
  /** Hears why a client was refused, is outdated, or has a view that fails. Some have no sender yet. */
  readonly onError?: ((error: Error, sender: string | undefined) => void) | undefined;
  /** The time in milliseconds: `performance.now()` by default. */
  readonly now?: (() => number) | undefined;
}

/** The options of `server.accept`. */
export interface AcceptOptions {
  /**
   * Who this is, if the application knows. It takes the place of an earlier connection with this
   * name. By default the server makes one up.
   */
  readonly sender?: string | undefined;
  /** Other fields for the `join` event. */
  readonly join?: Readonly<Record<string, unknown>> | undefined;
}

/** The options of `server.close`. */
export interface CloseOptions {
  /** What the clients are told. */
  readonly reason?: string | undefined;
  /** The clients keep trying to connect, and get their seats from a server that loads a `save`. */
  readonly restarting?: boolean | undefined;
}

/** Runs a world for clients. The world stays the caller's, to use between ticks and to dispose of. */
export interface Server {
  /** Those who have joined and not left, connected or not. None once it is closed. */
  readonly senders: readonly string[];
  /** Serves a new connection. */
  accept(transport: Transport, options?: AcceptOptions): void;
  /** Calls `update` on a timer. Resolves when the server is closed, and rejects if a rule fails. */
  run(): Promise<void>;
  /**
   * Runs the ticks that are due, at most 8, and sends if that is due. Time counts from the first
   * call. If a rule fails, it closes the server and throws.
   */
  update(): void;
  /** Ends a client for good, and tells it why. Returns `false` if there is no such client. */
  kick(sender: string, reason?: string): boolean;
  /** The server's load and traffic. */
  stats(): ServerStats;
  /** One client's connection, or `undefined` if it is not among the `senders`. */
  client(sender: string): ConnectionStats | undefined;
  /**
   * The world's save, with who has joined, which of their inputs it has had, and the records that
   * they are owed. It holds the clients' secrets. It also works after `close`.
   */
  save(): Uint8Array;
  /**
   * Goes on from a `save`, before any client has joined. The saved clients count as just dropped:
   * each comes back as itself, or leaves.
   */
  load(save: Uint8Array, options?: LoadOptions): void;
  /** Sends a last update and ends every connection, with no `leave`. Closing again does nothing. */
  close(options?: string | CloseOptions): void;
}
