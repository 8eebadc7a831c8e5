import { Time, type Batch } from 'precept-ecr';
import { expect, test } from 'vitest';
import { Frozen, Health, Position, refusal, Score, testWorld } from './fixtures.ts';

function lists(batch: Batch) {
  const { added, changed, removed } = batch.of(Position);
  return { added: [...added.entities], changed: [...changed.entities], removed: [...removed] };
}
const nothing = { added: [], changed: [], removed: [] };

test('the first take has the whole state as added', async () => {
  const world = await testWorld();
  const id = world.spawn(Position({ x: 1, y: 2 }), Frozen);
  world.destroy(world.spawn(Position));
  world.tick(1);
  const batch = world.watch([Position, Frozen, Score]).take();
  expect(lists(batch)).toEqual({ ...nothing, added: [id] });
  expect(batch.of(Position).added.fields).toEqual({ x: Float32Array.of(1), y: Float32Array.of(2) });
  expect(batch.of(Frozen).added).toEqual({ entities: Float64Array.of(id), fields: {} });
  expect(batch.of(Score)).toEqual({ points: 0, best: 10 });
  expect([batch.tick, batch.destroyed]).toEqual([1, new Float64Array(0)]);
});

test('a batch is empty when nothing changed, or the same bits were stored', async () => {
  const world = await testWorld();
  const id = world.spawn(Position({ x: NaN, y: 0.1 }));
  const feed = world.watch([Position, Score]);
  feed.take();
  world.set(id, Position, { x: NaN, y: 0.1 });
  world.set(Score, { best: 10 });
  world.tick(1);
  const batch = feed.take();
  expect(lists(batch)).toEqual(nothing);
  expect(batch.of(Score)).toBeUndefined();
});

test('the smallest step of a float is a change, and so is the sign of zero', async () => {
  const world = await testWorld();
  const id = world.spawn(Position);
  const feed = world.watch([Position]);
  feed.take();
  for (const x of [-0, 2 ** -149, 1, 1 + 2 ** -23]) {
    world.set(id, Position, { x });
    expect([...feed.take().of(Position).changed.fields.x]).toEqual([x]);
  }
});

test('remove then add is one change, with the new value', async () => {
  const world = await testWorld();
  const id = world.spawn(Position({ x: 1 }));
  const feed = world.watch([Position]);
  feed.take();
  world.remove(id, Position);
  world.set(id, Position, { x: 2 });
  const batch = feed.take();
  expect(lists(batch)).toEqual({ ...nothing, changed: [id] });
  expect([...batch.of(Position).changed.fields.x]).toEqual([2]);
});

test('a destroyed entity is removed, its successor added, and a passing one nowhere', async () => {
  const world = await testWorld();
  const old = world.spawn(Position);
  const feed = world.watch([Position]);
  feed.take();
  world.destroy(old);
  world.destroy(world.spawn(Position));
  const fresh = world.spawn(Position);
  const batch = feed.take();
  expect(lists(batch)).toEqual({ added: [fresh], changed: [], removed: [old] });
  expect([...batch.destroyed]).toEqual([old]);
});

test('each feed has its own cursor and arrays', async () => {
  const world = await testWorld();
  const id = world.spawn(Position);
  const [often, seldom] = [world.watch([Position]), world.watch([Position])];
  often.take();
  seldom.take();
  world.set(id, Position, { x: 1 });
  const kept = often.take();
  world.set(id, Position, { x: 2 });
  world.tick(1);
  expect([...seldom.take().of(Position).changed.fields.x]).toEqual([2]);
  expect(lists(seldom.take())).toEqual(nothing);
  expect([...kept.of(Position).changed.fields.x]).toEqual([1]);
});

test('a resource is its value if it changed, and null if it was removed', async () => {
  const world = await testWorld();
  const feed = world.watch([Score, Time]);
  feed.take();
  world.set(Score, { points: 3 });
  world.tick(2);
  const batch = feed.take();
  expect(batch.of(Score)).toEqual({ points: 3, best: 10 });
  expect(batch.of(Time)).toEqual({ dt: 2, elapsed: 2, tick: 1 });
  world.remove(Score);
  expect(feed.take().of(Score)).toBeNull();
  expect(feed.take().of(Score)).toBeUndefined();
});

test('a feed reuses its buffer, and an overtaken batch says so', async () => {
  const world = await testWorld();
  const [id = 0] = world.spawnMany(100, Position);
  const feed = world.watch([Position]);
  const first = feed.take();
  const { buffer } = first.of(Position).added.entities;
  world.set(id, Position, { x: 1 });
  expect(feed.take().of(Position).changed.entities.buffer).toBe(buffer);
  expect(refusal(() => first.of(Position)).message).toMatch(/next take/);
});

test.each(['nothing', 'close', 'dispose'])(
  'a batch that is first read after later changes and %s is as of its take',
  async (ending) => {
    const world = await testWorld();
    world.destroy(world.spawn(Position));
    const ids = [...world.spawnMany(200, Position)];
    const feed = world.watch([Position]);
    feed.take();
    const moved = ids.filter((_, index) => index < 70 || index % 50 === 0);
    for (const id of moved) world.set(id, Position, { x: 7 });
    const batch = feed.take();
    for (const id of ids) world.destroy(id);
    world.spawnMany(200, Position({ x: 9 }));
    world.watch([Position]).take();
    if (ending === 'close') feed.close();
    if (ending === 'dispose') world.dispose();
    expect(lists(batch)).toEqual({ ...nothing, changed: moved });
    expect([...batch.of(Position).changed.fields.x]).toEqual(moved.map(() => 7));
  },
);

test('a batch refuses a definition that its feed does not watch', async () => {
  const batch = (await testWorld()).watch([Position]).take();
  expect(refusal(() => batch.of(Health)).code).toBe('invalid-argument');
});

test('a closed feed refuses to take, and leaves other feeds running', async () => {
  const world = await testWorld();
  const [closed, open] = [world.watch([Position]), world.watch([Position])];
  closed.close();
  const later = world.watch([Position]);
  closed.close();
  expect(refusal(() => closed.take()).code).toBe('disposed');
  const id = world.spawn(Position);
  expect([lists(open.take()).added, lists(later.take()).added]).toEqual([[id], [id]]);
});
