import { all, read, rule, write, type Rule } from 'precept-ecr';
import { expect, test } from 'vitest';
import { listingsOf } from '../../../js/devtools/listing.ts';
import type { RulePlan } from '../../../js/define/plan.ts';
import { rulePlan } from '../../../js/define/rule.ts';
import { colonyRules } from '../../../scenes/colony/index.ts';
import type { Runnable } from '../../../js/engines/interface/engine.ts';
import { Health, Name, Position, Velocity } from '../world/fixtures.ts';

const printed = (one: Rule) =>
  listingsOf(rulePlan(one, 'listing') as RulePlan)
    .map(({ title, text }) => `${title}\n${text}`)
    .join('\n\n');

test('fields are named, and constants and strings stand where they are used', () => {
  const query = { pos: write(Position), vel: read(Velocity), name: read(Name) };
  const move = rule('move', {
    query,
    when: ({ name }) => name.text === 'ship',
    body: ({ pos, vel }) => ({ pos: { x: pos.x + 2 * vel.x } }),
  });
  expect(printed(move)).toMatchInlineSnapshot(`
    "Listing of one visit
    %0 = field name.text
    %1 = equal %0 "ship"
    when %1
    %2 = field pos.x
    %3 = field vel.x
    %4 = multiply 2 %3
    %5 = add %2 %4
    store pos.x true %5"
  `);
});

test("a list's condition has a listing of its own", () => {
  const sum = rule('sum', {
    query: {
      pos: write(Position),
      others: all({ health: read(Health) }, { when: ({ health }) => health.value > 0 }),
    },
    body: ({ others }) => ({ pos: { x: others.reduce((x, it) => x + it.health.value, 0) } }),
  });
  expect(printed(sum)).toMatchInlineSnapshot(`
    "Listing of one visit
    %0 = length others
    %1 = less 0 %0
    %2 = loop visit %1 [0]
    %3 = carry %2 0
    %4 = pass %2
    %5 = add %4 1
    %6 = item others.health.value %4
    %7 = add %3 %6
    %8 = less %5 %0
    next %3 %7
    repeat %2 %8
    %9 = result %3
    store pos.x true %9

    Listing of the condition of others
    %0 = field others.health.value
    %1 = less 0 %0
    when %1"
  `);
});

test('every rule of the colony is printed, with a name for all that it uses', () => {
  const rulesIn = (plan: Runnable): RulePlan[] =>
    plan.kind === 'rule' ? [plan] : plan.members.flatMap(rulesIn);
  const plans = colonyRules.flatMap((each) => rulesIn(rulePlan(each, 'listing')));
  const text = plans.flatMap((plan) => listingsOf(plan).map((it) => it.text)).join('\n');
  expect(text).toMatch(/ = call [a-z]\w+ /);
  expect(text).not.toMatch(/undefined| {2}| $/m);
});
