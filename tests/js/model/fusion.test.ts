/** Fused rules over several pages, full, gapped and thin, against the same rules as JavaScript. */

import { changed, component, Entity, f32, f64, has, i16, maybe, not, Random } from 'precept-ecr';
import { read, rule, Time, write, type World } from 'precept-ecr';
import { expect, test } from 'vitest';
import { seededNumbers } from '../../../scenes/seeded-numbers.ts';
import { Frozen, Position, Score, testWorld, Velocity } from '../world/fixtures.ts';

const Charge = component('Charge', { level: f64, steps: i16, spark: f32 });

const rules = [
  rule('pull', {
    query: { vel: write(Velocity), charge: maybe(read(Charge)), ice: not(Frozen) },
    body: ({ vel, charge }) => ({ vel: { x: vel.x * 0.9 + (charge ? charge.level : 1) } }),
  }),
  rule('move', {
    query: { pos: write(Position), vel: read(Velocity), time: read(Time) },
    body: ({ pos, vel, time }) => ({ pos: { x: pos.x + vel.x * time.dt, y: pos.y + vel.y } }),
  }),
  rule('charge', {
    query: { charge: write(Charge), pos: read(Position), self: read(Entity), random: read(Random) },
    body: ({ charge, pos, self, random }) => ({
      charge: { level: pos.x / 3, steps: charge.steps + self, spark: random.next() },
    }),
  }),
  rule('wrap', {
    query: { pos: write(Position) },
    when: ({ pos }) => pos.x > 40,
    body: ({ pos }) => ({ pos: { x: pos.x - 40 } }),
  }),
  rule('chill', {
    query: { vel: write(Velocity), ice: has(Frozen), time: read(Time) },
    when: ({ time }) => time.tick % 2 === 0,
    body: ({ vel }) => ({ vel: { y: vel.y - 1 } }),
  }),
  rule('thaw', {
    query: { ice: write(Frozen), pos: read(Position) },
    body: ({ pos }) => pos.x > 35 && { ice: null },
  }),
  rule('count', {
    query: { charge: changed(read(Charge)), score: write(Score) },
    body: ({ score, charge }) => ({ score: { points: score.points + charge.steps } }),
  }),
];

test('explain names the rules that are fused', async () => {
  const explained = (await testWorld({ rules })).explain().rules;
  expect(Object.fromEntries(explained.map(({ name, fusedWith }) => [name, fusedWith]))).toEqual({
    pull: ['move', 'charge', 'wrap', 'chill'],
    move: ['pull', 'charge', 'wrap', 'chill'],
    charge: ['pull', 'move', 'wrap', 'chill'],
    wrap: ['pull', 'move', 'charge', 'chill'],
    chill: ['pull', 'move', 'charge', 'wrap'],
    thaw: [],
    count: [],
  });
});

/** What can be seen after each tick of a history in which `share` of the entities gain parts. */
async function play(world: World, share: number): Promise<unknown[]> {
  // A hash of the world itself would watch every component, and so change how the rules run.
  const copy = await testWorld({ rules, run: 'js' });
  const random = seededNumbers(3);
  const ids = Array.from(world.spawnMany(9000, Position));
  const some = (chance: number) => ids.filter((id) => random() < chance && world.alive(id));
  for (const id of some(share)) world.set(id, Velocity, { x: random() * 50, y: 1 });
  const seen: unknown[] = [];
  const tick = () => {
    world.tick(0.5);
    copy.load(world.save());
    seen.push(copy.hash(), world.stats().rules[1].matches);
  };
  const disturbances = [
    () => some(0.1).forEach((id) => world.destroy(id)),
    () => some(share / 2).forEach((id) => world.set(id, Charge)),
    () => some(share / 4).forEach((id) => world.set(id, Frozen)),
    () => some(0.05).forEach((id) => world.remove(id, Velocity)),
    () => world.spawnMany(70, Position, Velocity),
  ];
  const disturb = (then: () => void) => {
    for (const disturbance of disturbances) {
      disturbance();
      then();
      then();
    }
  };
  disturb(tick);
  const feed = world.watch([Position, Velocity]);
  disturb(() => {
    tick();
    const batch = feed.take();
    seen.push([Position, Velocity].map((part) => batch.of(part).changed.entities.join()));
  });
  return seen;
}

test.each([0.01, 0.5, 1])('fusion does not show where a share of %d match', async (share) => {
  const expected = await play(await testWorld({ rules, run: 'js' }), share);
  for (const threads of [1, 2]) {
    expect(await play(await testWorld({ rules, threads }), share)).toEqual(expected);
  }
});
