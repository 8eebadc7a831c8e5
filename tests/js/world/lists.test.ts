import {
  all,
  anyOf,
  component,
  distinct,
  each,
  emits,
  Entity,
  event,
  f32,
  follow,
  maybe,
  near,
  not,
  read,
  rule,
  same,
  string,
  view,
  write,
} from 'precept-ecr';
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
  Target,
  testWorld,
  tickNotes,
  untyped,
  Velocity,
} from './fixtures.ts';

describe.each(MODES)('as $run on $threads', (mode) => {
  test('an entity never meets itself, and distinct gives each pair once', async () => {
    const query = {
      a: each({ health: read(Health) }),
      b: each({ health: read(Health) }),
      note: emits(Note),
    };
    const both = rule('both', {
      query,
      body: ({ a, b }) => ({ note: { value: 10 * a.health.value + b.health.value } }),
    });
    const once = rule('once', {
      query,
      combine: distinct('a', 'b'),
      body: ({ a, b }) => ({ note: { value: -10 * a.health.value - b.health.value } }),
    });
    const world = await testWorld({ ...mode, rules: [both, once] });
    world.spawnMany(3, Health({ value: [1, 2, 3] }));
    expect(tickNotes(world)).toEqual([12, 13, 21, 23, 31, 32, -12, -13, -23]);
  });

  test('near narrows an all list for each entity, by its own radius', async () => {
    const Tower = component('Tower', { range: f32, seen: f32 });
    const scan = rule('scan', {
      query: {
        pos: read(Position),
        tower: write(Tower),
        others: all({ pos: read(Position) }, { when: ({ pos }) => pos.x !== 2 }),
      },
      combine: near('pos', 'others.pos', 'tower.range'),
      body: ({ others }) => {
        let seen = 0;
        for (const other of others) seen += 100 + other.pos.x;
        return { tower: { seen } };
      },
    });
    const world = await testWorld({ ...mode, rules: [scan] });
    world.spawnMany(3, Position({ x: [0, 10, 50] }), Tower({ range: [3, 10, 1] }));
    world.spawnMany(4, Position({ x: [1, 2, 3, NaN] }));
    world.tick(1);
    expect([...world.query(Tower).columns(Tower).seen]).toEqual([204, 304, 0]);
  });

  test("same joins an input to its sender's entity", async () => {
    const Push = event('Push', { by: f32 }, { input: true });
    const Owner = component('Owner', { player: string });
    const push = rule('push', {
      query: { input: each(Push), owner: read(Owner), pos: write(Position) },
      combine: same('owner.player', 'input.sender'),
      body: ({ input, pos }) => ({ pos: { x: pos.x * 10 + input.by } }),
    });
    const world = await testWorld({ ...mode, rules: [push] });
    world.spawnMany(3, Owner({ player: ['ann', 'bo', 'cy'] }), Position);
    ['bo', 'ann', 'dee', 'bo'].forEach((sender, index) => {
      world.emit(Push, { sender, by: index + 1 });
    });
    world.tick(1);
    expect([...world.query(Position).columns(Position).x]).toEqual([2, 14, 0]);
  });

  test('members hold ids, optional values, strings and follows', async () => {
    const census = rule('census', {
      query: {
        members: all(
          {
            self: read(Entity),
            kind: anyOf(Position, Velocity),
            warm: not(Frozen),
            name: maybe(read(Name)),
            target: read(Target),
            prey: follow('target.id', { health: read(Health) }),
          },
          { when: ({ prey }) => prey?.health.value !== 0 },
        ),
        note: emits(Note),
      },
      body: ({ members }) => {
        const note = [];
        for (const { self, name, prey } of members) {
          note.push(
            { value: self },
            { value: name?.text === 'a' ? 1 : (prey?.health.value ?? -1) },
          );
        }
        return { note };
      },
    });
    const world = await testWorld({ ...mode, rules: [census] });
    const [prey, spent] = world.spawnMany(2, Health({ value: [7, 0] }));
    const named = world.spawn(Position, Target, Name({ text: 'a' }));
    const [hunter, idle] = world.spawnMany(3, Velocity, Target({ id: [prey, null, spent] }));
    world.spawn(Target);
    world.spawn(Target, Position, Frozen);
    expect(tickNotes(world)).toEqual([named, 1, hunter, 7, idle, -1]);
  });

  test("a fault in a list's condition is told from one in the body", async () => {
    const picky = rule('picky', {
      query: {
        a: each(
          { health: maybe(write(Health)), name: maybe(read(Name)) },
          { when: ({ name }) => (name as { text: string }).text === 'a' },
        ),
      },
      body: ({ a }) => ({ a: { health: { value: (a.health as { value: number }).value + 1 } } }),
    });
    const world = await testWorld({ ...mode, rules: [picky] });
    const id = world.spawn();
    const inCondition = refusal(() => world.tick(1));
    expect(inCondition).toMatchObject({ code: 'rule-failed', rule: 'picky' });
    expect(inCondition.message).toContain('text');
    world.set(id, Name, { text: 'a' });
    expect(refusal(() => world.tick(1)).message).toContain('value');
    world.destroy(id);
    world.tick(1);
  });
});

describe.each([1, 4])('JS rules on %d threads', (threads) => {
  const duel = (combine: unknown) =>
    rule('duel', {
      run: 'js',
      query: {
        a: each({ self: write(Entity), health: read(Health) }),
        b: each({ pos: read(Position) }),
        note: emits(Note),
      },
      combine: untyped(combine),
      body: ({ a, b }) => ({ a: { self: null }, note: { value: a.health.value + b.pos.x } }),
    });
  const duelWorld = async (combine: (lists: Record<'a' | 'b', unknown[]>) => unknown) => {
    const world = await testWorld({ threads, rules: [duel(combine)] });
    world.spawnMany(3, Health({ value: [10, 20, 30] }));
    world.spawnMany(2, Position({ x: [1, 2] }));
    return world;
  };

  test('a function chooses the combinations and their order, and the dead are skipped', async () => {
    const world = await duelWorld(({ a, b }) => [
      { a: a[2], b: b[0] },
      { a: a[2], b: b[1] },
      { a: a[0], b: b[1] },
    ]);
    expect(tickNotes(world)).toEqual([31, 12]);
    expect([...world.query(Health).columns(Health).value]).toEqual([20]);
  });

  test('a combination of things that are not members is refused', async () => {
    const world = await duelWorld(({ b }) => [{ a: {}, b: b[0] }]);
    expect(refusal(() => world.tick(1))).toMatchObject({ code: 'invalid-command', rule: 'duel' });
    expect(world.query().count).toBe(5);
  });

  /** A world whose rule has two views, and which throws at each step named in `failing`. */
  async function viewWorld() {
    const log: string[] = [];
    const failing = new Set<string>();
    const step = (name: string) => {
      log.push(name);
      if (failing.has(name)) throw new Error(name);
    };
    const total = (name: string) =>
      view({
        query: { score: read(Score), members: all({ health: read(Health) }) },
        open: ({ score, members }) => {
          step(`open ${name}`);
          return members.reduce((sum, member) => sum + member.health.value, score.best);
        },
        close: () => step(`close ${name}`),
      });
    const viewer = rule('viewer', {
      run: 'js',
      query: { a: total('a'), health: write(Health), b: total('b') },
      body: ({ a, b }) => {
        step('body');
        return { health: { value: a + b } };
      },
    });
    const world = await testWorld({ threads, rules: [viewer] });
    return { world, log, failing };
  }

  test('views open before the rule and close after it, even with no match', async () => {
    const { world, log } = await viewWorld();
    world.tick(1);
    expect(log.splice(0)).toEqual(['open a', 'open b', 'close b', 'close a']);
    world.spawnMany(2, Health({ value: [1, 2] }));
    world.tick(1);
    expect(log).toEqual(['open a', 'open b', 'body', 'body', 'close b', 'close a']);
    expect([...world.query(Health).columns(Health).value]).toEqual([26, 26]);
  });

  test.each([
    [['open b'], ['open a', 'open b', 'close a']],
    [['body'], ['open a', 'open b', 'body', 'close b', 'close a']],
    [['close b'], ['open a', 'open b', 'body', 'close b', 'close a']],
    [
      ['body', 'close a'],
      ['open a', 'open b', 'body', 'close b', 'close a'],
    ],
  ])('if %j throws, what was opened is closed', async (steps, expected) => {
    const { world, log, failing } = await viewWorld();
    world.spawn(Health);
    for (const name of steps) failing.add(name);
    expect(refusal(() => world.tick(1))).toMatchObject({
      code: 'rule-failed',
      rule: 'viewer',
      cause: { message: steps[0] },
    });
    expect(log).toEqual(expected);
    failing.clear();
    world.tick(1);
  });
});
