/**
 * What a body may return. TypeScript does not look for excess properties in an inferred return
 * type, so `rule` infers the result as it is, and `Mistakes` walks it beside the query. A new kind
 * of term extends `Command` and `TermMistakes`.
 */

import type { Archetype, Parts, PartUpdates } from './archetype.ts';
import type { TYPES } from './brand.ts';
import type { Definition } from './data.ts';
import type { Fields, Update } from './fields.ts';
import type { Entity, Query, Term } from './terms.ts';

type NoCommand = undefined | false;

type Command<T> =
  T extends Term<'write', Definition<infer F>>
    ? Update<F> | null
    : T extends Term<'write', Entity>
      ? null
      : T extends Term<'spawns', Archetype<infer P>>
        ? PartUpdates<P> | readonly (PartUpdates<P> | NoCommand)[]
        : never;

/** The commands that a rule with the query `Q` may return. */
export type Commands<Q extends Query> = {
  readonly [K in keyof Q as Q[K] extends Term<'write' | 'spawns'> ? K : never]?:
    Command<Q[K]> | NoCommand;
};

/** Where this is expected, TypeScript keeps string literals and `false` at any depth. */
type KeepLiterals = '' | false | readonly KeepLiterals[] | { readonly [key: string]: KeepLiterals };

type NoResult = NoCommand | null | void;

/** Admits every result, since `Mistakes` is the judge. */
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

type ValueMistakes<T, Value, Path extends string, Widened> = [Value] extends [string]
  ? T extends Value | undefined
    ? never
    : T extends string
      ? string extends T
        ? Unless<T, Widened, `${Path} takes one of its strings, not any string`>
        : `${Path} cannot be '${T}'`
      : Unless<T, never, `${Path} takes one of its strings`>
  : Unless<T, Value, `${Path} takes a ${[Value] extends [number] ? 'number' : 'boolean'}`>;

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
                : ValueMistakes<T[K], F[K][typeof TYPES]['value'], `${Path}.${Name<K>}`, Widened>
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

type TermMistakes<T, Of, Path extends string> =
  Of extends Term<'write', Definition<infer F>>
    ? FieldMistakes<T, F, Path>
    : Of extends Term<'write', Entity>
      ? Unless<T, null | false, `${Path} takes only null, which destroys the entity`>
      : Of extends Term<'spawns', Archetype<infer P>>
        ? SpawnMistakes<T, P, Path>
        : Unless<T, false, `${Path} is not writable: the query must have it as write(...)`>;

/** A sentence for each thing that is wrong with the result `T`; `never` if nothing is. */
export type Mistakes<T, Q extends Query> =
  IsAny<T> extends true
    ? never
    : T extends NoResult
      ? never
      : T extends NotRecord
        ? 'a body returns an object of commands, or undefined, null or false'
        : {
            [K in keyof T]-?: IsAny<T[K]> extends true
              ? never
              : K extends keyof Q
                ? TermMistakes<T[K], Q[K], `${Name<K>}`>
                : Unless<T[K], never, `the query has no key '${Name<K>}'`>;
          }[keyof T];

/** No function has this type, so the compiler prints `Message` where a body is wrong. */
export interface Mistake<Message> {
  readonly mistake: Message;
}

export type Verdict<Message> = [Message] extends [never] ? unknown : Mistake<Message>;
