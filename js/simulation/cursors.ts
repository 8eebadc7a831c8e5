/** What has happened since a rule last ran. */

import type { DataPlan, RulePlan, TermPlan } from '../define/plan.ts';
import { NO_ENTITY } from '../world/engine.ts';
import type { Row } from '../world/store.ts';
import { Digest } from './digest.ts';
import { bySlot } from './entities.ts';
import type { EventLog } from './event-log.ts';
import type { Removal } from './references.ts';
import { limitBacklog, type Table } from './rows.ts';
import { addBlocks, addRow, fingerprint } from './state-hash.ts';
import type { State } from './state.ts';

/** The present rows that were added, or with `updates` also changed. At first that is all. */
class ChangeCursor {
  readonly pending: Set<number>;
  readonly close: () => void;
  /** Set while its own rule writes. */
  ignoresUpdates = false;

  constructor(state: State, table: Table, updates: boolean) {
    this.pending = new Set(state.holders(table));
    this.close = state.store.observe(table.number, (entity, before, after) => {
      if (after === undefined) this.pending.delete(entity);
      else if (before === undefined || (updates && !this.ignoresUpdates)) this.pending.add(entity);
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
  #keepingUp = false;

  constructor(state: State, table: Table) {
    this.close = state.store.observe(table.number, (id, before, after) => {
      if (after !== undefined) return;
      const removal = { id, row: before as Row };
      this.pending.push(removal);
      state.references.noteRemoval(table, removal);
    });
  }

  /** By slot, then oldest first. */
  unread(): Removal[] {
    return [...this.pending].sort((a, b) => bySlot(a.id, b.id));
  }

  advance(): void {
    this.pending = [];
    this.#keepingUp = true;
  }

  endTick(): void {
    if (!this.#keepingUp) limitBacklog(this.pending);
    this.#keepingUp = false;
  }

  hash(): bigint {
    const digest = new Digest();
    for (const { id, row } of this.unread()) addRow(digest.add(id), row);
    return digest.value;
  }
}

class EventCursor {
  position = 0;
  readonly #log: EventLog;

  constructor(log: EventLog) {
    this.#log = log;
  }

  unread(): Row[] {
    return this.#log.since(this.position);
  }

  advance(): void {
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

interface Held {
  readonly kind: CursorKind;
  readonly data: DataPlan;
  readonly cursor: Cursor;
}

function wantedBy(term: TermPlan): { kind: CursorKind; data: DataPlan } | undefined {
  if (term.subject === 'data') return term.since && { kind: term.since, data: term.data };
  if (term.subject !== 'event' && term.subject !== 'removed') return undefined;
  return { kind: term.subject, data: term.data };
}

function openCursor(state: State, kind: CursorKind, data: DataPlan): Cursor {
  if (kind === 'event') return new EventCursor(state.log(data));
  if (kind === 'removed') return new RemovalCursor(state, state.table(data));
  return new ChangeCursor(state, state.table(data), kind === 'changed');
}

/** One rule's cursors. Terms of one kind and definition share theirs. */
export class Cursors {
  readonly #byName = new Map<string, Held>();
  readonly #byTerm: (Cursor | undefined)[];

  /** Takes over those of `former` that it has a use for. */
  constructor(state: State, plan: RulePlan, former: Cursors | undefined) {
    const spare = former ? former.#byName : new Map<string, Held>();
    this.#byTerm = plan.terms.map(wantedBy).map((wanted) => {
      if (wanted === undefined) return undefined;
      const name = `${wanted.kind} ${wanted.data.name}`;
      const known = this.#byName.get(name) ?? spare.get(name);
      const cursor = known?.cursor ?? openCursor(state, wanted.kind, wanted.data);
      spare.delete(name);
      this.#byName.set(name, { ...wanted, cursor });
      return cursor;
    });
  }

  /** Whether an entity, or `NO_ENTITY` for a resource, meets the term's `added` or `changed`. */
  admits(term: number, entity: number): boolean {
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

  /** One for each cursor that has anything pending. `rule` is the digest of the rule's name. */
  hashes(rule: bigint): bigint[] {
    return [...this.#byName.values()].flatMap(({ kind, data, cursor }) => {
      const pending = cursor.hash();
      if (pending === 0n) return [];
      return new Digest().add(rule).add(KINDS.indexOf(kind)).add(fingerprint(data)).add(pending)
        .value;
    });
  }

  close(): void {
    for (const { cursor } of this.#byName.values()) {
      if ('close' in cursor) cursor.close();
    }
  }
}
