import { PARTS, seal, type TYPES } from './brand.ts';
import type { DataPlan } from './plan.ts';
import { checkFieldNames, encodeField, isColumnLike } from './values.ts';

/** One component of a new entity. Columns are the caller's own, and are checked when spawned. */
export interface InitialPart {
  readonly component: DataPlan;
  /** By field: a stored value, or a column. */
  readonly values: readonly (number | ArrayLike<unknown>)[];
}

/** What `spawnMany` takes: anything that `spawn` does, and values in which a field is a column. */
export interface BulkSpawnable {
  readonly [PARTS]: readonly InitialPart[];
}

/** What `spawn` takes: a component or an archetype, bare or called with values. */
export interface Spawnable extends BulkSpawnable {
  readonly [TYPES]: { readonly columns: false };
}

export function defaultPart(component: DataPlan): InitialPart {
  return { component, values: component.fields.map((field) => field.initial) };
}

export function overridePart({ component, values }: InitialPart, fields: unknown): InitialPart {
  const given = checkFieldNames(component, fields);
  return {
    component,
    values: component.fields.map((field, index) => {
      const value = given[field.name];
      if (value === undefined) return values[index] as number;
      return isColumnLike(value) ? value : encodeField(component, field, value);
    }),
  };
}

/** The result of calling the component or archetype `name`. */
export function initialValue(name: string, parts: readonly InitialPart[], members = {}): Spawnable {
  return seal({}, `${name}(...)`, { ...members, [PARTS]: parts });
}
