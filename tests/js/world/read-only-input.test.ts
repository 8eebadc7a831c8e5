import { all, array, component, each, Entity, f32, follow, near, object } from 'precept-ecr';
import { Random, read, rule, ruleSet, view, write, type Rule, type RuleSet } from 'precept-ecr';
import { describe, expect, test } from 'vitest';
import { inputUse } from '../../../js/compiler/source/input-use.ts';
import { RULE } from '../../../js/define/brand.ts';
import { Health, Note, Position, refusal, Score, Target, testWorld, untyped } from './fixtures.ts';
import { STORES } from './stores.ts';

const Bag = component('Bag', { slots: array(f32, 2), thing: object<{ n: number }>() });

/** Code that is not strict, in which an assignment to a frozen object does nothing. */
const sloppy = (source: string) => untyped(new Function(`return ${source}`)());

const vandal = (code: string, place: 'when' | 'body' = 'body'): Rule =>
  rule(
    'vandal',
    untyped({
      run: 'js',
      query: {
        pos: write(Position),
        bag: read(Bag),
        aim: read(Target),
        to: follow('aim.id', { health: read(Health) }),
        note: each(Note),
        score: read(Score),
        random: read(Random),
        everyone: all({ id: read(Entity), bag: read(Bag) }),
        close: all({ pos: read(Position) }),
      },
      combine: near('pos', 'close.pos', 9),
      body: () => undefined,
      [place]: sloppy(`function (input) {
        const { pos, bag, to, note, score, random, everyone, close } = input;
        ${code}
      }`),
    }),
  );

/** Code, and the part of the input that it changes. */
const CHANGES = [
  ['pos.x += 1', '`pos.x`'],
  ['pos.x++', '`pos.x`'],
  ['pos.z = 1', '`pos.z`'],
  ['delete pos.x', '`pos`'],
  ['delete pos?.y', '`pos`'],
  ['[pos.x] = [5]', '`pos.x`'],
  ['({ a: pos.x = 5 } = {})', '`pos.x`'],
  ['for (pos.x of [5]);', '`pos.x`'],
  ['pos.x ||= 5', '`pos.x`'],
  [`pos['y'] = 5`, '`pos.y`'],
  ['input.pos = null', '`pos`'],
  ['arguments[0].pos.x = 5', '`pos.x`'],
  [`eval('pos.x = 5')`, '`pos.x`'],
  ['with (pos) x = 5', '`pos.x`'],
  ['Object.assign(pos, { x: 5 })', '`pos.x`'],
  ['const a = to && pos, b = a; b.x = 5', '`pos.x`'],
  ['let a = pos; (a ||= 0).x = 5', '`pos.x`'],
  ['let a; a = pos; a.x = 5', '`pos.x`'],
  ['const o = { pos }; o.pos.x = 5', '`pos.x`'],
  ['const { ...rest } = input; rest.pos.x = 5', '`pos.x`'],
  ['(() => pos)().x = 5', '`pos.x`'],
  ['((a = pos) => { a.x = 5; })()', '`pos.x`'],
  ['pos.valueOf().x = 5', '`pos.x`'],
  ['bag.slots[1] = 5', '`bag.slots`'],
  ['bag.slots.push(5)', '`bag.slots`'],
  ['to.health.value = 5', '`to.health.value`'],
  ['note.value = 5', '`note.value`'],
  ['score.points = 5', '`score.points`'],
  ['random.next = null', '`random.next`'],
  ['everyone.sort((a, b) => b.id - a.id)', '`everyone`'],
  ['everyone[0].id = 0', '`everyone.id`'],
  ['for (const it of everyone) it.bag.slots[0] = 5', '`everyone.bag.slots`'],
  ['everyone.forEach((it, at, list) => { list[at].id = 0; })', '`everyone.id`'],
  ['everyone.reduce((first) => { first.id = 0; return first; })', '`everyone.id`'],
  ['everyone.map((it) => it)[0].id = 0', '`everyone.id`'],
  ['[...everyone][0].id = 0', '`everyone.id`'],
  ['close.pop()', '`close`'],
  ['const [{ pos: other }] = close; other.x = 5', '`close.pos.x`'],
];

const HARMLESS = [
  'let { x } = pos; x += 1; return { pos: { ...pos, x } }',
  'return to && { pos: to.health.value > random.next() ? pos : { x: note.value } }',
  'bag.thing.n = bag.slots[0] + bag.slots.length + Math.abs(score.points)',
  'let sum = 0; for (const { pos: other } of close) sum += other.x',
  'everyone.some((it) => it.bag === bag); close.reduce((sum, one) => sum + one.pos.x, 0)',
];

describe.each(STORES)('on %s', (_, options) => {
  async function staged(listed: Rule | RuleSet) {
    const world = await testWorld({ ...options(), rules: [listed] });
    const id = world.spawn(Health);
    for (let count = 0; count < 2; count++) {
      world.spawn(Position, Bag({ thing: { n: 0 } }), Target({ id }));
    }
    world.emit(Note);
    return world;
  }

  async function failureOf(listed: Rule | RuleSet) {
    const world = await staged(listed);
    const error = refusal(() => world.tick(1));
    expect(error).toMatchObject({ code: 'rule-failed', rule: 'vandal' });
    return error.message;
  }

  test.each(CHANGES)('%s fails the tick', async (code, place) => {
    for (const holder of ['when', 'body'] as const) {
      expect(await failureOf(vandal(code, holder))).toContain(
        `changed ${place} of its input, which is read-only`,
      );
    }
  });

  test.each([...HARMLESS, '[...everyone].reverse(); JSON.stringify(input)'])(
    '%s is allowed',
    async (code) => {
      const world = await staged(vandal(code));
      world.tick(1);
      expect(world.stats().rules[0]).toMatchObject({ runs: 1, matches: 2 });
    },
  );

  const query = { one: each({ pos: read(Position) }) };
  const define = (parts: object) =>
    rule('vandal', untyped({ run: 'js', query, body: () => false, ...parts }));
  const spoil = sloppy('({ it }) => { it.points = 5; return []; }');
  const it = read(Score);

  test.each([
    ['a list', define({ query: { one: each({ it: read(Position) }, { when: spoil }) } })],
    ['a set', ruleSet('vandal', [], { when: { query: { it }, run: 'js', test: spoil } })],
    ['a view', define({ query: { seen: view({ query: { it }, open: spoil }) } })],
    ['combine', define({ query: { ...query, it }, combine: spoil })],
  ])('the function of %s cannot change its input either', async (_, listed) => {
    expect(await failureOf(listed)).toContain('it.points` of its input');
  });

  test('combine may sort the lists that it picks from', async () => {
    const combine = ({ one }: { one: unknown[] }) => one.reverse().map((it) => ({ one: it }));
    const world = await staged(define({ combine }));
    world.tick(1);
    expect(world.stats().rules[0].matches).toBe(2);
  });

  test('a rule that has failed for it can run again', async () => {
    const world = await staged(vandal('if (note.value === 0) everyone[0].id = pos.x = 5'));
    refusal(() => world.tick(1));
    world.emit(Note, { value: 1 });
    expect(() => world.tick(1)).not.toThrow();
  });
});

test('only what a function could change is checked after each call', () => {
  const exposed = (code: string) => {
    const plan = vandal(code)[RULE];
    return [...inputUse(plan).exposed].map((term) => plan.terms[Number(term)].key);
  };
  expect(HARMLESS.flatMap(exposed)).toEqual([]);
  expect(exposed('bag.thing.copy(pos, score.points)')).toEqual(['pos']);
});
