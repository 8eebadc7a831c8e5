import { elementsOf } from '../../define/containers.ts';
import {
  isAwaited,
  isBuffer,
  isEntityList,
  type Boxed,
  type BufferPlan,
} from '../../define/plan.ts';
import type { DataPlan, Elements, FieldPlan, Stored } from '../../define/plan.ts';
import { COLUMN_TYPES } from '../../define/values.ts';
import type { Row } from '../interface/store.ts';
import { MAX_BACKLOG, MAX_BACKLOG_VALUES } from '../../generated/constants.ts';

/** A component or resource as the store holds it. */
export interface Table {
  readonly number: number;
  /** The version that its rows have. */
  plan: DataPlan;
  readonly rewriters: Set<RowRewriter>;
}

/** Lets a reload convert the rows that a cursor, feed or checkpoint holds outside the store. */
export type RowRewriter = (replace: (row: Row) => Row) => void;

/** Whether storing one over the other is no change. */
export function isSameValue(field: FieldPlan, a: Stored, b: Stored): boolean {
  if (Object.is(a, b)) return true;
  if (isBuffer(field)) return changedElements(field, a, b).values.length === 0;
  return field.kind === 'object' && Object.is((a as Boxed).object, (b as Boxed).object);
}

export function changedElements(field: BufferPlan, before: Stored, after: Stored): Elements {
  const [old, now] = [elementsOf(field, before), elementsOf(field, after)];
  const indices: number[] = [];
  for (let at = 0; at < now.length; at++) if (!Object.is(old[at], now[at])) indices.push(at);
  const values = new COLUMN_TYPES[field.element.storage](indices.map((at) => now[at]));
  return { indices: new Uint32Array(indices), values };
}

/** Whether a resource is as it starts, apart from its objects. */
export function isAtDefaults(plan: DataPlan, row: Row | undefined): boolean {
  if (row === undefined || isAwaited(plan)) return row === undefined && isAwaited(plan);
  return plan.fields.every(
    (field, at) => field.kind === 'object' || isSameValue(field, row[at], field.initial),
  );
}

/** The positions of the fields that hold an entity, or a list of them. */
export const entityFields = (plan: DataPlan): number[] =>
  plan.fields.flatMap((field, at) => (field.kind === 'entity' || isEntityList(field) ? at : []));

/** What one of those fields names. */
export function namedBy(field: FieldPlan, value: Stored | undefined): number[] {
  if (value === undefined || value === 0) return [];
  return isEntityList(field) ? [...elementsOf(field, value)] : [value as number];
}

/**
 * Returns whether it dropped any.
 *
 * @param width how many values a record has.
 */
export function limitBacklog(records: unknown[], width: number): boolean {
  const most = Math.min(MAX_BACKLOG, Math.floor(MAX_BACKLOG_VALUES / width));
  return records.splice(0, Math.max(0, records.length - most)).length > 0;
}
