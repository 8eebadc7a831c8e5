import { each, read, rule, ruleSet, write, type Rule, type World } from 'precept-ecr';
import { describe, expect, test } from 'vitest';
import { runSource } from '../compiler/scene.ts';
import { Health, Name, refusal, Score, testWorld, untyped } from './fixtures.ts';
import { STORES } from './stores.ts';

/** A rule that stores the expression as the score, where `n` is 1 and `text` is 'b'. */
const scoring = (expression: string, uses: unknown): Rule =>
  rule(
    'score',
    untyped({
      query: { health: read(Health), name: read(Name), score: write(Score) },
      uses,
      body: runSource(`return ({ health: { value: n }, name: { text } }, u) =>
        ({ score: { best: +(${expression}) } })`),
    }),
  );

async function started(options: Parameters<typeof testWorld>[0]): Promise<World> {
  const world = await testWorld(options);
  world.spawn(Health({ value: 1 }), Name({ text: 'b' }));
  world.tick(1);
  return world;
}

/** `uses`, what the rule reads, a change that makes that 7, and how the error names it. */
const CHANGES = [
  ['{ a: 1 }', 'u.a', 'u.a = 7', 'uses.a'],
  ['{}', 'u.a ?? 0', 'u.a = 7', 'uses.a'],
  ['{ a: 1 }', 'u.a ?? 7', 'delete u.a', 'uses.a'],
  ['{ b: 1, get a() { return this.b; } }', 'u.a', 'u.b = 7', 'uses.a'],
  ['{ o: { a: 1 } }', 'Object.values(u.o).at(-1)', 'u.o.a = 7', 'uses.o.a'],
  ['{ o: { a: 1 } }', 'Object.values(u.o).at(-1)', 'u.o.b = 7', 'uses.o.b'],
  ['{ f: () => 1 }', 'u.f()', 'u.f = () => 7', 'uses.f'],
  ['{ f: Object.assign(() => 1, { a: 1 }) }', 'u.f.a', 'u.f.a = 7', 'uses.f.a'],
  ['{ o: { p: { a: 0.5 } } }', 'u.o.p.a', 'u.o.p.a = 7', 'uses.o.p.a'],
  ['{ o: { a: 1 } }', 'u.o.a', 'u.o = { a: 7 }', 'uses.o'],
  ['{ o: Object.seal({ a: 1 }) }', 'u.o.a', 'u.o.a = 7', 'uses.o.a'],
  ['{ o: new (class { a = 1 })() }', 'u.o.a', 'u.o.a = 7', 'uses.o.a'],
  ['{ o: new Proxy({ a: 1 }, {}) }', 'u.o.a', 'u.o.a = 7', 'uses.o.a'],
  ['{ o: { a: 0 } }', '1 / u.o.a < 0 ? 7 : 0', 'u.o.a = -0', 'uses.o.a'],
  ['{ o: { a: 1 } }', 'u.o[text] ?? 0', 'u.o.b = 7', 'uses.o.b'],
  ['{ o: { 0: 1 } }', 'u.o[n] ?? 0', 'u.o[1] = 7', 'uses.o[1]'],
  ['{ o: {} }', '({ a: 0, ...u.o }).a', 'u.o.a = 7', 'uses.o.a'],
  ['{ o: {} }', `'a' in u.o ? 7 : 0`, 'u.o.a = undefined', 'uses.o.a'],
  ['{ l: [1, NaN] }', 'u.l[n]', 'u.l[1] = 7', 'uses.l[1]'],
  ['{ l: [1, 2] }', 'u.l[0]', 'u.l[0] = 7', 'uses.l[0]'],
  ['{ l: [1] }', 'u.l[n] ?? 0', 'u.l.push(7)', 'uses.l.length'],
  ['{ l: [1, 2] }', 'u.l.reduce((a, b) => a + b, 0)', 'u.l[0] = 5', 'uses.l[0]'],
  ['{ l: [[1, 2], [3, 4]] }', 'u.l[n][n]', 'u.l[1][1] = 7', 'uses.l[1][1]'],
  ['{ l: Object.freeze([{ a: 1 }, { a: 2 }]) }', 'u.l[n].a', 'u.l[1].a = 7', 'uses.l[1].a'],
  ['{ t: new Uint8Array(3) }', 'u.t[n]', 'u.t[1] = 7', 'uses.t[1]'],
  ['{ t: new Uint8Array(3) }', 'u.t[2]', 'u.t[2] = 7', 'uses.t[2]'],
  ['{ t: new Uint8Array(99) }', 'u.t[n * 98]', 'u.t[98] = 7', 'uses.t[98]'],
  ['{ t: new Uint8Array(99).subarray(1) }', 'u.t[n * 50]', 'u.t[50] = 7', 'uses.t[50]'],
  ['{ t: new Float64Array(1e5).fill(NaN) }', 'u.t[n * 7e4]', 'u.t[7e4] = 7', 'uses.t[70000]'],
];

describe.each(CHANGES)('with uses: %s, where a rule reads %s, %s', (made, read, change, path) => {
  async function changed(options: object) {
    const uses = runSource(`return ${made}`);
    const world = await started({ ...options, rules: [scoring(read, uses)] });
    world.tick(1);
    expect(world.get(Score)?.best).not.toBe(7);
    (runSource(`return (u) => { ${change} }`) as (u: unknown) => void)(uses);
    return world;
  }

  test('is refused by name if the rule is compiled', async () => {
    const world = await changed({});
    const before = world.hash();
    const error = refusal(() => world.tick(1));
    expect(error).toMatchObject({ code: 'unsupported-code', rule: 'score' });
    expect(error.message).toContain(`was compiled with \`${path}\`, which has changed`);
    expect(world.hash()).toBe(before);
  });

  test.each(STORES)('is seen as JS on %s', async (_, options) => {
    const world = await changed({ ...options(), run: 'js' });
    world.tick(1);
    expect(world.get(Score)?.best).toBe(7);
  });
});

test.each([
  ['new Map([[1, 2]])', 'u.a.get(n)'],
  ['new Set()', 'u.a.size'],
  ['new DataView(new ArrayBuffer(8))', 'u.a.getUint8(n)'],
  ['{ get b() { return 1; } }', 'u.a.b'],
])('%s, whose changes could not be found, does not compile', async (made, read) => {
  const rules = [scoring(read, runSource(`return { a: ${made} }`))];
  await expect(testWorld({ rules })).rejects.toMatchObject({ code: 'unsupported-code' });
});

test('what a rule does not read may change, and its `uses` are left as they were', async () => {
  const uses = { config: { speed: 0.5, volume: 1 }, log: [0] };
  const before = Object.getOwnPropertyDescriptors(uses.config);
  const world = await started({ rules: [scoring('u.config.speed', uses)] });
  expect(Object.getOwnPropertyDescriptors(uses.config)).toEqual(before);
  uses.config.volume = 2;
  uses.log.push(1);
  world.tick(1);
  expect(world.get(Score)?.best).toBe(0.5);
});

test('a table whose buffer has been transferred has changed', async () => {
  const t = new Uint8Array(64);
  const world = await started({ rules: [scoring('u.t[n]', { t })] });
  structuredClone(t, { transfer: [t.buffer] });
  expect(refusal(() => world.tick(1)).message).toContain('`uses.t.length`');
});

test('each world is held to the values that it compiled, until it gets a new rule', async () => {
  const t = Uint8Array.of(0, 1);
  const rules = [scoring('u.t[n]', { t })];
  const first = await started({ rules });
  t[1] = 2;
  expect((await started({ rules })).get(Score)?.best).toBe(2);
  expect(refusal(() => first.tick(1)).message).toContain('`uses.t[1]`');
  first.setRules([scoring('u.t[n]', { t })]);
  first.tick(1);
  expect(first.get(Score)?.best).toBe(2);
});

test('only a rule that would run is refused', async () => {
  const uses = { a: 1 };
  const score = scoring('u.a', uses);
  const set = ruleSet('set', [score]);
  const world = await started({ rules: [set] });
  uses.a = 2;
  world.enable(set, false);
  world.tick(1);
  expect(refusal(() => world.run(score)).message).toContain('`uses.a`');
  world.enable(set);
  expect(refusal(() => world.tick(1))).toMatchObject({ rule: 'score' });
});

test("a set's condition is held to its `uses`", async () => {
  const uses = { open: true };
  const set = ruleSet('set', [], { when: { query: {}, uses, test: (_, { open }) => open } });
  const world = await started({ rules: [set] });
  uses.open = false;
  expect(refusal(() => world.tick(1))).toMatchObject({ rule: 'set', code: 'unsupported-code' });
});

test.each(['least', 'most'] as const)("a list's condition follows `%s`", async (key) => {
  const [ofRule, ofList] = [{ least: 0 }, { most: 5 }];
  const when = ({ health }: { health: { value: number } }, uses: Record<string, number>) =>
    health.value > uses.least && health.value < uses.most;
  const count = rule('count', {
    query: {
      one: each({ health: read(Health) }, { uses: ofList, when: untyped(when) }),
      score: write(Score),
    },
    uses: ofRule,
    body: ({ score }) => ({ score: { points: score.points + 1 } }),
  });
  const [compiled, js] = [
    await started({ rules: [count] }),
    await started({ rules: [count], run: 'js' }),
  ];
  Object.assign(key === 'least' ? ofRule : ofList, { [key]: 1 });
  expect(refusal(() => compiled.tick(1)).message).toContain(`\`uses.${key}\``);
  js.tick(1);
  expect(js.get(Score)?.points).toBe(1);
});
