import { all, archetype, check, component, createWorld, each, emits, f32 } from 'precept-ecr';
import { not, object, read, rule, RuleError, spawns, view, write, type Rule } from 'precept-ecr';
import { describe, expect, test } from 'vitest';
import { MODEL, Note } from './model.ts';
import { A, B, MOODS, ruleOf, runSource, Tag } from './scene.ts';

async function refusalOf(refused: Rule): Promise<string> {
  const error: unknown = await createWorld({ rules: [refused] }).then(
    (world) => world.dispose(),
    (reason: unknown) => reason,
  );
  if (!(error instanceof RuleError)) throw new Error('expected a RuleError', { cause: error });
  expect(error.rule).toBe('test');
  return `${error.code}: ${error.message}`;
}

const withFunction = (body: string, uses = '{}') =>
  rule('test', {
    query: { a: write(A), b: read(B), checked: check(B), tag: not(Tag) },
    ...(runSource(`return { body: ${body}, uses: ${uses} }`) as object),
  } as never) as Rule;

test('a helper that names what is in `uses` is named, and told to take it as an argument', async () => {
  const refused = withFunction(
    '({ a }, { at }) => ({ a: { x: at(a.x) } })',
    '{ W: 4, at: (x) => x * W }',
  );
  expect(await refusalOf(refused)).toMatch(/at at\n.*\n.*or pass it to the helper as an argument/);
});

test('a misspelt local gets the name that was meant', async () => {
  const refused = withFunction('({ a }) => { const speed = 2; return { a: { x: spede } }; }');
  expect(await refusalOf(refused)).toContain('Did you mean `speed`?');
});

describe('a refusal shows the code and the remedy', () => {
  test.each(
    Object.entries({
      'an outer variable': 'return { a: { x: a.x + b.x * SPEED } };',
      'a global': 'return { a: { x: Date.now() } };',
      'a long line': `return { a: { x: ${'b.x + '.repeat(30)}SPEED${' + b.y'.repeat(30)} } };`,
      'assigning outside': 'total += a.x;',
      'Math.random': 'return { a: { x: Math.random() } };',
      'a misspelt field that is read': 'return { a: { x: b.z } };',
      'a misspelt key': 'return b.on && { aa: { x: 1 } };',
      'a misspelt field': 'if (b.on) return { a: { x: 1, z: undefined } };',
      'a misspelt part': 'return { shots: [{ position: {} }] };',
      'writing a read key': 'return { b: b.on && { x: 1 } };',
      'a wrong type': 'return { a: { on: b.x } };',
      'a wrong option': `return { a: { mood: 'idel' } };`,
      'fields for an entity': 'return { self: {} };',
      'a number as the result': 'return b.x;',
      'changing an input': 'a.x += 1;',
      'changing uses': 'LIMITS.speed.max = 1;',
      'pushing onto uses': 'SHORT.push(1);',
      'assigning a constant': 'const v = 1; if (b.on) v = 2;',
      'a property of undefined': 'return { a: { x: LIMITS.sped.max } };',
      'use before declaration': 'const v = w; const w = 1;',
      'a method that does not compile': 'return { a: { x: [[b.x], b.y].flat()[0] } };',
      'sorting numbers as strings': 'return { a: { x: [b.x, b.y].sort()[0] } };',
      'sorting a table': 'SHORT.sort((u, v) => u - v);',
      'lengthening a typed array': 'new Uint8Array(2).length = b.n;',
      'spreading a varying array into a built-in': 'Math.hypot(...new Uint8Array(b.n));',
      'a built-in function': 'return { a: Object.fromEntries([]) };',
      'listing the keys of its input': 'return { a: { x: Object.keys(a).length } };',
      'an object in a string': 'return { a: { mood: `m${b}` } };',
      'an object as a number': 'return { a: { x: b * 2 } };',
      'a Set': 'const seen = new Set();',
      new: 'const made = new Object();',
      try: 'try { return; } finally {}',
      throw: `if (b.on) throw 'no';`,
      'for...in': 'for (const key in a);',
      'a getter': 'return { get a() { return {}; } };',
      'an async function': '(async () => 1)();',
      'endless recursion': 'return { a: { x: power(b.x, b.n) } };',
      'a function from an earlier pass':
        'let f;\nfor (let i = 0; i < b.n; i++) f = () => i;\nf?.();',
      'a function in scratch memory': 'const l = [() => 1];\nl.pop()();',
    }),
  )('%s', async (_, body) => {
    expect(await refusalOf(ruleOf({ body }))).toMatchSnapshot();
  });

  test.each([
    ['a key that is not in the query', '({ c }) => {}'],
    ['a check key', '({ checked }) => {}'],
    ['a filter key', '(input) => input.tag'],
    ['this', 'function () { return this.x; }'],
    ['a bound function', '(() => {}).bind(null)'],
    ['a helper that is not closed', '(_, { f }) => f()', '{ f: () => g() }'],
    ['a getter in uses', '(_, { o }) => o.now', '{ o: { get now() { return 1; } } }'],
    ['a Map in uses', '(_, { map }) => map.get(1)', '{ map: new Map() }'],
    ['a command with inherited fields', '(_, { a }) => ({ a })', '{ a: Object.create({ x: 1 }) }'],
    ['a table with holes', '({ b }, { t }) => t[b.n]', '{ t: [1, , 2] }'],
  ])('%s', async (_, body, uses?: string) => {
    expect(await refusalOf(withFunction(body, uses))).toMatchSnapshot();
  });

  test('an import goes by its own name, however the test runner rewrites it', async () => {
    const imports = rule('test', {
      query: { a: write(A) },
      body: () => ({ a: { x: MOODS.length } }),
    });
    expect(await refusalOf(imports)).toContain('uses `MOODS`, which is outside its body');
  });
});

describe('a refusal about lists, strings or arrays shows the code and the remedy', () => {
  test.each(
    Object.entries({
      'a misspelt key of a member': 'for (const it of others) it.units;',
      'a misspelt key in a command for a member': 'return { foe: { units: null } };',
      'a command for a list': 'return { others: [] };',
      'a command for a record': 'return { hit: { power: 1 } };',
      'null for a member': 'return { foe: null };',
      'removing a local': 'return { memo: null };',
      'changing a member': 'for (const it of others) it.unit.x = 0;',
      'pushing onto a list': 'others.push(others[0]);',
      'sorting a list in place': 'others.sort((u, v) => u.id - v.id);',
      'a joined string as a new key': 'const seen = {};\nseen[`${unit.x},${unit.y}`] = true;',
      'the length of a string field': 'return { unit: { n: unit.name.length } };',
      'ordering string fields': `return unit.name < 'm' && { self: null };`,
      'an index that is always outside': 'return { unit: { x: bag.short[4] } };',
      'an update that is always outside': 'return { bag: { short: { 4: 1 } } };',
      'too few elements': 'return { bag: { short: [1, 2] } };',
      'a wrong element': `return { bag: { names: ['a', 2, 'c'] } };`,
      'assigning to an array field': 'bag.short[0] = 1;',
    }),
  )('%s', async (_, body) => {
    expect(await refusalOf(ruleOf({ body, scene: MODEL }))).toMatchSnapshot();
  });

  test("a list's condition", async () => {
    const program = { body: 'chosen;', listWhen: 'it.unit.x > LIMIT', scene: MODEL };
    expect(await refusalOf(ruleOf(program))).toMatchSnapshot();
  });

  const Look = component('Look', { size: f32, mesh: object() });
  const Model = archetype('Model', { look: Look({ mesh: {} }) });
  test.each([
    ['reading an object field', { look: read(Look) }, '({ look }) => { look.mesh; }'],
    ['setting an object field', { look: write(Look) }, '() => ({ look: { mesh: null } })'],
    ['spawning with an object', { models: spawns(Model) }, '() => ({ models: {} })'],
    ['a view', { mine: view({ query: {}, open: () => 1 }) }, '() => {}'],
    ['an emits key', { notes: emits(Note) }, '({ notes }) => {}'],
    ['a check key in a list', { list: all({ a: check(A) }) }, '({ list }) => { list[0]?.a; }'],
    ['a function as combine', { one: each({ a: read(A) }) }, '() => {}', () => []],
  ])('%s', async (_, query, body, combine?: unknown) => {
    const refused = rule('test', { query, combine, body: runSource(`return ${body}`) } as never);
    expect(await refusalOf(refused)).toMatchSnapshot();
  });
});
