import { expectTypeOf } from 'vitest';
import { check, Entity, has, maybe, not, Random, read, rule, spawns } from 'precept-ecr';
import { Time, write, type Rule } from 'precept-ecr';
import { Bullet, Frozen, Health, Mode, Position, Score, Velocity } from './definitions.ts';

export const everything = rule('everything', {
  query: {
    pos: write(Position),
    mode: read(Mode),
    health: check(Health),
    vel: maybe(read(Velocity)),
    scored: has(Score),
    frozen: not(Frozen),
    self: read(Entity),
    random: read(Random),
    time: read(Time),
  },
  when: (input, uses) => {
    expectTypeOf<keyof typeof input>().toEqualTypeOf<
      'pos' | 'mode' | 'health' | 'vel' | 'self' | 'random' | 'time'
    >();
    expectTypeOf(input.health).toEqualTypeOf<{
      readonly value: number;
      readonly shielded: boolean;
    }>();
    return input.health.value > uses.LIMIT;
  },
  body: (input, uses) => {
    expectTypeOf<keyof typeof input>().toEqualTypeOf<
      'pos' | 'mode' | 'vel' | 'self' | 'random' | 'time'
    >();
    expectTypeOf(input.mode.state).toEqualTypeOf<'idle' | 'run'>();
    expectTypeOf(input.vel).toEqualTypeOf<{ readonly x: number; readonly y: number } | undefined>();
    expectTypeOf(input.self).toEqualTypeOf<number>();
    expectTypeOf(input.random.next()).toEqualTypeOf<number>();
    expectTypeOf(input.time.dt).toEqualTypeOf<number>();
    expectTypeOf(uses.LIMIT).toEqualTypeOf<number>();
    expectTypeOf(uses.twice).toEqualTypeOf<(n: number) => number>();
    // @ts-expect-error -- inputs are read-only, also under a write key
    input.pos.x = 1;
    // @ts-expect-error -- inputs are read-only
    input.self = 1;
    // @ts-expect-error -- so are constants
    uses.LIMIT = 1;
  },
  uses: { LIMIT: 1, twice: (n: number) => n * 2 },
});

rule('no uses', {
  query: { pos: write(Position) },
  // @ts-expect-error -- nothing was passed in
  body: (_, { SPEED }) => ({ pos: { x: Number(SPEED) } }),
});

// @ts-expect-error -- not a term
rule('bare component', { query: { pos: Position }, body: () => undefined });
// @ts-expect-error -- not an option
rule('unknown option', { query: {}, body: () => undefined, threads: 2 });
// @ts-expect-error -- not a precision
rule('bad precision', { query: {}, body: () => undefined, precision: 'half' });

const moving = { pos: write(Position), vel: read(Velocity) };
export const move = rule('move', {
  query: { ...moving, health: check(Health), frozen: maybe(read(Frozen)), shot: spawns(Bullet) },
  uses: { SPEED: 2 },
  when: ({ health }) => health.value,
  body: ({ pos, vel }, { SPEED }) => ({ pos: { x: pos.x + vel.x * SPEED } }),
});

const input = { pos: { x: 0, y: 0 }, vel: { x: 1, y: 0 } };
expectTypeOf(move.body(input)).toEqualTypeOf<{ pos: { x: number } }>();
expectTypeOf(move.when({ ...input, health: { value: 1, shielded: false } })).toBeBoolean();
// @ts-expect-error -- vel is missing
move.body({ pos: input.pos });
// @ts-expect-error -- health is missing
move.when(input);

const mixed = [move, everything];
export const rules: Rule[] = [...mixed, rule('inline', { query: {}, body: () => undefined })];
export const inline: Rule[] = [
  rule('inline', {
    query: { mode: write(Mode) },
    body: ({ mode }) => ({ mode: { state: mode.state === 'idle' ? 'run' : 'idle' } }),
  }),
  // @ts-expect-error -- checked in a typed list as anywhere else
  rule('inline', { query: { pos: write(Position) }, body: () => ({ pos: { x: 1, z: 1 } }) }),
];
