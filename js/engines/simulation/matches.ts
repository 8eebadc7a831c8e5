import type { DataPlan } from '../../define/plan.ts';
import { COLUMN_TYPES, hasHandle } from '../../define/values.ts';
import type { Filter, Matches, MatchTracker, SortKey, StoredColumn } from '../interface/engine.ts';
import type { ObservedQuery, Row } from '../interface/store.ts';
import type { Table } from './rows.ts';
import { sortedBy } from './sorting.ts';
import type { State } from './state.ts';
import { isWithin, squaredDistance } from './view.ts';

/** One for each field. Every entity has a row in the table. */
export function columnsOf(state: State, table: Table, ids: readonly number[]): StoredColumn[] {
  const rows = ids.map((id) => state.read(id, table) as Row);
  return table.plan.fields.map((field, position) => {
    const values = rows.map((row) => row[position]);
    return hasHandle(field) ? values : new COLUMN_TYPES[field.storage](values as number[]);
  });
}

/** By id, in slot order: the births of some entities. */
type Births = ReadonlyMap<number, number | undefined>;

const without = (some: Births, others: Births) =>
  [...some].flatMap(([id, birth]) => (others.get(id) === birth ? [] : id));

function track(state: State, query: ObservedQuery): MatchTracker {
  const look = (): Births => new Map(query.entities().map((id) => [id, state.births.get(id)]));
  let reported = look();
  return {
    take() {
      const before = reported;
      reported = look();
      return { exited: without(before, reported), entered: without(reported, before) };
    },
    close() {
      reported = new Map();
    },
  };
}

export function matchesOf(state: State, filter: Filter): Matches {
  const query = state.query(filter);
  const rowOf = (id: number, component: DataPlan) => state.read(id, state.table(component)) as Row;
  const sorted = (keys: readonly SortKey[]) =>
    keys.reduce(
      (ids, { component, field, descending }) =>
        sortedBy(ids, (id) => rowOf(id, component)[field] as number, descending),
      query.entities(),
    );
  return {
    count: () => query.entities().length,
    includes: (id) => query.includes(id),
    entities: () => Float64Array.from(query.entities()),
    someEntities: (skipped, most) =>
      Float64Array.from(query.entities().slice(skipped, skipped + most)),
    chunks: () => [query.entities()],
    columns: (component) => columnsOf(state, state.table(component), query.entities()),
    sortedEntities: (keys) => Float64Array.from(sorted(keys)),
    sortedColumns: (keys, component) => columnsOf(state, state.table(component), sorted(keys)),
    search(component, bounds, nearestFirst) {
      const placed = state.query({ ...filter, required: [...filter.required, component] });
      const ids = placed.entities().filter((id) => isWithin(bounds, rowOf(id, component)));
      const keyOf = (id: number) => squaredDistance(bounds, rowOf(id, component));
      return Float64Array.from(nearestFirst ? sortedBy(ids, keyOf) : ids);
    },
    track: () => track(state, query),
  };
}
