/** A simulation's state as tables, for saves and checkpoints. Rows are shared, not copied. */

import {
  defaultsOf,
  isAwaited,
  isPresentation,
  type Boxed,
  type DataPlan,
} from '../../define/plan.ts';
import { isId } from '../../define/values.ts';
import { joinSeed, savedTable, splitSeed, type SavedTable } from '../interface/tables.ts';
import { ALL_ENTITIES, NO_ENTITY } from '../interface/engine.ts';
import type { Row } from '../interface/store.ts';
import { ANY_MIX, Entities } from './entities.ts';
import { entityFields, isAtDefaults, type Table } from './rows.ts';
import type { Schedule } from './schedule.ts';
import type { State } from './state.ts';

const byName = <Item extends { readonly plan: DataPlan }>(items: readonly Item[]) =>
  [...items].sort((a, b) => (a.plan.name < b.plan.name ? -1 : 1));

/** Whether the row has an object that a save would hold. */
const holdsObject = ({ fields }: DataPlan, row: Row = []) =>
  row.some(
    (value, at) =>
      fields[at].kind === 'object' &&
      fields[at].saving !== 'transient' &&
      (value as Boxed).object !== undefined,
  );

/**
 * For a `checkpoint` it also has the presentation components, the locals at their defaults, and each
 * event's place in its log.
 */
export function exportTables(state: State, schedule: Schedule, checkpoint: boolean): SavedTable[] {
  const { entities } = state;
  const [components, resources] = ['component', 'resource'].map((kind) =>
    byName(
      state.tables.filter(
        ({ plan }) => plan.kind === kind && (checkpoint || !isPresentation(plan)),
      ),
    ),
  );
  const values = (kind: SavedTable['kind'], table: Table, numbers: number[] = []) => {
    const ids = state.members(table);
    const rows = ids.map((id) => state.read(id, table) as Row);
    return savedTable(kind, table.plan.name, numbers, ids, table.plan, rows);
  };
  const hasRows = ({ ids }: SavedTable) => ids.length > 0;

  return [
    savedTable('world', '', [...splitSeed(schedule.seed), ...entities.extent]),
    ...entities.tables(),
    ...[{ plan: { name: '' }, number: ANY_MIX }, ...components]
      .map(({ plan, number }) => savedTable('family', plan.name, entities.blocksOf(number)))
      .filter(({ numbers }) => numbers.length > 0),
    ...components.map((table) => values('component', table)).filter(hasRows),
    ...resources.flatMap((table) => {
      const row = state.read(NO_ENTITY, table);
      const atDefaults = isAtDefaults(table.plan, row) && !holdsObject(table.plan, row);
      if (table.plan.purpose.scope !== 'local') return values('resource', table, [+atDefaults]);
      return row && (checkpoint || !atDefaults) ? values('local', table) : [];
    }),
    ...byName(state.logs)
      .map(({ plan, lastTick, inputs, end }) => {
        const rows = [...lastTick, ...inputs];
        const numbers = checkpoint ? [lastTick.length, end] : [lastTick.length];
        return savedTable(
          'event',
          plan.name,
          numbers,
          rows.map(() => NO_ENTITY),
          plan,
          rows,
        );
      })
      .filter((table) => checkpoint || hasRows(table)),
    ...components
      .map((table) => {
        const removals = schedule.removalsOf(table);
        const [ids, rows] = [removals.map(({ id }) => id), removals.map(({ row }) => row)];
        return savedTable('removals', table.plan.name, [], ids, table.plan, rows);
      })
      .filter(hasRows),
    ...schedule.tables(),
  ];
}

/** Tells which of a checkpoint's entities are those alive now. A save has none, so its entities are all new. */
export interface Lineage {
  readonly era: number;
  readonly births: State['births'];
}

/**
 * Gives the store only the commands that make the difference. If it throws, it has given none.
 * For `whole`, see `EngineCheckpoint`.
 */
export function importTables(
  state: State,
  schedule: Schedule,
  tables: readonly SavedTable[],
  lineage: Lineage | undefined,
  whole: boolean,
): void {
  const ofKind = (...kinds: SavedTable['kind'][]) =>
    tables.filter(({ kind }) => kinds.includes(kind));
  const wanted = new Entities(state.entities.origin);
  const named = (name: string) => state.named(name) as Table;
  // A save may be from before a component was marked as presentation.
  const isStray = ({ kind, name }: SavedTable) =>
    kind === 'family' && name !== '' && isPresentation(named(name).plan);
  wanted.read(
    tables.filter((table) => !isStray(table)),
    (name) => named(name).number,
  );

  for (const id of state.query(ALL_ENTITIES).entities()) {
    if (state.births.get(id) !== lineage?.births.get(id)) state.destroy(id);
  }
  const survivors = new Set(state.births.keys());
  state.entities = wanted;
  if (lineage) state.era = lineage.era;
  else state.beginEra();
  for (const entity of ofKind('living')[0].ids) {
    if (!state.births.has(entity)) state.create(entity, lineage?.births.get(entity));
  }

  const saved = new Map(
    ofKind('component', 'resource', 'local').map((each) => [
      state.table(each.shape as DataPlan),
      each,
    ]),
  );
  for (const table of state.tables) {
    const absent = table.plan.kind === 'resource' && !isAwaited(table.plan) ? [NO_ENTITY] : [];
    const { ids, rows } = saved.get(table) ?? { ids: absent, rows: [defaultsOf(table.plan)] };
    const kept = new Set(ids);
    const isSpared = (id: number) => !whole && isPresentation(table.plan) && survivors.has(id);
    for (const id of state.members(table))
      if (!kept.has(id) && !isSpared(id)) state.remove(id, table);
    const references = entityFields(table.plan);
    ids.forEach((id, index) => {
      if (isSpared(id)) return;
      const row = [...rows[index]];
      for (const field of references) {
        if (typeof row[field] === 'number' && !isId(row[field])) row[field] = 0;
      }
      state.set(id, table, row);
    });
  }

  for (const log of state.logs) {
    const event = ofKind('event').find(({ name }) => name === log.plan.name);
    log.replace(event?.rows ?? [], event?.numbers[0] ?? 0, event?.numbers.at(1));
  }
  schedule.rewind(joinSeed(ofKind('world')[0].numbers), tables);
  // An edit may have left fields that name the dead.
  state.references.settle();
}
