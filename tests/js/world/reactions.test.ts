import { added, anyOf, changed, each, emits, not, read, removed, rule, write } from 'precept-ecr';
import { describe, expect, test } from 'vitest';
import {
  Frozen,
  Health,
  MODES,
  Name,
  Note,
  Position,
  refusal,
  Score,
  testWorld,
  tickNotes,
  untyped,
  Velocity,
} from './fixtures.ts';

const onChange = rule('onChange', {
  query: { health: changed(read(Health)), note: emits(Note) },
  body: ({ health }) => ({ note: { value: health.value } }),
});

describe.each(MODES)('as $run on $threads', (mode) => {
  test('a reader of changes sees each once, before the writer or after skipped ticks', async () => {
    const heal = rule('heal', {
      query: { health: write(Health) },
      body: ({ health }) => ({ health: { value: Math.min(health.value + 1, 3) } }),
    });
    const world = await testWorld({ ...mode, rules: [onChange, heal] });
    const [, full] = world.spawnMany(2, Health({ value: [1, 3] }));
    expect([1, 2, 3, 4].map(() => tickNotes(world))).toEqual([[1, 3], [2], [3], []]);
    world.enable(onChange, false);
    world.set(full, Health, { value: 0 });
    for (let tick = 0; tick < 5; tick++) world.tick(1);
    world.enable(onChange);
    expect([tickNotes(world), tickNotes(world)]).toEqual([[3], []]);
  });

  test("changed leaves out the rule's own writes, and added leaves out updates", async () => {
    const double = rule('double', {
      query: { health: changed(write(Health)) },
      body: ({ health }) => ({ health: { value: health.value * 2 } }),
    });
    const onAdd = rule('onAdd', {
      query: { health: added(read(Health)), note: emits(Note) },
      body: ({ health }) => ({ note: { value: health.value } }),
    });
    const world = await testWorld({ ...mode, rules: [double, onAdd] });
    const id = world.spawn(Health({ value: 1 }));
    expect([tickNotes(world), tickNotes(world)]).toEqual([[2], []]);
    world.set(id, Health, { value: 5 });
    expect([tickNotes(world), world.get(id, Health)]).toEqual([[], { value: 10 }]);
    world.remove(id, Health);
    world.set(id, Health, { value: 4 });
    expect(tickNotes(world)).toEqual([8]);
  });

  test('removed gives the last value, of destroyed entities too', async () => {
    const mourn = rule('mourn', {
      query: {
        gone: each(removed(Name), { when: ({ value }) => value.text !== 'nobody' }),
        note: emits(Note),
      },
      body: ({ gone }) => ({ note: { value: gone.value.text === 'last' ? gone.entity : -1 } }),
    });
    const world = await testWorld({ ...mode, rules: [mourn] });
    const ids = world.spawnMany(4, Name({ text: ['first', 'last', 'nobody', 'kept'] }));
    world.tick(1);
    world.destroy(ids[1]);
    world.set(ids[0], Name, { text: 'last' });
    world.remove(ids[0], Name);
    world.destroy(ids[2]);
    expect([tickNotes(world), tickNotes(world)]).toEqual([[ids[0], ids[1]], []]);
  });

  test.each([
    [false, [1000, 0, 1, 1000]],
    [true, [1000, 1000, 1000, 1000]],
  ])('with impure: %s, a condition is evaluated %j times', async (impure, expected) => {
    const alarm = rule('alarm', {
      query: { health: read(Health), score: read(Score), note: emits(Note) },
      impure,
      when: ({ health, score }) => health.value < score.best,
      body: ({ health }) => ({ note: { value: health.value } }),
    });
    const world = await testWorld({ ...mode, rules: [alarm] });
    const ids = world.spawnMany(1000, Health);
    world.set(ids[5], Health, { value: 1 });
    const changes = [
      () => undefined,
      () => undefined,
      () => world.set(ids[700], Health, { value: 2 }),
      () => world.set(Score, { best: 2 }),
    ];
    const ticks = changes.map((change) => {
      change();
      return { notes: tickNotes(world), ...world.stats().rules[0] };
    });
    expect(ticks.map((tick) => tick.notes)).toEqual([[1], [1], [1, 2], [1]]);
    expect(ticks.map((tick) => tick.evaluations)).toEqual(expected);
  });
});

test('a query takes anyOf, and follows every add and remove', async () => {
  const world = await testWorld();
  const query = world.query(anyOf(Position, Velocity), anyOf(Health, Name), not(Frozen));
  const ids = [world.spawn(Position, Health), world.spawn(Velocity, Name), world.spawn(Position)];
  expect([...query]).toEqual([ids[0], ids[1]]);
  world.set(ids[0], Frozen);
  world.set(ids[2], Name);
  expect([query.count, ...query]).toEqual([2, ids[1], ids[2]]);
  expect(refusal(() => query.columns(Position)).code).toBe('invalid-argument');
});

describe('a subscriber', () => {
  const logTo = (log: number[]) => ({
    enter: (id: number) => log.push(id),
    exit: (id: number) => log.push(-id),
  });

  test.each(MODES)(
    'hears the net difference after each tick, as $run on $threads',
    async (mode) => {
      const thaw = rule('thaw', { query: { ice: write(Frozen) }, body: () => ({ ice: null }) });
      const world = await testWorld({ ...mode, rules: [thaw] });
      const [stays, leaves, returns] = world.spawnMany(3, Health);
      const log: number[] = [];
      const end = world.query(Health, not(Frozen)).subscribe(logTo(log));
      world.destroy(leaves);
      const reuses = world.spawn(Health);
      const thaws = world.spawn(Health, Frozen);
      world.set(returns, Frozen);
      world.destroy(world.spawn(Health));
      expect(log).toEqual([]);
      world.tick(1);
      world.tick(1);
      expect(log.splice(0)).toEqual([-leaves, reuses, thaws]);
      end();
      end();
      world.destroy(stays);
      world.tick(1);
      expect(log).toEqual([]);
    },
  );

  test('that throws keeps nobody from hearing, and the tick has happened', async () => {
    const world = await testWorld({ rules: [onChange] });
    const log: number[] = [];
    world.query(Health).subscribe({
      enter(id) {
        log.push(id);
        throw new Error(`no ${String(id)}`);
      },
    });
    world.query(Health).subscribe(logTo(log));
    const ids = world.spawnMany(2, Health);
    expect(refusal(() => world.tick(1))).toMatchObject({
      code: 'callback-failed',
      cause: { message: `no ${String(ids[0])}` },
    });
    expect(world.events(Note)).toHaveLength(2);
    world.tick(1);
    expect(log).toEqual([...ids, ...ids]);
  });

  test('may change the world, end itself or dispose, but not tick', async () => {
    const world = await testWorld();
    const log: unknown[] = [];
    const end = world.query(Health).subscribe({
      enter(id) {
        log.push(refusal(() => world.tick(1)).code);
        world.set(id, Frozen);
        end();
      },
    });
    world.query(Frozen).subscribe({
      enter(id) {
        log.push(id);
        world.dispose();
      },
    });
    world.query().subscribe({ enter: () => log.push('too late') });
    const [first] = world.spawnMany(2, Health);
    world.tick(1);
    expect(log).toEqual(['world-busy', first]);
  });

  test('is refused without a function to call, or with a misspelt one', async () => {
    const query = (await testWorld()).query();
    const call = () => undefined;
    for (const subscriber of [undefined, call, {}, { enter: 1 }, { enter: call, leave: call }]) {
      expect(refusal(() => query.subscribe(untyped(subscriber))).code).toBe('invalid-argument');
    }
  });
});
