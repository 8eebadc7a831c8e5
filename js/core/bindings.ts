/**
 * The module that Emscripten builds from `wasm/`. It trusts its arguments and never throws: a call
 * that fails returns a negative number, or nothing in place of an object, and `lastFailure` says why.
 *
 * Lists travel as doubles. A *request* is written at the address from `_precept_resize_request`. A
 * *reply* is the address of a length and that many values, valid until the next call. Within them:
 * - a *list* is a length and that many numbers;
 * - a *filter* is the list of required components, then that of excluded ones;
 * - a *packed list* is a count, the address of the ids, and that of each column if it has columns.
 */

import type { Access } from '../define/plan.ts';
import type { ErrorCode } from '../errors.ts';

/** Bytes from the start of the core's memory, from 0 to 2^32. */
export type Address = number;

/** In place of an entity: the definition is a resource. */
export const NO_ENTITY = 0;

export interface Failure {
  readonly code: ErrorCode;
  readonly message: string;
  /** The rule that ended a tick or a run. */
  readonly rule?: number;
  /** The fault that the rule's kernel returned, or 0 if `code` and `message` are the cause. */
  readonly status?: number;
}

export interface FieldSpec {
  readonly name: string;
  /** An index into `STORAGES`. */
  readonly storage: number;
  readonly initial: number;
}

export interface TermSpec {
  readonly subject: 'component' | 'resource' | 'entity' | 'random' | 'spawns';
  readonly access: Access;
  readonly optional: boolean;
  readonly definitions: readonly number[];
}

export interface TermShape {
  /** Whether altered values must be marked as touched. */
  readonly tracked: boolean;
  /** For a component or resource: where in a row each field starts, and the row's size. */
  readonly offsets: readonly number[];
  readonly rowBytes: number;
}

/** The JavaScript side of a `Kernel` (core/schedule/kernel.hpp). Neither method may throw. */
export interface FrameVisitor {
  prepare(shapes: readonly TermShape[]): void;
  run(frame: Address): number;
}

export type KernelSpec =
  { readonly program: Float64Array; readonly fast: boolean } | { readonly visitor: FrameVisitor };

/** The constants of core/schedule/kernel.hpp, and the offsets within `Frame`, `Page` and `Cell`. */
export type KernelAbi = Readonly<
  Record<
    | 'blocksPerPage'
    | 'lanesPerBlock'
    | `frame${'Matches' | 'Blocks' | 'Bindings'}`
    | `page${'Lanes' | 'Touched' | 'Rows'}`
    | `cell${'Row' | 'Present' | 'Touched'}`
    | 'destroy'
    | 'remove'
    | 'addTag'
    | 'done'
    | 'idle',
    number
  >
>;

export type Obstacle =
  'mainThreadOnly' | 'runsOnce' | 'writesResource' | 'scalarKernel' | 'oneThread';

/** See core/schedule/report.hpp. */
export interface RuleReport {
  readonly rule: number;
  readonly stage: number;
  readonly conflicts: readonly {
    readonly rule: number;
    readonly cause: 'component' | 'resource' | 'destroys' | 'ids' | 'spawns';
    readonly definition: number;
  }[];
  readonly notVectorised: Obstacle | 'none';
  readonly notParallel: Obstacle | 'none';
}

/** One world's rare calls. Components, resources and rules are each numbered from 0. */
export interface WorldHandle {
  /** The `world` of the plain exports. */
  address(): Address;
  addComponent(name: string, fields: readonly FieldSpec[]): number;
  addResource(name: string, fields: readonly FieldSpec[]): number;
  addRule(name: string, terms: readonly TermSpec[], kernel: KernelSpec, listed: boolean): number;
  hash(): { high: number; low: number } | undefined;
  explain(): RuleReport[] | undefined;
  delete(): void;
}

export interface Core {
  readonly wasmMemory: WebAssembly.Memory;

  lastFailure(): Failure;
  kernelAbi(): KernelAbi;
  createWorld(seed: number, threads: number): WorldHandle | null;

  /** Replaces the request area with one of `length` doubles. A length of 0 cannot fail. */
  _precept_resize_request(world: Address, length: number): Address;

  _precept_tick(world: Address, dt: number): number;
  _precept_run(world: Address, rule: number): number;

  /** Request: the number of components, then each with its every field. Returns the id. */
  _precept_spawn(world: Address): number;
  /** Fails if `count` more entities would pass the limit. It takes as long as counting them all. */
  _precept_check_room(world: Address, count: number): number;
  /**
   * Request: the number of components, then each with two numbers per field: the offset of its
   * column or 0, and its constant. Offsets count doubles from the start of the request.
   */
  _precept_spawn_many(world: Address, count: number, idsOffset: number): number;
  _precept_destroy(world: Address, id: number): number;
  _precept_alive(world: Address, id: number): number;

  _precept_has(world: Address, id: number, definition: number): number;
  /** Reply: every field. Returns 0 if the component or resource is absent. */
  _precept_get(world: Address, id: number, definition: number, fields: number): Address;
  /** Request: `fields` pairs of a field's index and its value. */
  _precept_set(world: Address, id: number, definition: number, fields: number): number;
  _precept_remove(world: Address, id: number, definition: number): number;

  /** The request of these four is a filter. The last two reply with a packed list. */
  _precept_count(world: Address): number;
  _precept_matches(world: Address, id: number): number;
  _precept_entities(world: Address): Address;
  _precept_columns(world: Address, component: number): Address;

  /** Request: a list of components and one of resources. Returns the feed. */
  _precept_watch(world: Address): number;
  /**
   * Reply, of at most `replyLength`: the tick and the packed list of destroyed entities; for each
   * component the packed lists added, changed (both with columns) and removed; for each resource
   * whether it was removed, whether it changed, and if so every field.
   */
  _precept_take(world: Address, feed: number, replyLength: number): Address;
  _precept_close(world: Address, feed: number): number;

  /** These four act for a `FrameVisitor`, on one lane of one block of its frame. */
  _precept_visit_entity(frame: Address, block: number, lane: number): number;
  _precept_visit_random(frame: Address, block: number, lane: number, call: number): number;
  _precept_visit_issue(
    frame: Address,
    block: number,
    lane: number,
    term: number,
    command: number,
  ): number;
  /** Returns the address of the record's values, after its header. */
  _precept_visit_record(
    frame: Address,
    block: number,
    lane: number,
    term: number,
    index: number,
  ): Address;
}
