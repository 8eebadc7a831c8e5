import { setImmediate } from 'node:timers/promises';
import { GCProfiler, getHeapStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { archetype, component, has, read, object, rule, spawns, Time, write } from 'precept-ecr';
import { expect, onTestFinished, test } from 'vitest';
import type { WorldHandle } from '../../../js/engines/wasm/core/bindings.ts';
import { loadCore } from '../../../js/engines/wasm/core/load.ts';
import { Health, Numbers, Position, refusal, testWorld } from './fixtures.ts';

const drift = rule('drift', {
  query: { pos: write(Position), time: read(Time) },
  uses: { RATE: 0.5, ZERO: { x: 0, y: 0.5 }, STEPS: [0.5, 2], WALLS: new Float32Array(99) },
  body: ({ pos, time }, { RATE, ZERO, STEPS, WALLS }) => ({
    pos: { x: pos.x + time.dt * RATE * STEPS[Math.sign(pos.y + 1)] + { ...ZERO }.x + WALLS[pos.y] },
  }),
});

test('a steady tick of compiled rules makes no garbage', async () => {
  const world = await testWorld({ rules: [drift] });
  world.spawn(Position);
  const ticks = 20_000;
  const bytesAllocated = (step: () => unknown) => {
    const profiler = new GCProfiler();
    profiler.start();
    const before = getHeapStatistics().used_heap_size;
    for (let tick = 0; tick < ticks; tick++) step();
    const bytes = getHeapStatistics().used_heap_size - before;
    return profiler.stop().statistics.length > 0 ? Infinity : bytes;
  };
  // The engine's own compiling allocates too, so the quietest round counts.
  const least = (step: () => unknown) =>
    Math.min(...Array.from({ length: 10 }, () => bytesAllocated(step)));
  expect(least(() => world.tick(0.5))).toBeLessThan(ticks);
  expect(least(() => world.get(Time))).toBeGreaterThan(ticks);
});

test('an object that no field holds is let go', async () => {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc') as () => void;
  const Mesh = component('Mesh', { mesh: object<object>() });
  const world = await testWorld();
  const [held, dropped] = [true, false].map((keep) => {
    const mesh = {};
    const id = world.spawn(Mesh({ mesh }));
    if (!keep) world.destroy(id);
    return new WeakRef(mesh);
  });
  for (let tick = 0; tick < 1000; tick++) world.tick(1);
  await setImmediate();
  collect();
  expect([held.deref(), dropped.deref()]).toEqual([{}, undefined]);
});

/**
 * Takes free memory, in pieces down to `smallest` bytes, until what is left lies above `address`.
 * The pieces are request areas that nothing touches, so they cost only address space.
 */
async function occupyMemory(address: number, smallest: number): Promise<() => void> {
  const { core } = await loadCore(1);
  const handles: WorldHandle[] = [];
  const release = () => {
    for (const handle of handles.splice(0)) handle.delete();
  };
  onTestFinished(release);
  for (let bytes = 2 ** 28; bytes >= smallest; bytes /= 4) {
    for (let taken = 0; taken >= 0 && taken < address;) {
      const handle = core.createWorld(0, 0, 1, Infinity, 0);
      if (!handle) break;
      handles.push(handle);
      taken = core._precept_resize_request(handle.address(), bytes / 8);
    }
  }
  return release;
}

test.each(['wasm', 'js'] as const)('a world above 2 GiB works, as %s', async (run) => {
  await occupyMemory(2 ** 31, 64);
  const world = await testWorld({ rules: [drift], run });
  const feed = world.watch([Position]);
  const ids = world.spawnMany(100_000, Position({ y: new Float32Array(100_000).fill(2) }));
  world.tick(1);
  expect(world.get(ids[99_999] ?? 0, Position)).toEqual({ x: 1, y: 2 });
  expect(feed.take().of(Position).added.entities.at(-1)).toBe(ids.at(-1));
  expect(new Set(world.query(Position).columns(Position).x)).toEqual(new Set([1]));
});

test.each(['wasm', 'js'] as const)('a world outlives a lack of memory, as %s', async (run) => {
  const Twin = archetype('Twin', { health: Health, numbers: Numbers });
  const breed = rule('breed', {
    query: { is: has(Health), twin: spawns(Twin) },
    body: () => ({ twin: {} }),
  });
  const world = await testWorld({ rules: [breed], run });
  world.spawnMany(100_000, Health);
  const before = world.hash();

  const release = await occupyMemory(Infinity, 2 ** 20);
  expect(refusal(() => world.spawnMany(1_000_000, Twin)).code).toBe('out-of-memory');
  expect(world.hash()).toBe(before);
  expect(refusal(() => world.tick(1))).toMatchObject({ code: 'out-of-memory', rule: 'breed' });

  release();
  const { count } = world.query();
  world.tick(1);
  expect(world.query().count).toBe(2 * count);
});
