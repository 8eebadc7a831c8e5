import { has, not, read } from 'precept-ecr';
import { expect, test } from 'vitest';
import { Frozen, Health, Mood, Position, testWorld, Velocity } from './fixtures.ts';

test('a query is live', async () => {
  const world = await testWorld();
  const moving = world.query(Position, has(Velocity), not(Frozen));
  expect(moving.count).toBe(0);
  const a = world.spawn(Position, Velocity);
  const b = world.spawn(Position, Velocity, Frozen);
  world.spawn(Position);
  expect([...moving]).toEqual([a]);
  world.remove(b, Frozen);
  world.destroy(a);
  expect([moving.count, moving.entities()]).toEqual([1, Float64Array.of(b)]);
});

test('a term that needs its component counts as the component', async () => {
  const world = await testWorld();
  const id = world.spawn(Position);
  world.spawn(Velocity);
  expect([...world.query(read(Position))]).toEqual([id]);
});

test('a query of only `not` terms follows every add and remove', async () => {
  const world = await testWorld();
  const thawed = world.query(not(Frozen));
  const id = world.spawn();
  expect([...thawed]).toEqual([id]);
  world.set(id, Frozen);
  expect([...thawed]).toEqual([]);
  world.remove(id, Frozen);
  expect([...thawed]).toEqual([id]);
  world.destroy(id);
  expect([...thawed]).toEqual([]);
});

test('a loop skips entities that die or stop matching, and those spawned meanwhile', async () => {
  const world = await testWorld();
  const [a = 0, b = 0, c = 0, d = 0] = world.spawnMany(4, Health);
  const visited = [];
  for (const id of world.query(Health)) {
    visited.push(id);
    world.destroy(b);
    world.remove(c, Health);
    world.spawn(Health);
  }
  expect(visited).toEqual([a, d]);
});

test('columns are packed in the order of entities()', async () => {
  const world = await testWorld();
  const xs = Float32Array.from({ length: 10_000 }, (_, index) => index);
  const ids = world.spawnMany(xs.length, Position({ x: xs }), Mood({ state: 'run' }));
  ids.forEach((id, index) => index % 3 === 0 && world.destroy(id));
  const query = world.query(Position, Mood);
  const { x, y } = query.columns(Position);
  expect(x).toEqual(Float32Array.from(query.entities(), (id) => world.get(id, Position)?.x ?? NaN));
  expect(y).toEqual(new Float32Array(6666));
  expect(query.columns(Mood)).toEqual({
    state: new Uint8Array(6666).fill(1),
    awake: new Uint8Array(6666),
  });
});

test('results belong to the caller', async () => {
  const world = await testWorld();
  const id = world.spawn(Position({ x: 1 }));
  const query = world.query(Position);
  const [entities, { x }] = [query.entities(), query.columns(Position)];
  world.set(id, Position, { x: 2 });
  world.spawn(Position);
  query.columns(Position);
  expect([entities, x]).toEqual([Float64Array.of(id), Float32Array.of(1)]);
  expect(x.buffer).toBeInstanceOf(ArrayBuffer);
});
