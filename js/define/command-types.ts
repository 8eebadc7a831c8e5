/**
 * What a body may return. TypeScript does not look for excess properties in an inferred return
 * type, so `rule` infers the result as it is, and `Mistakes` walks it beside the query. A new kind
 * of term extends `Command` and `TermMistakes`.
 */

import type { Archetype, Parts, PartUpdates } from './archetype.ts';
import type { TYPES } from './brand.ts';
import type { BufferField, ListField } from './container-fields.ts';
import type { Definition } from './data.ts';
import type { ArrayField, Fields, ObjectField, Update } from './fields.ts';
import type { Entity, Query, Term } from './terms.ts';

type NoCommand = undefined | false;
type OneOrMany<T> = T | readonly (T | NoCommand)[];

/** A term whose commands are those of its own query. */
type GroupTerm = Term<'each', Query> | Term<'follow'>;

type InnerQuery<T> =
  T extends Term<'each', infer Q extends Query>
    ? Q
    : T extends Term<'follow', { query: infer Q extends Query }>
      ? Q
      : never;

type Command<T> =
  T extends Term<infer Verb, Definition<infer F>>
    ? Verb extends 'emits'
      ? OneOrMany<Update<F>>
      : Update<F> | (Verb extends 'write' ? null : never)
    : T extends Term<'write', Entity>
      ? null
      : T extends Term<'spawns', Archetype<infer P>>
        ? OneOrMany<PartUpdates<P>>
        : T extends GroupTerm
          ? Commands<InnerQuery<T>>
          : T extends Term<'lookup', infer Q extends Query>
            ? OneOrMany<{ readonly entity: number | null } & Commands<Q>>
            : never;

type Commanded = Term<'write' | 'local' | 'spawns' | 'emits' | 'lookup'> | GroupTerm;

/** The commands that a rule with the query `Q` may return. */
export type Commands<Q extends Query> = {
  readonly [K in keyof Q as Q[K] extends Commanded ? K : never]?: Command<Q[K]> | NoCommand;
};

/** Where this is expected, TypeScript keeps string literals and `false` at any depth. */
type KeepLiterals = '' | false | readonly KeepLiterals[] | { readonly [key: string]: KeepLiterals };

type NoResult = NoCommand | null | void;

/** Admits every result. `Mistakes` does the checking. */
export type AnyResult = KeepLiterals | NoResult | object;

type IsAny<T> = 0 extends 1 & T ? true : false;
type Name<K> = K extends string | number ? K : 'a symbol';
type NotRecord =
  | string
  | number
  | boolean
  | bigint
  | symbol
  | null
  | readonly unknown[]
  | PromiseLike<unknown>
  | ((...parameters: never) => unknown);

/**
 * Says `Message` unless `T` is `Allowed`. In a union of object literals, each member has the keys
 * of the others as `undefined`, so that value is never a mistake.
 */
type Unless<T, Allowed, Message> =
  IsAny<T> extends true ? never : [T] extends [Allowed | undefined] ? never : Message;

type Wanted<Value> = [Value] extends [number]
  ? 'a number'
  : [Value] extends [boolean]
    ? 'a boolean'
    : [Value] extends [string]
      ? 'a string'
      : 'an entity id or null';

type OptionMistakes<T, Options, Path extends string, Widened> = T extends Options | undefined
  ? never
  : T extends string
    ? string extends T
      ? Unless<T, Widened, `${Path} takes one of its strings, not any string`>
      : `${Path} cannot be '${T}'`
    : Unless<T, never, `${Path} takes one of its strings`>;

type ScalarMistakes<T, Value, Path extends string, Widened> =
  IsAny<T> extends true
    ? never
    : [Value, string extends Value ? 'any' : 'listed'] extends [string, 'listed']
      ? OptionMistakes<T, Value, Path, Widened>
      : Unless<T, Value, `${Path} takes ${Wanted<Value>}`>;

type ElementMistakes<T, Element, Path extends string, Widened> = T extends undefined
  ? never
  : T extends object & ArrayLike<infer Given>
    ? ScalarMistakes<Given, Element, `${Path}[]`, string>
    : T extends NotRecord
      ? `${Path} takes an array, or { [index]: value }`
      : {
          // `Object.fromEntries` gives any string as a key.
          [K in keyof T]-?: (string extends K ? number : K) extends number | `${number}`
            ? ScalarMistakes<T[K], Element, `${Path}[]`, Widened>
            : Unless<T[K], never, `${Path} has no index '${Name<K>}'`>;
        }[keyof T];

type ListMistakes<T, Element, Path extends string> = T extends undefined
  ? never
  : T extends object & ArrayLike<infer Given>
    ? ScalarMistakes<Given, Element, `${Path}[]`, string>
    : `${Path} takes an array`;

type ValueMistakes<T, Of extends Fields[string], Path extends string, Widened> =
  Of extends ArrayField<infer Element>
    ? ElementMistakes<T, Element, Path, Widened>
    : Of extends ListField<infer Element>
      ? ListMistakes<T, Element, Path>
      : Of extends BufferField
        ? ElementMistakes<T, number, Path, Widened>
        : Of extends ObjectField<infer Value>
          ? Unless<T, Value, `${Path} takes the type that its object() was given`>
          : ScalarMistakes<T, Of[typeof TYPES]['value'], Path, Widened>;

/** TypeScript widens a computed key to `string`, so only its value can be checked. */
type ComputedMistakes<T, F extends Fields, Path extends string> = Unless<
  T,
  Update<F>[keyof F & keyof Update<F>],
  `${Path} has no field that takes the value under the computed key`
>;

type FieldMistakes<T, F extends Fields, Path extends string, Widened = never> =
  IsAny<T> extends true
    ? never
    : T extends NoCommand | null
      ? never
      : T extends NotRecord
        ? `${Path} takes an object of fields, or null`
        : {
            [K in keyof T]-?: K extends keyof F
              ? IsAny<T[K]> extends true
                ? never
                : ValueMistakes<T[K], F[K], `${Path}.${Name<K>}`, Widened>
              : string extends K
                ? ComputedMistakes<T[K], F, Path>
                : Unless<T[K], never, `${Path} has no field '${Name<K>}'`>;
          }[keyof T];

type OverrideMistakes<T, P extends Parts, Path extends string, Widened = never> =
  IsAny<T> extends true
    ? never
    : T extends NoCommand
      ? never
      : T extends NotRecord
        ? `${Path} takes an object of overrides, or an array of them`
        : {
            [K in keyof T]-?: K extends keyof P
              ? FieldMistakes<T[K], P[K], `${Path}.${Name<K>}`, Widened>
              : Unless<T[K], never, `${Path} has no part '${Name<K>}'`>;
          }[keyof T];

// An array built with `push` has had its literals widened to `string`, which is let through.
type SpawnMistakes<T, P extends Parts, Path extends string> = T extends readonly (infer Entry)[]
  ? OverrideMistakes<Entry, P, `${Path}[]`, string>
  : OverrideMistakes<T, P, Path>;

/** For fields that cannot be removed: a local's, or an emitted record's. */
type RecordMistakes<T, F extends Fields, Path extends string, Widened = never> =
  IsAny<T> extends true
    ? never
    : T extends NoCommand
      ? never
      : T extends NotRecord
        ? `${Path} takes an object of fields`
        : FieldMistakes<T, F, Path, Widened>;

type EmitMistakes<T, F extends Fields, Path extends string> = T extends readonly (infer Entry)[]
  ? RecordMistakes<Entry, F, `${Path}[]`, string>
  : RecordMistakes<T, F, Path>;

type MemberMistakes<T, Q extends Query, Path extends string> = T extends NoCommand
  ? never
  : T extends NotRecord
    ? `${Path} takes an object of commands for its own query`
    : KeyMistakes<T, Q, `${Path}.`>;

type AddressedMistakes<T, Q extends Query, Path extends string, Widened = never> =
  IsAny<T> extends true
    ? never
    : T extends NoCommand
      ? never
      : T extends { readonly entity: number | null }
        ? KeyMistakes<Omit<T, 'entity'>, Q, `${Path}.`, Widened>
        : `${Path} takes an object with an id or null as 'entity', or an array of them`;

type LookupMistakes<T, Q extends Query, Path extends string> = T extends readonly (infer Entry)[]
  ? AddressedMistakes<Entry, Q, `${Path}[]`, string>
  : AddressedMistakes<T, Q, Path>;

type WhyNot<Of> =
  Of extends Term<'all'>
    ? 'an all() list is read-only'
    : Of extends Term<'each'>
      ? 'records are read-only'
      : 'the query must have it as write(...)';

type TermMistakes<T, Of, Path extends string, Widened> =
  Of extends Term<'write', Definition<infer F>>
    ? FieldMistakes<T, F, Path, Widened>
    : Of extends Term<'write', Entity>
      ? Unless<T, null | false, `${Path} takes only null, which destroys the entity`>
      : Of extends Term<'spawns', Archetype<infer P>>
        ? SpawnMistakes<T, P, Path>
        : Of extends Term<'emits', Definition<infer F>>
          ? EmitMistakes<T, F, Path>
          : Of extends Term<'local', Definition<infer F>>
            ? RecordMistakes<T, F, Path>
            : Of extends GroupTerm
              ? MemberMistakes<T, InnerQuery<Of>, Path>
              : Of extends Term<'lookup', infer Q extends Query>
                ? LookupMistakes<T, Q, Path>
                : Unless<T, false, `${Path} is not writable: ${WhyNot<Of>}`>;

type KeyMistakes<T, Q extends Query, Within extends string, Widened = never> = {
  [K in keyof T]-?: IsAny<T[K]> extends true
    ? never
    : K extends keyof Q
      ? TermMistakes<T[K], Q[K], `${Within}${Name<K>}`, Widened>
      : Unless<T[K], never, `the query has no key '${Within}${Name<K>}'`>;
}[keyof T];

/** A sentence for each thing that is wrong with the result `T`; `never` if nothing is. */
export type Mistakes<T, Q extends Query> =
  IsAny<T> extends true
    ? never
    : T extends NoResult
      ? never
      : T extends NotRecord
        ? 'a body returns an object of commands, or undefined, null or false'
        : KeyMistakes<T, Q, ''>;

/** Nothing has this type, so the compiler prints `Message` where a body or query is wrong. */
export interface Mistake<Message> {
  readonly mistake: Message;
}

export type Verdict<Message> = [Message] extends [never] ? unknown : Mistake<Message>;
