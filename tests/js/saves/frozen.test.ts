/** Batches and saves that the first release wrote. files.test.ts has the garden's. */

import { array, bool, component, entity, event, f32, i32, object, oneOf } from 'precept-ecr';
import { resource, string } from 'precept-ecr';
import { createServer } from 'precept-ecr/net';
import { expect, test } from 'vitest';
import { testWorld } from '../world/fixtures.ts';
import { FIRST_BATCH, FULL_STATE, MIXES_SAVE, REPLICA_SAVE } from './samples/kennel.ts';
import { SECOND_BATCH, SERVER_SAVE } from './samples/kennel.ts';

const Spot = component('Spot', { x: f32.quantised({ min: -100, max: 100, step: 0.5 }), y: f32 });
const Pet = component('Pet', {
  name: string,
  owner: entity({ cascade: true }),
  mood: oneOf('calm', 'wild'),
  tricks: array(bool, 2),
  toy: object(),
});
const Purse = resource('Purse', { gold: i32, heir: entity });
const Bark = event('Bark', { text: string });
const components = [Spot, Pet, Purse, Bark];
const REX = { name: 'Rex é', owner: 1, mood: 'wild', tricks: [false, true], toy: undefined };
const LIVING = [1, 2 + 2 ** 30, 65];

test('batches apply in turn, and a full state agrees with them', async () => {
  const [follower, joiner] = [await testWorld({ components }), await testWorld({ components })];
  const barks = follower.watch([Bark]);
  expect(follower.apply(FIRST_BATCH)).toEqual({ tick: 0, number: 1, full: true });
  expect(follower.query(Spot).columns(Spot).y).toEqual(Float32Array.of(0.25, NaN));
  expect(follower.get(Purse)).toEqual({ gold: 7, heir: 2 });
  follower.apply(SECOND_BATCH);
  expect(barks.take().of(Bark)).toEqual([{ text: 'woof' }, { text: 'yap' }]);
  joiner.apply(FULL_STATE);
  for (const world of [follower, joiner]) {
    expect([...world.query()]).toEqual(LIVING);
    expect([...world.query(Spot).columns(Spot).x]).toEqual([2, 9]);
    expect([world.get(65, Pet), world.get(Purse)]).toEqual([REX, { gold: 7, heir: null }]);
  }
});

test("a server's save has its world and its clients", async () => {
  const world = await testWorld({ components });
  const server = createServer(world, { watch: [Spot] });
  server.load(SERVER_SAVE);
  expect([server.senders, [...world.query()], world.get(65, Pet)]).toEqual([['ann'], LIVING, REX]);
  expect(world.hash()).toBe('20998e4e941c7040');
});

test("a replica's save has the entities of both origins", async () => {
  const world = await testWorld({ components, origin: 1 });
  world.load(REPLICA_SAVE);
  expect([[...world.query()], world.hash()]).toEqual([[...LIVING, 4194305], '2cd42477280e5525']);
});

test('a save from before rare mixes shared blocks keeps its ids', async () => {
  const tags = Array.from({ length: 7 }, (_, index) => component(`T${String(index)}`));
  const world = await testWorld({ components: tags });
  world.load(MIXES_SAVE);
  expect([...world.query()]).toEqual(Array.from({ length: 70 }, (_, mix) => 1 + 64 * mix));
  expect(world.hash()).toBe('335067ef673bfe44');
});
