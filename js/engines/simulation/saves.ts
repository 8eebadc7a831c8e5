/** A simulation's saves and checkpoints, which are its tables with their objects dealt with. */

import type { Boxed, DataPlan, Stored } from '../../define/plan.ts';
import type { EngineCheckpoint } from '../interface/engine.ts';
import { FrozenObjects, objectOfText, textOfObject } from '../interface/objects.ts';
import type { HeldObject, ObjectPlace } from '../interface/objects.ts';
import type { SavedTable } from '../interface/tables.ts';
import type { RowRewriter } from './rows.ts';
import type { Schedule } from './schedule.ts';
import { exportTables, importTables } from './state-tables.ts';
import type { State } from './state.ts';

const hasObjects = ({ shape }: SavedTable) => shape.fields.some(({ kind }) => kind === 'object');

/** The tables' shapes are definitions. */
function mapObjects(
  tables: readonly SavedTable[],
  replace: (place: ObjectPlace, value: Stored) => Stored,
): SavedTable[] {
  return tables.map((table) => {
    if (!hasObjects(table)) return table;
    const data = table.shape as DataPlan;
    const rows = table.rows.map((row) =>
      data.fields.map((field, at) =>
        field.kind === 'object' ? replace({ data, field }, row[at]) : row[at],
      ),
    );
    return { ...table, rows };
  });
}

/** Those in fields with codecs. A component's removals follow its members. */
function objectsWithCodecs(tables: readonly SavedTable[]): HeldObject[] {
  const counts = new Map<object, number>();
  return tables.filter(hasObjects).flatMap(({ shape, rows }) => {
    const [data, first] = [shape as DataPlan, counts.get(shape) ?? 0];
    counts.set(shape, first + rows.length);
    return rows.flatMap((row, index) =>
      data.fields.flatMap((field, at) => {
        const boxed = row[at] as Boxed;
        const isHeld = field.codec !== undefined && boxed.object !== undefined;
        return isHeld ? { data, field, row: first + index, boxed } : [];
      }),
    );
  });
}

export function hashedObjects(state: State, schedule: Schedule): HeldObject[] {
  const storages = [...state.tables, ...state.logs];
  const hasCodecs = storages.some(({ plan }) => plan.fields.some(({ codec }) => codec));
  return hasCodecs ? objectsWithCodecs(exportTables(state, schedule, false)) : [];
}

export const save = (state: State, schedule: Schedule, objects: boolean): SavedTable[] =>
  mapObjects(exportTables(state, schedule, false), (place, value) =>
    objects && place.field.saving !== 'transient' ? textOfObject(place, value as Boxed) : '',
  );

export function load(state: State, schedule: Schedule, tables: readonly SavedTable[]): void {
  const made = mapObjects(tables, (place, text) => objectOfText(place, text as string));
  importTables(state, schedule, made, undefined, true);
}

export function checkpoint(state: State, schedule: Schedule): EngineCheckpoint {
  let tables = exportTables(state, schedule, true);
  let frozen = new FrozenObjects<unknown>();
  for (const held of objectsWithCodecs(tables)) frozen.add(held.boxed.object, held);
  const lineage = { era: state.era, births: new Map(state.births) };
  const current = (plan: DataPlan) => state.storage(plan).plan;

  const rewriters = tables.flatMap(({ shape }, index) => {
    if (!('kind' in shape)) return [];
    const storage = state.storage(shape as DataPlan);
    const rewriter: RowRewriter = (replace) => {
      tables[index] = { ...tables[index], rows: tables[index].rows.map(replace) };
    };
    storage.rewriters.add(rewriter);
    return { storage, rewriter };
  });
  return {
    restore(whole = false) {
      const objects = frozen.thaw(current);
      const converted = tables.map((table) =>
        'kind' in table.shape ? { ...table, shape: current(table.shape as DataPlan) } : table,
      );
      const remade = mapObjects(
        converted,
        ({ field }, value) => (field.codec && objects.get((value as Boxed).object)) ?? value,
      );
      importTables(state, schedule, remade, lineage, whole);
    },
    release() {
      for (const { storage, rewriter } of rewriters) storage.rewriters.delete(rewriter);
      [tables, frozen] = [[], new FrozenObjects()];
      lineage.births.clear();
    },
  };
}
