import { describe, expect, test } from 'vitest';
import { RULE } from '../../../js/define/brand.ts';
import { read, rule, ruleSet, write, type RuleSet } from '../../../js/define/index.ts';
import { Camera, Position } from './planned.ts';
import { refusal, untyped } from './refusal.ts';

const idle = rule('idle', { query: {}, body: () => undefined });
const nested = (depth: number): RuleSet =>
  ruleSet(`level ${String(depth)}`, depth > 1 ? [nested(depth - 1)] : []);

describe('a rule set', () => {
  test('keeps its own list of members, and its condition as a rule', () => {
    const members = [idle, ruleSet('inner', [])];
    const passes = () => true;
    const when = { query: { camera: read(Camera) }, test: passes };
    const plan = ruleSet('outer', members, { when })[RULE];
    members.pop();
    expect(plan.members.map(({ name }) => name)).toEqual(['idle', 'inner']);
    expect(plan.gate).toMatchObject({ name: 'outer', when: passes, terms: [{ key: 'camera' }] });
  });

  test('nests 64 deep and no deeper', () => {
    expect(nested(64).name).toBe('level 64');
    expect(refusal(() => nested(65))).toContain('rule "level 65" nests sets too deeply');
  });

  test.each<[unknown, unknown, string]>([
    [idle, undefined, 'needs an array of rules and sets, but got the rule idle'],
    [[idle, Position], undefined, 'has the component Position at index 1'],
    [[], { wen: {} }, 'has the unknown option "wen"'],
    [[], { when: () => true }, 'whose `when` is { query, test }'],
    [[], { when: { query: {}, test: true } }, 'needs a function as `test`, but got true'],
    [[], { when: { query: { pos: read(Position) } } }, 'can only read resources'],
    [[], { when: { query: { camera: write(Camera) } } }, 'can only read resources'],
  ])('is refused by name for bad arguments %#', (members, options, message) => {
    const said = refusal(() => ruleSet('bad', untyped(members), untyped(options)));
    expect(said).toMatch(/^invalid-rule: rule "bad" /);
    expect(said).toContain(message);
  });
});
