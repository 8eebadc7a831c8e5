import {
  archetype,
  array,
  bool,
  component,
  entity,
  event,
  f32,
  maybe,
  object,
  oneOf,
  read,
  resource,
  rule,
  spawns,
  string,
  write,
} from 'precept-ecr';
import { describe, expect, test } from 'vitest';
import { Health, MODES, Name, refusal, testWorld, untyped } from './fixtures.ts';

const Bag = component('Bag', {
  weights: array(f32, 3)([1, 2, 3]),
  labels: array(string, 2),
  flags: array(bool, 2),
  moods: array(oneOf('idle', 'run'), 2),
});
const Mesh = component('Mesh', { mesh: object<unknown>() });
const Title = resource('Title', { text: string('untitled') });

const TEXTS = ['', 'a', '\0', 'é😀', '\ud800', '<b>__proto__</b>', 'long '.repeat(200_000)];

test('a string comes back as it went in, by every way', async () => {
  const world = await testWorld();
  const Said = event('Said', { text: string });
  const feed = world.watch([Name, Title, Said]);
  const ids = [
    ...TEXTS.map((text) => world.spawn(Name({ text }))),
    ...world.spawnMany(TEXTS.length, Name({ text: TEXTS })),
    ...world.spawnMany(2, Name({ text: 'both' })),
  ];
  const expected = [...TEXTS, ...TEXTS, 'both', 'both'];
  expect(ids.map((id) => world.get(id, Name)?.text)).toEqual(expected);
  expect(world.query(Name).columns(Name).text).toEqual(expected);
  expect(world.get(Title)).toEqual({ text: 'untitled' });

  world.set(Title, { text: 'renamed' });
  world.emit(Said, { text: 'hello' });
  const batch = feed.take();
  expect(batch.of(Name).added.fields.text).toEqual(expected);
  expect([batch.of(Title), batch.of(Said)]).toEqual([{ text: 'renamed' }, [{ text: 'hello' }]]);
});

test('the hash sees the content of strings, and nothing of objects', async () => {
  const hashOf = async (earlier: string, text: string, mesh: unknown) => {
    const world = await testWorld();
    world.set(world.spawn(Name({ text: earlier }), Mesh({ mesh })), Name, { text });
    return world.hash();
  };
  expect(await hashOf('x', 'a', {})).toBe(await hashOf('', 'a', undefined));
  expect(await hashOf('x', 'a', {})).not.toBe(await hashOf('x', 'b', {}));
});

test('an object keeps its identity, and storing it again is no change', async () => {
  const world = await testWorld();
  const values = [new Map(), () => 1, null, 'text', 0, -0, NaN, false, undefined];
  const ids = [...world.spawnMany(values.length, Mesh({ mesh: values }))];
  const feed = world.watch([Mesh]);
  const { mesh } = feed.take().of(Mesh).added.fields;
  values.forEach((value, index) => {
    expect(world.get(ids[index], Mesh)?.mesh).toBe(value);
    expect(world.query(Mesh).columns(Mesh).mesh[index]).toBe(value);
    expect(mesh[index]).toBe(value);
    world.set(ids[index], Mesh, { mesh: value });
  });
  expect(feed.take().of(Mesh).changed.entities).toHaveLength(0);
});

test('an array is set whole or by index, and its column is flat', async () => {
  const world = await testWorld();
  const first = world.spawn(Bag({ labels: ['a', 'b'], flags: { 1: true } }));
  world.set(first, Bag, { weights: { 1: 20 }, moods: ['run', 'idle'] });
  world.spawnMany(2, Bag({ weights: Float32Array.of(4, 5, 6, 7, 8, 9), labels: [...'cdef'] }));
  expect(world.get(first, Bag)).toEqual({
    weights: [1, 20, 3],
    labels: ['a', 'b'],
    flags: [false, true],
    moods: ['run', 'idle'],
  });
  const columns = {
    weights: Float32Array.of(1, 20, 3, 4, 5, 6, 7, 8, 9),
    labels: [...'abcdef'],
    flags: Uint8Array.of(0, 1, 0, 0, 0, 0),
    moods: Uint8Array.of(1, 0, 0, 0, 0, 0),
  };
  expect(world.query(Bag).columns(Bag)).toEqual(columns);
  expect(world.watch([Bag]).take().of(Bag).added.fields).toEqual(columns);
  expect(refusal(() => world.set(first, Bag, { weights: { 0: 5, 3: 1 } })).code).toBe(
    'invalid-value',
  );
  expect(refusal(() => world.set(first, Bag, { labels: untyped(['x', 1]) })).code).toBe(
    'invalid-value',
  );
  expect(world.query(Bag).columns(Bag)).toEqual(columns);
});

describe.each(MODES)('as $run on $threads', (mode) => {
  test('a rule compares, copies and stores strings', async () => {
    const Echo = archetype('Echo', {
      name: Name,
      title: component('Rank', { text: string('low') }),
    });
    const rename = rule('rename', {
      query: { name: write(Name), title: read(Title), echo: spawns(Echo) },
      body: ({ name, title }) =>
        name.text === 'old' && { name: { text: title.text }, echo: { name: { text: 'new' } } },
    });
    const world = await testWorld({ ...mode, rules: [rename] });
    world.spawnMany(3, Name({ text: ['old', 'other', ''] }));
    for (let tick = 0; tick < 3; tick++) world.tick(1);
    expect(world.query(Name).columns(Name).text).toEqual(['untitled', 'other', '', 'new']);
  });

  test('a rule reads and writes elements, and adds a component with arrays', async () => {
    const pack = rule('pack', {
      query: { bag: maybe(write(Bag)), health: read(Health) },
      body: ({ bag, health }) =>
        bag
          ? { bag: { weights: { [health.value]: bag.weights[2 - health.value] * 10 } } }
          : { bag: { labels: { 1: 'fresh' } } },
    });
    const world = await testWorld({ ...mode, rules: [pack] });
    world.spawnMany(2, Health({ value: [0, 2] }));
    world.tick(1);
    world.tick(1);
    expect(world.query(Bag).columns(Bag)).toMatchObject({
      weights: Float32Array.of(30, 2, 3, 1, 2, 10),
      labels: ['', 'fresh', '', 'fresh'],
    });
  });

  test('a JS rule works on objects beside compiled rules that use their component', async () => {
    const Body = component('Body', {
      shape: object<{ steps: number }>(),
      owner: entity,
      mass: f32,
    });
    const grow = rule('grow', {
      query: { body: write(Body) },
      body: ({ body }) => ({ body: { mass: body.mass + 1 } }),
    });
    const step = rule('step', {
      run: 'js',
      query: { body: write(Body) },
      body: ({ body }) => ({ body: { shape: { steps: (body.shape?.steps ?? 0) + body.mass } } }),
    });
    const world = await testWorld({ ...mode, rules: [grow, step] });
    const id = world.spawn(Body);
    world.tick(1);
    world.tick(1);
    expect(world.get(id, Body)).toEqual({ shape: { steps: 3 }, owner: null, mass: 2 });
  });
});
