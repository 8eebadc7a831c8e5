import { component, f32, rule, write } from 'precept-ecr';
import { objectStore } from 'precept-ecr/object-store';
import { expect, test } from 'vitest';
import { Name, Numbers, Position, refusal, testWorld } from '../world/fixtures.ts';

test('every field of every type counts, in each lane, and alike on both stores', async () => {
  const worlds = [await testWorld(), await testWorld({ store: objectStore() })];
  const [ids] = worlds.map((world) => world.spawnMany(10, Numbers, Name));
  const hashes = new Set<string>();
  const note = () => {
    expect(worlds[0].hash()).toBe(worlds[1].hash());
    hashes.add(worlds[0].hash());
  };
  const fields = Object.keys(worlds[0].get(ids[0], Numbers) ?? {});
  for (const id of ids) {
    for (const field of fields) {
      for (const world of worlds) world.set(id, Numbers, { [field]: -2 });
      note();
      for (const world of worlds) world.set(id, Numbers, { [field]: 0 });
    }
    for (const world of worlds) world.set(id, Name, { text: 'a' });
    note();
  }
  expect(hashes.size).toBe(ids.length * (fields.length + 1));
});

test('moving values between entities or fields changes it', async () => {
  const world = await testWorld();
  const ids = world.spawnMany(128, Position);
  const corners = [ids[0], ids[1], ids[4], ids[8], ids[64]];
  const hashes = new Set<string>();
  for (let bits = 0; bits < 4 ** corners.length; bits++) {
    corners.forEach((id, at) => {
      world.set(id, Position, { x: (bits >> (2 * at)) & 1, y: (bits >> (2 * at + 1)) & 1 });
    });
    hashes.add(world.hash());
  }
  expect(hashes.size).toBe(4 ** corners.length);
});

test('it is right after any pause, with components that came meanwhile', async () => {
  const Late = component('Late', { x: f32 });
  const rules = [Position, Late].map((Moved) =>
    rule(Moved.name, { query: { it: write(Moved) }, body: ({ it }) => ({ it: { x: it.x + 1 } }) }),
  );
  const world = await testWorld({ rules: rules.slice(0, 1) });
  const twin = await testWorld({ rules });
  world.spawnMany(200, Position);
  for (const ticks of [1, 1, 30, 300, 1]) {
    for (let tick = 0; tick < ticks; tick++) world.tick(1);
    twin.load(world.save());
    expect(world.hash()).toBe(twin.hash());
    world.setRules(rules);
    world.spawn(Late);
  }
});

test('a full world has one', async () => {
  const full = await testWorld({ maxMemory: 2 ** 20 });
  const error = refusal(() => {
    for (;;) full.spawnMany(64, Position({ x: 1 }));
  });
  expect(error.code).toBe('out-of-memory');
  const roomy = await testWorld();
  roomy.spawnMany(full.query().count, Position({ x: 1 }));
  expect(full.hash()).toBe(roomy.hash());
  expect(full.stats().bytes).toBeLessThanOrEqual(2 ** 20 + 4096);
});
