import {
  all,
  archetype,
  component,
  each,
  emits,
  Entity,
  has,
  i32,
  maybe,
  near,
  not,
  Random,
  read,
  rule,
  spawns,
  write,
} from 'precept-ecr';
import { describe, expect, test } from 'vitest';
import {
  ChildOf,
  Frozen,
  Health,
  MODES,
  Note,
  Position,
  Score,
  testWorld,
  tickNotes,
} from './fixtures.ts';

const Damage = component('Damage', { value: i32(10) });

const hit = rule('hit', {
  query: {
    bullet: each({ self: write(Entity), pos: read(Position), damage: read(Damage) }),
    enemy: each({ pos: read(Position), health: write(Health) }),
    score: write(Score),
  },
  combine: near('bullet.pos', 'enemy.pos', 8),
  when: ({ enemy }) => enemy.health.value > 0,
  body: ({ bullet, enemy, score }) => ({
    bullet: { self: null },
    enemy: { health: { value: enemy.health.value - bullet.damage.value } },
    score: { points: score.points + 1 },
  }),
});

const reap = rule('reap', {
  query: { self: write(Entity), health: read(Health) },
  body: ({ health }) => health.value <= 0 && { self: null },
});

describe.each(MODES)('as $run on $threads', (mode) => {
  test('1: rules take effect in the order listed', async () => {
    const freeze = rule('freeze', {
      query: { health: has(Health), ice: maybe(write(Frozen)), score: write(Score) },
      body: ({ score }) => ({ ice: {}, score: { points: score.points + 1 } }),
    });
    const outcome = async (rules: (typeof freeze | typeof reap)[]) => {
      const world = await testWorld({ ...mode, rules });
      world.spawnMany(2, Health({ value: [0, 1] }));
      world.tick(1);
      return [world.get(Score)?.points, world.query(Frozen).count];
    };
    expect(await outcome([freeze, reap])).toEqual([2, 1]);
    expect(await outcome([reap, freeze])).toEqual([1, 1]);
  });

  test("2: matches, lists' conditions, pairs and all lists are fixed as the rule starts", async () => {
    const meddle = rule('meddle', {
      query: {
        a: each(
          { pos: write(Position), health: write(Health) },
          { when: (a) => a.health.value > 0 },
        ),
        b: each({ pos: write(Position), ice: has(Frozen) }),
        everyone: all({ health: read(Health) }),
        note: emits(Note),
      },
      combine: near('a.pos', 'b.pos', 1),
      body: ({ everyone }) => ({
        a: { health: { value: -1 } },
        b: { pos: { x: 50 } },
        note: { value: everyone.reduce((sum, member) => sum + member.health.value, 0) },
      }),
    });
    const world = await testWorld({ ...mode, rules: [meddle] });
    world.spawnMany(4, Position({ x: [0, 0, 0, 50] }), Health({ value: [1, 2, 0, 4] }));
    world.spawnMany(2, Position, Frozen);
    expect(tickNotes(world)).toEqual([7, 7, 7, 7]);
    expect([...world.query(Health).columns(Health).value]).toEqual([-1, -1, 0, 4]);
  });

  test('3: entities go by slot, events as emitted, and combinations by the keys', async () => {
    const pair = rule('pair', {
      query: {
        record: each(Note),
        health: read(Health),
        other: each({ damage: read(Damage) }),
        note: emits(Note),
      },
      body: ({ record, health, other }) => ({
        note: { value: record.value + health.value + other.damage.value },
      }),
    });
    const world = await testWorld({ ...mode, rules: [pair] });
    const [gone] = world.spawnMany(2, Health({ value: [90, 20] }));
    world.destroy(gone);
    world.spawn(Health({ value: 10 }));
    world.spawnMany(2, Damage({ value: [2, 1] }));
    world.emit(Note, { value: 200 });
    world.emit(Note, { value: 100 });
    expect(tickNotes(world)).toEqual([212, 211, 222, 221, 112, 111, 122, 121]);
  });

  test('4: two bullets on one enemy both do damage, and one bullet hits one enemy', async () => {
    const world = await testWorld({ ...mode, rules: [hit] });
    world.spawnMany(3, Position({ x: [0, 1, 100] }), Health({ value: [15, 15, 15] }));
    const bullets = world.spawnMany(4, Position({ x: [0, 0, 0, 50] }), Damage);
    world.tick(1);
    expect([...world.query(Health).columns(Health).value]).toEqual([-5, 5, 15]);
    expect([...world.query(Damage)]).toEqual([bullets[3]]);
    expect(world.get(Score)?.points).toBe(3);
  });

  test('4: a combination is skipped once a member lacks what it needs', async () => {
    const claim = rule('claim', {
      query: {
        hunter: each({ damage: write(Damage) }),
        prey: each({ health: read(Health), free: not(Frozen), ice: maybe(write(Frozen)) }),
        note: emits(Note),
      },
      body: ({ hunter, prey }) => ({
        hunter: { damage: null },
        prey: { ice: {} },
        note: { value: hunter.damage.value + prey.health.value },
      }),
    });
    const world = await testWorld({ ...mode, rules: [claim] });
    world.spawnMany(3, Damage({ value: [10, 20, 30] }));
    world.spawnMany(2, Health({ value: [1, 2] }));
    expect(tickNotes(world)).toEqual([11, 22]);
    expect([world.query(Damage).count, world.query(Frozen).count]).toEqual([1, 2]);
  });

  test('5: spawns, records and cascades wait for the end of the rule', async () => {
    const Heir = archetype('Heir', { health: Health({ value: 9 }) });
    const succeed = rule('succeed', {
      query: {
        self: write(Entity),
        health: read(Health),
        heard: all(Note),
        heir: spawns(Heir),
        note: emits(Note),
      },
      body: ({ health, heard }) => ({
        self: health.value === 1 && null,
        heir: {},
        note: { value: 10 * heard.length + health.value },
      }),
    });
    const world = await testWorld({ ...mode, rules: [succeed] });
    const parent = world.spawn(Health({ value: 1 }), ChildOf);
    world.spawn(Health({ value: 2 }), ChildOf({ parent }));
    expect(tickNotes(world)).toEqual([1, 2]);
    expect([...world.query(Health).columns(Health).value]).toEqual([9, 9]);
    expect(tickNotes(world)).toEqual([29, 29]);
  });
});

test('6: threads, compilation and cached conditions never show', async () => {
  const Bullet = archetype('Bullet', { pos: Position, damage: Damage({ value: 60 }) });
  const rulesFor = (impure: boolean) => [
    rule('wander', {
      query: {
        pos: write(Position),
        random: read(Random),
        others: all({ pos: read(Position), damage: has(Damage) }),
      },
      combine: near('pos', 'others.pos', 20, { nearest: 2 }),
      parallel: { grain: 64 },
      body: ({ pos, random, others }) => ({
        pos: { x: pos.x + random.next() - others.length / 2 },
      }),
    }),
    rule('shoot', {
      query: {
        pos: read(Position),
        health: read(Health),
        random: read(Random),
        bullet: spawns(Bullet),
      },
      impure,
      when: ({ health }) => health.value > 0,
      body: ({ pos, random }) =>
        random.next() < 0.05 && { bullet: { pos: { x: pos.x, y: pos.y + 4 } } },
    }),
    hit,
    reap,
  ];
  const histories = [];
  for (const [index, mode] of MODES.entries()) {
    const world = await testWorld({ ...mode, seed: 7, rules: rulesFor(index % 3 === 0) });
    const grid = Array.from({ length: 5000 }, (_, cell) => cell);
    const [x, y] = [grid.map((cell) => (cell % 70) * 9), grid.map((cell) => (cell / 70) * 9)];
    world.spawnMany(grid.length, Position({ x, y }), Health);
    histories.push(
      Array.from({ length: 4 }, () => {
        world.tick(1);
        return world.hash();
      }),
    );
    expect(world.get(Score)?.points).toBeGreaterThan(500);
    expect(world.query(Health).count).toBeLessThan(grid.length);
  }
  for (const history of histories) expect(history).toEqual(histories[0]);
});
