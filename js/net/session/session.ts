import type { EventDefinition } from '../../define/data.ts';
import type { Fields, Update, Values } from '../../define/fields.ts';
import type { SenderEvent } from '../server/server.ts';
import type { Transport } from '../transport.ts';

/**
 * The options of `createSession`. Every peer must give the same `inputs`, `players`, `minPlayers`,
 * `tickRate`, `join`, `leave`, `drop` and `resume`.
 */
export interface SessionOptions {
  /**
   * Opens a connection to the relay. It is called at once, and again whenever one fails or is lost.
   * To close the session instead, it throws a `PreceptError` with the code `disconnected`.
   */
  readonly connect: () => Transport | PromiseLike<Transport>;
  /** The events, defined with `input: true`, that players may send. */
  readonly inputs: readonly SenderEvent[];
  /** The sender of each seat, or how many seats there are, up to 32: those are `'0'`, `'1'` and so on. */
  readonly players: number | readonly string[];
  /** The game starts once it has so many players: by default, one in every seat. */
  readonly minPlayers?: number | undefined;
  /** Watches, with no seat, no inputs and no guesses. */
  readonly spectator?: boolean | undefined;
  /** Ticks from an input to its effect, which spare as many of rollback: 2 by default. */
  readonly inputDelay?: number | undefined;
  /** The most ticks that are guessed: 8 by default. On a slower link, inputs are delayed more. */
  readonly maxRollback?: number | undefined;
  /** Ticks a second: 60 by default. */
  readonly tickRate?: number | undefined;
  /** Emitted when a player takes a seat, in an earlier tick than its first input. */
  readonly join?: SenderEvent | undefined;
  /** Emitted when a player has gone for good. Its seat is then free for another. */
  readonly leave?: SenderEvent | undefined;
  /** Emitted when a player has lost its connection, and keeps its seat. */
  readonly drop?: SenderEvent | undefined;
  /** Emitted when a player is back. */
  readonly resume?: SenderEvent | undefined;
  /** A secret of up to 64 characters, by which a reloaded page gets its seat again. By default it is random. */
  readonly key?: string | undefined;
  /** A connection that is silent for this long is given up for a new one: 15 by default. */
  readonly timeoutSeconds?: number | undefined;
  /** Hears the error that closed the session, such as a `DesyncError`. Without this, `update` throws it. */
  readonly onError?: ((error: Error) => void) | undefined;
  /** The time in milliseconds: `performance.now()` by default. */
  readonly now?: (() => number) | undefined;
}

/** What `session.stats` gives: a copy, as of the call. */
export interface SessionStats {
  /** To the relay and back, once that is known. */
  readonly roundTripMilliseconds: number | undefined;
  readonly bytesSent: number;
  readonly bytesReceived: number;
  /** The wrong guesses so far, and the ticks that they took back. */
  readonly rollbacks: number;
  readonly ticksRolledBack: number;
  /** Ticks that have arrived, and have yet to run. It grows on a machine that cannot keep up. */
  readonly ticksBehind: number;
  /** This player's inputs that are not yet confirmed. */
  readonly waitingInputs: number;
  readonly reconnections: number;
}

/** Ticks a world in step with those of other peers. Only inputs travel. */
export interface Session {
  /**
   * `'waiting'` is connected, but with no ticks coming: for more players, for the game's state, or
   * through a stall of half a second. Only `'closed'` is final.
   */
  readonly status: 'connecting' | 'waiting' | 'playing' | 'closed';
  /** This player's seat, once it has one. A spectator has none. */
  readonly sender: string | undefined;
  /** Why it is closed, or why its last connection failed, where that is known. */
  readonly error: Error | undefined;
  /** The seats that are taken, as the relay last told. */
  readonly players: readonly { readonly sender: string; readonly connected: boolean }[];
  /** How many are watching. */
  readonly spectators: number;
  /** The tick that the world is at, which may be a guess. */
  readonly tick: number;
  /** The latest tick that no rollback can change, and the world's hash after it. */
  readonly confirmed: { readonly tick: number; readonly hash: string };
  /** Its connection, traffic and rollbacks, as of now. */
  readonly stats: SessionStats;
  /**
   * Sends an input, now or once connected. Each takes effect once, in order, for every peer. Returns
   * `false`, and sends nothing, for a spectator, once closed, or if too many are waiting.
   */
  send<F extends Fields>(
    event: EventDefinition<F>,
    record?: NoInfer<Update<Omit<F, 'sender'>>>,
  ): boolean;
  /** Call it every frame, in place of `world.tick`. In a hidden tab, ticks run as they arrive. */
  update(): void;
  /**
   * Hears each record that rules emit, once and in order, when its tick is confirmed. Returns the
   * function that ends it.
   */
  on<F extends Fields>(
    event: EventDefinition<F>,
    listener: (record: Values<F>, tick: number) => void,
  ): () => void;
  /** Leaves, with the world at the confirmed tick. The world stays the caller's. Closing again does nothing. */
  close(): void;
}
