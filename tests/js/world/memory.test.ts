import {
  archetype,
  array,
  component,
  each,
  emits,
  event,
  f64,
  has,
  read,
  removed,
  rule,
  spawns,
  string,
  Time,
  write,
} from 'precept-ecr';
import { expect, test } from 'vitest';
import { Health, MODES, Name, Numbers, refusal, testWorld } from './fixtures.ts';

const MEGABYTE = 2 ** 20;
const text = (n: number) => String(n).padEnd(1000, '.');

test('strings that nothing holds are freed, and the rest are kept', async () => {
  const Said = event('Said', { text: string });
  const chatter = rule('chatter', {
    run: 'js',
    query: { time: read(Time), said: emits(Said) },
    body: ({ time }) => ({ said: { text: text(-time.tick) } }),
  });
  const stamp = rule('stamp', {
    query: { name: write(Name), health: has(Health) },
    body: () => ({ name: { text: 'held only by the kernel' } }),
  });
  const world = await testWorld({ rules: [chatter, stamp], maxMemory: MEGABYTE });
  const [kept, churned] = world.spawnMany(2, Name({ text: 'kept' }));
  // Each loop makes 3 MB of strings.
  for (let n = 0; n < 1500; n++) world.set(churned, Name, { text: text(n) });
  for (let n = 0; n < 1500; n++) world.destroy(world.spawn(Name({ text: text(n) })));
  for (let n = 0; n < 1500; n++) world.tick(1);
  expect(world.events(Said)).toEqual([{ text: text(-1500) }]);

  const stamped = world.spawn(Name, Health);
  world.tick(1);
  expect([kept, churned, stamped].map((id) => world.get(id, Name)?.text)).toEqual([
    'kept',
    text(1499),
    'held only by the kernel',
  ]);
});

test.each(MODES)(
  'maxMemory stops a world that keeps growing, as $run on $threads',
  async (mode) => {
    const Twin = archetype('Twin', { health: Health, numbers: Numbers });
    const breed = rule('breed', {
      query: { is: has(Health), twin: spawns(Twin) },
      body: () => ({ twin: {} }),
    });
    const maxMemory = 2 * MEGABYTE;
    const world = await testWorld({ ...mode, rules: [breed], maxMemory });
    world.spawnMany(100, Health);
    const before = world.hash();
    expect(refusal(() => world.spawnMany(100_000, Twin))).toMatchObject({
      code: 'out-of-memory',
      message: 'the world needs more memory than its maxMemory',
    });
    expect(world.hash()).toBe(before);

    const grow = () => {
      for (let tick = 0; tick < 20; tick++) world.tick(1);
    };
    expect(refusal(grow)).toMatchObject({ code: 'out-of-memory', rule: 'breed' });
    expect(world.stats().bytes).toBeGreaterThan(maxMemory / 4);
    expect(world.stats().bytes).toBeLessThanOrEqual(maxMemory);

    for (const id of world.query().entities().subarray(10)) world.destroy(id);
    world.tick(1);
    expect(world.query().count).toBe(20);
  },
);

test('a setMany that maxMemory refuses part-way leaves no removals', async () => {
  const Wide = component('Wide', { values: array(f64, 16) });
  const mourn = rule('mourn', { query: { gone: each(removed(Wide)) }, body: () => undefined });
  const world = await testWorld({ rules: [mourn], maxMemory: 2 * MEGABYTE });
  // One entity of each block, so that the rows take far more memory than their removals would.
  const ids = world.spawnMany(64_000).filter((_, index) => index % 64 === 0);
  world.tick(1);
  const before = world.hash();
  expect(refusal(() => world.setMany(ids, Wide, {}))).toMatchObject({ code: 'out-of-memory' });
  expect(world.hash()).toBe(before);
  world.tick(1);
  expect(world.stats().rules[0].matches).toBe(0);
});

test('maxMemory stops a rule that makes a huge string', async () => {
  const bloat = rule('bloat', {
    run: 'js',
    query: { name: write(Name) },
    body: () => ({ name: { text: 'x'.repeat(MEGABYTE) } }),
  });
  const world = await testWorld({ rules: [bloat], maxMemory: MEGABYTE });
  const id = world.spawn(Name({ text: 'small' }));
  expect(refusal(() => world.tick(1))).toMatchObject({ code: 'out-of-memory', rule: 'bloat' });
  expect(world.get(id, Name)).toEqual({ text: 'small' });
});

test('each world counts its own bytes, even when called from a rule of another', async () => {
  const inner = await testWorld();
  const fill = rule('fill', {
    run: 'js',
    query: {},
    body: () => void inner.spawnMany(200_000, Numbers),
  });
  const outer = await testWorld({ rules: [fill], maxMemory: MEGABYTE });
  outer.tick(1);
  expect(outer.stats().bytes).toBeLessThan(MEGABYTE);
  expect(inner.stats().bytes).toBeGreaterThan(200_000 * 26);
});
