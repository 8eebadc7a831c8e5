import { createWorld, type Definition, type World } from 'precept-ecr';
import { createClient, createServer } from 'precept-ecr/net';
import type { AcceptOptions, Client, ClientOptions, Server, ServerOptions } from 'precept-ecr/net';
import type { LostInputs } from 'precept-ecr/net';
import { onTestFinished } from 'vitest';
import { sizeAt } from '../../../js/net/frames.ts';
import { readServerMessage, type Update } from '../../../js/net/updates.ts';
import { played } from '../scenes/playing.ts';
import { Network, STEP, type Connection, type Pipe } from './network.ts';

export interface GuestOptions extends AcceptOptions, Partial<ClientOptions> {
  readonly delay?: number;
  readonly components?: readonly Definition[];
  readonly onConnect?: (connection: Connection) => void;
}

/** Hears of each update that is sent down a pipe, with the size of its frame. */
export function onUpdate(pipe: Pipe, listener: (update: Update, bytes: number) => void): void {
  let rest = new Uint8Array();
  pipe.onSend = (bytes) => {
    const stream = new Uint8Array(rest.length + bytes.length);
    stream.set(rest);
    stream.set(bytes, rest.length);
    for (rest = stream; rest.length >= 4 + sizeAt(rest); rest = rest.subarray(4 + sizeAt(rest))) {
      const message = readServerMessage(rest.subarray(4, 4 + sizeAt(rest)));
      if (message.type === 'update') listener(message, sizeAt(rest));
    }
  };
}

export class Guest {
  readonly world: World;
  readonly client: Client;
  readonly connections: Connection[] = [];
  readonly errors: Error[] = [];
  readonly losses: LostInputs[] = [];
  /** The calls of `onMissedRecords`. */
  gaps = 0;
  /** While this is set, it cannot connect. */
  offline = false;

  constructor(table: Table, world: World, options: GuestOptions) {
    const { delay, components, onConnect, sender, join, ...rest } = options;
    this.world = world;
    this.client = createClient(world, {
      now: table.network.now,
      onError: (error) => this.errors.push(error),
      onLostInputs: (lost) => this.losses.push(lost),
      onMissedRecords: () => this.gaps++,
      connect: () => {
        if (this.offline) throw new Error('no route');
        const connection = table.network.connect(delay);
        this.connections.push(connection);
        onConnect?.(connection);
        table.server.accept(connection.serverEnd, { sender, join });
        return connection.clientEnd;
      },
      ...rest,
    });
    onTestFinished(() => this.client.close());
  }

  /** One field of the lost inputs, by the reason. */
  lost(field = 'number'): Partial<Record<LostInputs['reason'], unknown[]>> {
    const lost: ReturnType<Guest['lost']> = {};
    for (const { reason, inputs } of this.losses) {
      (lost[reason] ??= []).push(...inputs.map(({ record }) => record[field]));
    }
    return lost;
  }

  get connection(): Connection {
    return this.connections[this.connections.length - 1];
  }
}

/** A server and its guests on a network in memory. */
export class Table {
  readonly network = new Network();
  readonly guests: Guest[] = [];
  /** What the server's `onError` heard. */
  readonly refusals: { error: Error; sender: string | undefined }[] = [];
  world!: World;
  server!: Server;
  #options!: ServerOptions;

  constructor(world: World, options: ServerOptions) {
    this.serve(world, options);
  }

  /** New connections go to this server from now on. */
  serve(world: World, options = this.#options): void {
    this.world = world;
    this.#options = options;
    this.server = createServer(world, {
      now: this.network.now,
      onError: (error, sender) => this.refusals.push({ error, sender }),
      ...options,
    });
    this.server.update();
  }

  /** Closes the server so that its clients come back, and goes on from its save in another world. */
  restart(world: World, options?: ServerOptions): void {
    this.server.close({ restarting: true });
    const save = this.server.save();
    this.serve(world, options);
    this.server.load(save);
  }

  /** Loses the server with all that is on its way, and goes on from a save, if there is one. */
  crash(world: World, save?: Uint8Array, options?: ServerOptions): void {
    for (const { connections } of this.guests) connections.at(-1)?.cut({ byServer: false });
    this.serve(world, options);
    if (save) this.server.load(save);
  }

  async seat(options: GuestOptions = {}): Promise<Guest> {
    const components = options.components ?? (this.#options.watch as Definition[]);
    const guest = new Guest(this, await played(createWorld({ components })), options);
    this.guests.push(guest);
    return guest;
  }

  /** Brings every connected client up to the server's tick, as a save sends them all an update. */
  catchUp(): void {
    this.server.save();
    this.network.deliver(Infinity);
  }

  /** Lets frames pass, by default of a sixtieth of a second. */
  play(frames: number, afterEach?: () => void, milliseconds = STEP): void {
    for (let frame = 0; frame < frames; frame++) {
      this.network.time += milliseconds;
      this.network.deliver();
      this.server.update();
      this.network.deliver();
      for (const { client } of this.guests) client.update();
      afterEach?.();
    }
  }
}
