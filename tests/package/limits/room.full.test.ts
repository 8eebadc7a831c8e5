/** What is allowed right up to a limit, and what a world gives back. */

import { array, component, each, event, f32, f64, removed } from 'precept-ecr';
import { rule, string, type World } from 'precept-ecr';
import { objectStore } from 'precept-ecr/object-store';
import { expect, test } from 'vitest';
import { testWorld } from '../../js/world/fixtures.ts';
import { MiB, worldBytes } from './gauges.ts';

const Position = component('Position', { x: f32, y: f32 });
const Wide = component('Wide', { cells: array(f64, 1024) });

const STORES = [
  { name: 'WebAssembly', store: () => undefined },
  { name: 'the object store', store: objectStore },
];

test('the longest string is saved and sent whole', async () => {
  const Name = component('Name', { text: string });
  const text = 'é'.repeat(2 ** 24);
  const [world, loaded, replica] = await Promise.all(
    [0, 0, 1].map((origin) => testWorld({ components: [Name], origin })),
  );
  const id = world.spawn(Name({ text }));
  loaded.load(world.save());
  replica.apply(world.watch([Name]).take().encode());
  expect([loaded, replica].map((other) => other.get(id, Name)?.text === text)).toEqual([
    true,
    true,
  ]);
});

test('an origin holds its share, and origin 0 goes on into the next', async () => {
  const [first, second] = [await testWorld(), await testWorld({ origin: 1 })];
  expect(second.spawnMany(2 ** 22).at(-1)).toBe(2 ** 23);
  expect(() => second.spawn()).toThrow(expect.objectContaining({ code: 'entity-limit' }));
  expect(first.spawnMany(2 ** 22 + 1).at(-1)).toBe(2 ** 22 + 1);
});

test.each(STORES)('a save may skip 1,048,576 slots, on $name', async ({ store }) => {
  const world = await testWorld({ store: store() });
  const skipping = (slots: number) =>
    `{ "precept": 1, "entities": [{ "id": ${String(slots + 1)} }] }`;
  world.load(skipping(2 ** 20));
  world.load(world.save());
  expect([world.alive(2 ** 20 + 1), world.spawn(Position)]).toEqual([true, 1]);
  expect(() => world.load(skipping(2 ** 20 + 64))).toThrow(/skips more than 1,048,576 slots/);
});

test('a world that is nearly full loads its own save', async () => {
  const tags = Array.from({ length: 20 }, (_, index) => component(`Tag${String(index)}`));
  const fill = (world: World) => world.spawnMany(50_000, Position, ...tags);
  const measured = await testWorld();
  fill(measured);
  const maxMemory = 1.5 * worldBytes(measured);
  const world = await testWorld({ components: [Position, ...tags], maxMemory });
  world.load(measured.save());
  world.load(world.save());
  expect(world.hash()).toBe(measured.hash());
});

test("a query's answer takes no room from the calls after it", async () => {
  const world = await testWorld({ maxMemory: 12 * MiB });
  world.spawnMany(400_000, Position);
  expect(world.query(Position).columns(Position).x).toHaveLength(400_000);
  world.spawnMany(200_000, Position);
  expect(world.query().count).toBe(600_000);
});

test('a feed gives back the memory of its first batch', async () => {
  const world = await testWorld();
  world.spawnMany(500_000, Position);
  const feed = world.watch([Position], { encode: false });
  feed.take();
  const withBatch = worldBytes(world);
  expect(feed.take().of(Position).added.entities).toHaveLength(0);
  expect(withBatch - worldBytes(world)).toBeGreaterThan(500_000 * 24);
});

test.each(STORES)('a backlog of wide records is 64 MiB of them, on $name', async ({ store }) => {
  const Heard = event('Heard', { cells: array(f64, 1024) });
  let removals = 0;
  const count = rule('count', {
    run: 'js',
    query: { gone: each(removed(Wide)) },
    body: () => void removals++,
  });
  const world = await testWorld({ store: store(), rules: [count] });
  const feed = world.watch([Heard], { encode: false });
  world.enable(count, false);
  for (let made = 0; made < 8200; made++) {
    world.emit(Heard);
    world.destroy(world.spawn(Wide));
  }
  world.tick(1);
  expect(() => world.run(count)).toThrow(expect.objectContaining({ code: 'backlog-overflow' }));
  expect(() => feed.take()).toThrow(expect.objectContaining({ code: 'backlog-overflow' }));
  expect([feed.take().of(Heard).length, removals]).toEqual([8192, Math.floor(2 ** 23 / 1025)]);
});
