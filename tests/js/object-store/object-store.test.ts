import * as precept from 'precept-ecr';
import { objectStore } from 'precept-ecr/object-store';
import { describe, expect, test, vi } from 'vitest';
import { Node, onObjects, Position } from './fixtures.ts';

const { component, createWorld, each, Entity, i32 } = precept;
const { object, read, rule, view, write } = precept;

const Count = component('Count', { value: i32 });

const drift = rule('drift', {
  query: { pos: write(Position) },
  body: ({ pos }) => ({ pos: { x: pos.x + 1 } }),
});

describe('a world on the object store', () => {
  test('loads no WebAssembly, and runs rules that would not compile', async () => {
    const loaders = (['instantiate', 'compile', 'Module'] as const).map((name) =>
      vi.spyOn(WebAssembly, name),
    );
    const seen: number[] = [];
    const log = rule('log', {
      query: { pos: read(Position) },
      body: ({ pos }) => void seen.push(pos.x),
    });
    const world = await onObjects(drift, log);
    world.spawn(Position({ x: 0.1 }));
    world.tick(1);
    expect(seen).toEqual([Math.fround(Math.fround(0.1) + 1)]);
    for (const loader of loaders) expect(loader).not.toHaveBeenCalled();
    vi.restoreAllMocks();
  });

  test('says why it has one thread', async () => {
    const world = await createWorld({ store: objectStore(), threads: 4, rules: [drift] });
    expect(world.info).toEqual({
      threads: 1,
      reason: 'a world on a `store` runs its rules as JavaScript',
    });
  });

  test('refuses a memory cap, and more entities than it can hold', async () => {
    await expect(createWorld({ store: objectStore(), maxMemory: 2 ** 26 })).rejects.toThrow(
      /cannot cap the memory of a `store`/,
    );
    const world = await onObjects();
    const before = world.hash();
    expect(() => world.spawnMany(16_000_001, Count)).toThrow(/at most 16000000 entities/);
    expect(world.hash()).toBe(before);
  });

  test('has its store to itself until it is disposed, or fails to start', async () => {
    const store = objectStore();
    const twin = rule('drift', { query: {}, body: () => undefined });
    await expect(createWorld({ store, rules: [drift, twin] })).rejects.toThrow(/drift/);
    const first = await createWorld({ store });
    const id = first.spawn(Position);
    await expect(createWorld({ store })).rejects.toThrow(/a world that is not disposed/);
    expect(first.has(id, Position)).toBe(true);
    first.dispose();
    const second = await createWorld({ store });
    expect(second.query().count).toBe(0);
    expect(second.spawn(Position)).toBe(id);
  });

  test('keeps objects by reference, and storing the same one is no change', async () => {
    const Mesh = component('Mesh', { mesh: object<object>() });
    const world = await onObjects();
    const mesh = {};
    const id = world.spawn(Mesh({ mesh }));
    const feed = world.watch([Mesh]);
    feed.take();
    world.set(id, Mesh, { mesh });
    expect(feed.take().of(Mesh).changed.entities).toHaveLength(0);
    expect(world.get(id, Mesh)?.mesh).toBe(mesh);
  });

  test('closes views and settles references when a rule throws', async () => {
    const close = vi.fn();
    const fail = rule('fail', {
      run: 'js',
      query: {
        self: write(Entity),
        count: read(Count),
        v: view({ query: {}, open: () => 7, close }),
      },
      body: ({ count }) => {
        if (count.value > 0) throw new Error('no');
        return { self: null };
      },
    });
    const world = await onObjects(fail);
    const child = world.spawn(Node({ parent: world.spawn(Count) }));
    world.spawn(Count({ value: 1 }));
    expect(() => world.tick(1)).toThrow('rule "fail" threw Error: no');
    expect(close.mock.calls).toEqual([[7]]);
    expect(world.alive(child)).toBe(false);
  });
});

describe("a store of the user's", () => {
  test('is told structure and commands, and nothing of purposes', async () => {
    const inner = objectStore();
    const told: unknown[] = [];
    const store: precept.Store = {
      ...inner,
      define: (shape) => (told.push(shape), inner.define(shape)),
      apply: (command) => (told.push(command), inner.apply(command)),
    };
    const world = await createWorld({ store });
    told.length = 0;
    const parent = world.spawn();
    const child = world.spawn(Node({ parent }));
    world.set(child, Node, { depth: 0 });
    world.destroy(parent);
    expect(told).toEqual([
      { type: 'create', entity: parent },
      {
        name: 'Node',
        fields: [
          { name: 'parent', type: 'f64' },
          { name: 'depth', type: 'i32' },
        ],
      },
      { type: 'create', entity: child },
      { type: 'put', entity: child, table: 1, row: [parent, 0] },
      { type: 'destroy', entity: parent },
      { type: 'destroy', entity: child },
    ]);
  });
});

test('custom combinations are visited as on the default store', async () => {
  const member = { count: write(Count) };
  const chain = rule('chain', {
    run: 'js',
    query: { a: each(member), b: each(member), random: read(precept.Random) },
    combine: ({ a, b }) =>
      a.flatMap((first) => b.slice(0, 2).map((last) => ({ a: first, b: last }))),
    body: ({ a, b, random }) => ({
      a: { count: { value: a.count.value + b.count.value + 100 * random.next() } },
    }),
  });
  const worlds = [await onObjects(chain), await createWorld({ rules: [chain] })];
  const [plain, core] = worlds.map((world) => {
    world.spawnMany(4, Count({ value: [1, 2, 3, 4] }));
    world.tick(1);
    const state = { ...world.query(Count).columns(Count), hash: world.hash() };
    world.dispose();
    return state;
  });
  expect(plain).toEqual(core);
  expect(plain.value[3]).toBeGreaterThan(4);
});
