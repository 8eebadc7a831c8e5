import { array, component, f32, f64, i32, oneOf, read, rule, Time, write } from 'precept-ecr';
import { expect, test } from 'vitest';
import { Frozen, Name, Position, refusal, testWorld, untyped } from '../world/fixtures.ts';
import { Bag, contents, DEFINITIONS, worldOn } from './pairs.ts';

async function pair(options?: Parameters<typeof worldOn>[1]) {
  const [source, replica] = [await worldOn('wasm', options), await worldOn('wasm', options)];
  return { source, replica, feed: source.watch(DEFINITIONS) };
}

test.each([1, 2])('bytes are the caller’s own, and never change (%i threads)', async (threads) => {
  const { source, replica, feed } = await pair({ threads });
  const id = source.spawn(Position({ x: 1 }), Name({ text: 'first' }));
  const batch = feed.take();
  source.set(id, Position, { x: 2 });
  const bytes = batch.encode();
  const copy = [...bytes];
  batch.encode().fill(0);
  source.spawnMany(50_000, Position);
  feed.take().encode();

  expect(bytes.buffer).toBeInstanceOf(ArrayBuffer);
  expect(bytes.buffer.byteLength).toBe(bytes.length);
  expect([...bytes]).toEqual(copy);
  expect(replica.apply(bytes.buffer)).toEqual({ tick: 0, number: 1, full: true });
  expect(replica.get(id, Position)).toEqual({ x: 1, y: 0 });
  expect(replica.query(Name).columns(Name).text).toEqual(['first']);
  expect(refusal(() => batch.encode()).code).toBe('disposed');
});

test('a gap, a repeat and damage are refused, and a state catches up', async () => {
  const { source, replica, feed } = await pair();
  const [gone, stays] = source.spawnMany(2, Position, Frozen);
  const first = feed.take().encode();
  replica.apply(first);
  source.destroy(gone);
  feed.take();
  source.remove(stays, Frozen);
  const third = feed.take().encode();
  const expected = contents(source);
  source.set(stays, Position, { y: 5 });

  const before = replica.hash();
  const state = feed.encodeState();
  const codeOf = (...args: Parameters<typeof replica.apply>) =>
    refusal(() => replica.apply(...args)).code;
  expect(codeOf(first)).toBe('batch-repeat');
  expect(codeOf(third)).toBe('batch-gap');
  expect(codeOf(state, { maxBytes: 20 })).toBe('too-large');
  expect(codeOf(state, { maxBytes: 2000 })).toBe('too-large');
  for (let size = 0; size < state.length; size++) {
    expect(codeOf(state.subarray(0, size))).toBe('damaged-bytes');
  }
  expect(replica.hash()).toBe(before);

  replica.apply(new Uint8Array([0, ...state, 0]).subarray(1, -1));
  expect(contents(replica)).toEqual(expected);
  expect(replica.apply(feed.take())).toEqual({ tick: 0, number: 4, full: false });
  expect(contents(replica)).toEqual(contents(source));
});

test('a definition that is unknown or different is named', async () => {
  const source = await testWorld();
  const bytes = source
    .watch([component('Mode', { is: oneOf('a', 'b') })])
    .take()
    .encode();
  const messageWith = async (components: typeof DEFINITIONS) => {
    const replica = await testWorld({ components });
    const { code, message } = refusal(() => replica.apply(bytes));
    return `${code}: ${message}`;
  };
  expect(await messageWith([])).toMatch(/^schema-mismatch: .*"Mode".*`components`/);
  expect(await messageWith([untyped(component('Mode', { is: oneOf('b', 'a') }))])).toMatch(
    /^schema-mismatch: .*"Mode", whose fields differ/,
  );
});

test('a batch that passes maxMemory changes nothing', async () => {
  const source = await worldOn('wasm');
  const replica = await worldOn('wasm', { maxMemory: 2 ** 20 });
  source.spawnMany(30_000, Position);
  const before = replica.hash();
  const batch = source.watch([Position]).take();
  expect(refusal(() => replica.apply(batch)).code).toBe('out-of-memory');
  expect(replica.hash()).toBe(before);
});

test('objects stay behind, and the replica keeps its own', async () => {
  const { source, replica, feed } = await pair();
  const id = source.spawn(Bag({ mesh: 'theirs' }));
  replica.apply(feed.take());
  expect(replica.get(id, Bag)?.mesh).toBeUndefined();
  replica.set(id, Bag, { mesh: 'ours' });
  source.set(id, Bag, { slots: { 1: 4 } });
  replica.apply(feed.take());
  replica.apply(feed.encodeState());
  expect(replica.get(id, Bag)).toEqual({ slots: [0, 4, 0], mesh: 'ours' });
});

test('a replica that never ticks lets go of old strings', async () => {
  const { source, replica, feed } = await pair();
  const id = source.spawn();
  const text = (index: number) => String(index).padEnd(4000, '.');
  for (let index = 0; index < 300; index++) {
    source.set(id, Name, { text: text(index) });
    replica.apply(feed.take());
    expect(replica.get(id, Name)?.text === text(index)).toBe(true);
  }
  expect(replica.stats().bytes).toBeLessThan(500_000);
});

test('quantised fields follow a compiled rule in few bytes', async () => {
  const range = { min: -1000, max: 1000, step: 0.01 };
  const At = component('At', { x: f32.quantised(range)(5), more: array(f64.quantised(range), 1) });
  const drift = rule('drift', {
    query: { at: write(At), time: read(Time) },
    body: ({ at, time }) => ({ at: { x: at.x + time.dt, more: [at.more[0] - time.dt] } }),
  });
  const source = await testWorld({ rules: [drift] });
  const replica = await testWorld({ components: [At] });
  const [id] = source.spawnMany(1000, At);
  const feed = source.watch([At, Time]);
  const sizes = [0, 0.9, 0.004, 0.004].map((dt) => {
    source.tick(dt);
    const bytes = feed.take().encode();
    replica.apply(bytes);
    return bytes.length;
  });
  expect(sizes[1]).toBeLessThan(2200);
  expect(sizes[2]).toBeLessThan(60);
  expect(replica.get(id, At)).toEqual({ x: Math.fround(5.91), more: [-0.91] });
  expect(replica.get(Time)).toEqual(source.get(Time));
});

test('only a float with a sound range can be quantised', () => {
  expect('quantised' in i32).toBe(false);
  const bad = [
    undefined,
    { min: 0, max: 1 },
    { min: 1, max: 0, step: 1 },
    { min: 0, max: 1e9, step: 0.1 },
  ];
  for (const range of [...bad, { min: 0, max: 1, step: 0 }, { min: '0', max: 1, step: 1 }]) {
    expect(refusal(() => f32.quantised(untyped(range))).code).toBe('invalid-definition');
  }
});

test('without a codec, bytes are refused with the way out', async () => {
  const [wasm, objects] = [await worldOn('wasm'), await worldOn('objects')];
  const id = wasm.spawn(Position);
  expect(refusal(() => objects.watch([]).take().encode()).message).toContain('commands()');
  expect(refusal(() => objects.apply(wasm.watch([]).take().encode())).message).toContain(
    'commands()',
  );
  const plain = wasm.watch([Position], { encode: false });
  expect(refusal(() => plain.encodeState()).message).toContain('encode: false');
  const replica = await testWorld();
  replica.apply(plain.take());
  expect(replica.has(id, Position)).toBe(true);
});
