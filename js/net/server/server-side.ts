import { dataPlan } from '../../define/data.ts';
import { checkOptions } from '../../define/names.ts';
import { encodeFields } from '../../define/values.ts';
import { PreceptError } from '../../errors.ts';
import type { LoadOptions } from '../../saves/saved-world.ts';
import { badArgument, refusal } from '../../world/arguments.ts';
import type { World } from '../../world/world.ts';
import { Broadcast } from './broadcast.ts';
import { checkTransport, Traffic } from '../connection.ts';
import type { Bye } from '../messages.ts';
import { checkWorld, realTime } from '../options.ts';
import { RemoteClient, type ServerContext } from './remote-client.ts';
import { readServerSave, writeServerSave } from './save.ts';
import { serverSettings } from './settings.ts';
import type { AcceptOptions, CloseOptions, Server, ServerOptions } from './server.ts';
import { SeatTable } from './seat-table.ts';
import { Timings, type ConnectionStats, type ServerStats } from '../stats.ts';
import type { Transport } from '../transport.ts';

/** A server that is further behind lets the time go, or it might never catch up. */
const MOST_STEPS_AT_ONCE = 8;
/** In steps: a clock that has moved on by exactly one may show a little less. */
const ROUNDING = 1e-6;

type Closing = Pick<Bye, 'reason' | 'cause'>;

function readCloseOptions(options: string | CloseOptions | undefined): Closing {
  const { reason, restarting = false } =
    typeof options === 'string'
      ? { reason: options }
      : checkOptions(options, ['reason', 'restarting'], refusal('close'));
  if (reason !== undefined && typeof reason !== 'string') {
    throw badArgument('close', 'a string as `reason`', reason);
  }
  if (typeof restarting !== 'boolean') {
    throw badArgument('close', 'a boolean as `restarting`', restarting);
  }
  return restarting
    ? { reason: reason ?? 'the server is restarting', cause: 'restarting' }
    : { reason: reason ?? 'the server has closed' };
}

/** Is called on both sides of each of a server's ticks, whose inputs have been emitted by then. */
export interface TickObserver {
  before(world: World, dt: number): void;
  after(world: World): void;
}

export class WorldServer implements Server {
  /** For `recordReplay`. */
  readonly observers = new Set<TickObserver>();
  readonly #world: World;
  readonly #context: ServerContext;
  readonly #broadcast: Broadcast;
  readonly #tickTimes: Timings;
  readonly #sendTimes: Timings;
  /** The time that step 0 stands for, in steps. */
  #start: number | undefined;
  #skippedTicks = 0;
  /** Set during a send, whose callbacks may save or close. */
  #sending = false;
  #closed: Closing | undefined;

  constructor(world: World, options: ServerOptions) {
    const settings = serverSettings(options);
    this.#world = world;
    const broadcast = (this.#broadcast = new Broadcast(world, options, settings));
    const seats = new SeatTable(world, settings, broadcast);
    const traffic = new Traffic();
    this.#context = { settings, seats, broadcast, remotes: new Set(), traffic, sendTime: 0 };
    this.#tickTimes = new Timings(settings.tickRate);
    this.#sendTimes = new Timings(settings.tickRate);
  }

  get senders(): string[] {
    return this.#closed ? [] : [...this.#context.seats.bySender.keys()];
  }

  /** For the Colyseus adapter, as is `reconnectSeconds`. */
  get restarting(): boolean {
    return this.#closed?.cause === 'restarting';
  }

  get reconnectSeconds(): number {
    const { reconnectSteps, tickRate } = this.#context.settings;
    return reconnectSteps / tickRate;
  }

  accept(transport: Transport, options?: AcceptOptions): void {
    const given = checkOptions(options, ['sender', 'join'], refusal('accept'));
    const { sender, join } = given;
    if (sender !== undefined && (typeof sender !== 'string' || sender === '')) {
      throw badArgument('accept', 'a string that is not empty as `sender`', sender);
    }
    if (join !== undefined) {
      const event = this.#context.settings.join;
      if (event === undefined)
        throw refusal('accept')('has `join`, but the server has no such event');
      encodeFields(dataPlan(event, 'accept', 'event'), join);
    }
    const remote = new RemoteClient(this.#context, checkTransport('accept', transport), {
      ...given,
    });
    remote.connection.listen();
    if (this.#closed) remote.dismiss(this.#closed);
  }

  async run(): Promise<void> {
    const { settings, seats } = this.#context;
    while (this.#closed === undefined) {
      this.update();
      const wait = ((seats.step + 1 - this.#stepsSinceStart()) * 1000) / settings.tickRate;
      await new Promise((resolve) => setTimeout(resolve, Math.max(Math.ceil(wait), 0)));
    }
  }

  update(): void {
    if (this.#closed) return;
    const behind = Math.floor(this.#stepsSinceStart() + ROUNDING) - this.#context.seats.step;
    const due = Math.min(behind, MOST_STEPS_AT_ONCE);
    if (due <= 0) return;
    (this.#start as number) += behind - due;
    this.#skippedTicks += behind - due;
    try {
      for (let i = 0; i < due && this.#closed === undefined; i++) this.#tick();
      const start = realTime();
      this.#dropSilentClients();
      this.#send(false);
      this.#sendTimes.add(realTime() - start);
    } catch (error) {
      this.#end({ reason: 'the server has failed' });
      throw error;
    }
  }

  kick(sender: string, reason = 'the server has removed this client'): boolean {
    const { seats } = this.#context;
    const seat = seats.bySender.get(sender);
    if (typeof reason !== 'string') throw badArgument('kick', 'a string as the reason', reason);
    if (seat) seats.kick(seat, reason);
    return seat !== undefined;
  }

  stats(): ServerStats {
    const { seats, remotes, traffic } = this.#context;
    const seated = this.#closed ? [] : [...seats.bySender.values()];
    const connected = seated.filter(({ remote }) => remote).length;
    return {
      ticks: seats.step,
      skippedTicks: this.#skippedTicks,
      tick: this.#tickTimes.summary(),
      send: this.#sendTimes.summary(),
      connected,
      away: seated.length - connected,
      ...traffic.total(Array.from(remotes, ({ connection }) => connection)),
    };
  }

  client(sender: string): ConnectionStats | undefined {
    return this.#closed ? undefined : this.#context.seats.bySender.get(sender)?.stats();
  }

  save(): Uint8Array {
    // This moves the records of the last few ticks into the backlogs.
    this.#send(true);
    return writeServerSave(this.#context.seats.save(), this.#world.save());
  }

  load(save: Uint8Array, options?: LoadOptions): void {
    const { seats } = this.#context;
    if (!(save instanceof Uint8Array)) throw badArgument('load', 'a Uint8Array', save);
    if (seats.bySender.size > 0) {
      throw new PreceptError('invalid-argument', 'a server can load only while it has no clients');
    }
    const saved = readServerSave(save);
    this.#world.load(saved.world, options);
    // The records that the world brings with it are in the saved backlogs already.
    this.#send(true);
    seats.load(saved);
  }

  close(options?: string | CloseOptions): void {
    const closing = readCloseOptions(options);
    try {
      this.#send(true);
    } catch (error) {
      if (!(error instanceof PreceptError && error.code === 'disposed')) throw error;
    } finally {
      this.#end(closing);
    }
  }

  #end(closing: Closing): void {
    if (this.#closed) return;
    this.#closed = closing;
    for (const remote of this.#context.remotes) remote.dismiss(closing);
    this.#broadcast.close();
  }

  #stepsSinceStart(): number {
    const { now, tickRate } = this.#context.settings;
    const steps = (now() * tickRate) / 1000;
    return steps - (this.#start ??= steps);
  }

  #tick(): void {
    const { settings, seats } = this.#context;
    const start = realTime();
    seats.advance();
    const dt = 1 / settings.tickRate;
    for (const observer of this.observers) observer.before(this.#world, dt);
    this.#world.tick(dt);
    for (const observer of this.observers) observer.after(this.#world);
    this.#tickTimes.add(realTime() - start);
  }

  #dropSilentClients(): void {
    const { settings, seats, remotes } = this.#context;
    const oldest = seats.step - settings.timeoutSteps;
    for (const remote of remotes) if (remote.heardAt < oldest) remote.ended();
  }

  #send(flush: boolean): void {
    if (this.#closed || this.#sending) return;
    const context = this.#context;
    context.sendTime = context.settings.now();
    this.#sending = true;
    try {
      this.#broadcast.send(context.seats.step, flush);
    } finally {
      this.#sending = false;
    }
  }
}

/** Makes `world` the authority for the clients that the server accepts. Start it with `run`. */
export function createServer(world: World, options: ServerOptions): Server {
  return new WorldServer(checkWorld('createServer', world), options);
}
