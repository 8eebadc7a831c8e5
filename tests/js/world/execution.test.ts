/** Each fast path is taken where it should be, and gives what the plain oracle gives. */
import { all, by, component, each, emits, Entity, entity, event, f32, f64 } from 'precept-ecr';
import { follow, has, i16, i32, i8, not, u16 } from 'precept-ecr';
import { maybe, near, read, resource, rule, Time, u32, u8, write, type World } from 'precept-ecr';
import { objectStore } from 'precept-ecr/object-store';
import { describe, expect, onTestFinished, test } from 'vitest';
import { SHAPE_WORLDS } from '../../../bench/shapes/index.ts';
import { createBoids } from '../../../scenes/boids.ts';
import { DT } from '../../../scenes/scene.ts';
import { seededNumbers } from '../../../scenes/seeded-numbers.ts';
import { createShooter, playOneTick } from '../../../scenes/shooter/index.ts';
import { Frozen, Health, MODES, Position, Target, testWorld } from './fixtures.ts';

const explained = (world: World, name: string) =>
  world.explain().rules.find((it) => it.name === name);

function ticked(world: World, ticks: number): World {
  onTestFinished(() => world.dispose());
  for (let tick = 0; tick < ticks; tick++) world.tick(DT);
  return world;
}

test.each([
  ['follow-read', 'steer', true, 'pages', 'independent', true, []],
  ['follow-read-churning', 'steer', true, 'pages', 'independent', true, []],
  ['follow-write', 'strike', false, 'pages', 'ordered', true, []],
  ['events', 'shoot', true, 'pages', 'independent', false, []],
  ['events', 'wound', false, 'tuples', 'ordered', false, []],
  ['parents-first', 'place', false, 'tuples', 'ordered', true, []],
  ['parents-first-churning', 'place', false, 'tuples', 'ordered', false, []],
  ['same', 'heal', false, 'tuples', 'ordered', true, ['hashTable']],
  ['same-churning', 'heal', false, 'tuples', 'ordered', false, ['hashTable']],
  ['near-pairs', 'clash', false, 'tuples', 'ordered', false, ['grid', 'pairTable']],
  ['nearest', 'watch', false, 'tuples', 'ordered', false, ['grid', 'pairTable']],
  ['totals', 'tally', true, 'pages', 'accumulating', false, []],
  ['search', 'scorch', true, 'pages', 'independent', false, []],
])('in %s, %s takes its path', async (shape, name, vectorised, frames, visits, kept, indexes) => {
  const world = ticked(await SHAPE_WORLDS[shape](3000), 5);
  const execution = { frames, visits, kept, indexes };
  expect(explained(world, name)).toMatchObject({ run: 'wasm', vectorised, execution });
});

test.each(Object.keys(SHAPE_WORLDS))('%s ends as it does in the oracle', async (shape) => {
  const ours = ticked(await SHAPE_WORLDS[shape](600), 12);
  const oracle = ticked(await SHAPE_WORLDS[shape](600, { store: objectStore() }), 12);
  const { entities } = ours.toJSON();
  expect(entities.length).toBeGreaterThanOrEqual(600);
  expect(entities).toEqual(oracle.toJSON().entities);
});

test('a flock is visited cell by cell, and a few guns search a kept index', async () => {
  const flock = ticked(await createBoids(2000), 2);
  expect(explained(flock, 'steer')?.execution.indexes).toContain('neighbourScan');
  const shooter = ticked(await createShooter(2000), 0);
  for (let tick = 0; tick < 5; tick++) playOneTick(shooter, tick);
  expect(explained(shooter, 'bite')?.execution).toMatchObject({
    visits: 'immediate',
    indexes: ['spatialIndex'],
  });
});

const copy = rule('copy', {
  query: {
    pos: write(Position),
    target: read(Target),
    to: follow('target.id', { health: read(Health) }),
  },
  body: ({ to }) => ({ pos: { x: to ? to.health.value : -1 } }),
});

describe.each(MODES)('as $run on $threads', (mode) => {
  test('a follow that would write what the visit writes is undefined', async () => {
    const drain = rule('drain', {
      query: {
        health: write(Health),
        target: read(Target),
        victim: follow('target.id', { health: write(Health) }),
        again: follow('target.id', { health: write(Health) }),
        seen: follow('target.id', { health: read(Health) }),
      },
      body: ({ health, victim, again, seen }) => ({
        health: { value: health.value + (victim ? 10 : 0) + (again ? 1000 : 0) + (seen ? 1 : 0) },
        victim: victim && { health: { value: victim.health.value - 10 } },
      }),
    });
    const world = await testWorld({ ...mode, rules: [drain] });
    const [vain, prey] = [world.spawn(Health, Target), world.spawn(Health)];
    world.set(vain, Target, { id: vain });
    const hunter = world.spawn(Health, Target({ id: prey }));
    world.tick(1);
    expect([vain, prey, hunter].map((id) => world.get(id, Health)?.value)).toEqual([101, 90, 111]);
  });

  test.each([1, 300, 9000])('%i records hold what typed arrays would, in order', async (count) => {
    const Source = component('Source', { value: f64 });
    const Narrow = event('Narrow', { f32, f64, i8, u8, i16, u16, i32, u32, odd: f32 });
    const narrow = rule('narrow', {
      query: { source: read(Source), out: emits(Narrow) },
      body: ({ source: { value: v } }) => ({
        out: { f32: v, f64: v, i8: v, u8: v, i16: v, u16: v, i32: v, u32: v, odd: v },
      }),
    });
    const given = [0.1, -0, -1.5, 200, 40_000, 3e9, -3e9, 2 ** 53, 1e300, NaN, -Infinity];
    const values = Float64Array.from({ length: count }, (_, at) => given[at % given.length]);
    const world = await testWorld({ ...mode, rules: [narrow] });
    // A gap makes the first block come after the full ones.
    world.destroy(world.spawnMany(count + 1, Source({ value: Float64Array.of(0, ...values) }))[0]);
    world.tick(1);
    const records = world.events(Narrow);
    const arrays = {
      f32: Float32Array,
      f64: Float64Array,
      i8: Int8Array,
      u8: Uint8Array,
      i16: Int16Array,
      u16: Uint16Array,
      i32: Int32Array,
      u32: Uint32Array,
      odd: Float32Array,
    };
    for (const [name, Type] of Object.entries(arrays)) {
      expect(records.map((record) => record[name as 'f32'])).toEqual([...new Type(values)]);
    }
  });

  test('kept targets follow their components, their fields and their deaths', async () => {
    const world = await testWorld({ ...mode, rules: [copy] });
    const [first, second] = [1, 2].map((value) => world.spawn(Health({ value })));
    const reader = world.spawn(Position, Target({ id: first }));
    const seen = [
      () => undefined,
      () => undefined,
      () => world.remove(first, Health),
      () => world.set(first, Health, { value: 3 }),
      () => world.set(reader, Target, { id: second }),
      () => [world.destroy(second), world.spawn(Health({ value: 4 }))],
    ].map((change) => {
      change();
      world.tick(1);
      return world.get(reader, Position)?.x;
    });
    expect(seen).toEqual([1, 1, -1, 3, 2, -1]);
  });
});

test('totals in lanes have the bits of totals made one by one', async () => {
  const Sample = component('Sample', { single: f32, double: f64, whole: i32 });
  const Sums = resource('Sums', {
    single: f32,
    double: f64,
    whole: i32,
    least: f32(1e9),
    bits: u32,
  });
  const tally = rule('tally', {
    query: { it: read(Sample), sums: write(Sums), frozen: maybe(read(Frozen)) },
    when: ({ it }) => it.whole % 7 !== 0,
    body: ({ it, sums, frozen }) => ({
      sums: {
        single: sums.single + it.single,
        double: frozen ? sums.double : sums.double - it.double * 0.1,
        whole: sums.whole + it.whole,
        least: Math.min(sums.least, it.single),
        bits: sums.bits | (it.whole & 0x1111),
      },
    }),
  });
  const [compiled, plain] = await Promise.all(
    (['wasm', 'js'] as const).map(async (run) => {
      const world = await testWorld({ run, rules: [tally] });
      const random = seededNumbers(1);
      world.set(Sums, {});
      for (let count = 0; count < 5000; count++) {
        const [single, double] = [0, 1].map(() => (random() - 0.5) * 10 ** (random() * 12));
        const id = world.spawn(Sample({ single, double, whole: Math.floor(random() * 2 ** 31) }));
        if (random() < 0.2) world.set(id, Frozen);
      }
      world.tick(1);
      return world;
    }),
  );
  expect(explained(compiled, 'tally')?.vectorised).toBe(true);
  expect(compiled.get(Sums)).toEqual(plain.get(Sums));
});

test('a single compares with a double of a resource as it does in JavaScript', async () => {
  const Probe = component('Probe', { a: f32, b: f32, c: f32, d: f32, e: f32, small: u8, out: i32 });
  const Limit = resource('Limit', { value: f64 });
  const compare = rule('compare', {
    query: { it: write(Probe), limit: read(Limit) },
    body: ({ it, limit: { value } }) => ({
      it: {
        out:
          (it.a < value ? 1 : 0) |
          (it.b <= value ? 2 : 0) |
          (it.c > value ? 4 : 0) |
          (it.d >= value ? 8 : 0) |
          (it.e === value ? 16 : 0) |
          (it.small === value ? 32 : 0),
      },
    }),
  });
  const values = [0, -0, 0.1, Math.fround(0.1), 0.7, 3, 3 + 1e-12, 3 - 1e-12, 1e-60, -1e-60, NaN];
  values.push(1e300, -1e300, Infinity, -Infinity, 3.4028234663852886e38, 3.402823466385289e38);
  const [compiled, plain] = await Promise.all(
    (['wasm', 'js'] as const).map(async (run) => {
      const world = await testWorld({ run, rules: [compare] });
      for (const a of values) world.spawn(Probe({ a, b: a, c: a, d: a, e: a, small: 3 }));
      return values.map((value) => {
        world.set(Limit, { value });
        world.tick(1);
        return [...world.query(Probe).columns(Probe).out];
      });
    }),
  );
  expect(compiled).toEqual(plain);
});

describe('a condition on bytes passes what it does in JavaScript', () => {
  const Bytes = component('Bytes', { plain: u8, signed: i8 });
  const Limit = resource('Limit', { value: f64 });
  const Passed = event('Passed', { id: entity });
  type Input = { it: { plain: number; signed: number }; limit: { value: number } };
  const limits = [0, -0, 0.5, -0.5, 1, 7, 7.5, 127, 128, 254.5, 255, 256, -1, -128, -128.5, -129];
  limits.push(263, 1e300, -1e300, Infinity, -Infinity, NaN);

  test.each<[string, (input: Input) => boolean]>([
    ['equal', ({ it, limit }) => it.plain === limit.value],
    ['unequal', ({ it, limit }) => limit.value !== it.signed],
    ['less', ({ it, limit }) => it.plain < limit.value],
    ['at most', ({ it, limit }) => it.signed <= limit.value],
    ['more', ({ it, limit }) => it.signed > limit.value],
    ['at least', ({ it, limit }) => it.plain >= limit.value],
    ['not less', ({ it, limit }) => !(it.signed < limit.value)],
    [
      'logic',
      ({ it, limit }) => (it.signed ? it.plain > 200 || it.plain < limit.value : limit.value > 1),
    ],
    ['with a sum', ({ it, limit }) => it.plain > 9 && it.plain + it.signed < limit.value],
  ])('%s', async (_, when) => {
    const pass = rule('pass', {
      query: {
        id: read(Entity),
        it: read(Bytes),
        limit: read(Limit),
        out: emits(Passed),
        frozen: not(Frozen),
      },
      when,
      body: ({ id }) => ({ out: { id } }),
    });
    const world = await testWorld({ rules: [pass] });
    const plain = Uint8Array.from({ length: 300 }, (_, index) => index);
    const signed = Int8Array.from(plain, (value) => value * 7);
    const ids = [...world.spawnMany(300, Bytes({ plain, signed }))];
    world.set(ids[7], Frozen);
    for (const value of limits) {
      world.set(Limit, { value });
      world.tick(1);
      const passes = (at: number) =>
        when({ it: { plain: plain[at], signed: signed[at] }, limit: { value } });
      expect(world.events(Passed).map(({ id }) => id)).toEqual(
        ids.filter((_, at) => at !== 7 && passes(at)),
      );
    }
  });
});

test('pairs that update their first member alone are split across threads', async () => {
  const sides = { pos: read(Position), health: write(Health) };
  const combine = near('a.pos', 'b.pos', 3);
  const crowd = rule('crowd', {
    query: { a: each(sides), b: each({ pos: read(Position) }) },
    combine,
    parallel: { grain: 64 },
    body: ({ a, b }) => ({ a: { health: { value: a.health.value / 2 + b.pos.x } } }),
  });
  const share = rule('share', {
    query: { a: each(sides), b: each({ pos: read(Position), health: read(Health) }) },
    combine,
    body: ({ a, b }) => ({ a: { health: { value: (a.health.value + b.health.value) / 2 } } }),
  });
  const [split, plain] = await Promise.all(
    [{ threads: 2 }, { store: objectStore() }].map(async (options) => {
      const world = await testWorld({ ...options, rules: [crowd, share] });
      const random = seededNumbers(1);
      const ids = Array.from({ length: 600 }, () =>
        world.spawn(Health, Position({ x: random() * 50, y: random() * 50 })),
      );
      // The later ticks keep their pairs.
      for (let tick = 0; tick < 8; tick++) {
        if (tick < 4) world.set(ids[tick], Position, { x: tick });
        world.tick(1);
      }
      return world;
    }),
  );
  expect(explained(split, 'crowd')).toMatchObject({ parallel: true, execution: { kept: true } });
  expect(explained(split, 'share')?.parallel).toBe(false);
  expect(split.toJSON().entities).toEqual(plain.toJSON().entities);
});

test('targets that gain and lose components are mended, and the rest stay kept', async () => {
  const asked = { health: maybe(read(Health)), pos: has(Position), thawed: not(Frozen) };
  const Seen = component('Seen', { near: i32, far: i32, sorted: i32 });
  const own = { seen: write(Seen), target: read(Target), to: follow('target.id', asked) };
  const rules = [
    rule('near', {
      query: own,
      body: ({ to }) => ({ seen: { near: to ? (to.health?.value ?? -2) : -1 } }),
    }),
    rule('far', {
      query: {
        seen: write(Seen),
        target: read(Target),
        via: follow('target.id', { target: read(Target) }),
        to: follow('via.target.id', asked),
      },
      body: ({ to }) => ({ seen: { far: to ? (to.health?.value ?? -2) : -1 } }),
    }),
    rule('sorted', {
      query: { ...own, key: read(Seen) },
      order: by('key.sorted'),
      body: ({ to }) => ({ seen: { near: to ? (to.health?.value ?? -4) : -3 } }),
    }),
  ];
  for (const tested of rules) {
    const histories = [{}, { store: objectStore() }].map(async (options) => {
      const world = await testWorld({ ...options, rules: [tested] });
      const random = seededNumbers(1);
      const ids = [...world.spawnMany(500, Seen, Target, Position)];
      const any = () => ids[Math.floor(random() * ids.length)];
      for (const id of ids) world.set(id, Target, { id: any() });
      const start = ticked(world, 2).checkpoint();
      const states = Array.from({ length: 60 }, (_, tick) => {
        const [id, part] = [any(), [Health, Position, Frozen][tick % 3]];
        if (tick === 40) world.restore(start);
        // Some ticks change nothing, so that tuples are kept too.
        if (tick % 5 < 2 && !world.remove(id, part)) world.set(id, part);
        world.tick(1);
        return world.query(Seen).columns(Seen);
      });
      world.set(any(), Frozen);
      world.tick(1);
      return { states, execution: explained(world, tested.name)?.execution };
    });
    const [ours, oracle] = await Promise.all(histories);
    expect(ours.states).toEqual(oracle.states);
    if (tested.name === 'near') expect(ours.execution?.kept).toBe(true);
  }
});

test("a target with far more holders than a rule has members isn't mended holder by holder", async () => {
  const world = await testWorld({ rules: [copy] });
  const hub = world.spawn(Health);
  const member = world.spawn(Position, Target({ id: hub }));
  world.spawnMany(5000, Target({ id: hub }));
  expect(explained(ticked(world, 2), 'copy')?.execution.kept).toBe(true);
  world.remove(hub, Health);
  expect(explained(ticked(world, 1), 'copy')?.execution.kept).toBe(false);
  expect(world.get(member, Position)?.x).toBe(-1);
});

test.each([2, 3, 5, 12, 32, 33])(
  'the %i nearest on a lattice break ties as the oracle does',
  async (nearest) => {
    const Trace = component('Trace', { value: i32 });
    const trace = rule('trace', {
      query: {
        pos: read(Position),
        trace: write(Trace),
        others: all({ pos: read(Position), health: read(Health) }),
      },
      combine: near('pos', 'others.pos', 4, { nearest }),
      body: ({ others }) => {
        let value = 0;
        for (const { health } of others) value = (Math.imul(value, 31) + health.value) | 0;
        return { trace: { value } };
      },
    });
    const [ours, oracle] = await Promise.all(
      [{}, { store: objectStore() }].map(async (options) => {
        const world = await testWorld({ ...options, rules: [trace] });
        const random = seededNumbers(nearest);
        for (let value = 0; value < 400; value++) {
          const [x, y] = [random(), random()].map((at) => Math.floor(at * 20));
          world.spawn(Trace, Position({ x, y }), Health({ value }));
        }
        return ticked(world, 1);
      }),
    );
    expect(ours.query(Trace).columns(Trace)).toEqual(oracle.query(Trace).columns(Trace));
    expect(explained(ours, 'trace')?.execution.indexes.includes('pairTable')).toBe(nearest <= 32);
  },
);

test('a pile whose visits destroy costs by its members, not by its pairs', async () => {
  const hit = rule('hit', {
    query: {
      bullet: each({ self: write(Entity), tag: has(Frozen), pos: read(Position) }),
      enemy: each({ self: write(Entity), health: has(Health), pos: read(Position) }),
    },
    combine: near('bullet.pos', 'enemy.pos', 5),
    body: () => ({ bullet: { self: null }, enemy: { self: null } }),
  });
  const world = await testWorld({ rules: [hit] });
  world.spawnMany(3000, Position, Frozen);
  const enemies = world.spawnMany(4000, Position, Health);
  world.tick(1);
  expect([...world.query(Position)]).toEqual([...enemies.slice(3000)]);
  expect(explained(world, 'hit')?.execution.indexes).toContain('kdTree');
  expect(world.stats().rules[0].matches).toBeLessThan(3000 * 20);
});

test('scattered matches are taken as tuples, and kept until one comes or goes', async () => {
  const drift = rule('drift', {
    query: { pos: write(Position), tag: has(Frozen), time: read(Time) },
    body: ({ pos, time }) => ({ pos: { x: pos.x + time.dt } }),
  });
  const world = await testWorld({ rules: [drift] });
  const ids = world.spawnMany(5000, Position);
  for (let index = 0; index < ids.length; index += 100) world.set(ids[index], Frozen);
  for (let tick = 0; tick < 6; tick++) world.tick(1);
  expect(explained(world, 'drift')?.execution).toMatchObject({ frames: 'tuples', kept: true });
  world.remove(ids[0], Frozen);
  world.tick(1);
  expect(explained(world, 'drift')?.execution.kept).toBe(false);
  expect([0, 1, 100].map((index) => world.get(ids[index], Position)?.x)).toEqual([6, 0, 7]);
});

test('one pile among many that are spread out leaves them their grid', async () => {
  const hit = rule('hit', {
    query: {
      a: each({ pos: read(Position) }),
      b: each({ pos: read(Position), hp: write(Health) }),
    },
    combine: near('a.pos', 'b.pos', 3, { nearest: 1 }),
    body: ({ b }) => ({ b: { hp: { value: b.hp.value + 1 } } }),
  });
  const world = await testWorld({ rules: [hit] });
  const x = Float32Array.from({ length: 10_000 }, (_, at) => 10 + (at % 100) * 10);
  const y = x.map((_, at) => Math.floor(at / 100) * 10);
  world.spawnMany(x.length, Position({ x, y }), Health({ value: 0 }));
  const pile = world.spawnMany(600, Position, Health({ value: 0 }));
  world.tick(1);
  expect([...pile.slice(0, 3)].map((id) => world.get(id, Health)?.value)).toEqual([599, 1, 0]);
  expect(explained(world, 'hit')?.execution.indexes).toEqual(['grid', 'pairTable']);
});
