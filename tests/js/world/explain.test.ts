import {
  anyOf,
  archetype,
  component,
  each,
  emits,
  Entity,
  f32,
  follow,
  local,
  maybe,
  not,
  Random,
  read,
  removed,
  rule,
  ruleSet,
  spawns,
  Time,
  write,
} from 'precept-ecr';
import { expect, onTestFinished, test, vi } from 'vitest';
import { RulePairs } from '../../../js/engines/wasm/rule-pairs.ts';
import { Frozen, Health, Note, Position, Score, Target, testWorld, Velocity } from './fixtures.ts';

const body = () => undefined;

const rules = [
  rule('move', {
    query: { pos: write(Position), vel: read(Velocity), time: read(Time), ice: not(Frozen) },
    body: ({ pos, vel, time }) => ({ pos: { x: pos.x + vel.x * time.dt } }),
  }),
  rule('tally', {
    precision: 'exact',
    query: { health: read(Health), score: write(Score) },
    body: ({ score }) => ({ score: { points: score.points + 1 } }),
  }),
  rule('draw', { run: 'js', query: { pos: read(Position), score: maybe(read(Score)) }, body }),
  rule('emit', {
    query: { rock: spawns(archetype('Rock', { health: Health })) },
    body: () => ({ rock: {} }),
  }),
  rule('reap', {
    query: { self: write(Entity), health: read(Health) },
    body: ({ health }) => health.value <= 0 && { self: null },
  }),
];

test('explain gives each listed rule with its stage, conflicts and obstacles', async () => {
  const world = await testWorld({ rules, threads: 2, precision: 'fast' });
  world.run(rule('unlisted', { query: { pos: write(Position) }, body }));
  const explanation = world.explain();
  expect(JSON.parse(JSON.stringify(explanation))).toStrictEqual(explanation);
  expect(explanation).toMatchSnapshot();
});

test('explain gives the paths within lists, and why a rule takes one visit at a time', async () => {
  const chase = rule('chase', {
    query: {
      order: each(Note),
      unit: each({ target: read(Target), prey: follow('target.id', { health: write(Health) }) }),
    },
    body: ({ unit }) => unit.prey && { unit: { prey: { health: { value: 0 } } } },
  });
  const shout = rule('shout', {
    query: { pos: read(Position), note: emits(Note) },
    parallel: false,
    body,
  });
  const {
    rules: [first, second],
  } = (await testWorld({ rules: [chase, shout], threads: 2 })).explain();
  expect(first.access).toEqual({
    order: 'each(Note)',
    unit: 'each(...)',
    'unit.target': 'read(Target)',
    'unit.prey': 'follow(...)',
    'unit.prey.health': 'write(Health)',
  });
  expect(first.whyNotVectorised).toBe('it visits combinations, one at a time');
  expect(second.whyNotParallel).toBe('it has parallel: false');
  expect(second.conflicts).toEqual([
    {
      rule: 'chase',
      cause: 'event',
      definition: 'Note',
      reason: 'one emits Note and the other uses it',
    },
  ]);
});

test("borrows and waits take in the conditions of a rule's sets", async () => {
  const mourn = rule('mourn', {
    query: {
      lost: each(removed(Target)),
      unit: each({ kind: anyOf(Frozen, Velocity) }),
      note: emits(Note),
      own: local({ grief: f32 }),
      random: read(Random),
    },
    body,
  });
  const scored = ruleSet('scored', [mourn], { when: { query: { score: read(Score) } } });
  const { borrows, waits } = (await testWorld({ rules: [rules[1], scored] })).explain().rules[1];
  const shared = { kind: 'component', exclusive: false };
  expect(borrows).toStrictEqual([
    { ...shared, name: 'Target', term: 'removed(Target)' },
    { ...shared, name: 'Frozen', term: 'anyOf(Frozen, Velocity)' },
    { ...shared, name: 'Velocity', term: 'anyOf(Frozen, Velocity)' },
    { kind: 'event', name: 'Note', exclusive: true, term: 'emits(Note)' },
    { kind: 'resource', name: 'Score', exclusive: false, term: 'read(Score)', set: 'scored' },
  ]);
  expect(waits).toMatchObject([
    { rule: 'tally', cause: 'resource', definition: 'Score', set: 'scored' },
  ]);
});

test('a world of one thread, or of JS, says so', async () => {
  const [alone] = (await testWorld({ rules })).explain().rules;
  expect(alone).toMatchObject({ parallel: false, whyNotParallel: 'the world has one thread' });
  const { rules: all } = (await testWorld({ rules, run: 'js', precision: 'fast' })).explain();
  expect(new Set(all.map(({ run, precision }) => `${run} ${precision}`))).toEqual(
    new Set(['js exact']),
  );
});

test('info has the thread count', async () => {
  expect((await testWorld()).info).toStrictEqual({ threads: 1 });
  expect((await testWorld({ threads: 3 })).info).toStrictEqual({ threads: 3 });
  expect((await testWorld({ threads: 'auto' })).info).not.toHaveProperty('reason');
});

test('a long list pays only for the conflicts that are read, and has those of a short one', async () => {
  const Filler = component('Filler', { value: f32 });
  const fillers = Array.from({ length: 300 }, (_, index) =>
    rule(`filler${String(index)}`, { run: 'js', query: { filler: write(Filler) }, body }),
  );
  const listed = [...rules, rules[0]];
  const short = (await testWorld({ rules: listed })).explain().rules;
  const world = await testWorld({ rules: [...listed, ...fillers] });
  const listConflicts = vi.spyOn(RulePairs.prototype, 'conflicts');
  onTestFinished(() => listConflicts.mockRestore());

  const before = world.stats().bytes ?? NaN;
  const long = world.explain().rules;
  // Three doubles for each pair would take 2 MB.
  expect((world.stats().bytes ?? NaN) - before).toBeLessThan(200_000);
  expect(listConflicts).toHaveBeenCalledTimes(0);

  world.dispose();
  const last = long[long.length - 1];
  expect(last.conflicts.map(({ rule }) => rule)).toEqual([
    'reap',
    ...fillers.slice(0, -1).map(({ name }) => name),
  ]);
  expect(last.conflicts).toBe(last.conflicts);
  expect(listConflicts).toHaveBeenCalledTimes(1);
  short.forEach((expected, place) => {
    const copy = structuredClone(long[place]);
    const conflicts = copy.conflicts.filter(({ rule }) => !rule.startsWith('filler'));
    expect(Object.keys(copy)).toEqual(Object.keys(expected));
    expect(conflicts).toEqual(expected.conflicts);
  });
});
