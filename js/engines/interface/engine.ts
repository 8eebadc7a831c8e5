/**
 * What holds a world's state and runs its rules: the WebAssembly core, or the simulation over a
 * `Store`. Nothing here is public.
 *
 * An engine trusts its caller. Every argument has been checked, every definition has been defined,
 * every id in a component's or resource's values is alive, no two rules or sets differ under one
 * name, and no call comes while rules run or after `dispose`. An engine neither keeps nor alters an
 * array that it is given. A call that throws changes nothing, unless it runs rules.
 */

import type {
  DataPlan,
  Precision,
  RulePlan,
  RuleSetPlan,
  RunMode,
  Stored,
} from '../../define/plan.ts';
import type { Column, FieldValue } from '../../define/values.ts';
import type {
  CONFLICT_CAUSES,
  FRAME_KINDS,
  INDEX_KINDS,
  VISITS,
  OBSTACLES,
  WORKS,
} from '../../generated/enums.ts';
import type { SavedTable } from './tables.ts';
import type { Applied, WorldInfo } from './results.ts';

/** In place of an entity: the definition is a resource. */
export const NO_ENTITY = 0;

export type Runnable = RulePlan | RuleSetPlan;

/** By field: the value to store, or `undefined` to leave the field alone. */
export type Update = readonly (Stored | undefined)[];

/** One of a plan's `fields` for many entities: an array for strings and objects, else typed. */
export type StoredColumn = Column | readonly Stored[];

export interface Part<Value = Stored> {
  readonly component: DataPlan;
  /** One for each of the component's fields. */
  readonly values: readonly Value[];
}

export interface EngineSettings {
  readonly seed: number;
  readonly origin: number;
  readonly threads: number | 'auto';
  readonly run: RunMode;
  readonly precision: Precision;
  readonly generateCode: boolean;
  /** In bytes. */
  readonly maxMemory: number | undefined;
}

export interface Filter {
  readonly required: readonly DataPlan[];
  readonly excluded: readonly DataPlan[];
  /** An entity needs one component of each. */
  readonly anyOf: readonly (readonly DataPlan[])[];
}

export const ALL_ENTITIES: Filter = { required: [], excluded: [], anyOf: [] };

/** A number field of a component that a filter requires. See core/query/sorter.hpp for the order. */
export interface SortKey {
  readonly component: DataPlan;
  readonly field: number;
  readonly descending: boolean;
}

/** A filter's entities as they are whenever it is asked. Arrays are new, and in slot order. */
export interface Matches {
  count(): number;
  includes(id: number): boolean;
  entities(): Float64Array;
  /** At most `most` of those, from position `skipped` on, with no copy of the others. */
  someEntities(skipped: number, most: number): Float64Array;
  /**
   * Those that match now, in parts, whatever changes before the later parts are asked for. A caller
   * that stops early ends the iterator.
   */
  chunks(): Iterable<ArrayLike<number>>;
  /** One for each field of a required component. */
  columns(component: DataPlan): StoredColumn[];
  /** `entities` and `columns` after a stable sort by each key in turn. */
  sortedEntities(keys: readonly SortKey[]): Float64Array;
  sortedColumns(keys: readonly SortKey[], component: DataPlan): StoredColumn[];
  /** Those whose component is within the bounds: in slot order, or nearest to their minimum first. */
  search(component: DataPlan, bounds: BoundsPlan, nearestFirst: boolean): Float64Array;
  track(): MatchTracker;
}

export interface MatchTracker {
  /** The net difference since the last take or `track`, in slot order and in new arrays. */
  take(): { readonly exited: ArrayLike<number>; readonly entered: ArrayLike<number> };
  close(): void;
}

export interface StoredList {
  readonly entities: Float64Array;
  /** One for each field. */
  readonly columns: readonly StoredColumn[];
}

/** It must not be read after the feed's next take. Each list is in the order given to `watch`. */
export interface StoredBatch {
  readonly tick: number;
  /** The entities that it reports, or that a component or resource in it names, for the first time. */
  readonly introduced: Float64Array;
  readonly destroyed: Float64Array;
  readonly components: readonly {
    readonly added: StoredList;
    readonly changed: StoredList;
    readonly removed: Float64Array;
    /** Those of `changed` that lost the component and gained it again. */
    readonly renewed: Float64Array;
  }[];
  /**
   * Every field if it changed or was added, `null` if it was removed. A buffer has only what differs
   * from the feed's last report of it, if there is one.
   */
  readonly resources: readonly (readonly Stored[] | null | undefined)[];
  /** Each event's records. */
  readonly events: readonly (readonly (readonly Stored[])[])[];
}

export interface StoredFeed {
  /** `watched` has the current versions of the feed's definitions, and is new only if they are. */
  take(watched: Watched): StoredBatch;
  /** For a feed with a region. */
  move(bounds: BoundsPlan): void;
  /** The last batch, or the whole `state`, in an array of its own; if the engine has a codec. */
  encode?(state: boolean): Uint8Array<ArrayBuffer>;
  close(): void;
}

/** A feed's definitions, each once. */
export type Watched = Readonly<Record<DataPlan['kind'], readonly DataPlan[]>>;

/** A box, grown by `radius`. It and `WherePlan` mirror core/feeds/where.hpp. */
export interface BoundsPlan {
  readonly axes: readonly { readonly field: number; readonly min: number; readonly max: number }[];
  readonly radius: number;
}

export interface WherePlan {
  readonly filter: Filter;
  readonly region?:
    | {
        readonly component: DataPlan;
        readonly bounds: BoundsPlan;
        readonly always: Filter | undefined;
      }
    | undefined;
}

export interface FeedSettings {
  readonly where: WherePlan | undefined;
  readonly encodes: boolean;
}

/** Which entities a client owns. It and `Addressing` mirror core/feeds/where.hpp. */
export interface Ownership {
  readonly component: DataPlan;
  /** The position of the string among the component's properties. */
  readonly property: number;
  readonly client: string;
  readonly privateComponents: readonly DataPlan[];
}

export interface Addressing {
  readonly event: DataPlan;
  readonly field: number;
}

/** A feed for a server's clients, whose batches are only ever encoded. */
export interface ServedFeed extends Required<Omit<StoredFeed, 'take'>> {
  /** Takes a batch, and counts its records. */
  advance(): number;
  /** Those of the last batch's records that a client with this feed as its `view` may have. */
  encodeRecords(
    client: string,
    view: ServedFeed,
    addressings: readonly Addressing[],
  ): Uint8Array | undefined;
}

/** For a resource or an event, `entity` is `NO_ENTITY`. A record has every field. */
export interface PatchStep {
  readonly type: 'set' | 'remove' | 'emit';
  readonly entity: number;
  readonly data: DataPlan;
  readonly update: Update;
}

/** Changes that take effect together, in this order, and then cascade. Its steps may name the dead. */
export interface Patch {
  readonly destroyed: readonly number[];
  /** Another world's ids, whose slots are free by then. */
  readonly adopted: readonly number[];
  readonly steps: readonly PatchStep[];
}

export interface Redefinition {
  readonly from: DataPlan;
  readonly to: DataPlan;
}

export interface Occupant {
  readonly id: number;
  /** Whether the world spawned it. */
  readonly isOwn: boolean;
}

export type Obstacle = NonNullable<(typeof OBSTACLES)[number]>;
export type ConflictCause = (typeof CONFLICT_CAUSES)[number];

export interface Conflict {
  readonly rule: string;
  readonly cause: ConflictCause;
  /** The name of the component, resource or event, for those three causes. */
  readonly definition: string | undefined;
}

/** One place in the list. */
export interface RuleReport {
  readonly plan: RulePlan;
  readonly run: RunMode;
  readonly precision: Precision;
  /** The sets that it is in, outermost first. */
  readonly sets: readonly RuleSetPlan[];
  /** Whether it and all of those sets are enabled. */
  readonly enabled: boolean;
  readonly stage: number;
  /** These two give new arrays, as of the report, even after the world has changed or ended. */
  fusedWith(): string[];
  conflicts(): Conflict[];
  /** See `Wait` in core/kernel/report.hpp. */
  readonly waits: readonly (Conflict & { readonly waiter: string })[];
  readonly notVectorised: Obstacle | undefined;
  readonly notParallel: Obstacle | undefined;
  readonly frames: (typeof FRAME_KINDS)[number];
  readonly visits: (typeof VISITS)[number];
  readonly kept: boolean;
  readonly indexes: readonly (typeof INDEX_KINDS)[number][];
}

/** What one rule has cost. */
export interface RuleStats {
  readonly name: string;
  /** How often it has run. */
  readonly runs: number;
  /** In its last run: the entities or combinations that matched, before its own `when`. */
  readonly matches: number;
  /** In its last run: how often its `when` and those of its lists were evaluated. */
  readonly evaluations: number;
  /** The time of a recent run, summed over threads. */
  readonly milliseconds: number;
}

/** One thread's work for a rule or set, in milliseconds from the start of the tick. */
export interface Span {
  readonly rule: string;
  readonly work: (typeof WORKS)[number];
  readonly start: number;
  readonly end: number;
}

/** What each thread did during a tick. */
export interface Timeline {
  /** 0 if none has been recorded. */
  readonly tick: number;
  readonly milliseconds: number;
  /** By thread. `dropped` counts the spans that there was no room for. */
  readonly tracks: readonly { readonly dropped: number; readonly spans: readonly Span[] }[];
}

/** Neither call comes after `release`. */
export interface EngineCheckpoint {
  /**
   * @param whole whether the entities that live on both sides get their presentation components
   * back too. That suits coming back from a look at the past, which must leave no trace.
   */
  restore(whole?: boolean): void;
  release(): void;
}

/** The world's guard, whose `enter` throws unless the world can take a call now. */
export interface CallGuard {
  enter(): unknown;
}

/** One component or resource. Each call takes dead ids, and `NO_ENTITY` for a resource. */
export interface Access {
  has(id: number): boolean;
  /** A plain copy, but for its buffers, which are valid until the next call. */
  get(id: number): Record<string, FieldValue> | undefined;
  /** A quicker `get` of a component, which takes any number. */
  readonly quickGet?: ((id: number) => Record<string, FieldValue> | undefined) | undefined;
  /** Adds the value with its defaults first, if it is absent. Returns `false` for a dead id. */
  set(id: number, update: Update): boolean;
  /**
   * A quicker `set`, for a caller's own fields. It returns `false` and does nothing if in doubt.
   * It enters the guard itself, after any getter among them has run.
   */
  readonly trySet?: ((id: number, fields: unknown, guard: CallGuard) => boolean) | undefined;
  remove(id: number): boolean;
}

export interface Engine {
  readonly info: WorldInfo;
  /** Stands for this world in the replicas of its feeds. */
  readonly sender: { readonly origin: number };

  /**
   * Registers a definition; a resource becomes present with its defaults. `TIME_PLAN` is known from
   * the start. If `sameAs` is given, it has the same name and fields, and `plan` becomes an alias of it.
   */
  define(plan: DataPlan, sameAs: DataPlan | undefined): void;
  /**
   * Gives definitions other fields or defaults, converts their values as core/rollback/conversion.hpp
   * says, and calls `work`, which replaces or adds rules, or loads. If anything throws, the old
   * versions stay. Otherwise no rule that uses them is left, and they serve only as names.
   */
  redefine(changes: readonly Redefinition[], work: () => void): void;

  /**
   * Throws a `RuleError` if the engine cannot run the rule or the set's gate. It is called before
   * the definitions of a new rule are defined, so that a refusal leaves no trace.
   */
  admit(rule: RulePlan): void;
  /**
   * Makes this the list, and forgets every rule and set that it does not lead to. A new plan takes
   * over the enabled flag, counts and cursors of the forgotten one with its name.
   */
  setRules(listed: readonly Runnable[]): void;
  /** Registers a rule or set that is not listed, and those of its members that are new. */
  add(runnable: Runnable): void;
  enable(runnable: Runnable, enabled: boolean): void;
  /** Its own flag, whatever those of its sets are. */
  isEnabled(runnable: Runnable): boolean;
  /**
   * Advances `Time`, ages events, resets shared resources and runs the list. Managed resources have
   * just been `set`.
   */
  tick(dt: number): void;
  run(runnable: Runnable): void;

  /** Throws 'entity-limit' if there is no room for `count` more entities. */
  checkRoom(count: number): void;
  spawn(parts: readonly Part[]): number;
  spawnMany(count: number, parts: readonly Part<Stored | StoredColumn>[]): Float64Array;
  destroy(id: number): boolean;
  alive(id: number): boolean;

  /** Reads and writes one component or resource. It is valid for the engine's life. */
  access(data: DataPlan): Access;
  /** One column for each field. These two throw for an id that is dead, or is no id. */
  getMany(ids: Float64Array, component: DataPlan): StoredColumn[];
  /** By field: a value for each id, or `undefined` to leave it alone. */
  setMany(
    ids: Float64Array,
    component: DataPlan,
    columns: readonly (StoredColumn | undefined)[],
  ): void;

  /** Its ids may be dead. */
  emit(event: DataPlan, record: readonly Stored[]): void;
  /** The records that the last tick's rules emitted, or with `inputs` those emitted since. */
  events(event: DataPlan, inputs?: boolean): readonly (readonly Stored[])[];

  /** In slot order, each once: the entities that name `id` in one of these `fields`. */
  referrers(id: number, component: DataPlan, fields: readonly number[]): Float64Array;
  query(filter: Filter): Matches;
  watch(watched: Watched, settings: FeedSettings): StoredFeed;

  /** The living entity in the slot of this id. */
  occupant(id: number): Occupant | undefined;
  patch(patch: Patch): void;
  /** An encoded batch, which nobody has checked; if the engine has a codec. */
  apply?(bytes: Uint8Array, maxBytes: number): Applied;
  /** These two also need a codec. An ownership needs a `where`. */
  serve?(watched: Watched, where?: WherePlan, ownership?: Ownership): ServedFeed;
  /** Takes the next batches for clients to be from another world than the last. */
  changeServer?(): void;
  /** Returns `false`, and changes nothing, if the world has ever held an entity. */
  setOrigin(origin: number): boolean;
  seed(): number;
  setSeed(seed: number): void;

  /** The binary form, if the engine has one. */
  save(): Uint8Array | undefined;
  /** Nobody has checked the bytes. */
  load(bytes: Uint8Array, maxBytes: number): void;
  /** The state. Without `objects` it has none of them, and so cannot fail on one. */
  tables(options?: { readonly objects: boolean }): SavedTable[];
  /** What unchecked bytes in the binary form hold. */
  readTables(bytes: Uint8Array, onlyLocals: boolean): SavedTable[];
  /** They come from `fromJson`, which leaves dead ids and the engine's limits to be dealt with. */
  loadTables(tables: readonly SavedTable[], maxBytes: number): void;
  checkpoint(): EngineCheckpoint;
  /** Paused feeds neither gain nor lose records. Resume them in the state that they were paused in. */
  pauseFeeds(paused: boolean): void;

  hash(): string;
  explain(): RuleReport[];
  /** `rules` has every rule, listed or not. `bytes` is `undefined` if it cannot be known. */
  stats(): { readonly rules: readonly RuleStats[]; readonly bytes: number | undefined };
  /** Says whether ticks are recorded from now on, and gives the last one since `setRules`. */
  timeline(records: boolean): Timeline;
  dispose(): void;
}
