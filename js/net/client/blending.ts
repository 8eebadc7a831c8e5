/** The arithmetic of drawing a component between two of its states. */

import { describe, describeChoices } from '../../define/describe.ts';
import type { DataPlan, FieldPlan } from '../../define/plan.ts';
import { isRecord } from '../../define/values.ts';
import { slotOf } from '../../engines/interface/ids.ts';
import { badArgument, refusal } from '../../world/arguments.ts';
import type { EntityColumns } from '../../world/batch.ts';

export type Floats = Float32Array | Float64Array;

/** A field that is blended, with `width` values for each entity. */
export interface Track {
  readonly name: string;
  readonly width: number;
  /** For an angle: the size of a full turn. */
  readonly turn: number | undefined;
}

/** How some entities' values differ from an earlier state. It is 0 for those that were not there. */
export interface Motion {
  /** By track. */
  readonly changes: readonly Float64Array[];
  /** By entity: its greatest change, apart from angles. */
  readonly sizes: Float64Array;
}

const isFloat = ({ kind, storage }: FieldPlan) => kind === 'number' && storage[0] === 'f';

/** The `f32` and `f64` fields, with the option `angles` checked. */
export function tracksOf(call: string, plan: DataPlan, angles: unknown = {}): Track[] {
  const floats = plan.properties.filter(({ first }) => isFloat(plan.fields[first]));
  const names = floats.map(({ name }) => name);
  if (!isRecord(angles)) {
    throw badArgument(call, 'an object such as { heading: 360 } as `angles`', angles);
  }
  for (const [name, turn] of Object.entries(angles)) {
    if (!names.includes(name)) {
      throw refusal(call)(
        `has ${describe(name)} in \`angles\`, but the f32 and f64 fields of ${plan.name} are ` +
          describeChoices(names),
      );
    }
    if (typeof turn !== 'number' || !(turn > 0 && turn < Infinity)) {
      throw badArgument(call, `the size of a full turn as \`angles.${name}\``, turn);
    }
  }
  return floats.map(({ name, length }) => ({
    name,
    width: length ?? 1,
    turn: angles[name] as number | undefined,
  }));
}

/** For each of `now`, its row in `before`, or -1. It is quickest if both are in slot order. */
export function rowsIn(before: Float64Array, now: Float64Array): Int32Array {
  const rows = new Int32Array(now.length);
  const passed = new Map<number, number>();
  const unfound: number[] = [];
  let at = 0;
  for (let row = 0; row < now.length; row++) {
    const id = now[row];
    while (at < before.length && before[at] !== id && slotOf(before[at]) <= slotOf(id)) {
      passed.set(before[at], at++);
    }
    if (before[at] === id) rows[row] = at++;
    else unfound.push(row);
  }
  while (unfound.length > 0 && at < before.length) passed.set(before[at], at++);
  for (const row of unfound) rows[row] = passed.get(now[row]) ?? -1;
  return rows;
}

/** @param rows for each entity of `now`, its row in `before`. */
export function motionBetween(
  tracks: readonly Track[],
  before: EntityColumns,
  now: EntityColumns,
  rows: Int32Array,
): Motion {
  const sizes = new Float64Array(rows.length);
  const changes = tracks.map(({ name, width, turn }) => {
    const [from, to] = [before.fields[name], now.fields[name]] as Floats[];
    const column = new Float64Array(to.length);
    for (let row = 0; row < rows.length; row++) {
      for (let k = 0; k < width && rows[row] >= 0; k++) {
        let change = to[row * width + k] - from[rows[row] * width + k];
        if (!Number.isFinite(change)) continue;
        if (turn === undefined) sizes[row] = Math.max(sizes[row], Math.abs(change));
        else change -= turn * Math.round(change / turn);
        column[row * width + k] = change;
      }
    }
    return column;
  });
  return { changes, sizes };
}

/** Zeroes the changes of the entities that have gone further than `snap`, so that they jump. */
export function dropJumps(tracks: readonly Track[], { changes, sizes }: Motion, snap: number) {
  for (let row = 0; row < sizes.length; row++) {
    if (sizes[row] <= snap) continue;
    tracks.forEach(({ width }, track) => changes[track].fill(0, row * width, (row + 1) * width));
  }
}

/** `values` plus a share of `changes`, in `reused` if that has their length. */
export function blend(values: Floats, changes: Float64Array, share: number, reused?: Floats) {
  const blended = reused?.length === values.length ? reused : values.slice();
  for (let i = 0; i < values.length; i++) blended[i] = values[i] + changes[i] * share;
  return blended;
}

/** The rows from `start` up to `end` of one state. */
export interface RowRange {
  readonly state: EntityColumns;
  readonly start: number;
  end: number;
}

/** The rows of the entities that pass. The first range may be empty, so that there is always one. */
export function rangesWhere(state: EntityColumns, passes: (id: number) => boolean): RowRange[] {
  const { entities } = state;
  let range = { state, start: 0, end: 0 };
  const ranges = [range];
  for (let row = 0; row < entities.length; row++) {
    if (!passes(entities[row])) continue;
    if (range.end === row) range.end++;
    else ranges.push((range = { state, start: row, end: row + 1 }));
  }
  return ranges;
}

/** New columns that have these ranges, one after another. */
export function gather(plan: DataPlan, ranges: readonly RowRange[]): EntityColumns {
  const count = ranges.reduce((sum, { start, end }) => sum + end - start, 0);
  const column = (of: (state: EntityColumns) => unknown, width: number): unknown => {
    const first = of(ranges[0].state);
    if (Array.isArray(first)) {
      return ranges.flatMap(({ state, start, end }) =>
        (of(state) as unknown[]).slice(start * width, end * width),
      );
    }
    const gathered = new ((first as Floats).constructor as typeof Float64Array)(count * width);
    let at = 0;
    for (const { state, start, end } of ranges) {
      gathered.set((of(state) as Floats).subarray(start * width, end * width), at);
      at += (end - start) * width;
    }
    return gathered;
  };
  const fields = plan.properties.map(({ name, length }): [string, unknown] => [
    name,
    column((state) => state.fields[name], length ?? 1),
  ]);
  return {
    entities: column((state) => state.entities, 1) as Float64Array,
    fields: Object.fromEntries(fields),
  };
}
