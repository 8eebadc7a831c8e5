/** From an engine's columns, one for each stored field, to those that a caller sees. */

import type { Boxed, DataPlan, FieldPlan } from '../define/plan.ts';
import { COLUMN_TYPES, decodeField, hasHandle } from '../define/values.ts';
import type { StoredColumn } from '../engines/interface/engine.ts';

/** An array field's column is flat, entity by entity. */
function interleave(field: FieldPlan, elements: readonly StoredColumn[]): ArrayLike<unknown> {
  const width = elements.length;
  const length = width * elements[0].length;
  const flat = hasHandle(field)
    ? new Array<unknown>(length)
    : new COLUMN_TYPES[field.storage](length);
  elements.forEach((column, element) => {
    for (let row = 0; row < column.length; row++) flat[row * width + element] = column[row];
  });
  return flat;
}

export function decodeColumns(
  { fields, properties }: DataPlan,
  stored: readonly StoredColumn[],
): Record<string, ArrayLike<unknown>> {
  const columns: Record<string, ArrayLike<unknown>> = {};
  for (const { name, first, length } of properties) {
    if (length !== undefined) {
      columns[name] = interleave(fields[first], stored.slice(first, first + length));
    } else if (fields[first].kind === 'object') {
      columns[name] = (stored[first] as readonly Boxed[]).map((boxed) => boxed.object);
    } else if (fields[first].kind === 'list') {
      columns[name] = (stored[first] as string[]).map((list) => decodeField(fields[first], list));
    } else {
      columns[name] = stored[first];
    }
  }
  return columns;
}
