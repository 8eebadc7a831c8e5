import { expectTypeOf } from 'vitest';
import { added, all, anyOf, changed, check, each, emits, Entity, follow, has } from 'precept-ecr';
import { i32, local, maybe, not, Random, read, removed, rule, ruleSet } from 'precept-ecr';
import { spawns, Time, view, write, type Commands, type RuleSet } from 'precept-ecr';
import type { Mistakes } from '../../js/define/command-types.ts';
import { Bullet, Frozen, Health, Hit, Mode, Position, Score, Target } from './definitions.ts';

type Point = { readonly x: number; readonly y: number };

const query = {
  tower: each({
    self: write(Entity),
    pos: read(Position),
    mode: changed(write(Mode)),
    health: check(Health),
    kind: anyOf(Frozen, Target),
    aim: write(Target),
    prey: follow('aim.id', {
      health: write(Health),
      aim: read(Target),
      next: follow('aim.id', { self: write(Entity) }),
    }),
    shot: spawns(Bullet),
  }),
  others: all({ pos: added(read(Position)), health: maybe(read(Health)) }),
  hit: each(Hit),
  gone: all(removed(Position)),
  out: emits(Hit),
  count: local({ shots: i32 }),
};
declare const c: boolean;

export const everything = rule('everything', {
  query,
  when: ({ tower }) => tower.health.value > 0,
  body: (input) => {
    const { tower, others, hit, gone, count } = input;
    expectTypeOf<keyof typeof input>().toEqualTypeOf<
      'tower' | 'others' | 'hit' | 'gone' | 'count'
    >();
    expectTypeOf<keyof typeof tower>().toEqualTypeOf<
      'self' | 'pos' | 'mode' | 'aim' | 'prey' | 'shot'
    >();
    expectTypeOf(tower.prey?.next?.self).toEqualTypeOf<number | undefined>();
    expectTypeOf(others[0].pos).toEqualTypeOf<Point>();
    expectTypeOf(hit.kind).toEqualTypeOf<'graze' | 'wound'>();
    expectTypeOf(gone).toEqualTypeOf<
      readonly { readonly entity: number; readonly value: Point }[]
    >();
    if (c) return { tower: { prey: c && { next: { self: null } } }, out: { kind: 'graze' } };
    return {
      tower: { mode: { state: 'run' }, aim: { id: tower.shot.id() }, shot: [{ pos: tower.pos }] },
      out: [hit, c && { kind: 'wound', target: tower.self }],
      count: { shots: count.shots + 1 },
    };
  },
});

export const declared: Commands<typeof query> = {
  tower: { prey: { health: { value: 1 } } },
  out: [{ x: 1 }],
  // @ts-expect-error -- an all() list takes none
  others: [],
};

type Said<Result> = Mistakes<Result, typeof query>;
expectTypeOf<
  Said<{ others: [] }>
>().toEqualTypeOf<'others is not writable: an all() list is read-only'>();
expectTypeOf<
  Said<{ hit: { x: 1 } }>
>().toEqualTypeOf<'hit is not writable: records are read-only'>();
expectTypeOf<
  Said<{ tower: { slef: null } }>
>().toEqualTypeOf<"the query has no key 'tower.slef'">();
expectTypeOf<
  Said<{ tower: { prey: { health: { hp: 1 } } } }>
>().toEqualTypeOf<"tower.prey.health has no field 'hp'">();

// @ts-expect-error -- a command for an all() list
rule('bad', { query, body: ({ others }) => ({ others }) });
// @ts-expect-error -- a read key in a member
rule('bad', { query, body: () => ({ tower: { self: null, pos: { x: 1 } } }) });
// @ts-expect-error -- a read key in a follow
rule('bad', { query, body: () => ({ tower: { prey: c && { aim: { id: null } } } }) });
// @ts-expect-error -- null does not destroy a member
rule('bad', { query, body: () => ({ tower: null }) });
// @ts-expect-error -- a member's key at the top
rule('bad', { query, body: () => ({ self: null }) });
// @ts-expect-error -- a misspelt field in an emitted record
rule('bad', { query, body: () => ({ out: { x: 1, traget: null } }) });
// @ts-expect-error -- the same in an array
rule('bad', { query, body: () => ({ out: [{ x: 1 }, { x: 1, z: 1 }] }) });
// @ts-expect-error -- not one of the strings
rule('bad', { query, body: () => ({ out: { kind: 'kill' } }) });
// @ts-expect-error -- null emits nothing
rule('bad', { query, body: () => ({ out: null }) });
// @ts-expect-error -- a local cannot be removed
rule('bad', { query, body: () => ({ count: null }) });
// @ts-expect-error -- a follow may give nothing
rule('bad', { query, body: ({ tower }) => ({ count: { shots: tower.prey.health.value } }) });

rule("a list's condition", {
  query: {
    weak: each(
      { health: check(Health), random: read(Random), shot: spawns(Bullet) },
      {
        uses: { LOW: 10 },
        when: (member, { LOW }) => {
          expectTypeOf<keyof typeof member>().toEqualTypeOf<'health'>();
          return member.health.value < LOW;
        },
      },
    ),
    wounds: all(Hit, { when: ({ kind }) => kind === 'wound' }),
    // @ts-expect-error -- not a field of the record
    lost: all(removed(Health), { when: ({ value }) => value.hp }),
  },
  body: () => undefined,
});

rule('a view', {
  query: {
    xs: view({
      query: { time: read(Time), points: all({ pos: read(Position) }) },
      open: ({ time, points }) => new Set(points.map(({ pos }) => pos.x * time.dt)),
      close: (xs) => xs.clear(),
    }),
  },
  body: ({ xs }) => void expectTypeOf(xs).toEqualTypeOf<Set<number>>(),
});

// @ts-expect-error -- nothing is added to an entity
added(read(Score));
// @ts-expect-error -- an absence does not change
changed(not(Frozen));
// @ts-expect-error -- not a term
changed(Position);
// @ts-expect-error -- not a query
each(Position);
// @ts-expect-error -- not an event
emits(Position);

export const set: RuleSet = ruleSet('outer', [everything, ruleSet('inner', [])], {
  when: {
    query: { score: read(Score), time: has(Time) },
    uses: { GOAL: 10 },
    test: ({ score }, { GOAL }) => score.points < GOAL,
  },
});
// @ts-expect-error -- not a rule
ruleSet('bad', [Position]);
// @ts-expect-error -- not a key of the query
ruleSet('bad', [], { when: { query: { score: read(Score) }, test: ({ time }) => time } });
