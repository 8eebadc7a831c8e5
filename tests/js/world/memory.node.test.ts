import { GCProfiler } from 'node:v8';
import { component, createWorld, f64, read, rule, Time, write } from 'precept-ecr';
import { expect, test } from 'vitest';
import { loadCore } from '../../../js/core/load.ts';
import { Health, Position, refusal, testWorld } from './fixtures.ts';

const drift = rule('drift', {
  query: { pos: write(Position), time: read(Time) },
  body: ({ pos, time }) => ({ pos: { x: pos.x + time.dt } }),
});

const memoryBytes = async () => (await loadCore(1)).core.wasmMemory.buffer.byteLength;

test('a steady tick of compiled rules makes no garbage', async () => {
  const world = await testWorld({ rules: [drift] });
  world.spawn(Position);
  const collections = () => {
    const profiler = new GCProfiler();
    profiler.start();
    for (let tick = 0; tick < 300_000; tick++) world.tick(0.5);
    return profiler.stop().statistics.length;
  };
  expect(Math.min(collections(), collections(), collections())).toBe(0);
});

test('worlds that are disposed of, or refused, leave no memory behind', async () => {
  const fields = Array.from({ length: 2000 }, (_, index) => [`f${String(index)}`, f64] as const);
  const Wide = component('Wide', Object.fromEntries(fields));
  const cycle = async () => {
    const world = await createWorld({ rules: [drift] });
    world.spawnMany(50_000, Position);
    world.watch([Position]).take();
    world.dispose();
    const refused = createWorld({ components: [Wide], rules: [drift, drift] });
    await expect(refused).rejects.toMatchObject({ code: 'duplicate-name' });
  };
  await cycle();
  const before = await memoryBytes();
  for (let round = 0; round < 200; round++) await cycle();
  expect(await memoryBytes()).toBe(before);
});

test.each(['wasm', 'js'] as const)('a world above 2 GiB works, as %s', async (run) => {
  // Untouched request areas fill the lower half of the address space at no cost.
  const { core } = await loadCore(1);
  const ballast = [];
  for (let bytes = 2 ** 28; bytes >= 64; bytes /= 4) {
    for (let address = 0; address < 2 ** 31; ) {
      const handle = core.createWorld(0, 1);
      if (!handle) throw new Error('no room for ballast');
      ballast.push(handle);
      address = core._precept_resize_request(handle.address(), bytes / 8);
    }
  }
  try {
    const world = await testWorld({ rules: [drift], run });
    const feed = world.watch([Position]);
    const ids = world.spawnMany(100_000, Position({ y: new Float32Array(100_000).fill(2) }));
    world.tick(1);
    expect(world.get(ids[99_999] ?? 0, Position)).toEqual({ x: 1, y: 2 });
    expect(feed.take().of(Position).added.entities.at(-1)).toBe(ids.at(-1));
    expect(new Set(world.query(Position).columns(Position).x)).toEqual(new Set([1]));
  } finally {
    for (const handle of ballast) handle.delete();
  }
});

test('running out of memory is an error that changes nothing', async () => {
  const fields = Array.from({ length: 60_000 }, (_, index) => [`f${String(index)}`, f64] as const);
  const Huge = component('Huge', Object.fromEntries(fields));
  const world = await testWorld();
  world.spawn(Health);
  const before = world.hash();
  expect(refusal(() => world.spawnMany(20_000, Huge)).code).toBe('out-of-memory');
  expect(world.hash()).toBe(before);
  expect(world.get(world.spawn(Health), Health)).toEqual({ value: 100 });
});
