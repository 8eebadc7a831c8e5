/** What `when` and `body` are given, inferred from a query. A new kind of term extends `Given`. */

import type { TYPES } from './brand.ts';
import type { Definition } from './data.ts';
import type { Entity, Query, Random, Term } from './terms.ts';

/** What `read(Random)` gives. */
export interface RandomSource {
  /** A number in [0, 1), fixed by the seed, the tick, the rule, the match and the calls so far. */
  readonly next: () => number;
}

type Given<Subject> =
  Subject extends Definition<infer F>
    ? { readonly [K in keyof F]: F[K][typeof TYPES]['value'] }
    : Subject extends Entity
      ? number
      : Subject extends Random
        ? RandomSource
        : object;

type SubjectOf<T extends Term> = T[typeof TYPES]['subject'];

/** Lists the members of an intersection, for editors and error messages. */
type Flat<T> = { [K in keyof T]: T[K] } & {};

// Keys that may have nothing to give are optional, so that a unit test can leave them out.
type Input<Q extends Query, Verb extends string> = Flat<
  {
    readonly [K in keyof Q as Q[K] extends Term<Verb, unknown, false> ? K : never]: Given<
      SubjectOf<Q[K]>
    >;
  } & {
    readonly [
      K in keyof Q as Q[K] extends Term<Verb, unknown, true> | Term<'spawns'> ? K : never
    ]?: Given<SubjectOf<Q[K]>> | undefined;
  }
>;

/** The first parameter of the body of a rule with the query `Q`. */
export type BodyInput<Q extends Query> = Input<Q, 'read' | 'write'>;

/** The first parameter of `when`: the body's, and the `check` keys. */
export type WhenInput<Q extends Query> = Input<Q, 'read' | 'write' | 'check'>;
