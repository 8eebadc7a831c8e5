import { expectTypeOf } from 'vitest';
import { all, distinct, each, Entity, follow, has, near, parentsFirst, read } from 'precept-ecr';
import { removed, rule, same, Time, write } from 'precept-ecr';
import { Bag, Frozen, Health, Hit, Owner, Position, Steer, Target } from './definitions.ts';

const query = {
  a: each({ self: read(Entity), pos: read(Position), aim: read(Target), bag: read(Bag) }),
  b: all({ pos: read(Position), owner: read(Owner), frozen: has(Frozen) }),
  hit: each(Hit),
  steer: each(Steer),
  gone: each(removed(Position)),
  time: read(Time),
};
const body = () => undefined;
declare const computed: string;

rule('one', { query, combine: near('a.pos', 'b.pos', 8), body });
rule('several', {
  query,
  combine: [
    near('a.pos', 'b.pos', 'a.aim.range', { nearest: 1, axes: 'xy' }),
    near('hit', 'gone.value', 'time.dt'),
    near('a.pos', 'b.pos', 'a.bag.weights[2]'),
    same('steer.sender', 'b.owner.name'),
    same('hit.target', 'a.self'),
    same('gone.entity', 'a.bag.items[0]'),
    distinct('a', 'b'),
  ],
  body,
});
rule('computed', { query, combine: near(computed, 'b.pos', computed), body });
rule('ordered', { query: { aim: read(Target) }, order: parentsFirst('aim.id'), body });
const touching = near('a.pos', 'b.pos', 1);
rule('made apart', { query, combine: touching, body });

// @ts-expect-error -- a misspelt key
rule('bad', { query, combine: near('a.pos', 'b.poss', 8), body });
// @ts-expect-error -- in an array
rule('bad', { query, combine: [distinct('a', 'b'), near('c.pos', 'b.pos', 8)], body });
// @ts-expect-error -- a field for a term
rule('bad', { query, combine: near('a.pos.x', 'b.pos', 8), body });
// @ts-expect-error -- a filter gives nothing
rule('bad', { query, combine: near('a.pos', 'b.frozen', 8), body });
// @ts-expect-error -- an entity for a radius
rule('bad', { query, combine: near('a.pos', 'b.pos', 'a.aim.id'), body });
// @ts-expect-error -- a misspelt field
rule('bad', { query, combine: same('steer.sendr', 'b.owner.name'), body });
// @ts-expect-error -- not a list
rule('bad', { query, combine: distinct('a', 'time'), body });
// @ts-expect-error -- not an entity
rule('bad', { query: { aim: read(Target) }, order: parentsFirst('aim.range'), body });

const prey = { health: write(Health) };
rule('from a record', { query: { hit: each(Hit), prey: follow('hit.target', prey) }, body });
rule('computed', { query: { aim: read(Target), prey: follow(computed, prey) }, body });
rule('twice', {
  query: {
    aim: read(Target),
    first: follow('aim.id', { aim: read(Target) }),
    second: follow('first.aim.id', prey),
  },
  body,
});
// @ts-expect-error -- a misspelt field
rule('bad', { query: { aim: read(Target), prey: follow('aim.di', prey) }, body });
// @ts-expect-error -- a path starts at the query that holds the follow
rule('bad', { query: { a: each({ aim: read(Target), prey: follow('a.aim.id', prey) }) }, body });

const pair = {
  a: each({ pos: read(Position) }),
  b: each({ health: write(Health) }),
  time: read(Time),
};
export const zipped = rule('zipped', {
  query: pair,
  uses: { STEP: 2 },
  combine: ({ a, b, time }, { STEP }) =>
    a.map((member, i) => ({ a: member, b: b[i], rank: i * STEP * time.dt })),
  when: ({ rank }) => rank > 0,
  body: ({ a, rank }) => {
    expectTypeOf(rank).toEqualTypeOf<number>();
    return { b: { health: { value: a.pos.x * rank } } };
  },
});
// @ts-expect-error -- no member of b
rule('bad', { query: pair, combine: ({ a }) => a.map((member) => ({ a: member })), body });
