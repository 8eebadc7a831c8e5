import type { Component, EventDefinition } from '../../define/data.ts';
import { PreceptError, type ErrorCode } from '../../errors.ts';
import type { World } from '../../world/world.ts';
import type { Client, ClientOptions, InterpolationOptions } from './client.ts';
import { Display } from './display.ts';
import { damaged, type Frame } from '../frames.ts';
import { LONGEST_REASON, outdated, PROTOCOL_VERSION } from '../messages.ts';
import type { Bye, ClientMessage, Ledger, Welcome } from '../messages.ts';
import { checkWorld, OptionReader, realTime, TIMEOUT_SECONDS } from '../options.ts';
import { frameOf, Outbox } from './outbox.ts';
import { KEY_BYTES, randomName } from '../random-name.ts';
import { Reconnector } from '../reconnector.ts';
import { Replica } from './replica.ts';
import { ServerTime } from '../server-time.ts';
import type { ClientStats } from '../stats.ts';
import { ackFrame, readServerMessage, type Update } from '../updates.ts';

/** The errors that a new connection's full state puts right. */
const MENDED_BY_RECONNECTING: readonly ErrorCode[] = ['damaged-bytes', 'batch-gap', 'batch-repeat'];

const hasCode = (error: unknown, ...codes: readonly ErrorCode[]) =>
  error instanceof PreceptError && codes.includes(error.code);

/** What a client knows of its present connection, from the welcome on. */
interface ConnectionState {
  readonly welcome: Welcome;
  readonly serverTime: ServerTime;
  /** The ledger's count in the update that comes next. */
  reportedInputs: number;
  roundTrip: number | undefined;
  acknowledgedBytes: number;
  acknowledgedAt: number;
}

class WorldClient implements Client {
  status: Client['status'] = 'connecting';
  sender: string | undefined;
  error: Error | undefined;
  readonly #replica: Replica;
  readonly #now: () => number;
  readonly #onError: ClientOptions['onError'];
  readonly #onLostInputs: ClientOptions['onLostInputs'];
  readonly #onMissedRecords: ClientOptions['onMissedRecords'];
  readonly #reconnector: Reconnector;
  readonly #outbox = new Outbox();
  readonly #display: Display;
  readonly #key = randomName(KEY_BYTES);
  readonly #counts = { updates: 0, reconnections: 0, lostInputs: 0, recordGaps: 0 };
  #connection: ConnectionState | undefined;
  #hellos = 0;
  /** The epoch of the last welcome. */
  #epoch = 0;
  /** The number of the batch of records that comes next. */
  #records = 0;
  #unheardError: Error | undefined;

  constructor(world: World, options: ClientOptions) {
    const read = new OptionReader('createClient', options, [
      'connect',
      'timeoutSeconds',
      'onError',
      'onLostInputs',
      'onMissedRecords',
      'now',
    ]);
    const timeout = read.number('timeoutSeconds', TIMEOUT_SECONDS, 0.1);
    this.#replica = new Replica(world);
    this.#now = read.callback('now') ?? realTime;
    this.#display = new Display(world, this.#now);
    this.#onError = read.callback('onError');
    this.#onLostInputs = read.callback('onLostInputs');
    this.#onMissedRecords = read.callback('onMissedRecords');
    this.#reconnector = new Reconnector(read.callback('connect', true), this.#now, timeout, {
      hello: () => this.#hello(),
      body: (bytes) => this.#receive(bytes),
      progressed: (bytes) => this.#acknowledge(bytes),
      lost: (error) => {
        this.status = 'connecting';
        this.error = error;
        this.#connection = undefined;
      },
      failed: (error) => this.#fail(error),
    });
    this.#reconnector.update();
  }

  get stats(): ClientStats {
    return {
      roundTripMilliseconds: this.#connection?.roundTrip,
      ...this.#reconnector.traffic,
      waitingInputs: this.#outbox.waiting.length,
      ...this.#counts,
    };
  }

  send(event: EventDefinition, record: unknown = {}): boolean {
    const serverTime = this.#connection?.serverTime;
    const step = serverTime && this.#display.predicts ? serverTime.predicted(this.#now()) + 1 : 0;
    const [input, frame] = this.#outbox.prepare(event, record, Math.max(step, 0));
    if (this.status === 'closed' || !this.#outbox.add(input, serverTime !== undefined))
      return false;
    if (serverTime) this.#reconnector.send(frame);
    return true;
  }

  update(): void {
    this.#reconnector.update();
    const error = this.#unheardError;
    this.#unheardError = undefined;
    if (error) throw error;
    const { waiting } = this.#outbox;
    const sender = this.sender as string;
    this.#display.update(this.status === 'connected' ? { waiting, sender } : undefined);
  }

  interpolate(component: Component, options?: InterpolationOptions): never {
    return this.#display.interpolate(component, options) as never;
  }

  predict(ahead: World, definitions: unknown, options?: unknown): () => void {
    return this.#display.predict(ahead, definitions, options);
  }

  on(event: EventDefinition, listener: (record: never) => void): () => void {
    return this.#display.listeners.add(event, listener as (record: unknown) => void);
  }

  close(): void {
    this.#end({ type: 'bye' });
    this.#reportLosses();
  }

  #hello(): Frame {
    return frameOf({
      type: 'hello',
      version: PROTOCOL_VERSION,
      key: this.#key,
      number: ++this.#hellos,
      epoch: this.#epoch,
      records: this.#records,
    });
  }

  #receive(bytes: Uint8Array): void {
    const message = readServerMessage(bytes);
    const connection = this.#connection;
    if (message.type === 'bye') {
      this.#dismissed(message);
    } else if (message.type === 'welcome' && connection === undefined) {
      this.#begin(message);
    } else if (connection && message.type === 'update') {
      this.#applyState(message, connection);
    } else if (connection && message.type === 'records') {
      this.#applyRecords(message.batch, connection);
    } else if (connection && message.type === 'report') {
      const { inputs, roundTrip, echoTime, echoStep } = message;
      connection.reportedInputs = inputs;
      if (!Number.isNaN(roundTrip)) connection.roundTrip = roundTrip;
      if (!Number.isNaN(echoTime)) connection.serverTime.echoed(echoTime, echoStep);
    } else if (connection && message.type === 'refused') {
      this.#outbox.refuse(message.inputs);
    } else if (connection && message.type === 'missed') {
      this.#missRecords(message.records);
    } else {
      throw damaged('a message is unknown, or out of its order');
    }
    this.#reportLosses();
  }

  #begin(welcome: Welcome): void {
    this.#display.welcomed(welcome.world);
    if (this.#epoch > 0) this.#counts.reconnections++;
    if (welcome.epoch !== this.#epoch) this.#replica.restart();
    this.sender = welcome.sender;
    this.#epoch = welcome.epoch;
    this.#records = welcome.records;
    this.#connection = {
      welcome,
      serverTime: new ServerTime(welcome),
      reportedInputs: welcome.ledger.count,
      roundTrip: undefined,
      acknowledgedBytes: 0,
      acknowledgedAt: -Infinity,
    };
    for (const frame of this.#outbox.resume(welcome.ledger)) this.#reconnector.send(frame);
  }

  #applyState({ step, batches }: Update, connection: ConnectionState): void {
    const time = this.#now();
    for (const batch of batches) {
      this.#replica.apply(batch);
      // A subscriber may have closed the client.
      if (this.#connection !== connection) return;
    }
    // The first state is acknowledged at once, as a full server may give away the seat until then.
    if (this.status !== 'connected') connection.acknowledgedAt = -Infinity;
    this.status = 'connected';
    this.error = undefined;
    this.#counts.updates++;
    this.#outbox.confirm(connection.reportedInputs);
    connection.serverTime.updated(time, step);
    this.#reconnector.succeeded();
    this.#display.updated(connection.serverTime);
  }

  #applyRecords(batch: Uint8Array, { welcome, serverTime }: ConnectionState): void {
    try {
      this.#replica.apply(batch);
      this.#records++;
    } catch (error) {
      // Neither a reload nor a new connection would help with a batch from before a restart.
      const saved = this.#records < welcome.savedRecords;
      if (!saved || !hasCode(error, 'schema-mismatch', 'damaged-bytes')) throw error;
      this.#missRecords(this.#records + 1);
    }
    this.#display.listeners.collect(serverTime.confirmed);
  }

  #missRecords(next: number): void {
    this.#records = next;
    this.#counts.recordGaps++;
    this.#onMissedRecords?.();
  }

  /** Answers arriving bytes, and not whole updates, so that a long download shows as life. */
  #acknowledge(bytes: number): void {
    const connection = this.#connection;
    if (connection === undefined || bytes === connection.acknowledgedBytes) return;
    const { ackSeconds, ackBytes } = connection.welcome;
    const now = this.#now();
    const due = now >= connection.acknowledgedAt + ackSeconds * 1000;
    if (!due && bytes < connection.acknowledgedBytes + ackBytes) return;
    connection.acknowledgedBytes = bytes;
    connection.acknowledgedAt = now;
    const time = this.#display.predicts ? now : NaN;
    this.#reconnector.send(ackFrame({ bytes, records: this.#records, time }));
  }

  #reportLosses(): void {
    const { losses } = this.#outbox;
    for (let lost = losses.shift(); lost; lost = losses.shift()) {
      this.#counts.lostInputs += lost.count;
      this.#onLostInputs?.(lost);
    }
  }

  #dismissed({ reason, cause, ledger }: Bye): void {
    const error = new PreceptError(
      cause === 'outdated' ? 'schema-mismatch' : 'disconnected',
      reason,
    );
    if (cause === 'restarting') {
      this.#reconnector.drop(error);
      return;
    }
    this.#end(undefined, ledger);
    this.#report(error);
  }

  #fail(error: Error): void {
    if (this.status === 'closed') return;
    if (hasCode(error, ...MENDED_BY_RECONNECTING)) {
      this.#reconnector.drop(error);
    } else if (hasCode(error, 'schema-mismatch')) {
      const reason = error.message.slice(0, LONGEST_REASON);
      this.#end({ type: 'outdated', reason, records: this.#records });
      this.#report(outdated(error.message, error));
    } else {
      this.#end({ type: 'bye' });
      this.#report(error);
    }
  }

  #end(last: ClientMessage | undefined, ledger?: Ledger): void {
    this.status = 'closed';
    this.#connection = undefined;
    this.#reconnector.close(last && frameOf(last));
    this.#outbox.close(ledger);
    this.#display.close();
  }

  #report(error: Error): void {
    this.error = error;
    try {
      this.#reportLosses();
    } finally {
      if (this.#onError) this.#onError(error);
      else this.#unheardError = error;
    }
  }
}

/** Connects, and makes `world` a replica. It gets those of the server's definitions that it knows. */
export function createClient(world: World, options: ClientOptions): Client {
  return new WorldClient(checkWorld('createClient', world), options);
}
