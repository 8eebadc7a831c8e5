import {
  all,
  buffer,
  changed,
  component,
  emits,
  event,
  f32,
  f64,
  i16,
  list,
  local,
  maybe,
  read,
  resource,
  rule,
  ruleSet,
  u8,
  view,
  write,
  bool,
} from 'precept-ecr';
import { describe, expect, test } from 'vitest';
import { Dice } from '../model/dice.ts';
import { Note, refusal, tickNotes, untyped } from '../world/fixtures.ts';
import { onCore, onObjects, STORES, WAYS } from './ways.ts';

const Level = resource('Level', { depth: u8, tiles: buffer(u8(3), 1000), heat: buffer(f32, 5) });
const Cell = component('Cell', { at: f64, value: f64 });

const paint = rule('paint', {
  query: { cell: read(Cell), level: write(Level) },
  body: ({ cell, level }) => {
    const tiles: Record<number, number> = {};
    for (let step = 0; step < 2; step++) tiles[cell.at + step] = cell.value + level.tiles[0];
    return { level: { tiles } };
  },
});

test('a buffer has numbers and a length, and lies in a resource', () => {
  for (const length of [0, 1.5, 2 ** 24 + 1]) {
    expect(refusal(() => buffer(u8, length)).message).toContain('from 1 to 16,777,216');
  }
  for (const element of [bool, list(u8)]) {
    expect(refusal(() => buffer(untyped(element), 2)).message).toContain('takes a number type');
  }
  for (const define of [component, event]) {
    expect(refusal(() => define('Map', { tiles: buffer(u8, 2) })).message).toContain(
      'only a resource or a local',
    );
  }
});

test('an `all` list cannot take a snapshot of a buffer', () => {
  const query = { cells: all({ cell: read(Cell), level: read(Level) }) };
  expect(refusal(() => rule('scan', { query, body: () => undefined })).message).toContain(
    'has Level, which holds a buffer, in an all()',
  );
});

describe.each(STORES)('on %s', (_, start) => {
  test('the host sets some elements or all, and gets copies', async () => {
    const world = await start();
    world.set(Level, { tiles: { 1: 257, 999: 9, 5: undefined }, heat: [1, 2, 3, 4, 0.1] });
    world.get(Level)?.tiles.fill(0);
    world.getRange(Level, 'tiles')?.fill(0);
    expect(world.getRange(Level, 'tiles', 0, 3)).toEqual(new Uint8Array([3, 1, 3]));
    expect(world.getRange(Level, 'tiles', 998)).toEqual(new Uint8Array([3, 9]));
    expect(world.get(Level)?.heat).toEqual(new Float32Array([1, 2, 3, 4, 0.1]));

    const given = new Uint8Array(1000).fill(8);
    world.set(Level, { tiles: given });
    given.fill(1);
    expect(world.getRange(Level, 'tiles', 500, 501)).toEqual(new Uint8Array([8]));

    world.remove(Level);
    expect(world.getRange(Level, 'tiles')).toBeUndefined();
    world.set(Level, { tiles: { 1: 1 } });
    expect(world.getRange(Level, 'tiles', 0, 3)).toEqual(new Uint8Array([3, 1, 3]));
  });

  test('a bad update or range is refused, and changes nothing', async () => {
    const world = await start({ components: [Level] });
    const before = world.hash();
    const set = (tiles: unknown) =>
      refusal(() => world.set(Level, { depth: 1, tiles: untyped(tiles) })).message;
    expect([{ 0: 1, 1000: 1 }, { '-1': 1 }, { 2: 'x' }, new Uint8Array(3), 4].map(set)).toEqual([
      'Level.tiles has no index "1000"; it has 0 to 999',
      'Level.tiles has no index "-1"; it has 0 to 999',
      'Level.tiles[2] takes a number, but got "x"',
      'Level.tiles has 1,000 elements, but got 3',
      'Level.tiles takes a typed array of its whole length, or { [index]: value }, but got 4',
    ]);
    expect(refusal(() => world.getRange(Level, 'tiles', 5, 1001)).message).toContain(
      'an end from 5 to 1,000',
    );
    expect(refusal(() => world.getRange(Level, untyped('depth'))).code).toBe('unknown-field');
    expect(world.hash()).toBe(before);
  });

  test('a feed has every element first, and then those that differ', async () => {
    const world = await start();
    const feed = world.watch([Level]);
    expect(feed.take().of(Level)?.heat).toEqual({
      indices: new Uint32Array([0, 1, 2, 3, 4]),
      values: new Float32Array(5),
    });
    world.set(Level, { tiles: { 700: 1, 2: 5, 3: 6 } });
    const checkpoint = world.checkpoint();
    world.set(Level, { tiles: { 3: 3 } });
    const batch = feed.take();
    world.set(Level, { tiles: { 2: 0 } });
    world.checkpoint();
    expect(batch.of(Level)).toEqual({
      depth: 0,
      tiles: { indices: new Uint32Array([2, 700]), values: new Uint8Array([5, 1]) },
      heat: { indices: new Uint32Array(), values: new Float32Array() },
    });
    expect(batch.commands()).toEqual([
      {
        type: 'update',
        resource: 'Level',
        fields: { depth: 0, tiles: { 2: 5, 700: 1 }, heat: {} },
      },
    ]);
    world.restore(checkpoint);
    expect(feed.take().of(Level)?.tiles).toEqual({
      indices: new Uint32Array([3]),
      values: new Uint8Array([6]),
    });
    world.set(Level, { tiles: { 3: 6 } });
    world.restore(checkpoint);
    expect(feed.take().of(Level)).toBeUndefined();
  });

  test('a shared buffer is reset each tick, and a managed one is provided over its default', async () => {
    const Marks = resource('Marks', { seen: buffer(i16(-1), 600) }, { scope: 'shared' });
    const Keys = resource(
      'Keys',
      { down: buffer(u8, 3) },
      { scope: 'managed', provide: () => ({ down: { 1: 1 } }) },
    );
    const world = await start({ components: [Marks, Keys] });
    world.set(Marks, { seen: { 599: 4 } });
    world.set(Keys, { down: [5, 5, 5] });
    world.tick(1);
    expect(world.get(Marks)?.seen).toEqual(new Int16Array(600).fill(-1));
    expect(world.get(Keys)?.down).toEqual(new Uint8Array([0, 1, 0]));
  });

  test('a reload keeps a buffer, in checkpoints and feeds too', async () => {
    const Next = resource('Level', { fog: buffer(u8(1), 2), tiles: buffer(u8, 1000) });
    const world = await start();
    const feed = world.watch([Level]);
    world.set(Level, { tiles: { 1: 7 } });
    const checkpoint = world.checkpoint();
    world.set(Level, { tiles: { 1: 8 } });
    feed.take();
    const copy = rule('copy', {
      query: { level: write(Next) },
      body: ({ level }) => ({ level: { fog: { 0: level.tiles[1] } } }),
    });
    world.setRules([copy]);
    world.tick(1);
    expect(world.get(Next)?.fog).toEqual(new Uint8Array([8, 1]));
    expect(feed.take().of(Next)?.tiles.indices).toHaveLength(1000);
    world.restore(checkpoint);
    expect(world.getRange(Next, 'tiles', 0, 2)).toEqual(new Uint8Array([3, 7]));
    expect(feed.take().of(Next)).toEqual({
      fog: { indices: new Uint32Array([0]), values: new Uint8Array([1]) },
      tiles: { indices: new Uint32Array([1]), values: new Uint8Array([7]) },
    });
  });

  test('a save of another length needs `migrate`, which sees an array', async () => {
    const old = await start();
    old.set(Level, { heat: [1, NaN, 3, 4, 5] });
    const Longer = resource('Level', { heat: buffer(f32, 6) });
    const world = await start({ components: [Longer] });
    expect(refusal(() => world.load(old.save())).message).toContain(
      'Level.heat as buffer(f32, 5), but it is now buffer(f32, 6)',
    );
    expect(refusal(() => world.load(old.save(), { migrate: () => undefined })).message).toContain(
      'save.resources.Level.heat has 6 elements, but got 5',
    );
    world.load(old.save(), {
      migrate: (saved) => void (saved.resources.Level?.heat as number[] | undefined)?.push(6),
    });
    expect(world.get(Longer)).toEqual({ heat: new Float32Array([1, NaN, 3, 4, 5, 6]) });
  });

  test('a JS rule that writes in place fails, and the buffer stays as it was', async () => {
    const dig = rule('dig', {
      query: { level: write(Level) },
      body: ({ level }) => {
        (level.tiles as Uint8Array)[7] = 0;
      },
    });
    const world = await start({ rules: [dig] });
    expect(refusal(() => world.tick(1)).message).toContain('changed `level.tiles` of its input');
    expect(world.getRange(Level, 'tiles', 7, 8)).toEqual(new Uint8Array([3]));
  });

  test.each([
    ['alone', undefined],
    ['under a later command for that element', { 7: 1 }],
    ['under a later command for all elements', new Uint8Array(1000).fill(1)],
  ])('one write in place among many visits is found: %s', async (_, tiles) => {
    const dig = rule('dig', {
      query: { cell: read(Cell), level: write(Level) },
      body: ({ cell, level }) => {
        if (cell.at === 30) (level.tiles as Uint8Array)[7] = 0;
        return cell.at === 40 && tiles && { level: { tiles } };
      },
    });
    const world = await start({ rules: [dig] });
    const cells = Array.from({ length: 50 }, (_, at) => world.spawn(Cell({ at })));
    const before = world.checkpoint();
    expect(refusal(() => world.tick(1)).message).toContain('changed `level.tiles` of its input');
    world.restore(before);
    world.destroy(cells[30]);
    expect(world.getRange(Level, 'tiles', 7, 8)).toEqual(new Uint8Array([3]));
    world.tick(1);
  });

  test('a buffer that is passed to a helper shows earlier visits and later ticks', async () => {
    const at = (tiles: ArrayLike<number>, index: number) => tiles[index];
    const step = rule('step', {
      query: { cell: read(Cell), level: write(Level), note: emits(Note) },
      uses: { at },
      body: ({ level }, { at }) => ({
        level: { tiles: { 0: at(level.tiles, 0) + at(level.tiles, 1) } },
        note: { value: level.tiles[0] },
      }),
    });
    const world = await start({ rules: [step] });
    world.spawnMany(2, Cell);
    expect(tickNotes(world)).toEqual([3, 6]);
    world.set(Level, { tiles: { 1: 10 } });
    expect(tickNotes(world)).toEqual([9, 19]);
  });

  test("a set's JS condition cannot write in place either", async () => {
    const test = ({ level }: { level: { tiles: unknown } }) => ((level.tiles as Uint8Array)[7] = 1);
    const when = { query: { level: read(Level) }, test };
    const world = await start({ rules: [ruleSet('gated', [paint], { when })] });
    expect(refusal(() => world.tick(1)).message).toContain('changed `level.tiles` of its input');
    expect(world.getRange(Level, 'tiles', 7, 8)).toEqual(new Uint8Array([3]));
  });

  test('a local that was never written takes the defaults of a reloaded rule', async () => {
    const report = (initial: number) =>
      rule('report', {
        query: { memo: local({ marks: buffer(u8(initial), 2) }), note: emits(Note) },
        body: ({ memo }) => ({ note: { value: memo.marks[1] } }),
      });
    const world = await start({ rules: [report(1)] });
    expect(tickNotes(world)).toEqual([1]);
    world.setRules([report(2)]);
    expect(tickNotes(world)).toEqual([2]);
  });

  test('a view keeps the buffer as it was when the rule started', async () => {
    const first = view({ query: { level: read(Level) }, open: ({ level }) => level.tiles });
    const step = rule('step', {
      query: { cell: read(Cell), level: write(Level), first, note: emits(Note) },
      body: ({ level, first }) => ({
        level: { tiles: { 0: level.tiles[0] + 1 } },
        note: { value: first[0] },
      }),
    });
    const world = await start({ rules: [step] });
    world.spawnMany(2, Cell);
    expect([tickNotes(world), tickNotes(world)]).toEqual([
      [3, 3],
      [5, 5],
    ]);
  });
});

test('a JS rule fails if it has another world grow the memory under its buffer', async () => {
  const other = await onCore();
  let count = 0;
  const grow = () => other.set(resource(`Large${count++}`, { data: buffer(f64, 2 ** 23) }), {});
  const peek = rule('peek', {
    query: { level: read(Level), note: emits(Note) },
    body: ({ level }) => {
      while (level.tiles.length > 0) grow();
      return { note: { value: level.tiles[0] ?? 0 } };
    },
  });
  const world = await onCore({ rules: [peek] });
  expect(refusal(() => world.tick(1)).message).toContain(
    'lost `level.tiles` when a call of another world',
  );
});

describe.each(WAYS)('a rule %s', (_, start) => {
  test('sees the writes of earlier visits, and an equal value is no change', async () => {
    const notice = rule('notice', {
      query: { level: changed(read(Level)), note: emits(Note) },
      body: ({ level }) => ({ note: { value: (level.tiles[1000] ?? 0.5) + level.tiles.length } }),
    });
    const world = await start({ rules: [paint, notice] });
    const [first] = world.spawnMany(2, Cell({ at: [0, 998], value: [1, 256] }));
    expect(tickNotes(world)).toEqual([1000.5]);
    expect([
      ...world.getRange(Level, 'tiles', 0, 3)!,
      ...world.getRange(Level, 'tiles', 997)!,
    ]).toEqual([4, 4, 3, 3, 4, 4]);
    world.destroy(first);
    expect(tickNotes(world)).toEqual([]);
  });

  test('replaces a whole buffer, and keeps one in a local', async () => {
    const blur = rule('blur', {
      query: { level: write(Level), last: local({ heat: buffer(f64, 5) }) },
      body: ({ level, last }) => {
        const heat = new Float32Array(5);
        for (let at = 0; at < 5; at++) heat[at] = level.heat[at] + last.heat[at] + at;
        return { level: { heat }, last: { heat: level.heat } };
      },
    });
    const world = await start({ rules: [blur] });
    for (let tick = 0; tick < 2; tick++) world.tick(1);
    // A world that lacks the rule keeps its local until that comes.
    const later = await start({ components: [Level] });
    later.load(world.save());
    later.setRules([blur]);
    later.tick(1);
    expect(later.get(Level)?.heat).toEqual(new Float32Array([0, 4, 8, 12, 16]));
  });

  test('adds an absent resource over its defaults', async () => {
    const toggle = rule('toggle', {
      query: { level: maybe(write(Level)) },
      body: ({ level }) => ({ level: level ? null : { tiles: { 1: 1 } } }),
    });
    const world = await start({ rules: [toggle] });
    world.set(Level, { tiles: { 0: 9 }, heat: { 0: 9 } });
    for (let tick = 0; tick < 2; tick++) world.tick(1);
    expect([...world.getRange(Level, 'tiles', 0, 2)!, world.get(Level)?.heat[0]]).toEqual([
      3, 1, 0,
    ]);
  });

  test.each([999, -1, 0.5, NaN])(
    'fails by name for a write from %d, and leaves a valid world',
    async (at) => {
      const world = await start({ rules: [paint] });
      const id = world.spawn(Cell({ at, value: 1 }));
      const checkpoint = world.checkpoint();
      expect(refusal(() => world.tick(1)).message).toMatch(/"paint".*level\.tiles.*999/s);
      world.restore(checkpoint);
      expect(world.get(Level)?.tiles).toEqual(new Uint8Array(1000).fill(3));
      world.set(id, Cell, { at: 1 });
      world.tick(1);
      expect(world.getRange(Level, 'tiles', 1, 2)).toEqual(new Uint8Array([4]));
    },
  );
});

test('both stores and their replicas agree through writes, checkpoints and saves', async () => {
  const options = { components: [Level] };
  const worlds = await Promise.all([onCore, onObjects].map((start) => start(options)));
  const [core, objects] = worlds;
  const replicas = await Promise.all([onCore, onCore, onObjects].map((start) => start(options)));
  const feeds = worlds.map((world) => world.watch([Level]));
  const checkpoints = [worlds.map((world) => world.checkpoint())];
  const dice = new Dice(1);
  const some = (count: number, length: number, value: () => number) =>
    Object.fromEntries(Array.from({ length: count }, () => [dice.below(length), value()]));
  for (let step = 0; step < 200; step++) {
    const update = {
      tiles: some(dice.pick([0, 2, 40, 3000]), 1000, () => dice.below(5)),
      heat: some(1, 5, () => dice.pick([0, -0, NaN, 1.5])),
    };
    const kept = dice.pick(checkpoints);
    const action = dice.below(20);
    worlds.forEach((world, index) => {
      if (action < 3) world.restore(kept[index]);
      else if (action === 3) world.load(world.save());
      else if (action === 4) world.remove(Level);
      else world.set(Level, update);
    });
    if (dice.percent(50)) checkpoints.push(worlds.map((world) => world.checkpoint()));
    if (checkpoints.length > 5)
      for (const old of checkpoints.splice(1 + dice.below(4), 1)[0]) old.release();
    expect(core.hash()).toBe(objects.hash());
    if (dice.percent(60)) continue;
    const [batch, plain] = feeds.map((feed) => feed.take());
    expect(batch.of(Level)).toEqual(plain.of(Level));
    replicas[0].apply(dice.percent(90) ? batch.encode() : feeds[0].encodeState());
    for (const replica of replicas.slice(1))
      replica.apply(JSON.parse(JSON.stringify(batch.commands())) as []);
    for (const replica of replicas) expect(replica.get(Level)).toEqual(objects.get(Level));
  }
});

test('checkpoints and batches take memory and bytes by what changed', async () => {
  const Huge = resource('Huge', { cells: buffer(u8, 2 ** 24) });
  const [world, replica] = await Promise.all([0, 1].map(() => onCore({ components: [Huge] })));
  const feed = world.watch([Huge]);
  const first = feed.take().encode();
  expect(first.length).toBeLessThan(100);
  replica.apply(first);
  const oldest = world.checkpoint();
  const before = world.stats().bytes as number;
  for (let round = 1; round <= 2000; round++) {
    const cells = Array.from({ length: 100 }, (_, at) => [at * 167_773, round]);
    world.set(Huge, { cells: Object.fromEntries(cells) as number[] });
    world.checkpoint().release();
    const bytes = feed.take().encode();
    expect(bytes.length).toBeLessThan(400);
    replica.apply(bytes);
  }
  expect(world.stats().bytes).toBeLessThan(before + 400_000);
  expect(replica.hash()).toBe(world.hash());
  replica.load(world.save());
  expect(replica.getRange(Huge, 'cells', 167_772, 167_774)).toEqual(
    new Uint8Array([0, 2000 % 256]),
  );
  world.restore(oldest);
  expect(world.getRange(Huge, 'cells', 167_772, 167_774)).toEqual(new Uint8Array(2));
});
