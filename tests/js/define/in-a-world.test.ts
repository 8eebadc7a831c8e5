/** Mistakes in definitions that only a world can find. */

import { all, component, createWorld, each, emits, event, f32, follow, read } from 'precept-ecr';
import { rule, RuleError, ruleSet, write, type WorldOptions } from 'precept-ecr';
import { describe, expect, test } from 'vitest';
import { Aim, Hit, Position } from './planned.ts';
import { untyped } from './refusal.ts';

const idle = (name: string, query = {}) => rule(name, { query, body: () => undefined });

/** What is thrown by making a world and running it once, with a match for every list. */
async function failure(options: WorldOptions): Promise<unknown> {
  const world = await createWorld(options).catch((error: unknown) => error as Error);
  if (world instanceof Error) return world;
  try {
    world.spawn(Position, Aim({ target: world.spawn(Position) }));
    world.emit(Hit);
    world.tick(1);
  } catch (error) {
    return error;
  } finally {
    world.dispose();
  }
}

describe.each(['wasm', 'js'] as const)('with run: %s', (run) => {
  const query = {
    tower: each({
      pos: write(Position),
      aim: read(Aim),
      prey: follow('aim.target', { pos: read(Position) }),
    }),
    others: all({ pos: read(Position) }),
    hit: each(Hit),
    out: emits(Hit),
  };

  test.each<[string, () => unknown]>([
    ['towr', () => ({ towr: {} })],
    ['poss', () => ({ tower: { poss: { x: 1 } } })],
    ['w', () => ({ tower: { pos: { w: 1 } } })],
    ['aim', () => ({ tower: { aim: { range: 1 } } })],
    ['pos', () => ({ tower: { prey: { pos: { x: 1 } } } })],
    ['others', () => ({ others: [] })],
    ['hit', () => ({ hit: { x: 1 } })],
    ['traget', () => ({ out: { traget: null } })],
  ])('an undeclared command for %s is refused with the name of its rule', async (key, body) => {
    const error = await failure({ run, rules: [rule('sloppy', { query, body: untyped(body) })] });
    expect(error).toBeInstanceOf(RuleError);
    expect(error).toMatchObject({ code: 'invalid-command', rule: 'sloppy' });
    expect(String(error)).toMatch(new RegExp(`rule "sloppy".*\\b${key}\\b`));
  });

  test.each([
    ['two rules', [idle('twin'), idle('twin')]],
    ['a rule and a nested set', [idle('twin'), ruleSet('a', [ruleSet('twin', [])])]],
    [
      'two components',
      [
        idle('a', { p: read(Position) }),
        idle('twin', { p: read(component('Position', { x: f32 })) }),
      ],
    ],
    ['a component and an event', [idle('twin', { p: read(Position), e: each(event('Position')) })]],
  ])('one name for %s is refused with the name of the rule', async (_, rules) => {
    const error = await failure({ run, rules });
    expect(error).toMatchObject({ code: 'duplicate-name' });
    expect(String(error)).toContain('"twin"');
  });
});
