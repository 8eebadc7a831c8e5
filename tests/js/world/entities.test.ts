import { archetype, component, f64, Time } from 'precept-ecr';
import { describe, expect, test } from 'vitest';
import { Frozen, Health, Mood, Numbers, Position, Score, testWorld, Velocity } from './fixtures.ts';

const Bullet = archetype('Bullet', { pos: Position, vel: Velocity({ x: 5 }), frozen: Frozen });

describe('spawn', () => {
  test('takes defaults, initial values and tags', async () => {
    const world = await testWorld();
    const id = world.spawn(Health, Position({ y: 2 }), Frozen, Mood({ state: 'run' }));
    expect(world.get(id, Health)).toEqual({ value: 100 });
    expect(world.get(id, Position)).toEqual({ x: 0, y: 2 });
    expect(world.get(id, Frozen)).toEqual({});
    expect(world.get(id, Mood)).toEqual({ state: 'run', awake: false });
    expect(world.get(id, Velocity)).toBeUndefined();
  });

  test('takes nothing at all', async () => {
    const world = await testWorld();
    const id = world.spawn();
    expect(Number.isSafeInteger(id) && id > 0).toBe(true);
    expect(world.alive(id)).toBe(true);
  });

  test('takes archetypes, with overrides and further components', async () => {
    const world = await testWorld();
    const plain = world.spawn(Bullet);
    const changed = world.spawn(Bullet({ vel: { y: 1 }, frozen: null }), Health);
    expect(world.get(plain, Velocity)).toEqual({ x: 5, y: 0 });
    expect(world.has(plain, Frozen)).toBe(true);
    expect(world.get(changed, Velocity)).toEqual({ x: 5, y: 1 });
    expect([world.has(changed, Frozen), world.has(changed, Health)]).toEqual([false, true]);
  });

  test('takes a component with hundreds of fields', async () => {
    const names = Array.from({ length: 500 }, (_, index) => `f${String(index)}`);
    const Wide = component('Wide', Object.fromEntries(names.map((name) => [name, f64])));
    const value = Object.fromEntries(names.map((name, index) => [name, index]));
    const world = await testWorld();
    expect(world.get(world.spawn(Wide(value)), Wide)).toEqual(value);
  });
});

describe('spawnMany', () => {
  test('mixes columns with values for all', async () => {
    const world = await testWorld();
    const ids = world.spawnMany(
      3,
      Position({ x: new Float32Array([1, 2, 3]), y: 7 }),
      Health({ value: new Float64Array([1.9, -1.9, 2 ** 32 + 5]) }),
      Mood({ state: new Uint8Array([1, 0, 1]), awake: new Uint8Array([0, 1, 1]) }),
    );
    expect(ids).toBeInstanceOf(Float64Array);
    expect([...ids].map((id) => world.get(id, Position))).toEqual(
      [1, 2, 3].map((x) => ({ x, y: 7 })),
    );
    expect([...ids].map((id) => world.get(id, Health)?.value)).toEqual([1, -1, 5]);
    expect(world.get(ids[2] ?? 0, Mood)).toEqual({ state: 'run', awake: true });
  });

  test('gives what as many single spawns give', async () => {
    const [bulk, single] = [await testWorld(), await testWorld()];
    const xs = Float32Array.from({ length: 5000 }, (_, index) => index);
    const ids = bulk.spawnMany(xs.length, Bullet({ pos: { x: xs } }));
    expect([...ids]).toEqual([...xs].map((x) => single.spawn(Bullet({ pos: { x } }))));
    expect(bulk.hash()).toBe(single.hash());
  });

  test('spawns none for a count of 0', async () => {
    const world = await testWorld();
    expect(world.spawnMany(0, Position)).toEqual(new Float64Array(0));
    expect(world.query().count).toBe(0);
  });
});

describe('set, get and remove', () => {
  test('set adds with defaults, then updates only the given fields', async () => {
    const world = await testWorld();
    const id = world.spawn();
    world.set(id, Position, { x: 1 });
    world.set(id, Position, { y: 2, x: undefined });
    world.set(id, Position);
    expect(world.get(id, Position)).toEqual({ x: 1, y: 2 });
  });

  test('a component added again starts from its defaults', async () => {
    const world = await testWorld();
    const id = world.spawn(Health({ value: 1 }));
    expect([world.remove(id, Health), world.remove(id, Health)]).toEqual([true, false]);
    expect(world.has(id, Health)).toBe(false);
    world.set(id, Health);
    expect(world.get(id, Health)).toEqual({ value: 100 });
  });

  test('get gives a copy', async () => {
    const world = await testWorld();
    const id = world.spawn(Position);
    Object.assign(world.get(id, Position) ?? {}, { x: 9 });
    expect(world.get(id, Position)).toEqual({ x: 0, y: 0 });
  });

  test.each([0.1, -0, -1.5, 255.9, 2 ** 31, 2 ** 32 + 3, -(2 ** 53), 1e300, NaN, -Infinity])(
    'stores %d as a typed array does',
    async (n) => {
      const world = await testWorld();
      const id = world.spawn();
      world.set(id, Numbers, { f32: n, f64: n, i8: n, u8: n, i16: n, u16: n, i32: n, u32: n });
      expect(world.get(id, Numbers)).toEqual({
        f32: Math.fround(n),
        f64: n,
        i8: Int8Array.of(n)[0],
        u8: Uint8Array.of(n)[0],
        i16: Int16Array.of(n)[0],
        u16: Uint16Array.of(n)[0],
        i32: n | 0,
        u32: n >>> 0,
      });
    },
  );

  test('a getter among the fields may call the world', async () => {
    const world = await testWorld();
    const [source, target] = [world.spawn(Position({ x: 3, y: 4 })), world.spawn()];
    world.set(target, Position, {
      x: 1,
      get y() {
        return world.get(source, Position)?.y;
      },
    });
    expect(world.get(target, Position)).toEqual({ x: 1, y: 4 });
  });
});

describe('destroy', () => {
  test('an id stays dead after its slot is reused', async () => {
    const world = await testWorld();
    const old = world.spawn(Health({ value: 1 }));
    expect(world.destroy(old)).toBe(true);
    const fresh = world.spawn(Health({ value: 2 }));
    expect([world.alive(old), world.has(old, Health), world.destroy(old)]).toEqual([
      false,
      false,
      false,
    ]);
    expect(world.get(old, Health)).toBeUndefined();
    expect(world.remove(old, Health)).toBe(false);
    expect(world.get(fresh, Health)).toEqual({ value: 2 });
  });

  test('an id that was never given out is dead', async () => {
    const world = await testWorld();
    world.spawn();
    for (const id of [2, 1e6, 2 ** 26 + 1, 2 ** 32 + 1, Number.MAX_SAFE_INTEGER]) {
      expect(world.alive(id)).toBe(false);
    }
  });
});

describe('resources', () => {
  test('are present with their defaults from first use', async () => {
    const world = await testWorld();
    expect(world.has(Score)).toBe(true);
    expect(world.get(Score)).toEqual({ points: 0, best: 10 });
  });

  test('are updated, removed, and added again from their defaults', async () => {
    const world = await testWorld();
    world.set(Score, { best: 20 });
    world.set(Score, { points: 1 });
    expect(world.get(Score)).toEqual({ points: 1, best: 20 });
    expect([world.remove(Score), world.remove(Score)]).toEqual([true, false]);
    expect([world.get(Score), world.has(Score)]).toEqual([undefined, false]);
    world.set(Score, { points: 2 });
    expect(world.get(Score)).toEqual({ points: 2, best: 10 });
  });

  test('Time follows the ticks', async () => {
    const world = await testWorld();
    expect(world.get(Time)).toEqual({ dt: 0, elapsed: 0, tick: 0 });
    world.tick(0.5);
    world.tick(0.25);
    expect(world.get(Time)).toEqual({ dt: 0.25, elapsed: 0.75, tick: 2 });
  });
});

describe('hash', () => {
  test('differs when only a tag does', async () => {
    const [a, b] = [await testWorld(), await testWorld()];
    const [id] = [a.spawn(Position), b.spawn(Position)];
    expect(a.hash()).toBe(b.hash());
    a.set(id, Frozen);
    expect(a.hash()).not.toBe(b.hash());
  });

  test('does not depend on what was only looked at, or in which order', async () => {
    const [a, b] = [await testWorld(), await testWorld()];
    a.query(Velocity, Health);
    a.watch([Mood, Score]);
    a.spawn(Position, Health);
    b.spawn(Position, Health);
    expect(a.hash()).toBe(b.hash());
  });
});
