import type { Transport } from '../transport.ts';

/** The options of `createRelay`. */
export interface RelayOptions {
  /** 100 by default. */
  readonly maxSpectators?: number | undefined;
  /** For each player: 240 by default. More are delayed. */
  readonly inputsPerSecond?: number | undefined;
  /** The largest save that is passed on to a late joiner: 32 MiB by default. */
  readonly maxStateBytes?: number | undefined;
  /** A connection that is silent for this long is dropped: 15 by default. */
  readonly timeoutSeconds?: number | undefined;
  /** How long a dropped player has to come back before it leaves: 30 by default. */
  readonly reconnectSeconds?: number | undefined;
  /** Hears why a peer was refused or ended. Only a player has a sender. */
  readonly onError?: ((error: Error, sender: string | undefined) => void) | undefined;
  /** The time in milliseconds: `performance.now()` by default. */
  readonly now?: (() => number) | undefined;
}

/** What `relay.stats()` gives: a copy, as of the call. */
export interface RelayStats {
  /** The last that it has sealed, or 0 with no game. */
  readonly tick: number;
  readonly spectators: number;
  /** The inputs and the state that it holds. */
  readonly heldBytes: number;
  readonly bytesSent: number;
  readonly bytesReceived: number;
}

/**
 * Keeps the clock of one session, and passes its inputs on. It has no world and runs no rules. Once
 * all players have gone, the next to come starts another game.
 */
export interface Relay {
  /** The seats that are taken, connected or not. */
  readonly senders: readonly string[];
  /** Serves a new connection. */
  accept(transport: Transport): void;
  /** Calls `update` on a timer, and resolves when the relay is closed. */
  run(): Promise<void>;
  /** Sends the ticks that are due, at most 8. Call it at least once a tick. */
  update(): void;
  /** Ends a player, and tells it why. Returns `false` if the seat is free. */
  kick(sender: string, reason?: string): boolean;
  /** Its load and traffic. */
  stats(): RelayStats;
  /** Ends every connection, and tells the peers why. Closing again does nothing. */
  close(reason?: string): void;
}
