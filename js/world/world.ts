/// <reference lib="esnext.disposable" preserve="true" />

import type { BufferField, EntityListField } from '../define/container-fields.ts';
import type { Command } from '../batches/command.ts';
import type {
  Component,
  Definition,
  EventDefinition,
  ReadonlyResource,
  Resource,
} from '../define/data.ts';
import type { Columns, ColumnUpdate, Fields, Update, Values } from '../define/fields.ts';
import type { BulkSpawnable, Spawnable } from '../define/initial.ts';
import type { Rule } from '../define/rule.ts';
import type { RuleSet } from '../define/rule-set.ts';
import type { Checkpoint, LoadOptions, SavedWorld } from '../saves/saved-world.ts';
import type { Applied, WorldInfo } from '../engines/interface/results.ts';
import type { ApplyOptions, Batch, Feed, WatchOptions } from './batch.ts';
import type { RuleStats } from '../engines/interface/engine.ts';
import type { Explanation } from './explain.ts';
import type { LiveQuery, QueryTerm } from './query.ts';

/** What `world.stats()` gives: a copy, as of the call. */
export interface Stats {
  /** How many are alive. */
  readonly entities: number;
  /** All that the world has allocated, as `maxMemory` counts it. Some stores cannot know. */
  readonly bytes?: number;
  /** Every rule that the world has, listed or not. */
  readonly rules: readonly RuleStats[];
}

/** The names of the fields that hold entities. */
type EntityKey<F extends Fields> = {
  [K in keyof F & string]: null extends Values<F>[K]
    ? K
    : null[] extends Values<F>[K]
      ? K
      : F[K] extends EntityListField
        ? K
        : never;
}[keyof F & string];

/**
 * Entities, resources and the rules that act on them. An entity is its id, a positive safe integer
 * that is never given out again, short of a `load` or `restore`.
 *
 * A call with a bad argument throws a `PreceptError` and leaves the world unchanged. No call may
 * be made from inside one of the world's rules, or after `dispose`.
 */
export interface World {
  readonly info: WorldInfo;
  /** By slot: what `SaveGame` has saved and `LoadGame` loads. It is no part of the state. */
  readonly saves: Map<string, Uint8Array>;

  /**
   * Refills the managed resources, advances `Time` by `dt`, which is finite and not negative, runs
   * the listed rules, and then calls the queries' subscribers.
   *
   * @throws RuleError if a rule fails. The world stays usable, but the tick is not rolled back,
   * and which of its writes landed is unspecified.
   *
   * @example
   * for (let step = 0; step < 4; step++) world.tick(0.25);
   * world.get(Time)?.elapsed; // 1
   */
  tick(dt: number): void;
  /**
   * Runs a rule or set once, listed or not and enabled or not. `Time` and events do not age. An
   * unlisted rule is compiled on its first run and kept. Fails as `tick` does.
   */
  run(rule: Rule | RuleSet): void;
  /** Switches one of the world's rules or sets on, which is the default, or off. */
  enable(rule: Rule | RuleSet, enabled?: boolean): void;
  /**
   * Replaces the list and keeps the state; if it throws, the old list stays. A rule takes over the
   * locals, cursors and enabled flag of the old one with its name. A definition with the name of
   * a known one is its new version, and takes over its values as in a load. From then on the old
   * rules, sets and definitions stand for the new ones.
   */
  setRules(rules: readonly (Rule | RuleSet)[]): void;

  /**
   * Makes an entity from components and archetypes, bare or called with values.
   *
   * @example
   * const ship = world.spawn(Position({ x: 3 }), Velocity, Frozen);
   * world.get(ship, Position); // { x: 3, y: 0 }
   */
  spawn(...values: readonly Spawnable[]): number;
  /**
   * Makes `count` entities, or none if it throws. A field may be a column of `count` values.
   *
   * @example
   * const ids = world.spawnMany(3, Position({ x: [10, 20, 30], y: 5 }));
   * world.get(ids[2], Position); // { x: 30, y: 5 }
   */
  spawnMany(count: number, ...values: readonly BulkSpawnable[]): Float64Array;
  /**
   * Copies an entity and all that would be destroyed with it, and returns the copy's id. Entity fields
   * that name one of those name its copy. An `object` field holds the same object. Throws for a dead id.
   */
  clone(id: number): number;
  /**
   * Returns `false` if the entity was already dead.
   *
   * @example
   * const rat = world.spawn(Health);
   * world.destroy(rat); // true
   * world.destroy(rat); // false
   */
  destroy(id: number): boolean;
  /** Whether the entity has been spawned and not destroyed. */
  alive(id: number): boolean;
  /** The entity's components, in the order of their names. A dead one has none. */
  componentsOf(id: number): Component[];

  /**
   * A plain copy, or `undefined` if the entity lacks the component or is dead.
   *
   * @example
   * const hero = world.spawn(Health);
   * world.get(hero, Health); // { value: 100 }
   * world.get(hero, Position); // undefined
   */
  get<F extends Fields>(id: number, component: Component<F>): Values<F> | undefined;
  /** A plain copy, or `undefined` if the resource has been removed. */
  get<F extends Fields>(resource: ReadonlyResource<F>): Values<F> | undefined;

  /** A copy of a buffer's elements from `start` up to `end`, which by default are all of them. */
  getRange<F extends Fields, K extends keyof F & string>(
    resource: ReadonlyResource<F>,
    buffer: F[K] extends BufferField ? K : never,
    start?: number,
    end?: number,
  ): Values<F>[K] | undefined;

  /** `false` for a dead entity. */
  has(id: number, component: Component): boolean;
  /** `false` if the resource has been removed. */
  has(resource: ReadonlyResource): boolean;

  /**
   * Updates these fields, first adding the component with its defaults. Throws for a dead id.
   *
   * @example
   * const hero = world.spawn(Position({ x: 1 }));
   * world.set(hero, Position, { y: 2 });
   * world.set(hero, Frozen);
   * world.get(hero, Position); // { x: 1, y: 2 }
   */
  set<F extends Fields>(id: number, component: Component<F>, fields?: NoInfer<Update<F>>): void;
  /** Updates these fields, first adding the resource with its defaults if it was removed. */
  set<F extends Fields>(resource: Resource<F>, fields?: NoInfer<Update<F>>): void;

  /** A new column for each field, in the order of the ids. Throws unless each has the component. */
  getMany<F extends Fields>(ids: ArrayLike<number>, component: Component<F>): Columns<F>;
  /**
   * `set` for each id in turn, or for none if it throws. As in `spawnMany`, a field is a column with
   * a value for each id, or one value for all.
   *
   * @example
   * const ids = world.spawnMany(2, Position);
   * world.setMany(ids, Position, { x: new Float32Array([3, 4]), y: 1 });
   * world.getMany(ids, Position); // { x: [3, 4], y: [1, 1] }
   */
  setMany<F extends Fields>(
    ids: ArrayLike<number>,
    component: Component<F>,
    columns?: NoInfer<ColumnUpdate<F>>,
  ): void;

  /** Returns whether there was anything to remove. */
  remove(id: number, component: Component): boolean;
  /** Returns whether it was present. Rules that need it do not run until it is set again. */
  remove(resource: Resource): boolean;

  /**
   * Adds a record, over the event's defaults, for the next tick's rules.
   *
   * @example
   * const Jump = event('Jump', { speed: f32 });
   * const jump = rule('jump', {
   *   query: { order: each(Jump), vel: write(Velocity) },
   *   body: ({ order }) => ({ vel: { y: order.speed } }),
   * });
   * world.setRules([jump]);
   * const hero = world.spawn(Velocity);
   * world.emit(Jump, { speed: 8 });
   * world.tick(1 / 60);
   * world.get(hero, Velocity)?.y; // 8
   */
  emit<F extends Fields>(event: EventDefinition<F>, record?: NoInfer<Update<F>>): void;
  /** Plain copies of the records that the last tick's rules emitted, in order. */
  events<F extends Fields>(event: EventDefinition<F>): Values<F>[];

  /** The entities whose `field` names this one, in the order that rules visit them. */
  referrers<F extends Fields>(
    id: number,
    component: Component<F>,
    field: NoInfer<EntityKey<F>>,
  ): Float64Array;
  /**
   * The entities that match every term; with no terms, all of them.
   *
   * @example
   * world.spawnMany(2, Position({ x: [3, 4] }));
   * const free = world.query(Position, not(Frozen));
   * free.columns(Position).x; // [3, 4]
   * for (const id of free) world.set(id, Frozen);
   * free.count; // 0
   */
  query(...terms: readonly QueryTerm[]): LiveQuery;
  /**
   * Opens a feed of the changes to these components, resources and events.
   *
   * @example
   * const ids = world.spawnMany(100, Position);
   * const feed = world.watch([Position]);
   * feed.take().of(Position).added.entities.length; // 100
   * world.set(ids[7], Position, { x: 5 });
   * feed.take().of(Position).changed.fields; // { x: [5], y: [0] }
   */
  watch(definitions: readonly Definition[], options?: WatchOptions): Feed;
  /**
   * Makes all of another world's changes, under that world's ids, and then calls the queries'
   * subscribers; or throws and makes none. Batches must come in order.
   */
  apply(batch: Batch | ArrayBufferView | ArrayBuffer, options?: ApplyOptions): Applied;
  /** The same for plain commands. They have no numbers, so a gap goes unnoticed. */
  apply(commands: readonly Command[], options?: ApplyOptions): undefined;
  /** Either of those, for a value that may be one or the other. */
  apply(
    changes: Batch | ArrayBufferView | ArrayBuffer | readonly Command[],
    options?: ApplyOptions,
  ): Applied | undefined;

  /**
   * The whole state, in bytes of their own that later versions load too. Throws if an `object` field
   * holds anything but plain data, unless it is `transient` or has `save` and `load`.
   *
   * @example
   * const hero = world.spawn(Health({ value: 40 }));
   * const bytes = world.save();
   * const later = await createWorld({ components: [Health] });
   * later.load(bytes);
   * later.get(hero, Health); // { value: 40 }
   */
  save(): Uint8Array;
  /** The same as plain data that is safe for JSON. */
  toJSON(): SavedWorld;
  /**
   * Replaces the whole state with that of `save()` or `toJSON()`, the latter also as text or UTF-8,
   * and then calls the subscribers. Fields match by name. If it is refused, the world is unchanged.
   */
  load(save: ArrayBufferView | ArrayBuffer | string | SavedWorld, options?: LoadOptions): void;
  /**
   * Keeps the whole state in memory, objects too, at a cost in proportion to what has changed.
   *
   * @example
   * const hero = world.spawn(Health);
   * const before = world.checkpoint();
   * world.destroy(hero);
   * world.restore(before);
   * world.alive(hero); // true
   * before.release();
   */
  checkpoint(): Checkpoint;
  /** Goes back or forth to a checkpoint, which stays live, and then calls the subscribers. */
  restore(checkpoint: Checkpoint): void;

  /** A digest of the whole state, the same on every platform and at any thread count. */
  hash(): string;
  /** Plain data about how the listed rules are run. */
  explain(): Explanation;
  /** Plain data about what the rules and the state cost. */
  stats(): Stats;

  /**
   * Frees the world's memory, which garbage collection does not. Later calls throw, also on its
   * queries and feeds; disposing again does nothing.
   */
  dispose(): void;
  /** `dispose`, for `using`. */
  [Symbol.dispose](): void;
}
