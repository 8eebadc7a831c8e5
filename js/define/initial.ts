import { PARTS, type TYPES } from './brand.ts';
import { Fresh } from './fresh.ts';
import type { Boxed, DataPlan, FieldPlan, Stored } from './plan.ts';
import { encodeInto, encodeProperty, tryEncodeHostField, type PossibleColumn } from './values.ts';

/** One component of a new entity. */
export interface InitialPart {
  readonly component: DataPlan;
  /** One for each of the component's `fields`. */
  readonly values: readonly Stored[];
  /** What may be columns, over `values`. They are the caller's own, and are checked when spawned. */
  readonly columns: readonly PossibleColumn[] | undefined;
  /** The caller's own fields, which tell a value that was given from a default. */
  readonly given: unknown;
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
  return { component, values, columns: undefined, given: undefined };
}

/** A `fresh` value is kept as it is, until an entity is spawned. */
function encodeInitial(field: FieldPlan, value: unknown): Stored | undefined {
  if (field.kind !== 'object' || !(value instanceof Fresh)) return tryEncodeHostField(field, value);
  return { ...(tryEncodeHostField(field, undefined) as Boxed), object: value };
}

export function overridePart(
  component: DataPlan,
  template: readonly Stored[],
  fields: unknown,
): InitialPart {
  // V8 learns what the arrays from this place come to hold. A slice would be converted each time.
  const values = new Array<Stored>(template.length);
  for (let field = 0; field < template.length; field++) values[field] = template[field];
  const columns: PossibleColumn[] = [];
  encodeInto(component, fields, values, columns, encodeInitial);
  return { component, values, columns: columns.length > 0 ? columns : undefined, given: fields };
}

/** The values of one entity, for which nothing is a column. */
export function singleValues({ component, values, columns }: InitialPart): readonly Stored[] {
  if (!columns) return values;
  const single = [...values];
  for (const [property, value] of columns) encodeProperty(component, property, value, single);
  return single;
}

/** The result of calling a component or an archetype. Sealing one would cost many spawns. */
export class InitialValue {
  declare readonly [Symbol.toStringTag]: string;
  declare readonly [PARTS]: readonly InitialPart[];
  declare readonly component: object | undefined;

  /** @param label names it in error messages. */
  constructor(label: string, parts: readonly InitialPart[], component?: object) {
    this[Symbol.toStringTag] = label;
    this[PARTS] = parts;
    this.component = component;
  }
}
