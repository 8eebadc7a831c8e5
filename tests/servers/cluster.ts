/** Colyseus processes that share a Valkey, and clients that play on them. */

import { Client as Sdk, type Room } from '@colyseus/sdk';
import { createWorld, Time, type Definition } from 'precept-ecr';
import { joinRoom } from 'precept-ecr/colyseus/client';
import { createClient, type LostInputs } from 'precept-ecr/net';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished } from 'vitest';
import { played } from '../js/scenes/playing.ts';
import { freePort } from '../free-port.ts';
import { eventually, HOST, Programs, type Program } from './programs.ts';
import type { Relay } from './relay.ts';

export interface PlayerOptions {
  /** Which of the living processes it asks for a room, as a load balancer would choose. */
  readonly nth?: number;
  /** What its sockets go through. */
  readonly relay?: Relay;
  readonly timeoutSeconds?: number;
  readonly components?: readonly Definition[];
}

export type Join = (sdk: Sdk) => Promise<Room>;

/** Each test of the file that makes one starts with two processes alive. */
export class Cluster {
  readonly programs = new Programs();
  /** The processes that are alive, by port. */
  readonly #processes = new Map<string, Program>();
  readonly #ports = new WeakMap<Room, string>();
  readonly #components: readonly Definition[];
  #valkey = '';

  constructor(components: readonly Definition[]) {
    this.#components = components;
    beforeAll(async () => {
      this.#valkey = await this.programs.valkey();
    });
    beforeEach(async () => {
      while (this.#processes.size < 2) await this.#startProcess();
    });
    afterAll(() => this.programs.killAll());
  }

  /** What the living processes have printed. */
  get output(): string {
    return Array.from(this.#processes.values(), ({ output }) => output).join('');
  }

  addressOf(nth: number): string {
    return `http://${HOST}:${[...this.#processes.keys()][nth % this.#processes.size]}`;
  }

  processOf(room: Room): Program {
    return this.#processes.get(this.#ports.get(room) as string) as Program;
  }

  /** Takes a room's process out of the load balancer, and gives it. */
  withdraw(room: Room): Program {
    const program = this.processOf(room);
    this.#processes.delete(this.#ports.get(room) as string);
    return program;
  }

  /** A client that never calls `update`, as in a hidden tab. */
  async enter(join: Join, options: PlayerOptions = {}) {
    const { nth = 0, relay, timeoutSeconds, components = this.#components } = options;
    const world = await played(createWorld({ components }));
    const rooms: Room[] = [];
    const errors: Error[] = [];
    const losses: LostInputs[] = [];
    let joins = 0;
    const joinOnce = async () => {
      joins++;
      let port = '';
      const urlBuilder = (url: URL) => {
        if (url.protocol !== 'ws:') return url.href;
        port = url.port;
        return relay ? relay.reroute(url) : url.href;
      };
      const room = await join(new Sdk(this.addressOf(nth), { urlBuilder }));
      this.#ports.set(room, port);
      return rooms[rooms.push(room) - 1];
    };
    const client = createClient(world, {
      connect: () => joinRoom(joinOnce),
      timeoutSeconds,
      onError: (error) => errors.push(error),
      onLostInputs: (lost) => losses.push(lost),
    });
    onTestFinished(() => client.close());
    const tick = () => world.get(Time)?.tick ?? 0;
    const watchTicks = async (ticks: number) => {
      const start = tick();
      await eventually(() => expect(tick()).toBeGreaterThan(start + ticks));
    };
    return { world, client, rooms, errors, losses, tick, watchTicks, joins: () => joins };
  }

  /** The same, once it is connected. */
  async play(join: Join, options?: PlayerOptions) {
    const player = await this.enter(join, options);
    await eventually(() => expect(player.client).toMatchObject({ status: 'connected' }));
    return player;
  }

  async #startProcess(): Promise<void> {
    const port = await freePort();
    const script = 'tests/servers/colyseus-process.ts';
    const program = await this.programs.script(script, port, this.#valkey);
    await program.prints(/all rooms are defined/);
    this.#processes.set(port, program);
  }
}
