/** What a rule's functions are given, inferred from a query. A new kind of term extends `Given`. */

import type { TYPES } from './brand.ts';
import type { Definition, EventDefinition } from './data.ts';
import type { ReadonlyValues } from './fields.ts';
import type { Removed } from './nesting.ts';
import type { Entity, Query, Random, Term } from './terms.ts';

/** What `read(Random)` gives. */
export interface RandomSource {
  /** A number in [0, 1), fixed by the seed, the tick, the rule, the match and the calls so far. */
  readonly next: () => number;
}

/** What `spawns(Archetype)` gives. */
export interface NewEntities {
  /** Stands for this visit's new entity number `index`, in entity fields of the same result. */
  readonly id: (index?: number) => number;
}

/** What `lookup(query)` gives. The result is `undefined` unless `id` names an entity that matches. */
export type Lookup<Values> = (id: number | null | undefined) => Values | undefined;

/** Lists the members of an intersection, for editors and error messages. */
type Flat<T> = { [K in keyof T]: T[K] } & {};

/** Who is given the input. `test` is a unit test's call of a body, and `member` a list's `when`. */
type Reader = 'body' | 'test' | 'when' | 'member';

type Always = 'read' | 'write' | 'local' | 'each' | 'all' | 'follow' | 'lookup' | 'view';

interface Verbs {
  body: Always | 'spawns';
  test: Always | 'spawns';
  when: Always | 'check';
  member: Always | 'check';
}

type Member<Source, R extends Reader> =
  Source extends EventDefinition<infer F>
    ? Flat<ReadonlyValues<F>>
    : Source extends Removed<infer F>
      ? { readonly entity: number; readonly value: Flat<ReadonlyValues<F>> }
      : Source extends Query
        ? Input<Source, R>
        : never;

type Value<Subject> =
  Subject extends Definition<infer F>
    ? Flat<ReadonlyValues<F>>
    : Subject extends Entity
      ? number
      : RandomSource;

type Given<Verb, Subject, R extends Reader> = Verb extends 'each'
  ? Member<Subject, R>
  : Verb extends 'all'
    ? readonly Member<Subject, R>[]
    : Verb extends 'follow'
      ? Member<Subject[keyof Subject & 'query'], R>
      : Verb extends 'lookup'
        ? Lookup<Member<Subject, R>>
        : Verb extends 'view'
          ? Subject
          : Verb extends 'spawns'
            ? NewEntities
            : Value<Subject>;

type GivenBy<T extends Term, R extends Reader> = Given<
  T[typeof TYPES]['verb'],
  T[typeof TYPES]['subject'],
  R
>;

/** Keys that may have nothing to give are optional, so that a unit test can leave them out. */
type Presence<T, R extends Reader> = [T, R] extends [Term<string, Random>, 'member']
  ? 'absent'
  : [T, R] extends [Term<'spawns'>, 'test']
    ? 'optional'
    : T extends Term<Verbs[R], unknown, infer Optional>
      ? [Optional] extends [false]
        ? 'required'
        : 'optional'
      : 'absent';

type Input<Q extends Query, R extends Reader> = Flat<
  {
    readonly [K in keyof Q as Presence<Q[K], R> extends 'required' ? K : never]: GivenBy<Q[K], R>;
  } & {
    readonly [K in keyof Q as Presence<Q[K], R> extends 'optional' ? K : never]?:
      | GivenBy<Q[K], R>
      | undefined;
  }
>;

/** The first parameter of the body of a rule with the query `Q`. */
export type BodyInput<Q extends Query> = Input<Q, 'body'>;

/** The same for a unit test, which need not stand in for `spawns` keys that the body ignores. */
export type TestInput<Q extends Query> = Input<Q, 'test'>;

/** The first parameter of `when`: the values that the body gets, and the `check` keys. */
export type WhenInput<Q extends Query> = Input<Q, 'when'>;

/** The first parameter of a list's `when`. */
export type MemberInput<Source> = Member<Source, 'member'>;

type EachKey<Q extends Query> = { [K in keyof Q]: Q[K] extends Term<'each'> ? K : never }[keyof Q];

/** The first parameter of a `combine` function: every member of each `each`, and the other values. */
export type CombineInput<Q extends Query> = {
  [K in keyof WhenInput<Q>]: K extends EachKey<Q> ? readonly WhenInput<Q>[K][] : WhenInput<Q>[K];
} & {};

/** What a `combine` function returns for one visit, at the least. */
export type Combination<Q extends Query> = Pick<WhenInput<Q>, EachKey<Q> & keyof WhenInput<Q>>;

/** `Input`, and what a `combine` function has put beside the members. */
export type WithExtras<Input, Chosen, Q> = [Exclude<keyof Chosen, keyof Q>] extends [never]
  ? Input
  : Flat<Input & Readonly<Omit<Chosen, keyof Q>>>;
