import type { Selection } from '../../world/where.ts';
import type { Component, Definition, EventDefinition } from '../../define/data.ts';
import type { Fields, Update, Values } from '../../define/fields.ts';
import type { EntityColumns, WatchOptions } from '../../world/batch.ts';
import type { World } from '../../world/world.ts';
import type { ClientStats } from '../stats.ts';
import type { Transport } from '../transport.ts';

/** Inputs that the client has given up. It never sends them again. */
export interface LostInputs {
  /**
   * - `'refused'`: they took no effect, being over a `limited` rate or waiting when the client closed.
   * - `'undone'`: they took effect, but the server has restarted from a save that was older.
   * - `'unconfirmed'`: they were sent, and no server can say whether they took effect.
   */
  readonly reason: 'refused' | 'undone' | 'unconfirmed';
  readonly count: number;
  /** Oldest first. Of more than 1,024 that were undone, only the latest are here. */
  readonly inputs: readonly {
    readonly event: EventDefinition;
    readonly record: Readonly<Record<string, unknown>>;
  }[];
}

/** The options of `createClient`. */
export interface ClientOptions {
  /**
   * Opens a connection. It is called at once, and again whenever one fails or is lost. To close the
   * client instead, it throws a `PreceptError` with the code `disconnected`.
   */
  readonly connect: () => Transport | PromiseLike<Transport>;
  /** A connection that is silent for this long is given up for a new one: 15 by default. */
  readonly timeoutSeconds?: number | undefined;
  /**
   * Hears the error that closed the client. Without this, the next `update` throws it. The code
   * `schema-mismatch` means that the client is outdated: its seat is kept for a reload.
   */
  readonly onError?: ((error: Error) => void) | undefined;
  /** Hears of inputs that will never take effect, or never be known to have. */
  readonly onLostInputs?: ((lost: LostInputs) => void) | undefined;
  /** Hears that records which were meant for this client will not come. Later ones still do. */
  readonly onMissedRecords?: (() => void) | undefined;
  /** The time in milliseconds: `performance.now()` by default. */
  readonly now?: (() => number) | undefined;
}

/** The fields that are angles, each with the size of a full turn: `{ heading: 2 * Math.PI }`. */
export type Angles<F extends Fields = Fields> = { readonly [K in keyof F]?: number };

/** The options of `client.interpolate`. */
export interface InterpolationOptions<F extends Fields = Fields> {
  /** The entities to follow, which must all have the component. By default, all that do. */
  readonly where?: Selection | undefined;
  /** These fields blend the short way round. */
  readonly angles?: Angles<F> | undefined;
  /**
   * An entity with a field that changes by more than this at once jumps. By default only a predicted
   * one does, for more than a second's travel at the top speed so far.
   */
  readonly snap?: number | undefined;
  /** How far behind the updates it draws. By default, as little as their jitter allows. */
  readonly delaySeconds?: number | undefined;
  /**
   * Picks the player's own entities, after each update. They are drawn from the prediction of this
   * component, and so are all that the prediction spawns.
   */
  readonly predicted?: ((id: number) => boolean) | undefined;
  /** A correction to the prediction fades to about a third in this time: 0.1 by default. */
  readonly smoothSeconds?: number | undefined;
}

/** What to draw in one frame. Its arrays are valid until the next sample. */
export interface Sample<F extends Fields = Fields> extends EntityColumns<F> {
  /**
   * What each entity is known by on screen: its id, or for a predicted spawn a negative number, which
   * it keeps when the server confirms it.
   */
  readonly keys: Float64Array;
  /** The server's `Time.tick`, with a fraction, at which it shows those that are not predicted. */
  readonly tick: number;
}

/** A component's values between updates. */
export interface Interpolation<F extends Fields = Fields> {
  /**
   * The entities and their values as of a moment ago, in a query's order, and then the predicted
   * ones. `f32` and `f64` fields are blended. All samples between two calls of the client's `update`
   * show the same moment.
   */
  sample(): Sample<F>;
  /** Ends its cost: it no longer follows the updates. */
  close(): void;
}

/** Keeps a world equal to what a server shows of its own. Updates are applied as they arrive. */
export interface Client {
  /** `'connected'` while the world follows the server. Only `'closed'` is final. */
  readonly status: 'connecting' | 'connected' | 'closed';
  /** The server's name for this client, once it has one. */
  readonly sender: string | undefined;
  /** Why it is closed, or why its last connection failed, where that is known. */
  readonly error: Error | undefined;
  /** Its connection and traffic, as of now. */
  readonly stats: ClientStats;
  /**
   * Sends an input, now or once connected. Each takes effect once, in order, or is reported to
   * `onLostInputs`. Returns `false`, and sends nothing, if the client is closed or 1,024 are waiting.
   */
  send<F extends Fields>(
    event: EventDefinition<F>,
    record?: NoInfer<Update<Omit<F, 'sender'>>>,
  ): boolean;
  /**
   * Call it at the start of every frame. It advances the prediction, calls the listeners, and sets
   * the moment that samples show. The client stays connected without it.
   */
  update(): void;
  /** Starts keeping a component's last few updates, to draw it smoothly between them. */
  interpolate<F extends Fields>(
    component: Component<F>,
    options?: NoInfer<InterpolationOptions<F>>,
  ): Interpolation<F>;
  /**
   * Keeps another world ahead of the server, by running its rules on this client's inputs. After
   * each update from the server it is put back to these definitions' values, and run again; so is
   * anything else in it. Returns the function that ends the prediction.
   *
   * It refuses a definition that the server does not send, and a rule whose `Random` would differ
   * there: at once if the client has met a server, and otherwise by closing when it does.
   */
  predict(
    ahead: World,
    definitions: readonly Definition[],
    options?: Pick<WatchOptions, 'where'>,
  ): () => void;
  /**
   * Calls `listener` once for each record from now on: as soon as it is predicted, or else when
   * samples reach the update that brought it. Returns the function that ends this.
   */
  on<F extends Fields>(
    event: EventDefinition<F>,
    listener: (record: Readonly<Values<F>>) => void,
  ): () => void;
  /** Leaves the server. The worlds stay the caller's. Closing again does nothing. */
  close(): void;
}
