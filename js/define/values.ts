/** The one place where field values are checked, and turned into stored values and back. */

import { PreceptError } from '../errors.ts';
import type { MEANINGS } from '../generated/enums.ts';
import { describe, describeChoices } from './describe.ts';
import { Fresh } from './fresh.ts';
import { withCommas, LIMITS } from './limits.ts';
import { encodeList, encodeSomeElements, encodeWholeBuffer } from './container-values.ts';
import type { Encoded } from './container-values.ts';
import { elementsOf } from './containers.ts';
import { isBuffer, isContainer, isList, type ContainerPlan } from './plan.ts';
import type { Boxed, DataPlan, FieldPlan, PropertyPlan, Storage, Stored } from './plan.ts';
import { COLUMN_TYPES, type Column } from './typed-arrays.ts';

export { COLUMN_TYPES, type Column };

/** A column of a string, list or object field, whose handles only a world can give. */
export type HandleColumn = readonly (string | Boxed)[];

/** What a user sees of a field: an `object` field may hold anything. */
export type FieldValue = unknown;

/** What a typed array of each storage holds after a number is assigned to it. */
export function asStored(storage: Storage, value: number): number {
  switch (storage) {
    case 'f32':
      return Math.fround(value);
    case 'f64':
      return value;
    case 'i32':
      return value | 0;
    case 'u32':
      return value >>> 0;
    case 'i8':
      return (value << 24) >> 24;
    case 'u8':
      return value & 0xff;
    case 'i16':
      return (value << 16) >> 16;
    case 'u16':
      return value & 0xffff;
  }
}

/** Whether a world keeps a handle in place of the field's value. */
export function hasHandle(field: FieldPlan): boolean {
  return field.kind === 'string' || field.kind === 'object' || field.kind === 'list';
}

export function meaningOf({ kind, cascade, element }: FieldPlan): (typeof MEANINGS)[number] {
  if (element?.kind === 'entity') return 'entityList';
  if (kind === 'bool' || kind === 'oneOf') return 'number';
  return cascade ? 'cascadingEntity' : kind;
}

/**
 * How a rule's command stores `value`, or `undefined` if the field cannot take it. An entity field
 * takes any number, as in compiled code: what names nothing living is nulled when the rule ends.
 */
export function tryEncodeField(field: FieldPlan, value: unknown): Stored | undefined {
  switch (field.kind) {
    case 'number':
      return typeof value === 'number' ? asStored(field.storage, value) : undefined;
    case 'bool':
      return typeof value === 'boolean' ? Number(value) : undefined;
    case 'oneOf': {
      const index = field.options.indexOf(value as string);
      return index < 0 ? undefined : index;
    }
    case 'string':
      return typeof value === 'string' && value.length <= LIMITS.stringUnits ? value : undefined;
    case 'entity':
      return value === null ? 0 : typeof value === 'number' ? value : undefined;
    case 'object':
      // Only an initial value waits to be made: see `encodeInitial`.
      if (value instanceof Fresh) value = value.make();
      return field.codec ? { object: value, remade: true } : { object: value };
    case 'list':
    case 'buffer':
      // See `encodeContainer`.
      return undefined;
  }
}

/** Whether it has the form of an entity id. */
export const isId = (value: unknown): value is number =>
  Number.isSafeInteger(value) && (value as number) > 0;

/** The same for a value from outside a rule, where an entity must at least look like an id. */
export function tryEncodeHostField(field: FieldPlan, value: unknown): Stored | undefined {
  if (field.kind === 'entity' && value !== null && !isId(value)) return undefined;
  return tryEncodeField(field, value);
}

const WANTED = {
  number: 'a number',
  bool: 'a boolean',
  string: 'a string',
  entity: 'an entity id or null',
  object: 'any value',
  list: 'an array',
  buffer: 'a typed array of its whole length, or { [index]: value }',
};

/** Why `tryEncodeField` refused, such as `takes a number, but got "1"`. */
export function fieldProblem(field: FieldPlan, value: unknown): string {
  if (field.kind === 'string' && typeof value === 'string') {
    return `takes at most ${withCommas(LIMITS.stringUnits)} code units, but got ${withCommas(value.length)}`;
  }
  const wanted =
    field.kind === 'oneOf' ? `one of ${describeChoices(field.options)}` : WANTED[field.kind];
  return `takes ${wanted}, but got ${describe(value)}`;
}

/** `encode` is for each element. */
export function encodeContainer(field: ContainerPlan, value: unknown, encode: Encode): Encoded {
  const { element } = field;
  const encodeElement = (given: unknown) =>
    (given === null ? undefined : (encode(element, given) as number | undefined)) ??
    (element.kind === 'entity'
      ? `takes an entity id, but got ${describe(given)}`
      : fieldProblem(element, given));
  if (isColumnLike(value)) {
    return isBuffer(field)
      ? encodeWholeBuffer(field, value, encodeElement)
      : encodeList(field, value, encodeElement);
  }
  if (isBuffer(field) && isRecord(value)) return encodeSomeElements(field, value, encodeElement);
  return { problem: ` ${fieldProblem(field, value)}` };
}

/**
 * Calls `put` for each stored value that an update of one named field gives, with its position in
 * `fields`. Stops at a problem and returns it, such as `slots[3] takes a number, but got "1"`.
 */
export function tryEncodeProperty(
  { fields }: Pick<DataPlan, 'fields'>,
  { name, first, length }: PropertyPlan,
  value: unknown,
  put: (field: number, stored: Stored) => void,
  encode = tryEncodeField,
): string | undefined {
  const give = (position: number, given: unknown) => {
    if (given === undefined) return undefined;
    const field = fields[position];
    if (isContainer(field)) {
      const encoded = encodeContainer(field, given, encode);
      if (encoded.problem !== undefined) return field.name + encoded.problem;
      put(position, encoded.stored);
      return undefined;
    }
    const stored = encode(field, given);
    if (stored === undefined) return `${field.name} ${fieldProblem(field, given)}`;
    put(position, stored);
    return undefined;
  };
  if (length === undefined || value === undefined) return give(first, value);

  if (isColumnLike(value)) {
    if (value.length !== length) {
      return `${name} has ${String(length)} elements, but got ${String(value.length)}`;
    }
    for (let index = 0; index < length; index++) {
      const problem = give(first + index, value[index]);
      if (problem !== undefined) return problem;
    }
    return undefined;
  }
  if (!isRecord(value)) {
    return `${name} takes an array of ${String(length)}, or { [index]: value }, but got ${describe(value)}`;
  }
  for (const [key, element] of Object.entries(value)) {
    const problem =
      /^(0|[1-9]\d*)$/.test(key) && Number(key) < length
        ? give(first + Number(key), element)
        : `${name} has no index ${describe(key)}; it has 0 to ${String(length - 1)}`;
    if (problem !== undefined) return problem;
  }
  return undefined;
}

/** Stores the host's update of one named field in `values`, which go by position in `fields`. */
export function encodeProperty(
  data: DataPlan,
  property: PropertyPlan,
  value: unknown,
  values: (Stored | undefined)[],
  encode = tryEncodeHostField,
): void {
  const put = (field: number, stored: Stored) => (values[field] = stored);
  const problem = tryEncodeProperty(data, property, value, put, encode);
  if (problem !== undefined) throw new PreceptError('invalid-value', `${data.name}.${problem}`);
}

/** A buffer is not copied. */
export function decodeField(field: FieldPlan, stored: Stored): FieldValue {
  switch (field.kind) {
    case 'number':
    case 'string':
      return stored;
    case 'bool':
      return stored !== 0;
    case 'oneOf':
      return field.options[stored as number];
    case 'entity':
      return stored === 0 ? null : stored;
    case 'object':
      return (stored as Boxed).object;
    case 'list':
      return decodeList(field as ContainerPlan, stored);
    case 'buffer':
      return elementsOf(field as ContainerPlan, stored);
  }
}

function decodeList(field: ContainerPlan, stored: Stored): FieldValue[] {
  const values: FieldValue[] = [];
  for (const element of elementsOf(field, stored)) values.push(decodeField(field.element, element));
  return values;
}

/** Whether `value` can carry fields or overrides: a literal or a class instance, but no `Map`. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === '[object Object]';
}

/** A named field's value that `spawnMany` would take for a column. */
export type PossibleColumn = readonly [PropertyPlan, ArrayLike<unknown>];

/** Used in place of `tryEncodeHostField`, except for a number that is given to a number field. */
type Encode = typeof tryEncodeHostField;

function mayBeColumn(
  { kind }: FieldPlan,
  { length }: PropertyPlan,
  value: unknown,
): value is ArrayLike<unknown> {
  if (kind === 'object') return Array.isArray(value);
  if (!isColumnLike(value)) return false;
  if (kind === 'list') return isColumnLike(value[0]);
  // A whole array means the same as a column for one entity, unless it holds stored numbers.
  return value.length !== length || (kind !== 'number' && !Array.isArray(value));
}

function encodeGiven(
  data: DataPlan,
  property: PropertyPlan,
  value: unknown,
  values: (Stored | undefined)[],
  columns: PossibleColumn[] | undefined,
  encode: Encode | undefined,
): void {
  if (value === undefined) return;
  const field = data.fields[property.first];
  if (typeof value === 'number' && field.kind === 'number' && property.length === undefined) {
    values[property.first] = asStored(field.storage, value);
  } else if (columns && mayBeColumn(field, property, value)) {
    columns.push([property, value]);
  } else {
    encodeProperty(data, property, value, values, encode);
  }
}

function checkFieldName({ name, properties }: DataPlan, fields: object, key: string): void {
  for (const property of properties) if (property.name === key) return;
  if (!Object.hasOwn(fields, key)) return;
  const known = describeChoices(properties.map((property) => property.name));
  throw new PreceptError('unknown-field', `${name} has no field ${describe(key)}; it has ${known}`);
}

const notFields = ({ name }: DataPlan, value: unknown) =>
  new PreceptError(
    'invalid-value',
    `${name} takes a plain object of fields, but got ${describe(value)}`,
  );

/** Checks that `fields` is an object that names only fields of `data`. */
export function checkFieldNames(data: DataPlan, fields: unknown): Record<string, unknown> {
  if (!isRecord(fields)) throw notFields(data, fields);
  for (const key of Object.keys(fields)) checkFieldName(data, fields, key);
  return fields;
}

/**
 * Checks the host's `fields`, and stores those that it gives in `values`. With `columns`, what may
 * be a column goes there, unchecked.
 */
export function encodeInto(
  data: DataPlan,
  fields: unknown,
  values: (Stored | undefined)[],
  columns?: PossibleColumn[],
  encode?: Encode,
): void {
  if (!isRecord(fields)) throw notFields(data, fields);
  const { properties } = data;
  let done = 0;
  // Fields usually come in their declared order, and are then read with no lookup by name.
  for (const key in fields) {
    if (done < properties.length && key === properties[done].name) {
      encodeGiven(data, properties[done++], fields[key], values, columns, encode);
    } else {
      checkFieldName(data, fields, key);
    }
  }
  for (; done < properties.length; done++) {
    encodeGiven(data, properties[done], fields[properties[done].name], values, columns, encode);
  }
}

/** For each of `data.fields`, its stored value, or `undefined` where `fields` leaves it alone. */
export function encodeFields(
  data: DataPlan,
  fields: unknown = {},
  encode?: Encode,
): (Stored | undefined)[] {
  const values = new Array<Stored | undefined>(data.fields.length);
  encodeInto(data, fields, values, undefined, encode);
  return values;
}

function decodeArray(
  fields: readonly FieldPlan[],
  { first, length = 0 }: PropertyPlan,
  stored: ArrayLike<Stored>,
  offset: number,
): FieldValue[] {
  const elements: FieldValue[] = [];
  for (let field = first; field < first + length; field++) {
    elements.push(decodeField(fields[field], stored[offset + field]));
  }
  return elements;
}

/** A plain copy of a value whose stored fields lie in order from `stored[offset]`. */
export function decodeFields(
  { fields, properties }: Pick<DataPlan, 'fields' | 'properties'>,
  stored: ArrayLike<Stored>,
  offset = 0,
): Record<string, FieldValue> {
  const record: Record<string, FieldValue> = {};
  for (const property of properties) {
    record[property.name] =
      property.length === undefined
        ? decodeField(fields[property.first], stored[offset + property.first])
        : decodeArray(fields, property, stored, offset);
  }
  return record;
}

export function isColumnLike(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && 'length' in value);
}

/** The greatest number in a typed column of a field that does not take every number. */
function greatestStored(field: FieldPlan): number {
  if (field.kind === 'entity') return Number.MAX_SAFE_INTEGER;
  return field.kind === 'bool' ? 1 : field.options.length - 1;
}

/**
 * `source` as a column of the field's storage, uncopied if it is one already. An array holds
 * values; a typed array holds stored numbers: 0 and 1 for a `bool`, indices for a `oneOf`, and 0
 * for no entity.
 */
function encodeColumn(
  name: string,
  field: FieldPlan,
  source: ArrayLike<unknown>,
): Column | HandleColumn {
  const refuse = (index: number, problem: string) =>
    new PreceptError('invalid-value', `${name}[${String(index)}] ${problem}`);
  const encode = (value: unknown, index: number) => {
    if (isList(field)) {
      const encoded = encodeContainer(field, value, tryEncodeHostField);
      if (encoded.problem === undefined) return encoded.stored;
      throw new PreceptError('invalid-value', `${name}[${String(index)}]${encoded.problem}`);
    }
    const stored = tryEncodeHostField(field, value);
    if (stored === undefined) throw refuse(index, fieldProblem(field, value));
    return stored;
  };
  if (hasHandle(field)) return Array.from(source, encode) as HandleColumn;

  const Type = COLUMN_TYPES[field.storage];
  if (Array.isArray(source) || typeof source[0] === 'bigint') {
    const column = new Type(source.length);
    for (let index = 0; index < source.length; index++) {
      column[index] = encode(source[index], index) as number;
    }
    return column;
  }

  const numbers = source as Column;
  if (field.kind !== 'number') {
    const last = greatestStored(field);
    const index = numbers.findIndex((n) => !Number.isInteger(n) || n < 0 || n > last);
    if (index >= 0) {
      const found = String(numbers[index]);
      throw refuse(index, `takes a whole number from 0 to ${String(last)}, but got ${found}`);
    }
  }
  return numbers instanceof Type ? numbers : new Type(numbers);
}

/** A column for each stored field of `property`. An array's `source` is flat, entity by entity. */
export function encodeColumns(
  data: DataPlan,
  { name, first, length }: PropertyPlan,
  source: ArrayLike<unknown>,
): (Column | HandleColumn)[] {
  const field = data.fields[first];
  const isStored = field.kind === 'number' && source instanceof COLUMN_TYPES[field.storage];
  const flat = isStored ? (source as Column) : encodeColumn(`${data.name}.${name}`, field, source);
  if (length === undefined) return [flat];
  return Array.from({ length }, (_, element) => {
    const column = flat.slice(0, flat.length / length);
    for (let row = 0; row < column.length; row++) column[row] = flat[row * length + element];
    return column;
  });
}
