// `get`, `has` and `set` reach a component in place, so they must follow all that the core does.

import { component, f64, rule, write } from 'precept-ecr';
import { expect, test } from 'vitest';
import { Frozen, Name, Position, refusal, testWorld, untyped, Velocity } from './fixtures.ts';

test('every lane of several pages has its own value', async () => {
  const world = await testWorld();
  const ids = [...world.spawnMany(9000, Velocity)];
  const holds = (index: number) => index % 3 !== 0;
  expect(world.has(ids[8999], Position)).toBe(false);
  ids.forEach((id, x) => {
    if (!holds(x)) return;
    world.set(id, Position);
    world.set(id, Position, { x });
    world.set(id, Frozen);
  });
  const expected = ids.map((_, x) => (holds(x) ? [{ x, y: 0 }, {}] : [undefined, undefined]));
  expect(ids.map((id) => [world.get(id, Position), world.get(id, Frozen)])).toEqual(expected);
});

test('an id that only shares its slot with the living names nothing', async () => {
  const world = await testWorld();
  const dead = world.spawn(Position);
  world.destroy(dead);
  const living = world.spawn(Position({ x: 1 }));
  for (const id of [dead, living + 2 ** 26, living + 2 ** 30, living + 2 ** 52]) {
    expect([world.has(id, Position), world.get(id, Position)]).toEqual([false, undefined]);
    expect(refusal(() => world.set(id, Position, { x: 2 })).code).toBe('dead-entity');
  }
  expect(world.get(living, Position)).toEqual({ x: 1, y: 0 });
});

test('a set is seen by a feed and a checkpoint that come after earlier sets', async () => {
  const world = await testWorld();
  const id = world.spawn(Position);
  world.set(id, Position, { x: 1 });
  const checkpoint = world.checkpoint();
  world.set(id, Position, { x: 2 });
  world.restore(checkpoint);
  expect(world.get(id, Position)).toEqual({ x: 1, y: 0 });

  const feed = world.watch([Position]);
  feed.take();
  world.set(id, Position, { y: 3 });
  expect([...feed.take().of(Position).changed.entities]).toEqual([id]);
});

test('strings are set in place, and only one that differs is a change', async () => {
  const world = await testWorld();
  const id = world.spawn(Name({ text: 'first' }));
  const [feed, before] = [world.watch([Name]), world.checkpoint()];
  feed.take();
  const changes = ['first', 'second', 'second', 'x'.repeat(2 ** 24), ''].map((text) => {
    world.set(id, Name, { text });
    expect(world.get(id, Name)?.text === text).toBe(true);
    return feed.take().of(Name).changed.entities.length;
  });
  expect(changes).toEqual([0, 1, 0, 1, 1]);
  for (const text of [1, 'x'.repeat(2 ** 24 + 1)]) {
    expect(refusal(() => world.set(id, Name, untyped({ text }))).code).toBe('invalid-value');
  }
  world.restore(before);
  expect(world.get(id, Name)).toEqual({ text: 'first' });
});

test('values are found after a load, a tick and growth of the memory', async () => {
  const rise = rule('rise', {
    query: { pos: write(Position) },
    body: ({ pos }) => ({ pos: { y: pos.y + 1 } }),
  });
  const world = await testWorld({ rules: [rise] });
  const id = world.spawn(Position({ x: 1 }));
  const saved = world.save();
  world.set(id, Position, { x: 5 });
  world.destroy(id);
  world.load(saved);
  world.tick(1);
  (await testWorld()).spawnMany(1_000_000, Position, Velocity);
  expect(world.get(id, Position)).toEqual({ x: 1, y: 1 });
});

test('fields come back in their declared order, however many and however given', async () => {
  const names = Array.from({ length: 40 }, (_, index) => `field${String(index)}`);
  const Wide = component('Wide', Object.fromEntries(names.map((name) => [name, f64])));
  const entries = names.map((name, index) => [name, index] as const);
  const world = await testWorld();
  const id = world.spawn(Wide(Object.fromEntries(entries.toReversed())));
  expect(Object.entries(world.get(id, Wide) ?? {})).toEqual(entries);
});

test('a refused set stores none of its fields', async () => {
  const world = await testWorld();
  const id = world.spawn(Position);
  refusal(() => world.set(id, Position, untyped({ x: 1, y: 'far' })));
  refusal(() => world.set(id, Position, untyped({ x: 1, y: 2, z: 3 })));
  expect(world.get(id, Position)).toEqual({ x: 0, y: 0 });
});

test('a million entities with a position and a velocity take at most 28 bytes each', async () => {
  const world = await testWorld();
  world.spawnMany(1_000_000, Position, Velocity);
  expect(world.stats().bytes).toBeLessThanOrEqual(28_000_000);
});
