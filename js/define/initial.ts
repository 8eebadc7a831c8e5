import { PARTS, seal, type TYPES } from './brand.ts';
import type { DataPlan, PropertyPlan, Stored } from './plan.ts';
import { checkFieldNames, encodeProperty, isColumnLike } from './values.ts';

/** One component of a new entity. */
export interface InitialPart {
  readonly component: DataPlan;
  /** One for each of the component's `fields`. */
  readonly values: readonly Stored[];
  /** What may be columns, over `values`. They are the caller's own, and are checked when spawned. */
  readonly columns: ReadonlyMap<PropertyPlan, ArrayLike<unknown>>;
}

/** What `spawnMany` takes: anything that `spawn` does, and values in which a field is a column. */
export interface BulkSpawnable {
  readonly [PARTS]: readonly InitialPart[];
}

/** What `spawn` takes: a component or an archetype, bare or called with values. */
export interface Spawnable extends BulkSpawnable {
  readonly [TYPES]: { readonly columns: false };
}

export function fixedPart(component: DataPlan, values: readonly Stored[]): InitialPart {
  return { component, values, columns: new Map() };
}

function mayBeColumn(
  component: DataPlan,
  { first, length }: PropertyPlan,
  value: unknown,
): value is ArrayLike<unknown> {
  const { kind } = component.fields[first];
  if (kind === 'object') return Array.isArray(value);
  if (!isColumnLike(value)) return false;
  // A whole array means the same as a column for one entity, unless it holds stored numbers.
  return value.length !== length || (kind !== 'number' && !Array.isArray(value));
}

export function overridePart(
  component: DataPlan,
  template: readonly Stored[],
  fields: unknown,
): InitialPart {
  const given = checkFieldNames(component, fields);
  const values = [...template];
  const columns = new Map<PropertyPlan, ArrayLike<unknown>>();
  for (const property of component.properties) {
    const value = given[property.name];
    if (mayBeColumn(component, property, value)) columns.set(property, value);
    else encodeProperty(component, property, value, values);
  }
  return { component, values, columns };
}

/** The values of one entity, for which nothing is a column. */
export function singleValues({ component, values, columns }: InitialPart): readonly Stored[] {
  if (columns.size === 0) return values;
  const single = [...values];
  for (const [property, value] of columns) encodeProperty(component, property, value, single);
  return single;
}

/** The result of calling the component or archetype `name`. */
export function initialValue(name: string, parts: readonly InitialPart[], members = {}): Spawnable {
  return seal({}, `${name}(...)`, { ...members, [PARTS]: parts });
}
