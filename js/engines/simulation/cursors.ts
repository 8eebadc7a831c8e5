/** What has happened since a rule last ran. */

import { isPresentation, type DataPlan, type TermPlan } from '../../define/plan.ts';
import { CURSOR_KINDS, savedTable, type SavedTable } from '../interface/tables.ts';
import { NO_ENTITY } from '../interface/engine.ts';
import type { Row } from '../interface/store.ts';
import { MAX_AWAITED_BACKLOG } from '../../generated/constants.ts';
import { Digest } from './digest.ts';
import { bySlot } from '../interface/ids.ts';
import type { EventLog } from './event-log.ts';
import type { Removal } from './references.ts';
import { isAtDefaults, limitBacklog, type RowRewriter, type Table } from './rows.ts';
import { addBlocks, addRow, fingerprint } from './state-hash.ts';
import type { State } from './state.ts';

/**
 * The present rows that were added, or with `updates` also changed. At first that is all. For a
 * resource, being added or removed counts as an update.
 */
class ChangeCursor {
  readonly pending: Set<number>;
  readonly close: () => void;
  /** Set while its own rule writes. */
  ignoresUpdates = false;

  constructor(state: State, table: Table, updates: boolean) {
    const isResource = table.plan.kind === 'resource';
    this.pending = new Set(isResource ? [NO_ENTITY] : state.members(table));
    this.close = state.store.observe(table.number, (entity, before, after) => {
      if (isResource || (before && after)) {
        if (updates && !this.ignoresUpdates && !state.isConverting) this.pending.add(entity);
      } else if (after) {
        this.pending.add(entity);
      } else {
        this.pending.delete(entity);
      }
    });
  }

  advance(): void {
    this.pending.clear();
  }

  hash(): bigint {
    if (this.pending.has(NO_ENTITY)) return 1n;
    return addBlocks(new Digest(), [...this.pending].sort(bySlot)).value;
  }
}

class RemovalCursor {
  /** Oldest first. */
  pending: Removal[] = [];
  readonly close: () => void;
  /** Set when removals are dropped, until its rule has been told. */
  overflowed = false;
  /** Whether its rule is yet to come. */
  isAwaited = false;
  /** Whether its rule has run since the last tick ended. */
  keepingUp = false;
  readonly #table: Table;

  constructor(state: State, table: Table) {
    this.#table = table;
    const rewriter: RowRewriter = (replace) => {
      this.pending = this.pending.map(({ id, row }) => ({ id, row: replace(row) }));
    };
    table.rewriters.add(rewriter);
    const stop = state.store.observe(table.number, (id, before, after) => {
      if (after !== undefined) return;
      const removal = { id, row: before as Row };
      this.pending.push(removal);
      state.references.noteRemoval(table, removal);
    });
    this.close = () => {
      stop();
      table.rewriters.delete(rewriter);
    };
  }

  /** By slot, then oldest first. */
  unread(): Removal[] {
    return [...this.pending].sort((a, b) => bySlot(a.id, b.id));
  }

  advance(): void {
    this.pending = [];
    this.keepingUp = true;
  }

  endTick(): void {
    if (this.isAwaited && (this.overflowed || this.pending.length > MAX_AWAITED_BACKLOG)) {
      this.pending = [];
      this.overflowed = true;
    }
    // A removal has an id too.
    const width = 1 + this.#table.plan.fields.length;
    if (!this.keepingUp && limitBacklog(this.pending, width)) this.overflowed = true;
    this.keepingUp = false;
  }

  hash(): bigint {
    const digest = new Digest();
    for (const { id, row } of this.unread()) addRow(digest.add(id), row);
    return digest.value;
  }
}

class EventCursor {
  position: number;
  /** Set when it advances past records that were dropped, until its rule has been told. */
  overflowed = false;
  readonly #log: EventLog;

  constructor(log: EventLog) {
    this.#log = log;
    this.position = log.droppedEnd;
  }

  unread(): Row[] {
    return this.#log.since(this.position);
  }

  advance(): void {
    this.overflowed ||= this.position < this.#log.droppedEnd;
    this.position = this.#log.end;
  }

  hash(): bigint {
    return BigInt(this.unread().length);
  }
}

type Cursor = ChangeCursor | RemovalCursor | EventCursor;
/** In the order in which the core numbers them for the hash. */
const KINDS = ['added', 'changed', 'removed', 'event'] as const;
type CursorKind = (typeof KINDS)[number];

interface Wanted {
  readonly kind: CursorKind;
  readonly data: DataPlan;
  /** For `changed`: whether the term also needs the `added` cursor, to leave out what that has. */
  readonly exceptAdded?: boolean;
}

interface Held extends Wanted {
  readonly cursor: Cursor;
}

export function wantedBy(term: TermPlan): Wanted | undefined {
  if (term.subject === 'data') {
    const { since, data } = term;
    if (since === 'updated') return { kind: 'changed', data, exceptAdded: true };
    return since && { kind: since, data };
  }
  if (term.subject !== 'event' && term.subject !== 'removed') return undefined;
  return { kind: term.subject, data: term.data };
}

/** The cursor that a save's table describes, if the world has its definition. */
export function wantedByTable(state: State, table: SavedTable): Wanted | undefined {
  const kind = KINDS[CURSOR_KINDS.indexOf(table.kind as 'added')];
  const data = state.named(table.name)?.plan;
  if (data && isPresentation(data)) return undefined;
  const fits = data?.kind === (kind === 'event' ? kind : 'component');
  return fits || (kind === 'changed' && data?.kind === 'resource') ? { kind, data } : undefined;
}

function openCursor(state: State, kind: CursorKind, data: DataPlan): Cursor {
  if (kind === 'event') return new EventCursor(state.log(data));
  if (kind === 'removed') return new RemovalCursor(state, state.table(data));
  return new ChangeCursor(state, state.table(data), kind === 'changed');
}

/** One rule's cursors. Terms of one kind and definition share theirs. */
export class Cursors {
  readonly #state: State;
  readonly #byName = new Map<string, Held>();
  readonly #byTerm: (Cursor | undefined)[] = [];
  /** By term: the cursor of what it leaves out. */
  readonly #leftOut: (ChangeCursor | undefined)[] = [];

  /** Takes over those of `former` that it has a use for. */
  constructor(
    state: State,
    byTerm: readonly (Wanted | undefined)[],
    former: Cursors | undefined,
    isAwaited = false,
  ) {
    const spare = former ? former.#byName : new Map<string, Held>();
    this.#state = state;
    const hold = (wanted: Wanted) => {
      const name = `${wanted.kind} ${wanted.data.name}`;
      const known = this.#byName.get(name) ?? spare.get(name);
      const cursor = known?.cursor ?? openCursor(state, wanted.kind, wanted.data);
      if (cursor instanceof RemovalCursor) cursor.isAwaited = isAwaited;
      spare.delete(name);
      this.#byName.set(name, { ...wanted, cursor });
      return cursor;
    };
    for (const [term, wanted] of byTerm.entries()) {
      this.#byTerm[term] = wanted && hold(wanted);
      if (!wanted?.exceptAdded) continue;
      this.#leftOut[term] = hold({ kind: 'added', data: wanted.data }) as ChangeCursor;
    }
  }

  /** Whether an entity, or `NO_ENTITY` for a resource, meets the term's `since`. */
  admits(term: number, entity: number): boolean {
    if (this.#leftOut[term]?.pending.has(entity)) return false;
    const cursor = this.#byTerm[term];
    return !(cursor instanceof ChangeCursor) || cursor.pending.has(entity);
  }

  removals(term: number): Removal[] {
    return (this.#byTerm[term] as RemovalCursor).unread();
  }

  records(term: number): Row[] {
    return (this.#byTerm[term] as EventCursor).unread();
  }

  advance(): void {
    for (const { cursor } of this.#byName.values()) cursor.advance();
  }

  ignoreUpdates(ignore: boolean): void {
    for (const { cursor } of this.#byName.values()) {
      if (cursor instanceof ChangeCursor) cursor.ignoresUpdates = ignore;
    }
  }

  endTick(): void {
    for (const { cursor } of this.#byName.values()) {
      if (cursor instanceof RemovalCursor) cursor.endTick();
    }
  }

  /** The names of the definitions whose dropped records its rule has just run past. */
  overflows(): string[] {
    return [...this.#byName.values()].flatMap(({ data, cursor }) => {
      const hasRead =
        cursor instanceof RemovalCursor ? cursor.keepingUp : cursor instanceof EventCursor;
      return hasRead && 'overflowed' in cursor && cursor.overflowed ? data.name : [];
    });
  }

  forgetOverflows(names: readonly string[]): void {
    for (const { data, cursor } of this.#byName.values()) {
      if ('overflowed' in cursor && names.includes(data.name)) cursor.overflowed = false;
    }
  }

  /** Leaves nothing pending on those of the named resources that have their defaults. */
  catchUp(resources: readonly string[]): void {
    for (const { data, cursor } of this.#byName.values()) {
      if (data.kind !== 'resource' || !resources.includes(data.name)) continue;
      const table = this.#state.table(data);
      if (isAtDefaults(table.plan, this.#state.read(NO_ENTITY, table))) cursor.advance();
    }
  }

  removalsOf({ plan }: Table): Removal[] {
    return (
      (this.#byName.get(`removed ${plan.name}`)?.cursor as RemovalCursor | undefined)?.pending ?? []
    );
  }

  tables(): SavedTable[] {
    return [...this.#byName.values()].map(({ kind, data, cursor }) => {
      const head = [CURSOR_KINDS[KINDS.indexOf(kind)], data.name] as const;
      return cursor instanceof ChangeCursor
        ? savedTable(...head, [], [...cursor.pending].sort(bySlot))
        : savedTable(...head, [
            cursor.unread().length,
            ...(cursor instanceof RemovalCursor && cursor.overflowed ? [1] : []),
          ]);
    });
  }

  /** After the data has been loaded. One that the rule's `own` tables lack is as if new. */
  rewind(own: readonly SavedTable[], all: readonly SavedTable[]): void {
    for (const { kind, data, cursor } of this.#byName.values()) {
      const find = (tables: readonly SavedTable[], wanted: string) =>
        tables.find((table) => table.kind === wanted && table.name === data.name);
      const saved = find(own, CURSOR_KINDS[KINDS.indexOf(kind)]);
      if (cursor instanceof EventCursor) {
        cursor.position = this.#state.log(data).end - (saved?.numbers[0] ?? Infinity);
        cursor.position = Math.max(cursor.position, 0);
        cursor.overflowed = false;
      } else if (cursor instanceof RemovalCursor) {
        const { ids = [], rows = [] } = find(all, 'removals') ?? {};
        const first = Math.max(0, ids.length - (saved?.numbers[0] ?? 0));
        cursor.pending = ids.map((id, index) => ({ id, row: rows[index] })).slice(first);
        cursor.overflowed = saved?.numbers[1] === 1;
        cursor.keepingUp = false;
      } else {
        const unseen = saved && new Set(saved.ids);
        cursor.advance();
        const table = this.#state.table(data);
        for (const id of data.kind === 'resource' ? [NO_ENTITY] : this.#state.members(table)) {
          if (unseen?.has(id) !== false) cursor.pending.add(id);
        }
      }
    }
  }

  /** One for each cursor that has anything pending. `rule` is the digest of the rule's name. */
  hashes(rule: bigint): bigint[] {
    return [...this.#byName.values()].flatMap(({ kind, data, cursor }) => {
      const pending = cursor.hash();
      if (pending === 0n) return [];
      return new Digest()
        .add(rule)
        .add(KINDS.indexOf(kind))
        .add(fingerprint(this.#state.storage(data).plan))
        .add(pending).value;
    });
  }

  close(): void {
    for (const { cursor } of this.#byName.values()) {
      if ('close' in cursor) cursor.close();
    }
  }
}
