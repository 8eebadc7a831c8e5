/** Gives definitions other fields or defaults, as core/rollback/redefinition.hpp does. */

import { defaultsOf, isAwaited, isLocal, type DataPlan } from '../../define/plan.ts';
import { convertValue, sourcesOf } from '../../define/versions.ts';
import { NO_ENTITY, type Redefinition } from '../interface/engine.ts';
import type { Row } from '../interface/store.ts';
import { PreceptError } from '../../errors.ts';
import type { Table } from './rows.ts';
import { fingerprint } from './state-hash.ts';
import { shapeOf, type State } from './state.ts';

type Replace = (row: Row) => Row;

function conversion(from: DataPlan, to: DataPlan): Replace {
  const sources = sourcesOf(from, to);
  return (row) =>
    to.fields.map((field, position) => {
      const source = sources[position];
      if (source === undefined) return field.initial;
      const value = convertValue(row[source], from.fields[source], field);
      if (value !== undefined || isLocal(to)) return value ?? field.initial;
      throw new PreceptError(
        'duplicate-name',
        `the new ${to.name}.${field.name.split('[')[0]} lacks an option that the world or one of ` +
          'its checkpoints still holds; load a save into a new world with a `migrate` that converts it',
      );
    });
}

/** Equal for two versions of a definition that a replica could not tell apart. */
export const versionKey = (plan: DataPlan) =>
  JSON.stringify([
    String(fingerprint(plan)),
    plan.fields.map(({ options, quantising }) => [options, quantising]),
  ]);

function replaceRows(state: State, table: Table, plan: DataPlan, replace: Replace): void {
  const { store, references } = state;
  const changesFields = versionKey(table.plan) !== versionKey(plan);
  const starts = isAwaited(table.plan) && !isAwaited(plan) && !state.read(NO_ENTITY, table);
  references.dropTable(table);
  table.plan = plan;
  store.redefine(table.number, shapeOf(plan));
  state.isConverting = true;
  for (const entity of changesFields ? state.members(table) : []) {
    const row = replace(state.read(entity, table) as Row);
    store.apply({ type: 'put', entity, table: table.number, row });
  }
  if (starts) state.set(NO_ENTITY, table, defaultsOf(plan));
  state.isConverting = false;
  references.addTable(table);
}

function swapVersions(state: State, plan: DataPlan, replace: Replace): void {
  const storage = state.storage(plan);
  for (const rewriter of storage.rewriters) rewriter(replace);
  if ('number' in storage) replaceRows(state, storage, plan, replace);
  else storage.plan = plan;
}

/** See `Engine.redefine`. */
export function redefine(state: State, changes: readonly Redefinition[], work: () => void): void {
  // Whatever can be refused comes first.
  const staged = changes.map(({ from, to }) => {
    const storage = state.storage(from);
    const convert = conversion(from, to);
    const converted = new Map<Row, Row>();
    const note = (row: Row) => (converted.set(row, convert(row)), row);
    for (const rewriter of storage.rewriters) rewriter(note);
    if ('number' in storage)
      for (const id of state.members(storage)) note(state.read(id, storage) as Row);
    return { from, to, converted };
  });
  for (const { from, to, converted } of staged) {
    state.define(to, from);
    swapVersions(state, to, (row) => converted.get(row) ?? row);
  }
  try {
    work();
  } catch (error) {
    for (const { from, converted } of staged) {
      const originals = new Map([...converted].map(([before, after]) => [after, before]));
      swapVersions(state, from, (row) => originals.get(row) ?? row);
    }
    throw error;
  }
}
