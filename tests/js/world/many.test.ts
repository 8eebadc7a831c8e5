import { array, component, f32, list, object, u16 } from 'precept-ecr';
import { describe, expect, test } from 'vitest';
import { STORES } from '../containers/ways.ts';
import { Frozen, Health, Mood, Name, Numbers, Position, refusal, Target } from './fixtures.ts';

const Kit = component('Kit', { slots: array(f32, 2), path: list(u16), mesh: object<object>() });

describe.each(STORES)('on %s', (_, start) => {
  test('columns go in and come out in the order of the ids', async () => {
    const world = await start();
    const spawned = [...world.spawnMany(200, Position({ y: 7 }))];
    const ids = [...spawned.slice(100), ...spawned.slice(0, 50).reverse()];
    const x = ids.map((_, i) => i + 0.1);
    world.setMany(ids, Position, { x });

    expect(world.getMany(ids, Position)).toEqual({
      x: Float32Array.from(x),
      y: new Float32Array(150).fill(7),
    });
    expect(world.get(spawned[0], Position)).toEqual({ x: Math.fround(149.1), y: 7 });
    expect(world.get(spawned[70], Position)).toEqual({ x: 0, y: 7 });
    expect(world.getMany([], Position).x).toHaveLength(0);
  });

  test('among ids in a row, a feed hears of the changed alone, and a dead one is found', async () => {
    const world = await start();
    const ids = world.spawnMany(100, Position({ y: NaN }));
    const feed = world.watch([Position]);
    feed.take();
    world.setMany(ids, Position, { x: ids.map((_, i) => Number(i === 3 || i === 80)), y: NaN });
    expect([...feed.take().of(Position).changed.entities]).toEqual([ids[3], ids[80]]);

    world.destroy(ids[40]);
    expect(refusal(() => world.setMany(ids, Position)).message).toContain(` ${ids[40]},`);
    world.spawnMany(100, Position);
    expect(refusal(() => world.getMany(ids, Position)).message).toContain(` ${ids[40]},`);
  });

  test('ids of mixed generations, with gaps, reach fields of every width', async () => {
    const [many, single] = [await start(), await start()];
    const hashes = [many, single].map((world) => {
      const first = world.spawnMany(300, Numbers);
      for (const id of first.filter((_, i) => i % 3 === 1)) world.destroy(id);
      world.spawnMany(70, Numbers);
      const ids = world.query(Numbers).entities();
      const values = ids.map((_, i) => (i === 9 ? NaN : i * 1.5));
      const fieldsOf = <Value>(it: Value) => ({ u8: it, i16: it, f32: it, f64: it });
      if (world === many) world.setMany(ids, Numbers, fieldsOf(values));
      else ids.forEach((id, i) => world.set(id, Numbers, fieldsOf(values[i])));
      expect(world.getMany(ids, Numbers).f64).toEqual(values);

      // The block's first and last ids are right, and one between them is not.
      const stale = ids.map((id, i) => (i === 31 ? first[31] : id));
      expect(refusal(() => world.getMany(stale, Numbers)).message).toContain(` ${first[31]},`);
      return world.hash();
    });
    expect(hashes[0]).toBe(hashes[1]);
  });

  test('it does what a set for each id would', async () => {
    const [many, single] = [await start(), await start()];
    const mesh = {};
    const results = [many, single].map((world) => {
      const [a, b, c] = world.spawnMany(3, Position);
      world.set(b, Mood, { awake: true });
      const feed = world.watch([Position, Mood, Numbers, Name, Target, Frozen]);
      feed.take();
      const ids = [c, a, b, a];
      if (world === many) {
        world.setMany(ids, Position, { x: [0, 5, 0, 6] });
        world.setMany(ids, Mood, { state: ['run', 'idle', 'run', 'run'] });
        world.setMany(ids, Numbers, { u8: Float64Array.of(257, 1, -1, 2.9), f64: NaN });
        world.setMany(ids, Name, { text: 'ann' });
        world.setMany(ids, Target, { id: [a, null, c, b] });
        world.setMany([b], Frozen);
        world.setMany([a, c], Kit, { slots: [1, 2, 3, 4], path: [[9], []], mesh });
      } else {
        ids.forEach((id, i) => {
          world.set(id, Position, { x: [0, 5, 0, 6][i] });
          world.set(id, Mood, { state: i === 1 ? 'idle' : 'run' });
          world.set(id, Numbers, { u8: [257, 1, -1, 2.9][i], f64: NaN });
          world.set(id, Name, { text: 'ann' });
          world.set(id, Target, { id: [a, null, c, b][i] });
        });
        world.set(b, Frozen);
        world.set(a, Kit, { slots: [1, 2], path: [9], mesh });
        world.set(c, Kit, { slots: [3, 4], mesh });
      }
      expect([...feed.take().of(Position).changed.entities]).toEqual([a]);
      expect(world.getMany([c, a], Kit)).toEqual({
        slots: Float32Array.of(3, 4, 1, 2),
        path: [[], [9]],
        mesh: [mesh, mesh],
      });
      return world.toJSON().entities;
    });
    expect(results[0]).toEqual(results[1]);
  });

  test('a refusal names the cause, and changes nothing', async () => {
    const world = await start({ components: [Position, Health, Target] });
    const [a, b, dead] = world.spawnMany(3, Position);
    world.destroy(dead);
    const before = world.hash();
    const refused = (call: () => unknown) => `${refusal(call).code}: ${refusal(call).message}`;

    expect(refused(() => world.setMany([a, dead], Health, { value: 1 }))).toBe(
      `dead-entity: cannot set "Health" on entity ${dead}, which is not alive`,
    );
    expect(refused(() => world.setMany([a, dead], Mood))).toMatch(/^dead-entity/);
    expect(refused(() => world.setMany([a, b], Target, { id: [b, dead] }))).toMatch(/^dead-entity/);
    expect(refused(() => world.setMany([a, b], Position, { x: [1] }))).toMatch(/length 1.* is 2/);
    expect(refused(() => world.setMany([a, b], Position, { x: [1, '2'] as never }))).toMatch(
      /Position.x\[1\] takes a number/,
    );
    expect(refused(() => world.setMany([a], Position, { z: 1 } as never))).toMatch(
      /^unknown-field/,
    );
    for (const ids of [[a, 0.5], Float64Array.of(a, NaN), Float64Array.of(a, 0), a as never]) {
      expect(refused(() => world.setMany(ids, Position, { x: 1 }))).toMatch(/^invalid-argument/);
    }
    expect(refused(() => world.getMany([a, dead], Position))).toMatch(/^dead-entity/);
    expect(refused(() => world.getMany([b], Health))).toBe(
      `invalid-argument: entity ${b} has no "Health" to get`,
    );
    expect(world.hash()).toBe(before);
  });
});
