/** Rules for which a kernel has a quicker way, against the object store. */

import * as precept from 'precept-ecr';
import { expect, test } from 'vitest';
import { WAYS } from './ways.ts';

const { all, check, component, createWorld, Entity, f32, f64, has, maybe } = precept;
const { read, resource, rule, write } = precept;

const Spot = component('Spot', { x: f32, total: f64 });
const Beacon = component('Beacon', { x: f32 });
const Rare = component('Rare', {});
const Tally = resource('Tally', { count: f64, sum: f64 });

function rulesFor(more: object) {
  const beacons = all({ beacon: read(Beacon) });
  const query = { spot: write(Spot), beacons };
  return [
    rule('nearest', {
      query,
      body: ({ spot, beacons }) => {
        let [least, at] = [40, spot.x];
        for (const { beacon } of beacons) {
          if (Math.abs(beacon.x - spot.x) >= least) continue;
          [least, at] = [Math.abs(beacon.x - spot.x), beacon.x];
        }
        return { spot: { total: spot.total + least * at + beacons.length } };
      },
      ...more,
    }),
    rule('some lanes enter, and some leave early', {
      query,
      body: ({ spot, beacons }) => {
        let total = spot.total;
        if (spot.x % 3 === 0) {
          for (const { beacon } of beacons) {
            if (beacon.x > spot.x) break;
            total += beacon.x;
          }
        }
        return { spot: { total } };
      },
      ...more,
    }),
    rule('two lists', {
      query: { ...query, rare: all({ rare: has(Rare), beacon: read(Beacon) }) },
      when: ({ spot, rare }) => !rare.some(({ beacon }) => beacon.x > spot.x),
      body: ({ spot, beacons }) => ({
        spot: { total: beacons.reduce((sum, { beacon }) => sum / 2 + beacon.x, spot.total) },
      }),
      ...more,
    }),
    rule('a condition that is tested ahead', {
      query: { self: write(Entity), spot: check(Spot), seen: read(Spot), tally: write(Tally) },
      when: ({ spot }) => spot.total % 11 < 1,
      body: ({ seen, tally }) => ({ self: null, tally: { sum: tally.sum / 2 + seen.x } }),
      ...more,
    }),
    rule('a condition that visits alter', {
      query: { spot: read(Spot), tally: write(Tally) },
      when: ({ spot, tally }) => spot.x % 5 === tally.count % 5,
      body: ({ tally }) => ({ tally: { count: tally.count + 1 } }),
      ...more,
    }),
  ];
}

test('lists of one member, and conditions of ordered rules, change no result', async () => {
  const results = await Promise.all(
    WAYS.map(async (way) => {
      const world = await createWorld({ ...way.world(), rules: rulesFor(way.rule) });
      world.spawnMany(300, Spot({ x: Float32Array.from({ length: 300 }, (_, i) => i), total: 3 }));
      world.set(Tally, { count: 0, sum: 0 });
      const states = [[], [Beacon({ x: 50 }), Rare], [Beacon({ x: 70 })]].map((parts) => {
        if (parts.length > 0) world.spawn(...(parts as [never]));
        world.tick(1);
        return { ...world.get(Tally), totals: [...world.query(Spot).columns(Spot).total] };
      });
      world.dispose();
      return states;
    }),
  );
  expect(results[0][2].sum).toBeGreaterThan(0);
  for (const [way, { name }] of WAYS.entries()) expect(results[way], name).toEqual(results[0]);
});

test('a branch that many blocks need changes nothing in those that do not', async () => {
  const results = await Promise.all(
    WAYS.map(async (way) => {
      const limit = rule('limit', {
        query: { spot: write(Spot), beacon: maybe(write(Beacon)) },
        body: ({ spot }) => {
          if (spot.x < 1) return;
          const scale = 3 / Math.sqrt(spot.x);
          return { spot: { total: scale }, beacon: { x: scale } };
        },
        ...way.rule,
      });
      const world = await createWorld({ ...way.world(), rules: [limit] });
      const x = Float32Array.from({ length: 2048 }, (_, i) => (i % 512 < 256 ? i % 3 : -1));
      world.spawnMany(x.length, Spot({ x, total: 5 }));
      world.tick(1);
      const { total } = world.query(Spot).columns(Spot);
      const beacons = [...world.query(Beacon)];
      world.dispose();
      return { total: [...total], beacons };
    }),
  );
  expect(results[0].total.slice(255, 257)).toEqual([5, 5]);
  expect(results[0].total[1]).toBe(3);
  for (const [way, { name }] of WAYS.entries()) expect(results[way], name).toEqual(results[0]);
});
