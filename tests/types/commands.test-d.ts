import { expectTypeOf } from 'vitest';
import { check, Entity, maybe, not, read, rule, spawns, Time, write } from 'precept-ecr';
import type { BodyInput, Commands, Component, Field, Overrides } from 'precept-ecr';
import type { Mistakes } from '../../js/define/command-types.ts';
import { Bullet, Frozen, Health, Mode, Position, Score, Velocity } from './definitions.ts';

const query = {
  self: write(Entity),
  pos: write(Position),
  vel: read(Velocity),
  mode: write(Mode),
  health: maybe(write(Health)),
  frozen: maybe(write(Frozen)),
  score: write(Score),
  time: check(Time),
  shot: spawns(Bullet),
};
declare const c: boolean;
declare const anyString: string;

// Accepted.

rule('nothing', { query, body: () => undefined });
rule('null', { query, body: () => null });
rule('empty', { query, body: () => ({}) });
rule('and', { query, body: ({ pos }) => pos.x > 0 && { pos: { x: 0 } } });
rule('and for a key', { query, body: ({ pos }) => ({ pos: pos.x > 0 && { x: 0 } }) });
rule('and on maybe', { query, body: ({ health }) => health && { health: { value: 1 } } });
rule('destroy', { query, body: () => ({ self: c ? null : undefined }) });
rule('remove and add', { query, body: () => ({ health: null, frozen: {} }) });
rule('resource', { query, body: ({ score }) => ({ score: { points: score.points + 1 } }) });
rule('spread', { query, body: ({ pos, vel }) => ({ pos: { ...pos, ...vel, x: 1 } }) });
rule('optional spread', { query, body: () => ({ pos: { x: 1 }, ...(c && { self: null }) }) });
rule('whole input', { query, body: ({ vel, mode, health }) => ({ pos: vel, mode, health }) });
rule('left alone', { query, body: ({ health }) => ({ pos: { x: health?.value }, vel: false }) });
rule('literals', { query, body: () => ({ mode: { state: c ? 'idle' : 'run' } }) });
rule('bool', { query, body: ({ pos }) => ({ health: { shielded: pos.x > 0 } }) });
rule('spawn', { query, body: () => ({ shot: { mode: { state: 'run' }, vel: null } }) });
rule('spawns', { query, body: () => ({ shot: [{}, c && { mode: { state: 'run' } }, undefined] }) });
rule('constant', { query, body: () => ({ shot: [{ mode: { state: 'run' } }] }) as const });
rule('several returns', {
  query,
  body: ({ pos }) => {
    if (pos.x < 0) return;
    if (pos.x < 1) return { self: null };
    if (pos.x < 2) return { pos: { x: 1 }, mode: { state: 'run' } };
    return { pos: { y: 1 }, shot: [{ pos }] };
  },
});
rule('pushed', {
  query,
  body: ({ pos }) => {
    const out = [];
    for (let i = 0; i < 3; i++) out.push({ pos: { x: pos.x + i }, mode: { state: 'run' } });
    out.push({ vel: null });
    return { shot: out };
  },
});
rule('declared', {
  query,
  body: () => {
    const shot: Overrides<typeof Bullet>[] = [{ pos: { x: 1 } }];
    const commands: Commands<typeof query> = { shot, frozen: {} };
    return commands;
  },
});
const apart = ({ vel }: BodyInput<typeof query>) => ({ pos: vel });
rule('written apart', { query, body: apart });
rule('method', {
  query,
  body({ vel }) {
    return { pos: vel, mode: { state: 'idle' } };
  },
});
rule('any', { query, body: () => JSON.parse('{}') });

const decay = (Meter: Component<{ value: Field<number> }>) =>
  rule(`decay ${Meter.name}`, {
    query: { meter: write(Meter) },
    body: ({ meter }) => ({ meter: { value: meter.value - 1 } }),
  });
decay(Health);
rule('helper', {
  query,
  uses: { halve: (v: { x: number; y: number }) => ({ x: v.x / 2, y: v.y / 2 }) },
  body: ({ pos }, { halve }) => ({ pos: halve(pos), shot: [1, 2].map((x) => ({ pos: { x } })) }),
});
declare const axis: 'x' | 'y';
rule('computed field', { query, body: ({ pos }) => ({ pos: { [axis]: pos[axis] + 1 } }) });
rule('no entries', { query, body: () => ({ shot: [] }) });
rule('throws', {
  query,
  body: () => {
    throw new Error('never returns');
  },
});

// Refused.

// @ts-expect-error -- Position has no value to decay
decay(Position);

// @ts-expect-error -- a read key
rule('bad', { query, body: () => ({ vel: { x: 1 } }) });
// @ts-expect-error -- a read key beside a write key
rule('bad', { query, body: ({ pos }) => ({ pos, vel: { x: 1 } }) });
// @ts-expect-error -- removing a read key
rule('bad', { query, body: ({ pos }) => ({ pos, vel: null }) });
// @ts-expect-error -- a check key
rule('bad', { query, body: ({ pos }) => ({ pos, time: { dt: 1 } }) });
// @ts-expect-error -- a filter's key
rule('bad', { query: { frozen: not(Frozen) }, body: () => ({ frozen: {} }) });
// @ts-expect-error -- destroying through read(Entity)
rule('bad', { query: { self: read(Entity) }, body: () => ({ self: null }) });
// @ts-expect-error -- the input holds read keys
rule('bad', { query: { pos: write(Position), vel: read(Velocity) }, body: (input) => input });
// @ts-expect-error -- a misspelt key
rule('bad', { query, body: ({ pos }) => ({ pos, helth: { value: 1 } }) });
// @ts-expect-error -- a misspelt field
rule('bad', { query, body: ({ pos }) => ({ pos: { x: pos.x, z: 1 } }) });
// @ts-expect-error -- no field takes a string
rule('bad', { query, body: () => ({ pos: { [axis]: 'far' } }) });
// @ts-expect-error -- a field of a tag
rule('bad', { query, body: () => ({ frozen: { on: true } }) });
// @ts-expect-error -- a spread with other fields
rule('bad', { query, body: ({ pos, score }) => ({ pos: { ...pos, ...score } }) });
// @ts-expect-error -- in one arm
rule('bad', { query, body: () => (c ? { pos: { x: 1 } } : { pos: { x: 1, z: 1 } }) });
// @ts-expect-error -- in one arm of a key
rule('bad', { query, body: () => ({ pos: c ? { x: 1, z: 1 } : { x: 1 } }) });
// @ts-expect-error -- in the arm beside an input
rule('bad', { query, body: ({ pos }) => ({ pos: c ? pos : { x: 1, y: 1, z: 1 } }) });
// @ts-expect-error -- in the arm beside an empty result
rule('bad', { query, body: () => (c ? {} : { poss: { x: 1 } }) });
// @ts-expect-error -- after &&
rule('bad', { query, body: () => c && { pos: c && { x: 1, z: 1 } } });
// @ts-expect-error -- in an optional spread
rule('bad', { query, body: ({ pos }) => ({ pos, ...(c && { slef: null }) }) });
// @ts-expect-error -- a misspelt part
rule('bad', { query, body: ({ pos }) => ({ shot: { pos, vell: { x: 1 } } }) });
// @ts-expect-error -- a misspelt field of a part
rule('bad', { query, body: () => ({ shot: { pos: { x: 1, z: 1 } } }) });
// @ts-expect-error -- in one entry of an array
rule('bad', { query, body: () => ({ shot: [{ pos: { x: 1 } }, { pos: { x: 1, z: 1 } }] }) });
// @ts-expect-error -- not one of the strings, in an array
rule('bad', { query, body: () => ({ shot: [{ mode: { state: 'walk' } }] }) });
// @ts-expect-error -- null spawns nothing
rule('bad', { query, body: () => ({ shot: [null] }) });
// @ts-expect-error -- not one of the strings
rule('bad', { query, body: () => ({ mode: { state: c ? 'idle' : 'walk' } }) });
// @ts-expect-error -- any string
rule('bad', { query, body: () => ({ mode: { state: anyString } }) });
// @ts-expect-error -- a boolean for a number
rule('bad', { query, body: () => ({ pos: { x: c && 1 } }) });
// @ts-expect-error -- a number for a boolean
rule('bad', { query, body: () => ({ health: { shielded: 1 } }) });
// @ts-expect-error -- 0 is not "no command"
rule('bad', { query, body: ({ pos }) => pos.x && { pos } });
// @ts-expect-error -- only null destroys
rule('bad', { query, body: () => ({ self: true }) });
// @ts-expect-error -- an initial value is not an update
rule('bad', { query, body: () => ({ pos: Position({ x: 1 }) }) });
// @ts-expect-error -- bodies are synchronous
rule('bad', { query, body: ({ pos }) => Promise.resolve({ pos }) });

rule('bad', {
  query,
  // @ts-expect-error -- a misspelt field in one of several returns
  body: ({ pos }) => {
    if (pos.x < 0) return;
    if (pos.x < 1) return { pos: { x: 1, z: 1 } };
    return { pos: { x: 1 } };
  },
});
rule('bad', {
  query,
  // @ts-expect-error -- a read key in one of several returns
  body: ({ pos }) => {
    if (pos.x < 0) return {};
    if (pos.x < 1) return { pos };
    return { pos, vel: { x: 1 } };
  },
});
rule('bad', {
  query,
  // @ts-expect-error -- a misspelt field in a pushed entry
  body: () => {
    const out = [];
    out.push({ pos: { x: 1 } });
    out.push({ pos: { x: 1, z: 1 } });
    return { shot: out };
  },
});

// What the compiler prints.

type Said<Result> = Mistakes<Result, typeof query>;
expectTypeOf<Said<{ poss: { x: 1 } }>>().toEqualTypeOf<"the query has no key 'poss'">();
expectTypeOf<Said<{ pos: { x: 1; z: 1 } }>>().toEqualTypeOf<"pos has no field 'z'">();
expectTypeOf<Said<{ pos: { x: '1' } }>>().toEqualTypeOf<'pos.x takes a number'>();
expectTypeOf<Said<{ mode: { state: 'walk' } }>>().toEqualTypeOf<"mode.state cannot be 'walk'">();
expectTypeOf<Said<{ shot: { pos: { z: 1 } }[] }>>().toEqualTypeOf<"shot[].pos has no field 'z'">();
expectTypeOf<
  Said<{ vel: { x: 1 } }>
>().toEqualTypeOf<'vel is not writable: the query must have it as write(...)'>();
