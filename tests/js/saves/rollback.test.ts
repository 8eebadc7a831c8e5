import {
  component,
  DesyncError,
  emits,
  Entity,
  object,
  read,
  rule,
  syncTest,
  Time,
  write,
  type Checkpoint,
} from 'precept-ecr';
import { describe, expect, test } from 'vitest';
import { createShooter } from '../../../scenes/shooter/index.ts';
import {
  Frozen,
  Health,
  Name,
  Note,
  Position,
  refusal,
  Score,
  testWorld,
  untyped,
} from '../world/fixtures.ts';
import { ENGINES, future, GARDEN, grow, plantedGarden, Pour, sow } from './garden.ts';

describe.each(ENGINES)('on $engine', ({ options }) => {
  test('a restore forwards keeps the records that a feed has yet to report', async () => {
    const count = rule('count', {
      query: { time: read(Time), note: emits(Note) },
      body: ({ time }) => ({ note: { value: time.tick } }),
    });
    const world = await testWorld({ ...options(), rules: [count] });
    const feed = world.watch([Note]);
    const taken = () =>
      feed
        .take()
        .of(Note)
        .map(({ value }) => value);
    const [first, second, third] = [1, 2, 3].map(() => {
      world.tick(1);
      return world.checkpoint();
    });
    world.restore(first);
    world.restore(third);
    expect(taken()).toEqual([1, 3]);
    // The record of a branch that is left is taken back, though the tick's own has its number.
    world.restore(first);
    world.emit(Note, { value: 100 });
    world.restore(second);
    expect(taken()).toEqual([2]);
  });

  test('checkpoints can be restored in any order, and more than once', async () => {
    const world = await plantedGarden(options());
    const moments = Array.from({ length: 4 }, () => {
      const checkpoint = world.checkpoint();
      return { checkpoint, wanted: future(world) };
    });
    expect(moments[0].wanted).toEqual(future(await plantedGarden(options())));
    for (const index of [0, 3, 1, 1, 2, 0]) {
      world.restore(moments[index].checkpoint);
      expect(future(world)).toEqual(moments[index].wanted);
    }
  });

  test('they outlast loads, new definitions and new rules', async () => {
    const world = await plantedGarden(options());
    const checkpoint = world.checkpoint();
    const wanted = future(world);
    const bytes = world.save();
    world.setRules([...GARDEN.rules].reverse());
    world.spawnMany(100, Position, Frozen);
    world.set(Score, { points: 1 });
    world.load(bytes);
    world.spawn(Health);
    world.setRules(GARDEN.rules);
    world.restore(checkpoint);
    expect(future(world)).toEqual(wanted);
  });

  test('objects keep their references, and strings their text, while nothing else holds them', async () => {
    const Mesh = component('Mesh', { mesh: object<object>() });
    const world = await testWorld(options());
    const mesh = {};
    const id = world.spawn(Mesh({ mesh }), Name({ text: 'first' }));
    const checkpoint = world.checkpoint();
    world.destroy(id);
    for (let tick = 0; tick < 100; tick++) {
      world.destroy(world.spawn(Mesh({ mesh: {} }), Name({ text: String(tick) })));
      world.tick(1);
    }
    world.restore(checkpoint);
    expect(world.get(id, Mesh)?.mesh).toBe(mesh);
    expect(world.get(id, Name)).toEqual({ text: 'first' });
  });

  test('a restore after a failed tick gives back the exact state', async () => {
    const spoil = rule('spoil', {
      run: 'js',
      query: { health: write(Health), self: read(Entity), time: read(Time) },
      body: ({ self, time }) => {
        if (time.dt === 9 && self % 100 === 0) throw new Error('halfway');
        return { health: { value: time.tick } };
      },
    });
    const world = await plantedGarden({ ...options(), rules: [...GARDEN.rules, spoil] });
    world.spawnMany(300, Health);
    const checkpoint = world.checkpoint();
    const wanted = future(world);
    world.restore(checkpoint);
    expect(refusal(() => world.tick(9)).code).toBe('rule-failed');
    world.restore(checkpoint);
    expect(future(world)).toEqual(wanted);
  });

  test('what is undone before a feed or a subscriber hears of it is no news', async () => {
    const world = await testWorld({ ...options(), rules: [sow] });
    const id = world.spawn(Position);
    const feed = world.watch([Position, Pour]);
    feed.take();
    const heard: number[] = [];
    world
      .query(Position)
      .subscribe({ enter: heard.push.bind(heard), exit: heard.push.bind(heard) });
    for (let tick = 0; tick < 3; tick++) syncTest(world, 1);
    const checkpoint = world.checkpoint();
    world.destroy(id);
    world.spawn(Position);
    world.emit(Pour, { amount: 9 });
    world.restore(checkpoint);
    const batch = feed.take();
    const { added, removed } = batch.of(Position);
    expect([...heard, ...added.entities, ...removed, ...batch.destroyed]).toEqual([]);
    expect(batch.of(Pour).map(({ amount }) => amount)).toEqual([0, 1, 2]);
  });

  test('only a live checkpoint of this world is taken', async () => {
    const [world, other] = [await testWorld(options()), await testWorld(options())];
    const released = world.checkpoint();
    released[Symbol.dispose]();
    const live = world.checkpoint();
    released.release();
    world.restore(live);
    expect(refusal(() => world.restore(released)).message).toMatch(/has been released/);
    for (const bad of [other.checkpoint(), {}, undefined, 0]) {
      expect(refusal(() => world.restore(untyped(bad))).message).toMatch(/this world's own/);
    }
    world.dispose();
    live.release();
    expect(refusal(() => world.restore(live)).code).toBe('disposed');
  });

  describe('the sync test', () => {
    test('is a tick, for pure rules', async () => {
      const [tested, plain] = [await plantedGarden(options()), await plantedGarden(options())];
      for (let tick = 0; tick < 5; tick++) {
        syncTest(tested, 0.5);
        plain.tick(0.5);
      }
      expect(future(tested)).toEqual(future(plain));
    });

    async function planted(body: (calls: number) => object) {
      let calls = 0;
      const cheat = rule('cheat', {
        run: 'js',
        query: { pos: write(Position), self: write(Entity), score: write(Score), time: read(Time) },
        body: ({ pos, time }) => time.tick === 3 && pos.x >= 2 && untyped(body(calls++)),
      });
      const world = await testWorld({ ...options(), rules: [grow, cheat] });
      world.spawnMany(4, Health, Position({ x: [0, 1, 2, 3] }));
      syncTest(world, 1);
      syncTest(world, 1);
      return { world, error: refusal(() => syncTest(world, 1)) };
    }

    test('names the first component and entity that an impure rule has reached', async () => {
      const { world, error } = await planted((calls) => ({ pos: { y: calls } }));
      expect(error).toBeInstanceOf(DesyncError);
      expect(error).toMatchObject({ code: 'desync', component: 'Position', entity: 3 });
      expect(error.message).toMatch(
        /^tick 3 does not repeat: Position.y of entity 3 was 0, and after a rollback 2\./,
      );
      expect(world.get(4, Position)).toEqual({ x: 3, y: 1 });
    });

    test.each([
      [(calls: number) => (calls === 0 ? { pos: null } : {}), 'Position', 3, 'was absent'],
      [(calls: number) => (calls === 2 ? { self: null } : {}), undefined, 3, '3 was alive'],
      [(points: number) => ({ score: { points } }), 'Score', undefined, 'Score.points was 1'],
    ])('or whatever else differs: %#', async (body, component, entity, text) => {
      const { error } = await planted(body);
      expect(error).toMatchObject({ component, entity });
      expect(error.message).toContain(text);
    });
  });
});

test('a checkpoint takes memory for what has changed, and a ring of them stays flat', async () => {
  const world = await testWorld();
  const ids = world.spawnMany(200_000, Position, Name);
  const bytes = () => world.stats().bytes as number;
  const ring: Checkpoint[] = [];
  const turn = (step: number) => {
    world.set(ids[(step * 7919) % ids.length], Name, { text: String(step) });
    world.tick(1);
    if (ring.push(world.checkpoint()) > 8) ring.shift()?.release();
  };
  const alone = bytes();
  turn(0);
  const first = bytes();
  turn(1);
  expect(bytes() - first).toBeLessThan((first - alone) / 200);

  for (let step = 2; step < 1000; step++) turn(step);
  // The first restore adds a table of births.
  world.restore(ring[7]);
  const settled = bytes();
  for (let step = 0; step < 1000; step++) {
    turn(step);
    if (step % 10 === 0) world.restore(ring[4]);
  }
  expect(bytes() - settled).toBeLessThan(150_000);

  for (const checkpoint of ring) checkpoint.release();
  for (let tick = 0; tick < 300; tick++) world.tick(1);
  // The births stay, at 4 bytes each.
  expect(bytes() - alone - 4 * ids.length).toBeLessThan((first - alone) / 40);
});

test('the shooter rolls back, and goes on in another world, on any number of threads', async () => {
  const [plain, rolled] = [await createShooter(600), await createShooter(600, { threads: 2 })];
  const loaded = await createShooter(0);
  for (let round = 0; round < 12; round++) {
    loaded.load(rolled.save());
    const checkpoint = rolled.checkpoint();
    for (let tick = 0; tick < 5; tick++) rolled.tick(1 / 7);
    rolled.restore(checkpoint);
    checkpoint.release();
    const hashes = [plain, rolled, loaded].map((world) => {
      for (let tick = 0; tick < 8; tick++) world.tick(1 / 30);
      return world.hash();
    });
    expect(new Set(hashes).size).toBe(1);
  }
  for (const world of [plain, rolled, loaded]) world.dispose();
});
