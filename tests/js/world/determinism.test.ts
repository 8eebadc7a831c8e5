import {
  archetype,
  Entity,
  maybe,
  not,
  Random,
  read,
  rule,
  spawns,
  Time,
  write,
  type WorldOptions,
} from 'precept-ecr';
import { expect, test } from 'vitest';
import { Frozen, Health, Mood, Position, Score, testWorld, Velocity } from './fixtures.ts';

const Spark = archetype('Spark', { pos: Position, vel: Velocity, health: Health({ value: 6 }) });

const rules = [
  rule('move', {
    query: { pos: write(Position), vel: read(Velocity), time: read(Time), ice: not(Frozen) },
    body: ({ pos, vel, time }) => {
      const scale = time.dt / Math.sqrt(1 + vel.x * vel.x + vel.y * vel.y);
      return { pos: { x: pos.x + vel.x * scale, y: pos.y + vel.y * scale } };
    },
  }),
  rule('age', {
    query: { health: write(Health), random: read(Random) },
    body: ({ health, random }) => ({ health: { value: health.value - random.next() * 3 } }),
  }),
  rule('freeze', {
    query: { health: read(Health), ice: maybe(write(Frozen)), mood: maybe(write(Mood)) },
    body: ({ health, mood }) => ({
      ice: health.value % 4 === 0 ? {} : null,
      mood: mood?.awake ? null : health.value % 3 === 0 && { awake: !!mood, state: 'run' },
    }),
  }),
  rule('burst', {
    query: {
      self: write(Entity),
      pos: read(Position),
      health: read(Health),
      random: read(Random),
      spark: spawns(Spark),
    },
    when: ({ health }) => health.value <= 0,
    body: ({ pos, random }) => ({
      self: null,
      spark: random.next() < 0.5 && [
        { pos: { x: pos.x, y: pos.y }, vel: { x: random.next() } },
        { pos: { x: pos.y, y: pos.x }, vel: { y: random.next() } },
      ],
    }),
  }),
  rule('tally', {
    query: { pos: read(Position), mood: read(Mood), score: write(Score) },
    body: ({ pos, score }) => ({
      score: { points: score.points + 1, best: score.best / 2 + pos.x },
    }),
  }),
];

async function simulate(options: WorldOptions, count = 100_000) {
  const world = await testWorld({ rules, seed: 7, ...options });
  expect(world.info).toEqual({ threads: options.threads ?? 1 });
  const ramp = Float32Array.from({ length: count }, (_, index) => (index % 997) / 50);
  world.spawnMany(ramp.length, Spark({ vel: { x: ramp, y: 1 }, health: { value: ramp } }));
  const feed = world.watch([Position, Mood]);
  let reported = 0;
  for (let tick = 0; tick < 8; tick++) {
    world.tick(1 / 60);
    const batch = feed.take();
    reported += batch.of(Position).changed.entities.length + batch.of(Mood).removed.length;
  }
  return { hash: world.hash(), entities: world.query().count, reported };
}

const pinned = { hash: 'b6ec410291b9b932', entities: 99_186, reported: 540_721 };

test.each<WorldOptions>([{ threads: 1 }, { threads: 2 }, { threads: 4 }])(
  'the state is the pinned one with %o',
  async (options) => {
    expect(await simulate(options)).toEqual(pinned);
  },
);

test.each([1, 2])(
  'JS rules on %d threads give the state that compiled ones do',
  async (threads) => {
    expect(await simulate({ run: 'js', threads }, 10_000)).toEqual(await simulate({}, 10_000));
  },
);

test('fast precision is as deterministic, and is not the exact result', async () => {
  const alone = await simulate({ precision: 'fast' });
  expect(await simulate({ precision: 'fast', threads: 4 })).toEqual(alone);
  expect(alone.hash).not.toBe(pinned.hash);
});
