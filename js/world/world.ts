/// <reference lib="esnext.disposable" preserve="true" />

import type { Component, Definition, ReadonlyResource, Resource } from '../define/data.ts';
import type { Fields, Update, Values } from '../define/fields.ts';
import type { BulkSpawnable, Spawnable } from '../define/initial.ts';
import type { Rule } from '../define/rule.ts';
import type { Feed } from './batch.ts';
import type { Explanation } from './explain.ts';
import type { LiveQuery, QueryTerm } from './query.ts';

export interface WorldInfo {
  /** The threads that a tick may use, counting the caller's. */
  readonly threads: number;
  /** Why there are fewer than were asked for. */
  readonly reason?: string;
}

/**
 * Entities, resources and the rules that act on them. An entity is its id, a positive safe integer
 * that is never given out again.
 *
 * A call with a bad argument throws a `PreceptError` and leaves the world unchanged. No call may
 * be made from inside one of the world's rules, or after `dispose`.
 */
export interface World {
  readonly info: WorldInfo;

  /**
   * Advances `Time` by `dt`, which is finite and not negative, then runs each listed rule once.
   *
   * @throws RuleError if a rule fails. The world stays usable, but the tick is not rolled back,
   * and which of its writes landed is unspecified.
   */
  tick(dt: number): void;
  /**
   * Runs one rule once, listed or not, and leaves `Time` alone. An unlisted rule is compiled on its
   * first run and kept. Fails as `tick` does.
   */
  run(rule: Rule): void;

  /** Makes an entity from components and archetypes, bare or called with values. */
  spawn(...values: readonly Spawnable[]): number;
  /** Makes `count` entities, or none if it throws. A field may be a column of `count` values. */
  spawnMany(count: number, ...values: readonly BulkSpawnable[]): Float64Array;
  /** Returns `false` if the entity was already dead. */
  destroy(id: number): boolean;
  alive(id: number): boolean;

  /** A plain copy, or `undefined` if the entity lacks the component or is dead. */
  get<F extends Fields>(id: number, component: Component<F>): Values<F> | undefined;
  /** A plain copy, or `undefined` if the resource has been removed. */
  get<F extends Fields>(resource: ReadonlyResource<F>): Values<F> | undefined;

  /** `false` for a dead entity. */
  has(id: number, component: Component): boolean;
  has(resource: ReadonlyResource): boolean;

  /** Updates these fields, first adding the component with its defaults. Throws for a dead id. */
  set<F extends Fields>(id: number, component: Component<F>, fields?: NoInfer<Update<F>>): void;
  /** Updates these fields, first adding the resource with its defaults if it was removed. */
  set<F extends Fields>(resource: Resource<F>, fields?: NoInfer<Update<F>>): void;

  /** Returns whether there was anything to remove. */
  remove(id: number, component: Component): boolean;
  remove(resource: Resource): boolean;

  /** The entities that match every term; with no terms, all of them. */
  query(...terms: readonly QueryTerm[]): LiveQuery;
  /** Opens a feed of the changes to these components and resources. */
  watch(definitions: readonly Definition[]): Feed;

  /** A digest of the whole state, the same on every platform and at any thread count. */
  hash(): string;
  /** Plain data about how the listed rules are run. */
  explain(): Explanation;

  /**
   * Frees the world's memory, which garbage collection does not. Later calls throw, also on its
   * queries and feeds; disposing again does nothing.
   */
  dispose(): void;
  [Symbol.dispose](): void;
}
