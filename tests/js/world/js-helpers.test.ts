/** What generated code takes from the source of a JS rule and its helpers, and so does not check. */
import { archetype, component, emits, Entity, event, f32, fresh, maybe, object } from 'precept-ecr';
import { read, rule, spawns, u8, write, type Rule, type WorldOptions } from 'precept-ecr';
import { objectStore } from 'precept-ecr/object-store';
import { describe, expect, test } from 'vitest';
import { assumedUse } from '../../../js/compiler/source/input-use.ts';
import type { ResultShape } from '../../../js/compiler/source/result-shape.ts';
import { RULE } from '../../../js/define/brand.ts';
import { Frozen, Health, Mood, Name, Position, refusal, testWorld, untyped } from './fixtures.ts';
import { Velocity } from './fixtures.ts';

const evaluate = (source: string) => untyped(new Function(`return ${source}`)());

const Ping = event('Ping', { x: f32, level: u8(7) });
const Bag = component('Bag', { items: object<number[]>() });
const Spark = archetype('Spark', {
  vel: Velocity({ y: 4 }),
  mood: Mood,
  name: Name({ text: 'a' }),
});
const Sack = archetype('Sack', { bag: Bag({ items: fresh(() => [1]) }) });

const HELPERS = `{
  sum: (a) => a.x + a.y,
  half: ({ x, y }) => ({ x: x / 2, y: y / 2 }),
  wide(a) { return a.x > 0 ? { x: 1, z: 2 } : { x: 1 }; },
  same: (a) => a,
  spoil(a) { a.x = 5; },
  second: (a, b) => { b.x = 5; },
  rest: (...all) => { all[1].x = 5; },
  old() { arguments[0].x = 5; },
  wrap: (a) => ({ a }),
  shy: new Proxy(() => ({ x: 1 }), { getOwnPropertyDescriptor() { throw 0; } }),
  later: async () => ({ x: 1 }),
}`;

const ruleOf = (body: string, uses: object = evaluate(HELPERS)): Rule =>
  rule(
    'subject',
    untyped({
      run: 'js',
      query: {
        self: write(Entity),
        pos: read(Position),
        vel: maybe(write(Velocity)),
        health: maybe(write(Health)),
        frozen: maybe(write(Frozen)),
        ping: emits(Ping),
        spark: spawns(Spark),
        sack: spawns(Sack),
      },
      uses,
      body: evaluate(body),
    }),
  );

const WAYS: (() => WorldOptions)[] = [
  () => ({}),
  () => ({ generateCode: false }),
  () => ({ store: objectStore() }),
];

async function staged(subject: Rule, options?: WorldOptions) {
  const world = await testWorld({ ...options, rules: [subject] });
  world.destroy(world.spawn(Position, Velocity));
  for (let x = 0; x < 3; x++) world.spawn(Position({ x, y: 3 }), Velocity);
  return world;
}

/** The state after a tick, or its failure, which must be the same in every way. */
async function outcomeOf(body: string): Promise<string> {
  const outcomes = [];
  for (const options of WAYS) {
    const world = await staged(ruleOf(body), options());
    try {
      world.tick(1);
      outcomes.push(JSON.stringify([world.toJSON(), world.events(Ping)]));
    } catch (error) {
      outcomes.push(`failed: ${(error as Error).message}`);
    }
  }
  expect(outcomes.slice(1)).toEqual([outcomes[0], outcomes[0]]);
  return outcomes[0];
}

const keysOf = (shape: ResultShape): unknown =>
  shape ? Object.fromEntries(Array.from(shape, ([key, inner]) => [key, keysOf(inner)])) : '?';

test.each([
  ['({ pos }) => ({ vel: { x: pos.x } })', { vel: { x: '?' } }],
  ['({ pos }) => pos.x ? { self: null } : pos.y && { vel: pos }', { self: {}, vel: '?' }],
  [
    '({ pos }) => { if (pos.x) return; [0].map(() => { return pos; }); return { "ping": {} }; }',
    { ping: {} },
  ],
  ['({ pos }, { half }) => ({ vel: half(pos) })', { vel: { x: '?', y: '?' } }],
  ['({ pos }, uses) => ({ vel: uses.half(pos) })', { vel: { x: '?', y: '?' } }],
  ['({ pos }, { same }) => ({ vel: same({ x: 1 }) })', { vel: '?' }],
  ['({ pos }, { half, same }) => { half = same; return { vel: half(pos) }; }', { vel: '?' }],
  ['({ pos }) => ({ vel: { ...pos }, ping: { ["x"]: 1 } })', { vel: '?', ping: '?' }],
  [
    '({ pos }) => ({ vel: { __proto__: pos }, ping: { get x() { return 1; } } })',
    { vel: '?', ping: '?' },
  ],
  ['(_, { shy }) => ({ vel: shy() })', { vel: '?' }],
  ['({ vel }) => vel || { frozen: {} }', '?'],
  ['async () => ({ frozen: {} })', '?'],
])('the keys in the result of %s are %j', async (body, keys) => {
  expect(keysOf(assumedUse(ruleOf(body)[RULE]).resultShape)).toEqual(keys);
  await outcomeOf(body);
});

test.each([
  '({ self }) => ({ ping: { x: self / 3, level: 257.5 } })',
  '({ pos }) => ({ ping: pos.x > 0 && {}, self: pos.x > 1 ? null : undefined })',
  '({ pos }) => ({ vel: pos.x ? null : { y: -0 }, health: pos.x ? { value: 2.5 } : null, frozen: {} })',
  '({ pos }) => ({ health: {}, spark: { vel: { x: 0.1 }, mood: pos.x ? null : { state: "run" } } })',
  '({ pos }) => ({ spark: { vel: pos, mood: false, name: pos.x ? { text: "b" } : null } })',
  '() => ({ spark: [{}, { vel: null }], ping: [{ x: 1 }, false], sack: {} })',
])('%s is carried out as the generic code does', async (body) => {
  expect(await outcomeOf(body)).not.toMatch(/^failed/);
});

test.each([
  ['() => ({ vel: { x: 1, z: 1 } })', '`vel.z`'],
  ['({ pos }) => pos.x ? { lev: {} } : { vel: {} }', '`lev`'],
  ['({ pos }) => ({ vel: pos.x && { x: 1 } })', 'returned 0 under `vel`'],
  ['({ pos }) => pos', 'returned `x`'],
  ['() => ({ vel: "x" })', 'under `vel`'],
  ['() => ({ self: {} })', 'only null'],
  ['() => ({ ping: null })', 'under `ping`'],
  ['() => ({ pos: { x: 1 } })', 'under `pos`'],
  ['() => ({ spark: { pos: {} } })', '`spark.pos`'],
  ['() => ({ vel: { x: 1 }, spark: { mood: { state: "sad" } } })', '`spark.mood.state`'],
  ['({ pos }, { wide }) => ({ vel: wide(pos) })', '`vel.z`'],
  ['(_, { later }) => ({ vel: later() })', 'under `vel`'],
  ...[
    '({ pos }, { spoil }) => { spoil(pos); }',
    '({ pos }, { spoil: sum }) => { sum(pos); }',
    '({ pos }, { second }) => { second(0, pos); }',
    '({ pos }, { second }) => { second(...[], 0, pos); }',
    '({ pos }, { rest }) => { rest(0, pos); }',
    '({ pos }, { old }) => { old(pos); }',
    '({ pos }, { same }) => { same(pos).x = 5; }',
    '({ pos }, { wrap }) => { wrap(pos).a.x = 5; }',
    '({ pos }, { sum, spoil }) => { { const sum = spoil; sum(pos); } }',
    '({ pos }, { sum, spoil }) => { with ({ sum: spoil }) sum(pos); }',
    '({ pos }, uses) => { uses.sum = uses.spoil; uses.sum(pos); }',
    '({ pos }) => { Object.assign(pos, { x: -pos.x }); }',
  ].map((body) => [body, 'changed `pos.x` of its input']),
])('%s is refused', async (body, problem) => {
  expect(await outcomeOf(body)).toContain(problem);
});

describe('a helper that only reads', () => {
  const BODY = '({ pos }, { half }) => ({ vel: half(pos) })';

  test('exposes nothing', () => {
    expect(assumedUse(ruleOf(BODY)[RULE]).exposed.size).toBe(0);
  });

  test.each([
    ['(a) => { a.x = 5; return {}; }', 'changed `pos.x` of its input'],
    ['() => ({ z: 1 })', '`vel.z`'],
  ])('is no longer counted on once it is replaced by %s', async (replacement, problem) => {
    const uses: { half: unknown } = evaluate(HELPERS);
    const world = await staged(ruleOf(BODY, uses));
    world.tick(1);
    uses.half = evaluate(replacement);
    expect(refusal(() => world.tick(1)).message).toContain(problem);
    // This tick has a new loop.
    expect(refusal(() => world.tick(1)).message).toContain(problem);
  });

  test('may be replaced by one that reads and gives other fields', async () => {
    const uses = { half: evaluate('(a) => ({ x: a.x })') as unknown };
    const world = await staged(ruleOf(BODY, uses));
    world.tick(1);
    uses.half = evaluate('(a) => ({ y: a.y })');
    world.tick(1);
    expect(world.query(Velocity).columns(Velocity)).toEqual({
      x: Float32Array.of(0, 1, 2),
      y: Float32Array.of(3, 3, 3),
    });
  });
});
