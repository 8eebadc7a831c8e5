import {
  all,
  each,
  emits,
  entity,
  event,
  f64,
  i32,
  local,
  read,
  resource,
  rule,
  string,
  Time,
  write,
  type EventDefinition,
  type Field,
} from 'precept-ecr';
import { describe, expect, test } from 'vitest';
import { Health, MODES, Note, refusal, testWorld, tickNotes, untyped } from './fixtures.ts';

const Ping = event('Ping', { n: i32(5), from: string });
const Flash = event('Flash', { n: i32 }, { scope: 'tick' });

type Numbered = EventDefinition<{ n: Field<number, Int32Array> }>;

const listen = (name: string, source: Numbered, offset: number) =>
  rule(name, {
    query: { record: each(source), note: emits(Note) },
    uses: { offset },
    body: ({ record }, uses) => ({ note: { value: uses.offset + record.n } }),
  });

const send = (source: Numbered) =>
  rule('send', {
    query: { time: read(Time), out: emits(source) },
    body: ({ time }) => ({ out: { n: time.tick } }),
  });

describe.each(MODES)('as $run on $threads', (mode) => {
  test('each reader sees a record once, whether it comes before or after the writer', async () => {
    const rules = [listen('early', Ping, 100), send(Ping), listen('late', Ping, 200)];
    const world = await testWorld({ ...mode, rules });
    expect([tickNotes(world), tickNotes(world)]).toEqual([[201], [101, 202]]);
    expect(world.events(Ping)).toEqual([{ n: 2, from: '' }]);
  });

  test('a record with the scope of a tick is gone for earlier readers', async () => {
    const rules = [listen('early', Flash, 100), send(Flash), listen('late', Flash, 200)];
    const world = await testWorld({ ...mode, rules });
    expect([tickNotes(world), tickNotes(world)]).toEqual([[201], [202]]);
    expect(world.events(Flash)).toEqual([{ n: 2 }]);
  });

  test("a reader that is off misses what expires, and the host's records last one tick", async () => {
    const reader = listen('reader', Ping, 0);
    const world = await testWorld({ ...mode, rules: [reader, send(Ping)] });
    world.enable(reader, false);
    world.tick(1);
    world.emit(Ping, { n: 50 });
    world.tick(1);
    world.emit(Ping);
    world.enable(reader, true);
    expect(tickNotes(world)).toEqual([2, 5]);
    expect(world.events(Ping).map((ping) => ping.n)).toEqual([3]);
  });

  test('a record that the condition rejects is not offered again', async () => {
    const gated = rule('gated', {
      query: { pings: all(Ping), time: read(Time), note: emits(Note) },
      when: ({ time }) => time.tick > 1,
      body: ({ pings }) => ({ note: { value: pings.reduce((sum, ping) => sum + ping.n, 0) } }),
    });
    const world = await testWorld({ ...mode, rules: [send(Ping), gated] });
    expect([tickNotes(world), tickNotes(world)]).toEqual([[], [2]]);
  });

  test('run ages neither time nor records, and a feed keeps those of many ticks', async () => {
    const world = await testWorld({ ...mode, rules: [send(Flash)] });
    const feed = world.watch([Flash, Note]);
    feed.take();
    world.emit(Flash, { n: 9 });
    for (const name of ['first', 'second']) world.run(listen(name, Flash, 0));
    for (let tick = 0; tick < 3; tick++) world.tick(1);
    const batch = feed.take();
    expect(batch.of(Note)).toEqual([{ value: 9 }, { value: 9 }]);
    expect(batch.of(Flash).map((flash) => flash.n)).toEqual([9, 1, 2, 3]);
    expect(feed.take().of(Flash)).toEqual([]);
  });

  test('a shared resource starts each tick afresh, a managed one is refilled, a local lasts', async () => {
    let provided = 0;
    const Sum = resource('Sum', { value: f64(1000) }, { scope: 'shared' });
    const Input = resource(
      'Input',
      { a: f64, b: f64(100) },
      { scope: 'managed', provide: () => ({ a: ++provided }) },
    );
    const count = (name: string) =>
      rule(name, {
        query: {
          sum: write(Sum),
          input: write(Input),
          own: local({ runs: i32 }),
          note: emits(Note),
        },
        body: ({ sum, input, own }) => ({
          sum: { value: sum.value + 1000 },
          input: { b: 200 },
          own: { runs: own.runs + 1 },
          note: { value: sum.value + input.b + 10 * input.a + own.runs },
        }),
      });
    const world = await testWorld({ ...mode, rules: [count('first'), count('second')] });
    expect(tickNotes(world)).toEqual([1110, 2210]);
    world.remove(Sum);
    world.remove(Input);
    expect(tickNotes(world)).toEqual([1121, 2221]);
    expect(world.get(Sum)).toEqual({ value: 3000 });
  });
});

test('a provider that fails stops the tick before it changes anything', async () => {
  let provide: () => unknown = () => ({});
  const Early = resource('Early', { n: i32 }, { scope: 'managed', provide: () => ({ n: 1 }) });
  const Late = resource(
    'Late',
    { n: i32 },
    { scope: 'managed', provide: () => untyped(provide()) },
  );
  const world = await testWorld({ components: [Early, Late] });
  const before = world.hash();
  const failure = (failing: () => unknown) => {
    provide = failing;
    return refusal(() => world.tick(1));
  };
  const cause = new Error('unplugged');
  expect(
    failure(() => {
      throw cause;
    }),
  ).toMatchObject({
    code: 'callback-failed',
    message: 'the provider of Late threw Error: unplugged',
    cause,
  });
  expect(failure(() => ({ m: 1 })).code).toBe('unknown-field');
  expect(failure(() => Promise.resolve({})).code).toBe('invalid-value');
  expect(failure(() => world.tick(1)).cause).toMatchObject({ code: 'world-busy' });
  expect(world.hash()).toBe(before);

  provide = () => ({ n: world.query().count + 7 });
  world.tick(1);
  expect([world.get(Early), world.get(Late)]).toEqual([{ n: 1 }, { n: 7 }]);
});

test('a provider that names a dead entity gives null', async () => {
  const world = await testWorld();
  const id = world.spawn(Health);
  const Hover = resource('Hover', { id: entity }, { scope: 'managed', provide: () => ({ id }) });
  expect(world.get(Hover)).toEqual({ id: null });
  world.tick(1);
  expect(world.get(Hover)).toEqual({ id });
  world.destroy(id);
  world.tick(1);
  expect(world.get(Hover)).toEqual({ id: null });
});
