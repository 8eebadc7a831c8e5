/** Versions of one definition: each reload of a module makes another. Their fields match by name. */

import { elementsOf, listText } from './containers.ts';
import { defaultsOf, isList } from './plan.ts';
import { PreceptError } from '../errors.ts';
import { describe } from './describe.ts';
import type { DataPlan, FieldPlan, PropertyPlan, Stored } from './plan.ts';

/** The fields of a definition or of a saved table. */
export type Shape = Pick<DataPlan, 'fields' | 'properties'>;

export function typeName({ kind, storage, saving, element, length }: FieldPlan): string {
  if (element) return `${kind}(${typeName(element)}${length ? `, ${String(length)}` : ''})`;
  return kind === 'number' ? storage : saving === 'bytes' ? saving : kind;
}

/** Such as `f32`, `entity[4]`, `list(u16)` or `buffer(u8, 4096)`. */
export function propertyType({ fields }: Shape, { first, length }: PropertyPlan): string {
  return typeName(fields[first]) + (length === undefined ? '' : `[${String(length)}]`);
}

export const findProperty = ({ properties }: Shape, name: string) =>
  properties.find((property) => property.name === name);

/** The first property that the new version lacks. */
export const lostProperty = (old: Shape, now: Shape) =>
  old === now ? undefined : old.properties.find(({ name }) => !findProperty(now, name));

function isSameField(a: FieldPlan, b: FieldPlan): boolean {
  return (
    a.name === b.name &&
    typeName(a) === typeName(b) &&
    a.cascade === b.cascade &&
    a.saving === b.saving &&
    a.codec === b.codec &&
    JSON.stringify(a.options) === JSON.stringify(b.options) &&
    JSON.stringify(a.quantising) === JSON.stringify(b.quantising) &&
    (a.kind === 'object' || Object.is(a.initial, b.initial))
  );
}

/** Whether two versions have the same fields and defaults, so that either can serve for both. */
export const haveSameFields = (a: Shape, b: Shape) =>
  a === b ||
  (a.fields.length === b.fields.length &&
    a.fields.every((field, index) => isSameField(field, b.fields[index])));

/** A live object is the same whichever way it is saved. */
function isSameType(from: Shape, old: PropertyPlan, to: Shape, now: PropertyPlan): boolean {
  const areObjects = [from.fields[old.first], to.fields[now.first]].every(
    ({ kind }) => kind === 'object',
  );
  return areObjects || propertyType(from, old) === propertyType(to, now);
}

/**
 * Why values cannot go from one version to the other unless the user converts them, such as
 * `Unit.hp as f32, but it is now i32`.
 */
export function conversionProblem(from: Shape, to: DataPlan): string | undefined {
  const gained = to.properties.filter(({ name }) => !findProperty(from, name));
  for (const old of from.properties) {
    const subject = `${to.name}.${old.name}`;
    const now = findProperty(to, old.name);
    if (now && !isSameType(from, old, to, now)) {
      return `${subject} as ${propertyType(from, old)}, but it is now ${propertyType(to, now)}`;
    }
    const renamed = now ? undefined : gained.find((each) => isSameType(from, old, to, each));
    if (renamed) return `${subject}, which may have been renamed to ${to.name}.${renamed.name}`;
  }
  return undefined;
}

/** For each of the new version's fields: where the old has it, under the same type. */
export function sourcesOf(from: Shape, to: Shape): (number | undefined)[] {
  return to.properties.flatMap((now) => {
    const old = findProperty(from, now.name);
    const first = old && isSameType(from, old, to, now) ? old.first : undefined;
    return Array.from({ length: now.length ?? 1 }, (_, at) =>
      first === undefined ? first : first + at,
    );
  });
}

/** A stored value in the other version's terms. `undefined` is for an option that has gone. */
export function convertValue(value: Stored, from: FieldPlan, to: FieldPlan): Stored | undefined {
  if (isList(to) && to.options.length > 0) {
    const options = Array.from(elementsOf(to, value), (at) => to.options.indexOf(from.options[at]));
    return options.includes(-1) ? undefined : listText(to, options);
  }
  if (to.kind !== 'oneOf') return value;
  const index = to.options.indexOf(from.options[value as number]);
  return index < 0 ? undefined : index;
}

/**
 * Initial values that were made for an old version. Those that are not `given`, and are the old
 * defaults, become the new defaults. Throws for any other that the new version has no place for.
 */
export function convertInitial(
  from: DataPlan,
  values: readonly Stored[],
  to: DataPlan,
  given: unknown = {},
): Stored[] {
  const converted = defaultsOf(to);
  const sources = sourcesOf(from, to);
  for (const { name, first, length = 1 } of from.properties) {
    const isGiven = (given as Record<string, unknown>)[name] !== undefined;
    for (let field = first; field < first + length; field++) {
      if (!isGiven && Object.is(values[field], from.fields[field].initial)) continue;
      const target = sources.indexOf(field);
      const value =
        target < 0 ? undefined : convertValue(values[field], from.fields[field], to.fields[target]);
      if (value === undefined) throw noPlace(to, name);
      converted[target] = value;
    }
  }
  return converted;
}

export const noPlace = ({ name }: DataPlan, field: string) =>
  new PreceptError(
    'unknown-field',
    `${name} has been reloaded, and has no place for the value of ${describe(field)}`,
  );
