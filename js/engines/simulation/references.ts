import { mapList } from '../../define/containers.ts';
import { isEntityList, type DataPlan, type Stored } from '../../define/plan.ts';
import { isId } from '../../define/values.ts';
import type { Row, RowObserver } from '../interface/store.ts';
import { bySlot } from '../interface/ids.ts';
import { entityFields, namedBy, type Table } from './rows.ts';
import type { State } from './state.ts';

/** By pending id: the entity that has been spawned for it. */
export type Spawned = ReadonlyMap<number, number>;

/** A component's last value. */
export interface Removal {
  readonly id: number;
  row: Row;
}

interface ReverseIndex {
  readonly table: Table;
  readonly field: number;
  /** By each value that the field names: who has it there. */
  readonly holders: Map<number, Set<number>>;
}

/** A pending id becomes its entity's, or none. */
const resolveId = (value: number, spawned: Spawned) =>
  value < 0 ? (spawned.get(value) ?? 0) : value;

export function resolveRow({ fields }: DataPlan, row: Row, spawned: Spawned): Row {
  const listed = (value: number) => {
    const id = resolveId(value, spawned);
    return isId(id) ? id : undefined;
  };
  return row.map((value, at) => {
    const field = fields[at];
    if (field.kind === 'entity') return resolveId(value as number, spawned);
    return isEntityList(field) ? mapList(field, value, listed) : value;
  });
}

/** Who names whom: pending ids, cascades and nulling. Once settled, it can be rebuilt from rows. */
export class References {
  readonly #state: State;
  #indices: ReverseIndex[] = [];
  readonly #stopObserving = new Map<Table, () => void>();
  /** Since the last `settle`: who died, and what was stored that named nobody alive. */
  readonly #died = new Set<number>();
  readonly #doubtful = new Set<number>();
  #removals: { readonly table: Table; readonly removal: Removal }[] = [];

  constructor(state: State) {
    this.#state = state;
  }

  /** Call again once its rows have other fields, after `dropTable` before that. */
  addTable(table: Table): void {
    const indices = entityFields(table.plan).map((field) => ({ table, field, holders: new Map() }));
    if (indices.length === 0) return;
    for (const index of indices) this.#indices.push(index);
    const observer: RowObserver = (holder, before, after) => {
      for (const index of indices) {
        const [from, to] = [before, after].map((row) => row?.[index.field]);
        if (from !== to) this.#move(index, holder, from, to);
      }
    };
    for (const id of this.#state.members(table))
      observer(id, undefined, this.#state.read(id, table));
    this.#stopObserving.set(table, this.#state.store.observe(table.number, observer));
  }

  dropTable(table: Table): void {
    this.#stopObserving.get(table)?.();
    this.#indices = this.#indices.filter((index) => index.table !== table);
  }

  noteDeath(id: number): void {
    this.#died.add(id);
  }

  /** A removal may hold a pending id too. */
  noteRemoval(table: Table, removal: Removal): void {
    if (this.#doubtful.size > 0) this.#removals.push({ table, removal });
  }

  resolve(spawned: Spawned): void {
    for (const value of this.#doubtful) {
      if (value < 0) this.#replace(value, resolveId(value, spawned));
    }
    for (const { table, removal } of this.#removals) {
      removal.row = resolveRow(table.plan, removal.row, spawned);
    }
  }

  /** Destroys the cascading holders that have a dead id, then nulls what names nobody. */
  settle(): void {
    for (const value of this.#doubtful) {
      if (isId(value)) this.#died.add(value);
    }
    // The loop also reaches those who die in it.
    for (const target of this.#died) {
      // A patch may have brought it back.
      if (this.#state.entities.isAlive(target)) continue;
      for (const { table, field, holders } of this.#indices) {
        if (!table.plan.fields[field].cascade) continue;
        for (const holder of holders.get(target) ?? []) this.#state.destroy(holder);
      }
    }
    for (const value of [...this.#died, ...this.#doubtful]) {
      if (!this.#state.entities.isAlive(value)) this.#replace(value, 0);
    }
    this.#died.clear();
    this.#doubtful.clear();
    this.#removals = [];
  }

  referrers(target: number, table: Table, fields: readonly number[]): number[] {
    const found = this.#indices
      .filter((index) => index.table === table && fields.includes(index.field))
      .flatMap((index) => [...(index.holders.get(target) ?? [])]);
    return [...new Set(found)].sort(bySlot);
  }

  #move(index: ReverseIndex, holder: number, from?: Stored, to?: Stored): void {
    const { holders } = index;
    const field = index.table.plan.fields[index.field];
    const named = new Set(namedBy(field, to));
    for (const target of namedBy(field, from)) {
      const former = named.has(target) ? undefined : holders.get(target);
      former?.delete(holder);
      if (former?.size === 0) holders.delete(target);
    }
    for (const target of named) {
      holders.set(target, (holders.get(target) ?? new Set<number>()).add(holder));
      if (!this.#state.entities.isAlive(target)) this.#doubtful.add(target);
    }
  }

  /** In a list, a replacement of 0 leaves the value out. */
  #replace(value: number, replacement: number): void {
    for (const { table, field, holders } of this.#indices) {
      for (const holder of holders.get(value) ?? []) {
        const update: Stored[] = [];
        const plan = table.plan.fields[field];
        const replace = (id: number) => ([value].includes(id) ? replacement || undefined : id);
        const row = this.#state.read(holder, table) as Row;
        update[field] = isEntityList(plan) ? mapList(plan, row[field], replace) : replacement;
        this.#state.set(holder, table, update);
      }
    }
  }
}
