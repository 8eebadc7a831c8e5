import { isBuffer, type DataPlan } from '../../define/plan.ts';
import { PreceptError } from '../../errors.ts';
import {
  NO_ENTITY,
  type BoundsPlan,
  type StoredBatch,
  type StoredFeed,
  type Watched,
  type WherePlan,
} from '../interface/engine.ts';
import type { Row } from '../interface/store.ts';
import { bySlot } from '../interface/ids.ts';
import { versionKey } from './redefinition.ts';
import type { EventLog } from './event-log.ts';
import { columnsOf } from './matches.ts';
import {
  changedElements,
  entityFields,
  namedBy,
  limitBacklog,
  type RowRewriter,
  type Table,
} from './rows.ts';
import type { State } from './state.ts';
import { View } from './view.ts';

/** One table's changes since the last take. Its sets hold only what is or was reported present. */
class TableChanges {
  readonly table: Table;
  readonly close: () => void;
  readonly #state: State;
  readonly #reported = new Set<number>();
  readonly #touched: Set<number>;
  /** Those that were reported and have lost the component since, if only for a while. */
  readonly #lost = new Set<number>();

  constructor(state: State, table: Table) {
    this.table = table;
    this.#state = state;
    this.#touched = new Set(state.members(table));
    this.close = state.store.observe(table.number, (entity, _before, after) => {
      if (after === undefined && this.#reported.has(entity)) this.#lost.add(entity);
      if (after !== undefined || this.#reported.has(entity)) this.#touched.add(entity);
      else this.#touched.delete(entity);
    });
  }

  /** `crossed` have come into the view or gone out of it. `gone` were reported under these ids. */
  take(
    view?: View,
    crossed: readonly number[] = [],
    gone: ReadonlySet<number> = new Set(),
  ): Record<'added' | 'changed' | 'removed' | 'renewed', number[]> {
    const lists: ReturnType<TableChanges['take']> = {
      added: [],
      changed: [],
      removed: [],
      renewed: [],
    };
    for (const entity of crossed) this.#touched.add(entity);
    for (const entity of [...this.#touched].sort(bySlot)) {
      if (gone.has(entity) && this.#reported.delete(entity)) lists.removed.push(entity);
      if (
        this.#state.read(entity, this.table) === undefined ||
        view?.inside.has(entity) === false
      ) {
        if (this.#reported.delete(entity)) lists.removed.push(entity);
      } else {
        lists[this.#reported.has(entity) ? 'changed' : 'added'].push(entity);
        this.#reported.add(entity);
      }
    }
    lists.renewed = lists.changed.filter((entity) => this.#lost.has(entity));
    this.#touched.clear();
    this.#lost.clear();
    return lists;
  }
}

/** It starts with the unexpired records, and then keeps all that are emitted. */
class EventChanges {
  readonly #log: EventLog;
  #unreported: Row[];
  #overflowed = false;
  readonly #rewriter: RowRewriter = (replace) => (this.#unreported = this.#unreported.map(replace));
  readonly #note = (record: Row) => {
    const records = this.#unreported;
    // Trimming moves every record, so it waits for a good many.
    if (records.push(record) % 2 ** 16 === 0) this.#limit();
  };
  readonly #rewind = (replaced: number, records: readonly Row[]) => {
    const reported = Math.max(0, replaced - this.#unreported.length);
    if (replaced > 0) this.#unreported.splice(-replaced);
    for (const record of records.slice(reported)) this.#note(record);
  };

  constructor(log: EventLog) {
    this.#log = log;
    this.#unreported = [...log.unexpired];
    log.rewriters.add(this.#rewriter);
    log.observers.add(this.#note);
    log.rewindObservers.add(this.#rewind);
  }

  /** Gives the event's name, once, if records have been dropped. */
  takeOverflow(): string[] {
    this.#limit();
    const names = this.#overflowed ? [this.#log.plan.name] : [];
    this.#overflowed = false;
    return names;
  }

  take(): readonly Row[] {
    const records = this.#unreported;
    this.#unreported = [];
    return records;
  }

  close(): void {
    this.#log.observers.delete(this.#note);
    this.#log.rewindObservers.delete(this.#rewind);
    this.#log.rewriters.delete(this.#rewriter);
  }

  #limit(): void {
    if (limitBacklog(this.#unreported, this.#log.plan.fields.length)) this.#overflowed = true;
  }
}

export class Feed implements StoredFeed {
  readonly #state: State;
  readonly #components: readonly TableChanges[];
  readonly #resources: readonly TableChanges[];
  readonly #events: readonly EventChanges[];
  readonly #view: View | undefined;
  /** During a take. */
  #introduced: number[] = [];
  /** By id: the births of those that have been introduced, and not reported as destroyed. */
  readonly #known = new Map<number, number | undefined>();
  /** Those of them that have died since the last take, if only for a while. */
  readonly #died = new Set<number>();
  /** Each resource as it was last reported. */
  readonly #reported = new Map<Table, { row: Row; version: string } | undefined>();
  #era: number;
  readonly #noteDeath = (id: number) => {
    if (this.#known.has(id)) this.#died.add(id);
  };

  constructor(state: State, watched: Watched, where: WherePlan | undefined) {
    const watch = (plan: DataPlan) => new TableChanges(state, state.table(plan));
    this.#state = state;
    this.#era = state.era;
    this.#view = where && new View(state, where);
    this.#components = watched.component.map(watch);
    this.#resources = watched.resource.map(watch);
    this.#events = watched.event.map((plan) => new EventChanges(state.log(plan)));
    state.deathObservers.add(this.#noteDeath);
  }

  take(): StoredBatch {
    const overflowed = this.#events.flatMap((changes) => changes.takeOverflow()).at(-1);
    if (overflowed !== undefined) {
      throw new PreceptError(
        'backlog-overflow',
        `the feed had not been taken for so long that its oldest records of ${overflowed} ` +
          'were dropped; take it again for the rest',
      );
    }
    const crossed = this.#view?.update();
    const { births, era } = this.#state;
    // A restore may have brought some back.
    const gone = new Set([...this.#died].filter((id) => births.get(id) !== this.#known.get(id)));
    const destroyed = Float64Array.from([...gone].sort(bySlot));
    this.#died.clear();
    this.#introduced = [];
    for (const id of gone) {
      this.#known.delete(id);
      // A field that has not changed may name the entity that now has the id.
      if (births.has(id) && era === this.#era) this.#introduceOne(id);
    }
    this.#era = era;
    return {
      tick: this.#state.time.tick,
      destroyed,
      components: this.#components.map((changes) => this.#takeComponent(changes, crossed, gone)),
      resources: this.#resources.map((changes) => this.#takeResource(changes)),
      events: this.#events.map((changes) => changes.take()),
      introduced: Float64Array.from(this.#introduced.sort(bySlot)),
    };
  }

  move(bounds: BoundsPlan): void {
    this.#view?.move(bounds);
  }

  close(): void {
    for (const changes of [...this.#components, ...this.#resources, ...this.#events]) {
      changes.close();
    }
    this.#state.deathObservers.delete(this.#noteDeath);
  }

  /** Introduces the members, and the entities that their rows name. */
  #introduce(table: Table, members: readonly number[]): void {
    const references = entityFields(table.plan);
    for (const member of members) {
      const row = this.#state.read(member, table) as Row;
      const named = references.flatMap((at) => namedBy(table.plan.fields[at], row[at]));
      for (const id of [member, ...named]) {
        if (id !== NO_ENTITY && !this.#known.has(id)) this.#introduceOne(id);
      }
    }
  }

  #introduceOne(id: number): void {
    this.#known.set(id, this.#state.births.get(id));
    this.#introduced.push(id);
  }

  #takeComponent(
    changes: TableChanges,
    crossed: readonly number[] | undefined,
    gone: ReadonlySet<number>,
  ): StoredBatch['components'][number] {
    const { added, changed, removed, renewed } = changes.take(this.#view, crossed, gone);
    this.#introduce(changes.table, [...added, ...changed]);
    const listOf = (ids: readonly number[]) => ({
      entities: Float64Array.from(ids),
      columns: columnsOf(this.#state, changes.table, ids),
    });
    return {
      added: listOf(added),
      changed: listOf(changed),
      removed: Float64Array.from(removed),
      renewed: Float64Array.from(renewed),
    };
  }

  #takeResource(changes: TableChanges): Row | null | undefined {
    const touched = Object.values(changes.take()).some((list) => list.length > 0);
    this.#introduce(changes.table, this.#state.members(changes.table));
    if (!touched) return undefined;
    const { table } = changes;
    const [row, last] = [this.#state.read(NO_ENTITY, table), this.#reported.get(table)];
    const version = versionKey(table.plan);
    this.#reported.set(table, row && { row, version });
    if (!row || last?.version !== version) return row ?? null;
    return table.plan.fields.map((field, at) =>
      isBuffer(field) ? changedElements(field, last.row[at], row[at]) : row[at],
    );
  }
}
