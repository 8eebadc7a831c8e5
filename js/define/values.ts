/** The one place where field values are checked, and turned into stored numbers and back. */

import { PreceptError } from '../errors.ts';
import { describe, describeChoices } from './describe.ts';
import type { DataPlan, FieldPlan, Storage } from './plan.ts';

export const COLUMN_TYPES = {
  f32: Float32Array,
  f64: Float64Array,
  i8: Int8Array,
  u8: Uint8Array,
  i16: Int16Array,
  u16: Uint16Array,
  i32: Int32Array,
  u32: Uint32Array,
} as const;

/** One field of many entities, as it is stored. */
export type Column =
  | Float32Array
  | Float64Array
  | Int8Array
  | Uint8Array
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array;

export type FieldValue = number | boolean | string;

/** What a typed array of each storage holds after a number is assigned to it. */
const STORE: Record<Storage, (value: number) => number> = {
  f32: Math.fround,
  f64: (value) => value,
  i8: (value) => (value << 24) >> 24,
  u8: (value) => value & 0xff,
  i16: (value) => (value << 16) >> 16,
  u16: (value) => value & 0xffff,
  i32: (value) => value | 0,
  u32: (value) => value >>> 0,
};

/** The number that stores `value`, or `undefined` if the field cannot take it. */
export function tryEncodeField(field: FieldPlan, value: unknown): number | undefined {
  switch (field.kind) {
    case 'number':
      return typeof value === 'number' ? STORE[field.storage](value) : undefined;
    case 'bool':
      return typeof value === 'boolean' ? Number(value) : undefined;
    case 'oneOf': {
      const index = field.options.indexOf(value as string);
      return index < 0 ? undefined : index;
    }
  }
}

/** Why `tryEncodeField` refused, such as `takes a number, but got "1"`. */
export function fieldProblem(field: FieldPlan, value: unknown): string {
  const wanted =
    field.kind === 'oneOf'
      ? `one of ${describeChoices(field.options)}`
      : { number: 'a number', bool: 'a boolean' }[field.kind];
  return `takes ${wanted}, but got ${describe(value)}`;
}

export function encodeField(data: DataPlan, field: FieldPlan, value: unknown): number {
  const stored = tryEncodeField(field, value);
  if (stored !== undefined) return stored;
  throw new PreceptError(
    'invalid-value',
    `${data.name}.${field.name} ${fieldProblem(field, value)}`,
  );
}

export function decodeField(field: FieldPlan, stored: number): FieldValue {
  switch (field.kind) {
    case 'number':
      return stored;
    case 'bool':
      return stored !== 0;
    case 'oneOf':
      return field.options[stored] as string;
  }
}

/** Whether `value` can carry fields or overrides: a literal or a class instance, but no `Map`. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === '[object Object]';
}

/** Checks that `fields` is an object that names only fields of `data`. */
export function checkFieldNames(data: DataPlan, fields: unknown): Record<string, unknown> {
  if (!isRecord(fields)) {
    throw new PreceptError(
      'invalid-value',
      `${data.name} takes a plain object of fields, but got ${describe(fields)}`,
    );
  }
  for (const key of Object.keys(fields)) {
    if (data.fields.some((field) => field.name === key)) continue;
    const known = describeChoices(data.fields.map((field) => field.name));
    throw new PreceptError(
      'unknown-field',
      `${data.name} has no field ${describe(key)}; it has ${known}`,
    );
  }
  return fields;
}

/** For each field of `data`, its stored value, or `undefined` where `fields` leaves it alone. */
export function encodeFields(data: DataPlan, fields: unknown = {}): (number | undefined)[] {
  const given = checkFieldNames(data, fields);
  return data.fields.map((field) => {
    const value = given[field.name];
    return value === undefined ? undefined : encodeField(data, field, value);
  });
}

/** A plain copy of a value whose stored fields lie in order from `stored[offset]`. */
export function decodeFields(
  data: DataPlan,
  stored: ArrayLike<number>,
  offset = 0,
): Record<string, FieldValue> {
  const value: Record<string, FieldValue> = {};
  data.fields.forEach((field, index) => {
    value[field.name] = decodeField(field, stored[offset + index] as number);
  });
  return value;
}

export function isColumnLike(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && 'length' in value);
}

/**
 * `source` as a column of the field's storage, uncopied if it is one already. An array holds
 * values; a typed array holds stored numbers, so 0 and 1 for a `bool` and indices for a `oneOf`.
 */
export function encodeColumn(data: DataPlan, field: FieldPlan, source: ArrayLike<unknown>): Column {
  const refuse = (index: number, problem: string) =>
    new PreceptError('invalid-value', `${data.name}.${field.name}[${String(index)}] ${problem}`);
  const Type = COLUMN_TYPES[field.storage];

  if (Array.isArray(source) || typeof source[0] === 'bigint') {
    const column = new Type(source.length);
    for (let index = 0; index < source.length; index++) {
      const stored = tryEncodeField(field, source[index]);
      if (stored === undefined) throw refuse(index, fieldProblem(field, source[index]));
      column[index] = stored;
    }
    return column;
  }

  const numbers = source as Column;
  if (field.kind !== 'number') {
    const last = field.kind === 'bool' ? 1 : field.options.length - 1;
    const index = numbers.findIndex((n) => !Number.isInteger(n) || n < 0 || n > last);
    if (index >= 0) {
      const found = String(numbers[index]);
      throw refuse(index, `takes a whole number from 0 to ${String(last)}, but got ${found}`);
    }
  }
  return numbers instanceof Type ? numbers : new Type(numbers);
}
