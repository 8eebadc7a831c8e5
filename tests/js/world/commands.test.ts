import {
  archetype,
  check,
  component,
  Entity,
  f64,
  has,
  maybe,
  not,
  Random,
  read,
  rule,
  spawns,
  Time,
  write,
} from 'precept-ecr';
import { describe, expect, test } from 'vitest';
import { Frozen, Health, Mood, Position, Score, testWorld, Velocity } from './fixtures.ts';

const Shard = archetype('Shard', { pos: Position({ y: 9 }), frozen: Frozen });

const move = rule('move', {
  query: { pos: write(Position), vel: read(Velocity), time: read(Time), frozen: not(Frozen) },
  body: ({ pos, vel, time }) => ({
    pos: { x: pos.x + vel.x * time.dt, y: pos.y + vel.y * time.dt },
  }),
});

describe.each(['wasm', 'js'] as const)('run as %s, a rule', (run) => {
  test('updates the entities that match', async () => {
    const world = await testWorld({ rules: [move], run });
    const ship = world.spawn(Position, Velocity({ x: 2 }));
    const ice = world.spawn(Position, Velocity({ x: 2 }), Frozen);
    world.tick(0.5);
    expect([world.get(ship, Position), world.get(ice, Position)]).toEqual([
      { x: 1, y: 0 },
      { x: 0, y: 0 },
    ]);
  });

  test('runs unlisted, without time passing, and is not listed by that', async () => {
    const world = await testWorld({ run });
    const ship = world.spawn(Position, Velocity({ x: 2 }));
    world.tick(1);
    world.run(move);
    world.run(move);
    expect(world.get(Time)?.tick).toBe(1);
    world.tick(1);
    expect(world.get(ship, Position)?.x).toBe(4);
  });

  test('reads and writes booleans and enumerations under a condition', async () => {
    const wake = rule('wake', {
      query: { mood: write(Mood), health: check(Health) },
      uses: { FIT: 50 },
      when: ({ health }, { FIT }) => health.value > FIT,
      body: ({ mood }) => ({
        mood: { awake: !mood.awake, state: mood.state === 'idle' ? 'run' : undefined },
      }),
    });
    const world = await testWorld({ rules: [wake], run });
    const [fit, weak] = [world.spawn(Mood, Health), world.spawn(Mood, Health({ value: 1 }))];
    world.tick(1);
    expect(world.get(fit, Mood)).toEqual({ state: 'run', awake: true });
    world.tick(1);
    expect(world.get(fit, Mood)).toEqual({ state: 'run', awake: false });
    expect(world.get(weak, Mood)).toEqual({ state: 'idle', awake: false });
  });

  test('adds and removes components and tags', async () => {
    const toggle = rule('toggle', {
      query: { is: has(Health), pos: maybe(write(Position)), ice: maybe(write(Frozen)) },
      body: ({ pos, ice }) => ({ pos: pos ? null : { y: 3 }, ice: ice ? null : {} }),
    });
    const world = await testWorld({ rules: [toggle], run });
    const ids = [...world.spawnMany(70, Health)];
    const state = () => ids.map((id) => [world.get(id, Position), world.has(id, Frozen)]);
    world.tick(1);
    expect(state()).toEqual(ids.map(() => [{ x: 0, y: 3 }, true]));
    world.tick(1);
    expect(state()).toEqual(ids.map(() => [undefined, false]));
  });

  test('sees ids of any generation', async () => {
    const Name = component('Name', { id: f64 });
    const label = rule('label', {
      query: { self: read(Entity), name: write(Name) },
      body: ({ self }) => ({ name: { id: self } }),
    });
    const world = await testWorld({ rules: [label], run });
    for (let round = 0; round < 9; round++) world.destroy(world.spawn(Name));
    const ids = world.spawnMany(5000, Name);
    world.tick(1);
    expect(ids.map((id) => world.get(id, Name)?.id ?? 0)).toEqual(ids);
  });

  test('spawns from a template when it ends, in order', async () => {
    const shatter = rule('shatter', {
      query: { self: write(Entity), pos: read(Position), shard: spawns(Shard) },
      body: ({ pos }) => ({
        self: null,
        shard: [
          { pos: { x: pos.x + 1 } },
          pos.x > 0 && { pos: { x: pos.x + 2 } },
          { frozen: null },
        ],
      }),
    });
    const world = await testWorld({ rules: [shatter], run });
    const parents = world.spawnMany(2, Position({ x: Float32Array.of(0, 10) }));
    world.tick(1);
    expect([...parents].map((id) => world.alive(id))).toEqual([false, false]);
    expect(world.query(Position, Frozen).columns(Position)).toEqual({
      x: Float32Array.of(1, 11, 12),
      y: Float32Array.of(9, 9, 9),
    });
    expect(world.query(Position, not(Frozen)).count).toBe(2);
  });

  test('sees the resource as earlier visits left it', async () => {
    const rank = rule('rank', {
      query: { health: write(Health), score: write(Score) },
      body: ({ score }) => ({
        health: { value: score.points },
        score: { points: score.points + 1 },
      }),
    });
    const world = await testWorld({ rules: [rank], run });
    world.spawnMany(5000, Health);
    world.tick(1);
    expect(world.query(Health).columns(Health).value).toEqual(
      Int32Array.from({ length: 5000 }, (_, index) => index),
    );
  });

  test('stops visiting once a resource that it needs is gone', async () => {
    const spend = rule('spend', {
      query: { ice: maybe(write(Frozen)), is: has(Health), score: write(Score) },
      body: ({ score }) => ({
        ice: {},
        score: score.points < 2 ? { points: score.points + 1 } : null,
      }),
    });
    const world = await testWorld({ rules: [spend], run });
    world.spawnMany(5000, Health);
    world.tick(1);
    world.tick(1);
    expect([world.query(Frozen).count, world.has(Score)]).toEqual([3, false]);
  });

  test('adds a resource from its defaults, for later visits and for feeds', async () => {
    const count = rule('count', {
      query: { is: has(Health), score: maybe(write(Score)) },
      body: ({ score }) => ({ score: { points: (score?.points ?? 100) + 1 } }),
    });
    const world = await testWorld({ rules: [count], run });
    world.spawnMany(3, Health);
    world.set(Score, { best: 99 });
    world.remove(Score);
    const feed = world.watch([Score]);
    feed.take();
    world.tick(1);
    expect(feed.take().of(Score)).toEqual({ points: 103, best: 10 });
  });

  test('stops visiting once it has added a resource that must be absent', async () => {
    const claim = rule('claim', {
      query: { health: write(Health), unscored: not(Score), score: maybe(write(Score)) },
      body: () => ({ health: { value: 0 }, score: {} }),
    });
    const world = await testWorld({ rules: [claim], run });
    world.spawnMany(3, Health);
    world.remove(Score);
    world.tick(1);
    expect(world.query(Health).columns(Health).value).toEqual(Int32Array.of(0, 100, 100));
  });

  test('with no per-entity term runs once, and heeds filters on resources', async () => {
    const emit = rule('emit', {
      query: { shard: spawns(Shard), unscored: not(Score) },
      body: () => ({ shard: {} }),
    });
    const world = await testWorld({ rules: [emit], run });
    world.tick(1);
    world.remove(Score);
    world.tick(1);
    world.tick(1);
    expect(world.query(Position).count).toBe(2);
  });

  test('reports to a feed only the values that it altered', async () => {
    const world = await testWorld({ rules: [move], run });
    const speeds = Float32Array.from({ length: 200 }, (_, index) => (index % 33 === 0 ? 1 : 0));
    const ids = world.spawnMany(speeds.length, Position({ y: NaN }), Velocity({ x: speeds }));
    world.tick(1);
    const feed = world.watch([Position]);
    feed.take();
    world.tick(1);
    expect(feed.take().of(Position).changed.entities).toEqual(
      ids.filter((_, index) => speeds[index]),
    );
  });

  test('that destroys and one that adds take effect in list order', async () => {
    const destroy = rule('destroy', {
      query: { self: write(Entity), is: has(Health), ice: not(Frozen) },
      body: () => ({ self: null }),
    });
    const freeze = rule('freeze', {
      query: { is: has(Health), ice: maybe(write(Frozen)) },
      body: () => ({ ice: {} }),
    });
    for (const threads of [1, 4]) {
      for (const [rules, survivors] of [
        [[destroy, freeze], 0],
        [[freeze, destroy], 20_000],
      ] as const) {
        const world = await testWorld({ rules, run, threads });
        world.spawnMany(20_000, Health);
        world.tick(1);
        expect([world.query().count, world.query(Frozen).count]).toEqual([survivors, survivors]);
      }
    }
  });

  test('draws random numbers on from its condition into its body', async () => {
    const Roll = component('Roll', { value: f64 });
    const query = { roll: write(Roll), random: read(Random) };
    const split = rule('roll', {
      query,
      when: ({ random }) => random.next() < 1,
      body: ({ random }) => ({ roll: { value: random.next() } }),
    });
    const whole = rule('roll', {
      query,
      body: ({ random }) => ({ roll: { value: random.next() * 0 + random.next() } }),
    });
    const rolls = async (options: Parameters<typeof testWorld>[0]) => {
      const world = await testWorld(options);
      world.spawnMany(100, Roll);
      world.tick(1);
      return world.query(Roll).columns(Roll).value;
    };
    const values = await rolls({ rules: [split], run, seed: 1 });
    expect(values).toEqual(await rolls({ rules: [whole], run: 'js', seed: 1 }));
    expect(values).not.toEqual(await rolls({ rules: [split], run, seed: 2 }));
    expect(new Set(values.filter((value) => value >= 0 && value < 1)).size).toBe(100);
  });
});
