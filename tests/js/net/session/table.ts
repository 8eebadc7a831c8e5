/** A relay and its peers, on the network in memory. */

import type { World } from 'precept-ecr';
import { createRelay, createSession, type RelayOptions, type Session } from 'precept-ecr/net';
import type { SessionOptions } from 'precept-ecr/net';
import { expect, onTestFinished, vi } from 'vitest';
// The compiler knows `Math.random` by identity, so it must load before that is replaced.
import '../../../../js/compiler/index.ts';
import { seededNumbers } from '../../../../scenes/seeded-numbers.ts';
import { Network, STEP, type Connection } from '../network.ts';
import { Fired, gameWorld, TERMS, Told } from './game.ts';

export interface Peer {
  readonly world: World;
  readonly session: Session;
  /** The latest. */
  connection: Connection;
  /** While it is set, the peer cannot connect. */
  offline: boolean;
  /** While it is set, the peer has no frames. */
  hidden: boolean;
  readonly errors: Error[];
  /** The confirmed records, as `sender number` and `sender what`. */
  readonly fired: string[];
  readonly told: string[];
  /** By confirmed tick, of those that a frame has ended on. */
  readonly hashes: Map<number, string>;
}

type Joining = Partial<SessionOptions> & { world?: World; delay?: () => number };

export class Table {
  readonly network = new Network();
  readonly relay;
  readonly peers: Peer[] = [];
  /** What the relay has reported, as `sender: message`. */
  readonly problems: string[] = [];
  readonly #shared: Partial<SessionOptions>;

  constructor(shared: Partial<SessionOptions> = {}, relay: RelayOptions = {}) {
    this.#shared = shared;
    // It decides how long a peer waits before it reconnects.
    const random = vi.spyOn(Math, 'random').mockImplementation(seededNumbers(1));
    onTestFinished(() => random.mockRestore());
    this.relay = createRelay({
      now: this.network.now,
      onError: (error, sender) => this.problems.push(`${String(sender)}: ${error.message}`),
      ...relay,
    });
  }

  async join({ world, delay = () => 20, ...options }: Joining = {}): Promise<Peer> {
    const peer = {
      world: world ?? (await gameWorld()),
      errors: [] as Error[],
      fired: [] as string[],
      told: [] as string[],
      hashes: new Map(),
    } as Peer;
    const session = createSession(peer.world, {
      players: 2,
      ...TERMS,
      ...this.#shared,
      ...options,
      now: this.network.now,
      onError: (error) => peer.errors.push(error),
      connect: () => {
        if (peer.offline) throw new Error('offline');
        const connection = (peer.connection = this.network.connect());
        connection.up.delay = connection.down.delay = delay;
        this.relay.accept(connection.serverEnd);
        return connection.clientEnd;
      },
    });
    onTestFinished(() => session.close());
    session.on(Fired, ({ sender, number }) => peer.fired.push(`${sender} ${String(number)}`));
    session.on(Told, ({ sender, what }) => peer.told.push(`${sender} ${what}`));
    this.peers.push(Object.assign(peer, { session }));
    return peer;
  }

  /** Plays so many frames, of one tick's time each. */
  play(frames: number, each?: (frame: number) => void): void {
    for (let frame = 0; frame < frames; frame++) {
      // In parts, so that delays are not rounded to whole ticks.
      for (let part = 0; part < 4; part++) {
        this.network.deliver((this.network.time += STEP / 4));
        if (part === 1) this.relay.update();
      }
      for (const { session, hidden, hashes } of this.peers) {
        if (!hidden) session.update();
        if (session.status === 'playing')
          hashes.set(session.confirmed.tick, session.confirmed.hash);
      }
      each?.(frame);
    }
  }
}

/** They are playing, and have the same hash for the latest tick that all have ended a frame on. */
export function expectInStep(...peers: Peer[]): void {
  expect(peers.map(({ session, errors }) => [session.status, errors])).toEqual(
    peers.map(() => ['playing', []]),
  );
  const [{ hashes, session }] = peers;
  const shared = [...hashes.keys()].filter((tick) => peers.every(({ hashes }) => hashes.has(tick)));
  const tick = Math.max(...shared);
  expect(tick).toBeGreaterThan(session.confirmed.tick - 60);
  expect(new Set(peers.map(({ hashes }) => hashes.get(tick))).size).toBe(1);
}
