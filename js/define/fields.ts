import { PreceptError } from '../errors.ts';
import { branded, FIELD, seal, type TYPES } from './brand.ts';
import { describe } from './describe.ts';
import { namedEntries } from './names.ts';
import type { FieldPlan, Storage } from './plan.ts';
import { fieldProblem, tryEncodeField } from './values.ts';

/** A field that holds a `Value`, and whose bulk form is a `Column`. */
export interface Field<Value = unknown, Column = unknown> {
  readonly [FIELD]: FieldPlan;
  readonly [TYPES]: { readonly value: Value; readonly column: Column };
}

/** A field whose default is zero, `false` or the first string. Call it to give another. */
export interface FieldType<Value, Column> extends Field<Value, Column> {
  (initial: Value): Field<Value, Column>;
}

/** The fields of a component or resource, by name. */
export type Fields = Readonly<Record<string, Field>>;

/** A plain value with every field. */
export type Values<F extends Fields> = { -readonly [K in keyof F]: F[K][typeof TYPES]['value'] };

/** Some fields. One that is missing or `undefined` is left alone. */
export type Update<F extends Fields> = [keyof F] extends [never]
  ? Readonly<Record<string, never>>
  : { readonly [K in keyof F]?: F[K][typeof TYPES]['value'] | undefined };

/** A typed array for every field. */
export type Columns<F extends Fields> = { readonly [K in keyof F]: F[K][typeof TYPES]['column'] };

type ColumnSource<T extends Field[typeof TYPES]> =
  | T['value']
  | (T['value'] extends number ? ArrayLike<number> : readonly T['value'][] | T['column']);

/** Some fields for `spawnMany`: each is one value for all, or a column with one per entity. */
export type ColumnUpdate<F extends Fields> = [keyof F] extends [never]
  ? Readonly<Record<string, never>>
  : { readonly [K in keyof F]?: ColumnSource<F[K][typeof TYPES]> | undefined };

function fieldType<Value, Column>(
  name: string,
  kind: FieldPlan['kind'],
  storage: Storage,
  options: readonly string[] = [],
): FieldType<Value, Column> {
  const plan: FieldPlan = { name, kind, storage, options, initial: 0 };
  const withDefault = (value: unknown) => {
    const initial = tryEncodeField(plan, value);
    if (initial === undefined) {
      throw new PreceptError(
        'invalid-definition',
        `the default of ${name} ${fieldProblem(plan, value)}`,
      );
    }
    return seal({}, `the field type ${name}`, { [FIELD]: { ...plan, initial } });
  };
  return seal(withDefault, `the field type ${name}`, { [FIELD]: plan });
}

const numberType = <Column>(storage: Storage) =>
  fieldType<number, Column>(storage, 'number', storage);

/** A single-precision number. Like every number field, it stores as its typed array would. */
export const f32 = numberType<Float32Array>('f32');
/** A double-precision number: any JS number, and so any entity id. */
export const f64 = numberType<Float64Array>('f64');
/** An integer from -128 to 127. Other numbers are truncated and wrap round. */
export const i8 = numberType<Int8Array>('i8');
/** An integer from 0 to 255. Other numbers are truncated and wrap round. */
export const u8 = numberType<Uint8Array>('u8');
/** A signed 16-bit integer. Other numbers are truncated and wrap round. */
export const i16 = numberType<Int16Array>('i16');
/** An unsigned 16-bit integer. Other numbers are truncated and wrap round. */
export const u16 = numberType<Uint16Array>('u16');
/** A signed 32-bit integer. Other numbers are truncated and wrap round. */
export const i32 = numberType<Int32Array>('i32');
/** An unsigned 32-bit integer. Other numbers are truncated and wrap round. */
export const u32 = numberType<Uint32Array>('u32');
/** A boolean. Its column holds 0 and 1. */
export const bool = fieldType<boolean, Uint8Array>('bool', 'bool', 'u8');

const MOST_OPTIONS = 256;

/** One of up to 256 strings, by default the first. Its column holds their indices. */
export function oneOf<const Options extends readonly string[]>(
  ...options: Options
): FieldType<Options[number], Uint8Array> {
  const refuse = (problem: string) => new PreceptError('invalid-definition', `oneOf ${problem}`);
  if (options.length === 0 || options.length > MOST_OPTIONS) {
    throw refuse(`takes 1 to ${String(MOST_OPTIONS)} strings, but got ${String(options.length)}`);
  }
  options.forEach((option: unknown, index) => {
    if (typeof option !== 'string') throw refuse(`takes strings, but got ${describe(option)}`);
    if (options.indexOf(option) < index) throw refuse(`lists ${describe(option)} twice`);
  });
  return fieldType('oneOf', 'oneOf', 'u8', options);
}

/** @param owner the definition as errors name it, such as `component "Position"`. */
export function planFields(owner: string, fields: unknown): FieldPlan[] {
  const refuse = (problem: string) => new PreceptError('invalid-definition', `${owner} ${problem}`);
  return namedEntries(fields, 'field', refuse).map(([name, type]) => {
    const plan = branded<Field, typeof FIELD>(type, FIELD);
    if (plan !== undefined) return { ...plan, name };
    throw refuse(
      `has ${describe(type)} as the type of ${describe(name)}; ` +
        `use a field type such as f32, i32(100), bool or oneOf('a', 'b')`,
    );
  });
}
