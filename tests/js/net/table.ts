import { createWorld, type Definition, type World } from 'precept-ecr';
import { createClient, createServer } from 'precept-ecr/net';
import type { AcceptOptions, Client, ClientOptions, Server, ServerOptions } from 'precept-ecr/net';
import { played } from '../scenes/playing.ts';
import { Network, STEP, type Connection } from './network.ts';

export interface GuestOptions extends AcceptOptions, Partial<ClientOptions> {
  readonly delay?: number;
  readonly components?: readonly Definition[];
  readonly onConnect?: (connection: Connection) => void;
}

export class Guest {
  readonly world: World;
  readonly client: Client;
  readonly connections: Connection[] = [];
  readonly errors: Error[] = [];
  /** While this is set, it cannot connect. */
  offline = false;

  constructor(table: Table, world: World, options: GuestOptions) {
    const { delay, components, onConnect, sender, join, ...rest } = options;
    this.world = world;
    this.client = createClient(world, {
      now: table.network.now,
      onError: (error) => this.errors.push(error),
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

  async seat(options: GuestOptions = {}): Promise<Guest> {
    const components = options.components ?? this.#options.watch;
    const guest = new Guest(this, await played(createWorld({ components })), options);
    this.guests.push(guest);
    return guest;
  }

  /** Lets sixtieths of a second pass. */
  play(steps: number, afterEach?: () => void): void {
    for (let step = 0; step < steps; step++) {
      this.network.time += STEP;
      this.network.deliver();
      this.server.update();
      this.network.deliver();
      for (const { client } of this.guests) client.update();
      afterEach?.();
    }
  }
}
