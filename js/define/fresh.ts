/** Initial values of `object` fields that are made anew for each entity. */

import { PreceptError } from '../errors.ts';
import { describe } from './describe.ts';
import type { Fields, ObjectField, Update } from './fields.ts';
import type { Boxed } from './plan.ts';

/** What `fresh` gives. A bare function cannot serve, since a field may hold one as its value. */
export class Fresh<T = unknown> {
  readonly #make: () => T;

  constructor(make: () => T) {
    this.#make = make;
  }

  /** One entity's value. */
  make(): T {
    return this.#make.call(undefined);
  }
}

/**
 * An initial value for an `object` field that calls `make` for each new entity, so that they do not
 * share one: `Bag({ items: fresh(() => []) })`.
 */
export function fresh<T>(make: () => T): Fresh<T> {
  if (typeof make === 'function') return new Fresh(make);
  throw new PreceptError('invalid-argument', `fresh() takes a function, but got ${describe(make)}`);
}

/** `Given`, in which an `object` field of `F` may also be `fresh`. */
export type OrFresh<Given, F extends Fields> = {
  [K in keyof Given]: Given[K] | (F[K & keyof F] extends ObjectField<infer T> ? Fresh<T> : never);
};

/** Some fields of a new entity's component. */
export type InitialUpdate<F extends Fields> = OrFresh<Update<F>, F>;

/** Whether a part's value stands for one that is yet to be made. */
export const isFresh = (value: unknown): value is Boxed & { readonly object: Fresh } =>
  typeof value === 'object' && (value as Boxed).object instanceof Fresh;

/** The value for one new entity: the same, or for a `fresh` one what its function gives. */
export const resolveFresh = <Value>(value: Value): Value | Boxed =>
  isFresh(value) ? { ...value, object: value.object.make() } : value;
