import { createWorld } from 'precept-ecr';
import { describe, expect, onTestFinished, test } from 'vitest';
import { expectAgreement, expectSameAsJs } from './compare.ts';
import { Bag, MODEL, Unit } from './model.ts';
import { A, B, NUMBERS, ruleOf } from './scene.ts';

async function worldWith(body: string, scene = NUMBERS) {
  const world = await createWorld({ rules: [ruleOf({ body, scene })] });
  onTestFinished(() => world.dispose());
  return world;
}

describe('what goes wrong on some paths fails the tick as it does in JavaScript', () => {
  test.each([
    ['a property of undefined', 'return { a: { x: opt.x } };', 'rule-failed'],
    ['a property of a missing row', 'for (let i = 0; i < b.n; i++) UNITS[i].cost;', 'rule-failed'],
    ['destructuring undefined', 'const {} = opt;', 'rule-failed'],
    ['calling undefined', 'EASINGS[b.n](1);', 'rule-failed'],
    ['iterating undefined', 'for (const it of GRID[b.n]);', 'rule-failed'],
    ['reducing nothing', '[b.x].filter((it) => it > 0).reduce((u, v) => u + v);', 'rule-failed'],
    ['a skipped declaration', 'switch (b.n) { case 0: let v = 1; default: v++; }', 'rule-failed'],
    ['a boolean in a number field', 'return { a: { x: b.on && b.x } };', 'invalid-command'],
    ['null in a field', 'return { a: { x: opt?.x ?? null } };', 'invalid-command'],
    ['a string outside the oneOf', 'return { a: { mood: b.gait } };', 'invalid-command'],
    ['0 as the result', 'return b.n && { a: { x: 1 } };', 'invalid-command'],
    ['true as a command', 'return { tag: b.on };', 'invalid-command'],
    ['null as a spawn', 'return { shots: [b.on ? {} : null] };', 'invalid-command'],
    [
      'a bad spawn from a loop',
      'const shots = []; for (let i = 0; i < b.n; i++) shots.push({ kind: { mood: b.gait } }); return { shots };',
      'invalid-command',
    ],
  ])('%s', (_, body, fault) => expectSameAsJs(ruleOf({ body }), { fault }));

  test.each([
    ['no match takes the path', 'if (b.n > 5) return { a: { x: opt.x, mood: b.gait } };'],
    ['the loop never gets there', 'for (let i = 0; i < b.n; i++) if (i > 5) opt.x;'],
  ])('but not if %s', (_, body) => expectSameAsJs(ruleOf({ body })));

  test('the error shows the code', async () => {
    const world = await worldWith('return { a: { x: 2 * opt.x } };');
    world.spawn(A, B);
    expect(() => world.tick(1)).toThrowErrorMatchingSnapshot();
  });

  test('assigning outside an array fails, where JavaScript would leave a hole', async () => {
    const world = await worldWith('const l = [0, 0]; l[b.n] = 1; return { a: { x: l[1] } };');
    const id = world.spawn(A, B({ n: 1 }));
    world.tick(1);
    expect(world.get(id, A)?.x).toBe(1);
    world.set(id, B, { n: 4 });
    expect(() => world.tick(1)).toThrow('assigns to an element outside an array');
  });
});

describe('so it is with lists, strings, entities and arrays', () => {
  test.each([
    ['a member past the end', 'return { unit: { x: close[0].unit.x } };', 'rule-failed'],
    [
      'a loop that goes one too far',
      'for (let i = 0; i <= others.length; i++) others[i].id;',
      'rule-failed',
    ],
    ['a follow with no target', 'return { unit: { x: boss.unit.x } };', 'rule-failed'],
    ['reducing an empty list', 'close.reduce((u) => u);', 'rule-failed'],
    ['replacing outside an array', 'bag.short.with(unit.n, 0);', 'rule-failed'],
    [
      'an update outside a short array',
      'return { bag: { short: { [unit.n]: 1 } } };',
      'invalid-command',
    ],
    [
      'an update outside a long array',
      'return { bag: { long: { [unit.n - 1]: undefined } } };',
      'invalid-command',
    ],
    [
      'an update between elements',
      'return { bag: { long: { [unit.n / 2]: 1 } } };',
      'invalid-command',
    ],
    [
      'an array of another length',
      'return { bag: { short: bag.short.filter((_, i) => i !== unit.n) } };',
      'invalid-command',
    ],
    ['a bad element', 'return { bag: { long: { [unit.n]: unit.target } } };', 'invalid-command'],
    [
      'a string field that is no option',
      'return { unit: { mood: unit.name } };',
      'invalid-command',
    ],
    ['null as a string', 'return { unit: { name: unit.target && unit.name } };', 'invalid-command'],
    ['false as an entity', 'return { unit: { target: unit.n > 2 && self } };', 'invalid-command'],
    [
      'a new entity with no index',
      'return { unit: { target: kids.id(unit.n - 1) } };',
      'invalid-command',
    ],
    ['null as a record', 'return { notes: unit.n ? {} : null };', 'invalid-command'],
    ['removing a local', 'return { memo: unit.n ? {} : null };', 'invalid-command'],
    [
      'a bad command for a missing target',
      'return { boss: { unit: { x: boss ? 1 : null } } };',
      'invalid-command',
    ],
  ])('%s', (_, body, fault) => expectAgreement({ body, scene: MODEL }, { fault }));

  test("a list's condition", () =>
    expectAgreement(
      { body: 'chosen;', listWhen: 'it.extra.x', scene: MODEL },
      { fault: 'rule-failed' },
    ));

  test.each([
    ['a short array field', 'return { unit: { x: bag.short[unit.n] ?? 0 } };'],
    ['a long array field', 'return { unit: { x: bag.long[unit.n * 10] ?? 0 } };'],
    ['the own keys of an object', 'return { unit: { x: +!SPEEDS[unit.name] } };'],
  ])('reading outside %s fails, where JavaScript would go on', async (_, body) => {
    const world = await worldWith(body, MODEL);
    const id = world.spawn(Unit({ n: 3 }), Bag);
    world.tick(1);
    world.set(id, Unit, { n: 4, name: 'constructor' });
    expect(() => world.tick(1)).toThrowErrorMatchingSnapshot();
  });
});

describe('the loop budget', () => {
  const COUNTING = 'let v = 0; while (v < b.x) v++; return { a: { x: v } };';

  test('is for each visit, and the world goes on after it runs out', async () => {
    const world = await worldWith(COUNTING);
    const ids = world.spawnMany(3, A, B({ x: 10_000_000 }));
    world.tick(1);
    expect(world.get(ids[2], A)?.x).toBe(10_000_000);
    world.set(ids[1], B, { x: 10_000_001 });
    expect(() => world.tick(1)).toThrowErrorMatchingSnapshot();
    for (const id of ids) world.set(id, B, { x: 4 });
    world.tick(1);
    expect(world.get(ids[1], A)?.x).toBe(4);
  });

  test.each([
    ['a loop with no exit', 'for (;;);'],
    [
      'nested loops together',
      'let v = 0; for (let i = 0; i < 4000; i++) for (let j = 0; j < 4000; j++) v += b.x; return { a: { x: v } };',
    ],
  ])('ends %s', async (_, body) => {
    const world = await worldWith(body);
    world.spawn(A, B);
    expect(() => world.tick(1)).toThrow(
      expect.objectContaining({ code: 'loop-budget', rule: 'test' }),
    );
  });
});
