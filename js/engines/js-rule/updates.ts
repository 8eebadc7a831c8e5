/** Checks the fields that a JS rule returned, and turns them into stored values. */

import { updatedBuffer } from '../../define/containers.ts';
import { isBuffer } from '../../define/plan.ts';
import type {
  ArchetypePlan,
  DataPlan,
  FieldPlan,
  PropertyPlan,
  Stored,
} from '../../define/plan.ts';
import { isFresh, resolveFresh } from '../../define/fresh.ts';
import { isRecord, tryEncodeField, tryEncodeProperty } from '../../define/values.ts';
import type { Update } from '../interface/engine.ts';
import { badCommand, unknownName, VisitError } from '../interface/visit-error.ts';

export const isNoCommand = (value: unknown): value is undefined | false =>
  value === undefined || value === false;

// These two are apart because a closure would cost `encodeUpdate` an allocation for each field.

function checkFieldName({ name, properties }: DataPlan, key: string, path: string): void {
  if (properties.some((property) => property.name === key)) return;
  const names = properties.map((property) => property.name);
  throw unknownName(`${path}.${key}`, name, 'field', names);
}

function encodeProperty(
  data: DataPlan,
  property: PropertyPlan,
  value: unknown,
  update: (Stored | undefined)[],
  path: string,
): void {
  const problem = tryEncodeProperty(data, property, value, (field, stored) => {
    update[field] = stored;
  });
  if (problem === undefined) return;
  throw new VisitError(`returned a bad value: \`${path}.${problem.replace(' ', '` ')}`);
}

/** @param path where `fields` stands in the rule's result. */
export function encodeUpdate(data: DataPlan, fields: unknown, path: string): Update {
  if (!isRecord(fields)) throw badCommand(fields, path, 'a plain object of fields, or null');
  const { properties } = data;
  let position = 0;
  for (const key in fields) {
    // Fields usually come in their declared order, which spares the search.
    if (key !== properties[position++]?.name) checkFieldName(data, key, path);
  }

  const update = new Array<Stored | undefined>(data.fields.length);
  for (const property of properties) {
    const { name, first, length } = property;
    const value = fields[name];
    if (value === undefined) continue;
    if (length === undefined) {
      update[first] = tryEncodeField(data.fields[first] as FieldPlan, value);
      if (update[first] !== undefined) continue;
    }
    encodeProperty(data, property, value, update, path);
  }
  return update;
}

/** Every field: from the update where it has one, and its default elsewhere. */
export const withDefaults = (data: DataPlan, update: Update): Stored[] =>
  data.fields.map((field, index) => {
    const value = update[index] ?? field.initial;
    return isBuffer(field) ? updatedBuffer(field, field.initial, value) : value;
  });

export function encodeRecord(event: DataPlan, record: unknown, path: string): Stored[] {
  if (isRecord(record)) return withDefaults(event, encodeUpdate(event, record, path));
  throw badCommand(record, path, 'a plain object of fields, or an array of them');
}

/** By part: every field, or `null` if the part is left out. */
export function encodeSpawn(
  archetype: ArchetypePlan,
  overrides: unknown,
  path: string,
): (readonly Stored[] | null)[] {
  if (!isRecord(overrides)) {
    throw badCommand(overrides, path, 'a plain object of overrides, or an array of them');
  }
  const { name, parts } = archetype;
  for (const key in overrides) {
    if (parts.some((part) => part.key === key)) continue;
    const keys = parts.map((part) => part.key);
    throw unknownName(`${path}.${key}`, name, 'part', keys);
  }

  return parts.map(({ key, component, initial }) => {
    const fields = overrides[key];
    if (fields === null) return null;
    if (isNoCommand(fields)) return initial.some(isFresh) ? initial.map(resolveFresh) : initial;
    const update = encodeUpdate(component, fields, `${path}.${key}`);
    return initial.map((value, index) => update[index] ?? resolveFresh(value));
  });
}
