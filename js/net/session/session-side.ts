import type { EventDefinition } from '../../define/data.ts';
import { PreceptError } from '../../errors.ts';
import type { World } from '../../world/world.ts';
import { ByteReader } from '../bytes.ts';
import { damaged, tryJson, type Frame } from '../frames.ts';
import { LONGEST_REASON } from '../messages.ts';
import { checkWorld } from '../options.ts';
import { randomName } from '../random-name.ts';
import { Reconnector } from '../reconnector.ts';
import { ServerTime } from '../server-time.ts';
import { bareDesync, describeDesync } from './desync.ts';
import { encodeInput, readEntries, type Entry } from './entries.ts';
import { SessionListeners } from './listeners.ts';
import { OwnInputs } from './own-inputs.ts';
import { begin, frameOf, KINDS, MOST_HASHES, SESSION_VERSION, shortHash } from './protocol.ts';
import type { Desync, RelayMessage, Welcome } from './protocol.ts';
import type { Session, SessionOptions, SessionStats } from './session.ts';
import { sessionSettings, type SessionSettings } from './settings.ts';
import { TickHistory, type TickResult } from './tick-history.ts';
import { Upload } from './upload.ts';

const REPORT_MILLISECONDS = 100;
/** With a tick this late, the status is `'waiting'`. */
const STALL_MILLISECONDS = 500;
/** With no `update` for this long, as in a hidden tab, ticks run as they arrive. */
const UNATTENDED_MILLISECONDS = 250;
/** Catching up may take as long as the pause since the last call, within these. */
const [LEAST_CATCH_UP_MILLISECONDS, MOST_CATCH_UP_MILLISECONDS] = [20, 200];
/** The weight of each new sample in the round trip. */
const SMOOTHING = 1 / 4;

type Message<Type> = Extract<RelayMessage, { type: Type }>;

/** Hears of each confirmed state. One that is `loaded` does not follow from the one before. */
export type ConfirmationObserver = (result: TickResult, loaded: boolean) => void;

/** What a peer knows of its present connection, from the welcome on. */
interface ConnectionState {
  /** Whether ticks come, as the peer has a state that they follow from. */
  follows: boolean;
  /** The sealed entries of the ticks after the confirmed one. */
  readonly ticks: Entry[][];
  lastTickAt: number;
  /** The hashes of the confirmed ticks that have yet to be reported. */
  hashes: number[];
  reportedAt: number;
  roundTrip?: number;
  /** The tick and hash of the save that comes next. */
  state?: Message<'state'>;
  readonly upload: Upload;
}

export class WorldSession implements Session {
  sender: string | undefined;
  error: Error | undefined;
  players: Session['players'] = [];
  spectators = 0;
  /** For `recordReplay`, as are `settings`, `started` and `saveConfirmed`. */
  readonly observers = new Set<ConfirmationObserver>();
  readonly settings: SessionSettings;
  /** Whether the world has had the session's state. Until then it has the caller's. */
  started = false;
  readonly #history: TickHistory;
  readonly #listeners = new SessionListeners();
  readonly #inputs: OwnInputs;
  readonly #reconnector: Reconnector;
  readonly #instance = randomName(8);
  #time: ServerTime;
  #connection: ConnectionState | undefined;
  #match: string | undefined;
  #hellos = 0;
  #welcomes = 0;
  #updatedAt: number;
  #advancedAt = -Infinity;
  /** Set once the relay says that this peer differs. */
  #desync: Desync | undefined;
  /** Set while the world is being moved, when its subscribers may call the session. */
  #busy = false;
  #closed = false;
  #unheardError: Error | undefined;

  constructor(world: World, options: SessionOptions) {
    const settings = (this.settings = sessionSettings(options));
    const { connect, now, timeoutSeconds, terms } = settings;
    this.#history = new TickHistory(world, 1 / terms.tickRate, () => this.#listeners.events);
    this.#inputs = new OwnInputs(settings);
    this.#time = this.#newClock();
    this.#updatedAt = now();
    this.#reconnector = new Reconnector(connect, now, timeoutSeconds, {
      hello: () => this.#hello(),
      body: (bytes) => this.#receive(bytes),
      progressed: () => this.#answer(),
      lost: (error) => {
        [this.#connection, this.error] = [undefined, error];
        if (this.#desync === undefined) return;
        this.#fail(bareDesync(this.#desync, 'their state did not arrive'));
      },
      failed: (error) => this.#fail(error),
    });
    this.#reconnector.update();
  }

  get status(): Session['status'] {
    if (this.#closed) return 'closed';
    if (this.#connection === undefined) return 'connecting';
    const { now, terms } = this.settings;
    const flows = now() - this.#connection.lastTickAt < STALL_MILLISECONDS + 1000 / terms.tickRate;
    return flows && this.#desync === undefined ? 'playing' : 'waiting';
  }

  get tick(): number {
    return this.#history.present.tick;
  }

  get confirmed(): Session['confirmed'] {
    const { tick, hash } = this.#history.confirmed;
    return { tick, hash };
  }

  get stats(): SessionStats {
    return {
      roundTripMilliseconds: this.#connection?.roundTrip,
      ...this.#reconnector.traffic,
      rollbacks: this.#history.rollbacks,
      ticksRolledBack: this.#history.ticksRolledBack,
      ticksBehind: this.#connection?.ticks.length ?? 0,
      waitingInputs: this.#inputs.count,
      reconnections: Math.max(this.#welcomes - 1, 0),
    };
  }

  send(event: EventDefinition, record: unknown = {}): boolean {
    const { spectator, now, inputDelay } = this.settings;
    const bytes = encodeInput(this.settings, event, record);
    if (this.#closed || spectator) return false;
    // The clock runs on while the relay stands still, so it is believed only while ticks come.
    const arrival = this.status === 'playing' ? this.#time.predicted(now()) : 0;
    const delayed = this.tick + inputDelay;
    const frame = this.#inputs.add(bytes, this.started ? Math.max(arrival, delayed) + 1 : 0);
    if (frame && this.#connection) this.#reconnector.send(frame);
    return frame !== undefined;
  }

  update(): void {
    this.#updatedAt = this.settings.now();
    this.#reconnector.update();
    this.#move(() => this.#advance());
    this.#answer();
    this.#listeners.tell();
    const error = this.#unheardError;
    this.#unheardError = undefined;
    if (error) throw error;
  }

  on(event: EventDefinition, listener: (record: never, tick: number) => void): () => void {
    return this.#listeners.add(event, listener);
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#connection = undefined;
    this.#reconnector.close(frameOf({ type: 'bye' }));
    if (!this.#busy) this.#release();
  }

  saveConfirmed(): Uint8Array {
    return this.#history.readAt(this.#history.confirmed.tick, (world) => world.save());
  }

  #release(): void {
    try {
      this.#history.close();
    } catch (error) {
      if (!(error instanceof PreceptError && error.code === 'disposed')) throw error;
    }
  }

  #fail(error: Error): void {
    if (this.#closed) return;
    this.error = error;
    try {
      this.close();
    } finally {
      if (this.settings.onError) this.settings.onError(error);
      else this.#unheardError = error;
    }
  }

  /** Runs what moves the world, whose failure closes the session. */
  #move(work: () => void): void {
    if (this.#busy || this.#closed) return;
    let failure: { error: unknown } | undefined;
    this.#busy = true;
    try {
      work();
    } catch (error) {
      failure = { error };
    }
    this.#busy = false;
    if (this.#closed) this.#release();
    else if (failure) this.#fail(failure.error as Error);
  }

  /** The tick that the world should be at, for an input to reach the relay just in time. */
  #target(received: number): number {
    const { spectator, now, inputDelay } = this.settings;
    const time = this.#time;
    const byClock = spectator ? Math.floor(time.received(now())) : time.predicted(now());
    return Math.max(Math.max(byClock, received - 1) - inputDelay, this.tick);
  }

  #advance(): void {
    const [connection, history] = [this.#connection, this.#history];
    if (!connection?.follows || this.#desync !== undefined) return;
    const { now, maxRollback } = this.settings;
    const { ticks } = connection;
    const shown = this.tick;
    const target = this.#target(history.confirmed.tick + ticks.length);
    const pause = Math.max(now() - this.#advancedAt, LEAST_CATCH_UP_MILLISECONDS);
    const deadline = now() + Math.min(pause, MOST_CATCH_UP_MILLISECONDS);
    while (ticks.length > 0 && history.confirmed.tick < target && !this.#closed) {
      if (history.confirmed.tick > shown && now() > deadline) break;
      const result = history.confirm(ticks.shift() as Entry[]);
      this.#inputs.confirm(result.tick, result.entries);
      this.#listeners.confirm(result);
      connection.hashes.push(shortHash(result.hash));
      for (const observer of this.observers) observer(result, false);
    }
    // Nothing is guessed before the game starts, or that is known already.
    const guesses = connection.lastTickAt > -Infinity && ticks.length === 0;
    const last = Math.min(target, history.confirmed.tick + (guesses ? maxRollback : 0));
    while (this.tick < last && !this.#closed) {
      history.guess(this.#inputs.guess(this.tick + 1, history.lastGuessedEntry));
    }
    this.#advancedAt = now();
  }

  /** Reports hashes, which also shows life and measures the clock, and sends on a wanted state. */
  #answer(): void {
    const connection = this.#connection;
    if (connection === undefined || this.#busy) return;
    const now = this.settings.now();
    if (now >= connection.reportedAt + REPORT_MILLISECONDS) {
      connection.reportedAt = now;
      const first = this.#history.confirmed.tick + 1 - connection.hashes.length;
      const report = begin('report').number('f64', now).count(first);
      for (const hash of connection.hashes.splice(0, MOST_HASHES)) report.number('u32', hash);
      this.#reconnector.send(report.toFrame());
    }
    this.#move(() => {
      for (const frame of connection.upload.take(this.#history)) this.#reconnector.send(frame);
    });
  }

  #newClock(): ServerTime {
    const { tickRate } = this.settings.terms;
    return new ServerTime({ tickRate, sendRate: tickRate });
  }

  #hello(): Frame {
    const { key, spectator, terms } = this.settings;
    const { tick, hash } = this.#history.confirmed;
    return frameOf({
      type: 'hello',
      session: SESSION_VERSION,
      key,
      instance: this.#instance,
      number: ++this.#hellos,
      match: this.#match,
      spectator,
      started: this.started,
      terms,
      tick,
      hash: shortHash(hash),
    });
  }

  #receive(bytes: Uint8Array): void {
    const connection = this.#connection;
    const from = new ByteReader(bytes);
    const kind = from.number('u8');
    const now = this.settings.now();
    if (connection?.follows && kind === KINDS.tick) {
      const waiting = connection.ticks.push(readEntries(this.settings, from));
      connection.lastTickAt = now;
      this.#time.updated(now, this.#history.confirmed.tick + waiting);
      if (now - this.#updatedAt < UNATTENDED_MILLISECONDS) return;
      this.#move(() => this.#advance());
      this.#tellUnattended();
    } else if (connection && kind === KINDS.echo) {
      const sentAt = from.number('f64');
      const roundTrip = connection.roundTrip ?? now - sentAt;
      connection.roundTrip = roundTrip + (now - sentAt - roundTrip) * SMOOTHING;
      if (connection.lastTickAt > -Infinity) this.#time.echoed(sentAt, from.count());
    } else if (connection && kind === KINDS.credit) {
      connection.upload.credit++;
    } else if (connection?.state && kind === KINDS.save) {
      const { state } = connection;
      this.#move(() => this.#takeState(connection, state, from.bytes()));
    } else {
      this.#hear(tryJson(bytes) as RelayMessage | undefined);
    }
  }

  /** A listener's error is no fault of the connection, so it waits for the next `update`. */
  #tellUnattended(): void {
    try {
      this.#listeners.tell();
    } catch (error) {
      this.#unheardError ??= error as Error;
    }
  }

  #hear(message: RelayMessage | undefined): void {
    const connection = this.#connection;
    if (message?.type === 'bye') {
      this.#dismissed(message);
    } else if (message?.type === 'welcome' && connection === undefined) {
      this.#begin(message);
    } else if (connection && message?.type === 'roster') {
      this.spectators = message.spectators;
      this.players = this.settings.terms.players
        .map((sender, seat) => ({ sender, connected: message.seats[seat] === 'connected' }))
        .filter((_, seat) => message.seats[seat] !== 'free');
    } else if (connection && message?.type === 'wanted') {
      connection.upload.wanted = message;
    } else if (connection && message?.type === 'state') {
      connection.state = message;
    } else if (connection && message?.type === 'desync') {
      this.#desync = message;
    } else {
      throw damaged('a message is unknown, or out of its order: is the other end a relay?');
    }
  }

  #begin(welcome: Welcome): void {
    const connection: ConnectionState = {
      follows: false,
      ticks: [],
      lastTickAt: -Infinity,
      hashes: [],
      reportedAt: -Infinity,
      upload: new Upload(),
    };
    [this.#connection, this.#match, this.error] = [connection, welcome.match, undefined];
    this.sender =
      welcome.seat === undefined ? undefined : this.settings.terms.players[welcome.seat];
    this.#welcomes++;
    this.#time = this.#newClock();
    this.#reconnector.succeeded();
    if (welcome.follows) this.#move(() => this.#follow(connection, !this.started));
    for (const frame of this.#inputs.resume(welcome)) this.#reconnector.send(frame);
  }

  #follow(connection: ConnectionState, loaded: boolean): void {
    const result = this.#history.confirmed;
    this.started = connection.follows = true;
    connection.hashes = [shortHash(result.hash)];
    if (loaded) for (const observer of this.observers) observer(result, true);
  }

  #takeState(connection: ConnectionState, { tick, hash }: Message<'state'>, save: Uint8Array) {
    const [history, desync] = [this.#history, this.#desync];
    if (desync !== undefined) {
      if (tick < history.oldestTick) throw bareDesync(desync, 'that is too long ago to compare');
      for (const entries of connection.ticks) {
        if (history.confirmed.tick < tick) history.confirm(entries);
      }
      throw history.readAt(tick, (world) => describeDesync(world, save, desync, tick));
    }
    try {
      history.load(tick, save, (found) => {
        if (hash === undefined || hash === shortHash(found)) return;
        throw new Error("it has another hash here, so this peer's rules or definitions differ");
      });
    } catch (error) {
      const reason = (error as Error).message.slice(0, LONGEST_REASON);
      return this.#reconnector.send(frameOf({ type: 'unfit', reason }));
    }
    this.#follow(connection, true);
  }

  #dismissed({ reason, cause }: Message<'bye'>): void {
    const code = cause === 'mismatch' ? 'schema-mismatch' : 'disconnected';
    if (this.#desync !== undefined) this.#fail(bareDesync(this.#desync, reason));
    else if (cause === 'early') this.#reconnector.drop(new PreceptError(code, reason));
    else this.#fail(new PreceptError(code, reason));
  }
}

/**
 * Joins a rollback game through a relay, and from then on ticks `world`. The first player's state
 * is the game's, and replaces that of any world which differs.
 */
export function createSession(world: World, options: SessionOptions): Session {
  return new WorldSession(checkWorld('createSession', world), options);
}
