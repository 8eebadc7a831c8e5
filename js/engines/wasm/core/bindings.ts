/**
 * The module that Emscripten builds from `wasm/`. It trusts its arguments and never throws: a call
 * that fails returns a negative number, or nothing in place of an object, and `lastFailure` says why.
 *
 * Lists travel as doubles. A *request* is written at the address from `_precept_resize_request`. A
 * *reply* is the address of a length and that many values, valid until the next call. Within them:
 * - a *list* is a length and that many numbers;
 * - a *filter* is the list of required components, that of excluded ones, a count, and that many
 *   lists of alternatives;
 * - *bounds* are a radius, a count, and that many fields, each with its minimum and maximum;
 * - a *packed list* is a count, the address of the ids, and that of each column if it has columns;
 * - *records* are a count and the address of that many records, with a double for each field.
 *
 * An enumeration of the core crosses as a position in its table in js/generated/enums.ts.
 */

import type { ConstraintPlan, FieldRef, SortedBy, Quantising } from '../../../define/plan.ts';
import type { KernelAbi } from '../../../generated/kernel-abi.ts';

/** Bytes from the start of the core's memory, from 0 to 2^32. */
export type Address = number;

export interface Failure {
  /** A position in `ERROR_CODES`. */
  readonly code: number;
  readonly message: string;
  /** The rule that ended a tick or a run. */
  readonly rule?: number;
  /** The fault that the rule's kernel returned, or 0 if `code` and `message` are the cause. */
  readonly status?: number;
}

export interface FieldSpec {
  readonly name: string;
  /** A position in `STORAGES`. */
  readonly storage: number;
  readonly initial: number;
  readonly meaning: number;
  /** For a list or a buffer, a position in `STORAGES`. */
  readonly element: number;
  readonly bufferLength: number | undefined;
  readonly quantising: Quantising | undefined;
  readonly boolean: boolean;
  /** Each as its UTF-16 code units. */
  readonly options: readonly Uint16Array[];
  /** For the first element of an array. */
  readonly length: number | undefined;
  /** A position in `SAVINGS`. */
  readonly saving: number;
}

export interface TermSpec {
  readonly subject: number;
  readonly access: number;
  readonly optional: boolean;
  readonly definitions: readonly number[];
  readonly parent: number | undefined;
  readonly since: number;
  readonly via: FieldRef | undefined;
}

/** See core/kernel/frame.hpp for these two. */
export interface TermShape {
  readonly holding: number;
  readonly column: number;
  readonly slotColumn: number;
  readonly recordOffset: number;
  readonly recordWidth: number;
  readonly recordsPresence: boolean;
  /** How many fields each of the term's definitions has. */
  readonly widths: readonly number[];
  /** Of the first of them: where in a row each field starts, and the row's size. */
  readonly offsets: readonly number[];
  readonly rowBytes: number;
}

export interface FrameLayout {
  readonly shapes: readonly TermShape[];
  readonly columns: number;
  /** Whether each visit's adds, removals and destructions are to be committed at once. */
  readonly commits: boolean;
}

/** The JavaScript side of a `Kernel`. No method may throw; the last four return a status. */
export interface FrameVisitor {
  readonly hasCondition: boolean;
  /** Whether it keeps anything for the length of a run. If not, `open` and `close` are left out. */
  readonly opens: boolean;
  /** Returns the terms on which the condition depends, if it has one that may be cached. */
  prepare(layout: FrameLayout): number[] | undefined;
  open(frame: Address): number;
  combine(frame: Address, layout: FrameLayout, members: number[]): number;
  run(frame: Address): number;
  close(): number;
}

/** See core/kernel/scratch.hpp. Its methods must not throw. */
export interface KernelHost {
  /** Takes a message of `count` doubles. Returns a handle, or -1 if memory has run out. */
  answer(address: Address, count: number): number;
  /** The rule has run. */
  finish(): void;
}

export type KernelSpec =
  /** `faultBase` is added to each of the program's faults. */
  | {
      readonly program: Float64Array;
      readonly fast: boolean;
      readonly faultBase: number;
      readonly host: KernelHost;
    }
  | { readonly visitor: FrameVisitor }
  /** Only for the core that has this C++ rule. With `list`, it is that term's condition. */
  | { readonly cpp: number; readonly list?: number };

/** See core/kernel/rule_spec.hpp for these two. */
export interface RuleSpec {
  readonly terms: readonly TermSpec[];
  readonly kernel: KernelSpec;
  readonly conditions: readonly { readonly list: number; readonly kernel: KernelSpec }[];
  readonly constraints: readonly ConstraintPlan[];
  readonly customCombine: boolean;
  readonly parentsFirst: FieldRef | undefined;
  readonly sortedBy: SortedBy | undefined;
  readonly parallel: boolean;
  readonly grain: number;
  readonly impure: boolean | undefined;
}

interface SetSpec {
  readonly members: readonly number[];
  readonly terms: readonly TermSpec[];
  readonly gate: KernelSpec | undefined;
}

/** One world's set-up. Components, resources, events, and rules with sets are numbered apart. */
export interface WorldHandle {
  /** The `world` of the plain exports. */
  address(): Address;
  addComponent(name: string, fields: readonly FieldSpec[], presentation: boolean): number;
  addResource(name: string, fields: readonly FieldSpec[], scope: number): number;
  addEvent(name: string, fields: readonly FieldSpec[], scope: number): number;
  /** See core/world.hpp for these two. `kind` is that of `DefinitionId`. */
  redefine(kind: number, number: number, fields: readonly FieldSpec[], awaited: boolean): number;
  endRedefining(keep: boolean): number;
  /** These two add to no list. What is `proposed` waits for `_precept_set_rules`. */
  addRule(name: string, spec: RuleSpec, proposed: boolean): number;
  addSet(name: string, spec: SetSpec, proposed: boolean): number;
  delete(): void;
}

export interface Core {
  readonly wasmMemory: WebAssembly.Memory;

  lastFailure(): Failure;
  kernelAbi(): KernelAbi;
  createWorld(
    seed: number,
    origin: number,
    threads: number,
    maxMemory: number,
    sender: number,
  ): WorldHandle | null;

  /** Replaces the request area with one of `length` doubles. A length of 0 cannot fail. */
  _precept_resize_request(world: Address, length: number): Address;

  _precept_tick(world: Address, dt: number): number;
  _precept_run(world: Address, rule: number): number;
  _precept_enable(world: Address, rule: number, enabled: boolean): number;
  _precept_enabled(world: Address, rule: number): number;
  /** Request: a list of rules and sets. */
  _precept_set_rules(world: Address): number;
  _precept_withdraw(world: Address): number;
  /**
   * Reply: a count, then for each place in the list its rule, its stage, whether it is enabled, the
   * obstacles to lanes and to threads, its kind of frame and of visit, whether it kept its matches,
   * a bit for each kind of index, the list of its sets, its fusion, and a count of claims, each a
   * cause, whether it alters, whether it uses and a list of keys; then a count of waits, each the
   * waiter, a rule, a cause and a definition. See core/kernel/report.hpp.
   */
  _precept_explain(world: Address): Address;
  /** Reply: the bytes, a count, then each rule with its runs, matches, evaluations and time. */
  _precept_stats(world: Address): Address;
  /**
   * Reply: the tick, its time and a count of threads; for each, how many spans it dropped and a
   * count of the rest, each a rule, a kind of work, a start and an end.
   */
  _precept_timeline(world: Address, records: boolean): Address;
  /** Reply: the high and the low 32 bits. */
  _precept_hash(world: Address): Address;

  /** Replaces the scratch area, which `maxMemory` does not limit. A size of 0 cannot fail. */
  _precept_resize_scratch(world: Address, size: number): Address;
  /**
   * Replaces what the scratch area holds with a save. Reply: its address and size. What it held is
   * the objects: for each, two 32-bit words with its handle and a length, and its text in UTF-16.
   */
  _precept_save(world: Address): Address;
  /**
   * These two reply in the same way. Each object that they list starts with four 32-bit words: its
   * definition's kind and number, its field and its handle. The first adds a word with its row. The
   * second reads the save in the scratch area, and adds a word with a length, and a text in UTF-16.
   */
  _precept_objects(world: Address, leastSaving: number): Address;
  _precept_read_save(world: Address, maxBytes: number): Address;
  /** Installs what has been read since the scratch area was last replaced. */
  _precept_load(world: Address): number;
  /**
   * These turn the save in the scratch area into doubles, with the reply of `_precept_save`, and
   * back. The doubles are the members of `Save` in core/saves/tables.hpp, in order, with a count
   * before the items of every vector and string; a field's values are numbers, not bytes.
   */
  _precept_flatten_save(world: Address, onlyLocals: boolean): Address;
  _precept_unflatten_save(world: Address): number;
  _precept_checkpoint(world: Address): number;
  _precept_restore(world: Address, checkpoint: number, whole: boolean): number;
  _precept_pause_feeds(world: Address, paused: boolean): number;
  _precept_release(world: Address, checkpoint: number): number;

  /** Request: `length` UTF-16 code units. These two return a handle. */
  _precept_intern(world: Address, length: number): number;
  _precept_add_object(world: Address): number;
  /** A string's UTF-16 code units. */
  _precept_text(world: Address, handle: number): Address;
  _precept_text_length(world: Address, handle: number): number;
  _precept_pin(world: Address, handle: number, pinned: boolean): number;
  /** Returns how many were freed. They can be had by position until the next handle is made. */
  _precept_free_handles(world: Address): number;
  _precept_freed_handle(world: Address, position: number): number;

  /** Request: `length` numbers, which are the components and then all their fields. Returns the id. */
  _precept_spawn(world: Address, components: number, length: number): number;
  /** Fails if `count` more entities would pass the limit. */
  _precept_check_room(world: Address, count: number): number;
  /**
   * Request: the number of components, then each with two numbers per field: the offset of its
   * column or 0, and its constant. Offsets count doubles from the start of the request.
   */
  _precept_spawn_many(world: Address, count: number, idsOffset: number): number;
  /** The size of the memory, with what any thread has grown it by. */
  _precept_memory_bytes(): number;
  _precept_destroy(world: Address, id: number): number;
  _precept_alive(world: Address, id: number): number;

  /** Reply: the address of the byte that says it is watched, a row's size, each field's offset. */
  _precept_layout(world: Address, component: number): Address;
  /**
   * Reply: the addresses of the page's `lanes`, its `rows` and its slots' generations, which never
   * move. Returns 0 if the component has no member there.
   */
  _precept_page(world: Address, component: number, page: number): Address;
  _precept_has_resource(world: Address, resource: number): number;
  /** Reply: every field. Returns 0 if it is absent. */
  _precept_get_resource(world: Address, resource: number, fields: number): Address;
  /** Call after altering, in place, fields that name no entity. It cannot fail. */
  _precept_touch(world: Address, slot: number, component: number): void;
  /** Call after altering one of its buffers in place. It cannot fail. */
  _precept_touch_resource(world: Address, resource: number): void;

  /** Request: the ids. Reply: a packed list with the component's columns. */
  _precept_get_many(world: Address, component: number, count: number): Address;
  /** Request: the ids, then for each field the offset of its column, as in a bulk spawn, or 0. */
  _precept_set_many(world: Address, component: number, count: number): number;

  // These two take a resource with an id of 0.
  /** Request: `fields` of `FieldValue` in core/store/values.hpp. Returns 0 for a dead id, or 1. */
  _precept_set(world: Address, id: number, definition: number, fields: number): number;
  _precept_remove(world: Address, id: number, definition: number): number;

  /** Request: every field. */
  _precept_emit(world: Address, event: number, fields: number): number;
  /** Reply: the records of the last tick's rules, or with `inputs` those emitted since. */
  _precept_events(world: Address, event: number, inputs: boolean): Address;

  /** The request of these five is a filter. The last three reply with a packed list. */
  _precept_count(world: Address): number;
  _precept_matches(world: Address, id: number): number;
  _precept_entities(world: Address): Address;
  _precept_some_entities(world: Address, skipped: number, most: number): Address;
  _precept_columns(world: Address, component: number): Address;
  /**
   * Request: a filter. Reply: the slot from which to go on, or 0 at the end, and the packed list of
   * the matches in at most `mostBlocks` blocks. `first` is 0 or such a slot.
   */
  _precept_entities_from(world: Address, first: number, mostBlocks: number): Address;

  /**
   * Request: a filter, a count of keys, and each one's component, field and whether it descends.
   * Reply: a packed list, with the columns of `component` unless that is negative.
   */
  _precept_sorted(world: Address, component: number): Address;
  /** Request: a filter, a component and bounds. Reply: a packed list. */
  _precept_search(world: Address, nearestFirst: boolean): Address;

  /** Request: a list of fields. Reply: a packed list. */
  _precept_referrers(world: Address, id: number, component: number): Address;

  /** Request: a filter. Returns the subscription. */
  _precept_subscribe(world: Address): number;
  /** Reply: the packed lists of exits and of entries. Returns 0 if both are empty. */
  _precept_take_matches(world: Address, subscription: number): Address;
  _precept_unsubscribe(world: Address, subscription: number): number;

  /**
   * Request: lists of components, resources and events; 0, or a client's name, the component and
   * property that name owners, and a list of private components; then as many of these as `parts`
   * says: a filter, a region's component with its bounds, and its `always` filter. Returns the feed.
   */
  _precept_watch(world: Address, parts: number, encodes: boolean, forClients: boolean): number;
  /** Request: bounds. */
  _precept_move_region(world: Address, feed: number): number;
  /**
   * Reply, of at most `replyLength`: the tick and the packed list of destroyed entities; for each
   * resource whether it was removed, whether it changed, and if so every field; for each event its
   * records.
   */
  _precept_take(world: Address, feed: number, replyLength: number): Address;
  /**
   * For a buffer of the changed resource at `position` in the feed's last take. Reply: a count, the
   * address of that many indices, or 0 for all, and that of their values. They are in the scratch area.
   */
  _precept_buffer_changes(world: Address, feed: number, position: number, field: number): Address;
  /**
   * For the feed's last take. Reply: the packed list of introduced entities; for each component the
   * packed lists added, changed (both with columns), removed and renewed. `replyLength` made room.
   */
  _precept_batch_lists(world: Address, feed: number): Address;
  /** A take with no reply. Returns the count of records. */
  _precept_advance(world: Address, feed: number): number;
  _precept_close(world: Address, feed: number): number;

  /** Reply: the address and size of the last batch's bytes, or the state's. */
  _precept_encode(world: Address, feed: number, state: boolean): Address;
  /** Request: a count, and that many events with their fields of address. Reply: as above, or none. */
  _precept_encode_records(world: Address, feed: number, client: number, view: number): Address;
  _precept_change_server(world: Address): number;
  /** 1, or 0 if the world has held an entity. */
  _precept_set_origin(world: Address, origin: number): number;
  /** It cannot fail, and may be negative. */
  _precept_seed(world: Address): number;
  _precept_set_seed(world: Address, seed: number): number;
  /** Request: `size` bytes. Reply: the batch's tick, its number, and whether it is a whole state. */
  _precept_apply(world: Address, size: number, maxBytes: number): Address;
  /**
   * Request: a list of slots to destroy, one of ids to adopt, and a count of steps, each a type, an
   * entity, a definition, a count, and that many pairs of a field and its value. A buffer's value is
   * a count, that many indices unless it is the buffer's length, and that many elements.
   */
  _precept_patch(world: Address): number;
  /** The id that lives in the slot, or 0. It cannot fail, and an adopted one is negated. */
  _precept_occupant(world: Address, slot: number): number;

  /** The rest act for a `FrameVisitor`, on the match at `place` in the frame. */
  _precept_visit_entity(frame: Address, place: number, term: number): number;
  /** See `locate` in core/kernel/lookup.hpp. */
  _precept_visit_locate(frame: Address, term: number, id: number): Address;
  _precept_visit_key(frame: Address, place: number): number;
  _precept_visit_random(frame: Address, place: number, call: number): number;
  _precept_visit_commit(frame: Address, place: number): number;
  _precept_visit_issue(frame: Address, place: number, term: number, command: number): number;
  /** Returns the address of the record's values, after its header. */
  _precept_visit_record(frame: Address, place: number, term: number, index: number): Address;
}
