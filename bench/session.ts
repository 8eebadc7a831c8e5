/** The bytes that one of a session's four players sends and receives, on a clock of its own. */

import assert from 'node:assert/strict';
import { bool, createWorld, each, event, i8, read, rule, same, string } from 'precept-ecr';
import { component, write } from 'precept-ecr';
import { createRelay, createSession, type Receiver, type Transport } from 'precept-ecr/net';
import { move, Position, Velocity } from '../scenes/motion.ts';
import type { Measurement, Scale } from './measurement.ts';

const PLAYERS = ['0', '1', '2', '3'];
/** One way, in ticks: a round trip of 100 ms. */
const DELAY = 3;
const [WARM_UP_TICKS, TICKS] = [60, 120];

const Pilot = component('Pilot', { name: string });
const Stick = event('Stick', { x: i8, y: i8, fire: bool }, { input: true });
const steer = rule('steer', {
  query: { stick: each(Stick), pilot: read(Pilot), vel: write(Velocity) },
  combine: same('stick.sender', 'pilot.name'),
  body: ({ stick }) => ({ vel: { x: stick.x, y: stick.y } }),
});

/** Every player sends an input on every tick. Gives the bytes a second of the last. */
async function traffic(entities: number) {
  let tick = 0;
  const now = () => (tick * 1000) / 60;
  const arrivals: (() => void)[][] = [];
  const relay = createRelay({ now });
  function connect(): Transport {
    const receivers: Receiver[] = [];
    const [near, far] = [0, 1].map((end): Transport => ({
      listen: (receiver) => (receivers[end] = receiver),
      send: (bytes) => (arrivals[tick + DELAY] ??= []).push(() => receivers[1 - end].data(bytes)),
      close() {},
    }));
    relay.accept(far);
    return near;
  }

  const worlds = await Promise.all(PLAYERS.map(() => createWorld({ rules: [steer, move] })));
  const sessions = worlds.map((world) => {
    world.spawnMany(entities, Position, Velocity({ x: 1 }));
    for (const name of PLAYERS) world.spawn(Pilot({ name }), Position, Velocity);
    return createSession(world, { inputs: [Stick], players: PLAYERS, connect, now });
  });
  const play = (ticks: number) => {
    for (const last = tick + ticks; tick < last; tick++) {
      for (const arrive of arrivals[tick] ?? []) arrive();
      relay.update();
      for (const session of sessions) {
        session.update();
        if (session.status === 'playing') session.send(Stick, { x: tick % 100, y: 1 });
      }
    }
    return sessions[3].stats;
  };
  const [before, after] = [play(WARM_UP_TICKS), play(TICKS)];
  for (const session of sessions) {
    assert.ok(session.status === 'playing' && session.confirmed.tick > TICKS);
    session.close();
  }
  for (const world of worlds) world.dispose();
  const seconds = TICKS / 60;
  return {
    sent: (after.bytesSent - before.bytesSent) / seconds,
    received: (after.bytesReceived - before.bytesReceived) / seconds,
  };
}

const kilobytes = (way: 'sent' | 'received'): Measurement => ({
  unit: ' KB/s',
  bound: 'at most',
  target: 2,
  measure: async (scale) => (await traffic(scale(10_000)))[way] / 1000,
});

async function growth(scale: Scale): Promise<number> {
  const [small, large] = [await traffic(scale(100)), await traffic(scale(100_000))];
  return (large.sent + large.received) / (small.sent + small.received);
}

export const SESSION: Readonly<Record<string, Measurement>> = {
  "a session's bytes for each player: sent": kilobytes('sent'),
  "a session's bytes for each player: received": kilobytes('received'),
  "a session's bytes for each player: 100,000 entities, against 100": {
    unit: 'x',
    bound: 'at most',
    target: 1,
    measure: growth,
  },
};
