import { toJsonNumber, fromJsonNumber } from '../define/json-numbers.ts';
import type { DataPlan, Elements, FieldPlan, Stored } from '../define/plan.ts';
import { decodeFields, encodeFields, tryEncodeHostField } from '../define/values.ts';
import type { Update } from '../engines/interface/engine.ts';
import type { CommandFields } from './command.ts';

/** Objects are left out. */
export function toJsonFields(plan: DataPlan, row: readonly Stored[]): CommandFields {
  const values = decodeFields(plan, row);
  const fields: Record<string, unknown> = {};
  for (const { name, first } of plan.properties) {
    if (plan.fields[first].kind === 'object') continue;
    const value = toJsonNumber(values[name]);
    const { indices } = row[first] as Elements;
    fields[name] = indices
      ? Object.fromEntries(Array.from(indices, (index, at) => [index, (value as unknown[])[at]]))
      : value;
  }
  return fields as CommandFields;
}

const encodeFromJson = (field: FieldPlan, value: unknown) =>
  tryEncodeHostField(field, field.kind === 'number' ? fromJsonNumber(value) : value);

export const fromJsonFields = (plan: DataPlan, fields: unknown): Update =>
  encodeFields(plan, fields, encodeFromJson);
