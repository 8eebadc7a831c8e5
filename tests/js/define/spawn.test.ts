import { describe, expect, test } from 'vitest';
import { archetype, bool, component, f32, oneOf, resource } from '../../../js/define/index.ts';
import { spawnManyParts, spawnParts, type SpawnPart } from '../../../js/define/spawn.ts';
import { refusal, untyped } from './refusal.ts';

const Position = component('Position', { x: f32, y: f32(5) });
const Mode = component('Mode', { state: oneOf('idle', 'run'), armed: bool });
const Frozen = component('Frozen');
const Score = resource('Score', { points: f32 });
const Bullet = archetype('Bullet', { pos: Position({ x: 1, y: 2 }), mode: Mode, frozen: Frozen });

const byName = (parts: SpawnPart<unknown>[]) =>
  Object.fromEntries(parts.map(({ component, values }) => [component.name, values]));

describe('spawn arguments', () => {
  test('defaults fill what is not given', () => {
    expect(byName(spawnParts([Position, Mode({ state: 'run' }), Frozen]))).toEqual({
      Position: [0, 5],
      Mode: [1, 0],
      Frozen: [],
    });
  });

  test('overrides change fields, null leaves a part out, and the template stays as it was', () => {
    const changed = Bullet({ pos: { y: 9 }, mode: false, frozen: null });
    expect(byName(spawnParts([changed]))).toEqual({ Position: [1, 9], Mode: [0, 0] });
    expect(byName(spawnParts([Bullet]))).toEqual({ Position: [1, 2], Mode: [0, 0], Frozen: [] });
  });

  test('a part that was left out may be given on its own', () => {
    const parts = spawnParts([Bullet({ pos: null }), Position({ x: 7 })]);
    expect(byName(parts)).toEqual({ Position: [7, 5], Mode: [0, 0], Frozen: [] });
  });

  test('an initial value does not follow the object that it was made from', () => {
    const fields = { x: 1 };
    const initial = Position(fields);
    fields.x = 2;
    expect(byName(spawnParts([initial]))).toEqual({ Position: [1, 5] });
  });

  test('columns come out in the storage of their field', () => {
    const x = new Float32Array([1, 2]);
    const bullets = Bullet({
      pos: { x, y: new Float64Array([0.1, 3]) },
      mode: { state: ['run', 'idle'], armed: new Uint8Array([0, 1]) },
    });
    const parts = spawnManyParts(2, [bullets]);
    expect(byName(parts)).toEqual({
      Position: [x, new Float32Array([0.1, 3])],
      Mode: [new Uint8Array([1, 0]), new Uint8Array([0, 1])],
      Frozen: [],
    });
    expect(parts[0]?.values[0]).toBe(x);
  });

  const many = (value: unknown) => () => spawnManyParts(2, [value]);

  test.each<[() => unknown, string]>([
    [() => spawnParts([Score]), 'invalid-argument: spawn() takes components and archetypes'],
    [() => spawnParts([Bullet, Position]), 'invalid-argument: spawn() was given Position twice'],
    [() => spawnParts([undefined]), 'but got undefined'],
    [() => spawnParts([Position({ x: [1] })]), 'Position.x takes a number, but got an array'],
    [many(Position({ x: [1] })), 'Position.x has a column of length 1, but the count is 2'],
    [many(Position({ x: untyped([1, '2']) })), 'Position.x[1] takes a number, but got "2"'],
    [many(Position({ x: new Array<number>(2) })), 'Position.x[0] takes a number'],
    [many(Position({ x: untyped(new BigInt64Array(2)) })), 'takes a number, but got 0n'],
    [many(Mode({ state: new Uint8Array([0, 2]) })), 'state[1] takes a whole number from 0 to 1'],
    [many(Mode({ armed: untyped(new Int32Array([256, 0])) })), 'but got 256'],
    [() => Bullet(untyped({ vel: {} })), 'unknown-field: Bullet has no part "vel"; it has "pos"'],
    [() => Bullet(untyped({ pos: { z: 1 } })), 'unknown-field: Position has no field "z"'],
    [() => Bullet(untyped({ frozen: true })), 'Frozen takes a plain object of fields'],
    [() => Bullet(untyped(Position())), 'Bullet takes a plain object of overrides'],
    [() => archetype('A', untyped({ score: Score })), 'has the resource Score as "score"'],
    [() => archetype('A', untyped({ inner: Bullet() })), 'has Bullet(...) as "inner"'],
    [() => archetype('A', untyped({ pos: Position({ x: [1] }) })), 'has a column in "pos"'],
    [() => archetype('A', { a: Position, b: Position() }), 'has Position twice, as "a" and "b"'],
    [() => archetype('A', { __proto__: Position() }), 'no "__proto__" key'],
  ])('refuses a bad value %#', (action, message) => {
    expect(refusal(action)).toContain(message);
  });
});
