import { PreceptError } from '../errors.ts';
import { branded, FIELD, seal, type TYPES } from './brand.ts';
import type { BufferField, ListField, ReadonlyBuffer } from './container-fields.ts';
import { describe } from './describe.ts';
import { withCommas, LIMITS } from './limits.ts';
import { checkOptions, isPlainObject, namedEntries, type Refuse } from './names.ts';
import type {
  DataPlan,
  FieldPlan,
  ObjectCodec,
  PropertyPlan,
  Quantising,
  Storage,
  Stored,
} from './plan.ts';
import { fieldProblem, tryEncodeField, tryEncodeProperty } from './values.ts';

/** A field that holds a `Value`, and whose bulk form is a `Column`. */
export interface Field<Value = unknown, Column = unknown> {
  /** One plan, or one for each element of an array. */
  readonly [FIELD]: FieldPlan | FieldPlan[];
  readonly [TYPES]: { readonly value: Value; readonly column: Column };
}

/** A field that holds a fixed number of `Element`s. Its column is flat, entity by entity. */
export interface ArrayField<Element = unknown, Column = unknown> extends Field<Element[], Column> {
  readonly [TYPES]: {
    readonly value: Element[];
    readonly column: Column;
    readonly element: Element;
  };
}

/** An array whose elements have their type's default. Call it to give others. */
export interface ArrayFieldType<Element, Column> extends ArrayField<Element, Column> {
  (initial: ArrayLike<Element>): ArrayField<Element, Column>;
}

/** A field that holds any JS value, and `undefined` at first. */
export interface ObjectField<T = unknown> extends Field<T | undefined, T[]> {
  readonly [TYPES]: { readonly value: T | undefined; readonly column: T[]; readonly object: T };
}

/** An entity's id or `null`. Call it with `{ cascade: true }` to destroy the holder with it. */
export interface EntityFieldType extends Field<number | null, Float64Array> {
  (options?: { readonly cascade?: boolean | undefined }): Field<number | null, Float64Array>;
}

/** A field whose default is zero, `false`, `''` or the first string. Call it to give another. */
export interface FieldType<Value, Column> extends Field<Value, Column> {
  (initial: Value): Field<Value, Column>;
}

/** A floating-point field. */
export interface FloatType<Column> extends FieldType<number, Column> {
  /** The same field, rounded in encoded batches to fewer bytes. The world keeps the exact value. */
  quantised(range: Quantising): FieldType<number, Column>;
}

/** The fields of a component, resource or event, by name. */
export type Fields = Readonly<Record<string, Field>>;

/** A plain value with every field. */
export type Values<F extends Fields> = { -readonly [K in keyof F]: F[K][typeof TYPES]['value'] };

/** The same as a rule is given it. */
export type ReadonlyValues<F extends Fields> = {
  readonly [K in keyof F]: F[K] extends ArrayField<infer Element>
    ? readonly Element[]
    : F[K] extends ListField<infer Element>
      ? readonly Element[]
      : F[K] extends BufferField<infer Typed>
        ? ReadonlyBuffer<Typed>
        : F[K][typeof TYPES]['value'];
};

/** An array or a buffer takes all of its elements, or some by index. A list takes all. */
type FieldUpdate<T extends Field> =
  T extends ArrayField<infer Element>
    ? { readonly [index: number]: Element | undefined } & object
    : T extends ListField<infer Element>
      ? ArrayLike<Element> & object
      : T extends BufferField
        ? { readonly [index: number]: number | undefined } & object
        : T[typeof TYPES]['value'];

/** Some fields. One that is missing or `undefined` is left alone. */
export type Update<F extends Fields> = [keyof F] extends [never]
  ? Readonly<Record<string, never>>
  : { readonly [K in keyof F]?: FieldUpdate<F[K]> | undefined };

/** A column for every field: a typed array, or an array of strings or objects. */
export type Columns<F extends Fields> = { readonly [K in keyof F]: F[K][typeof TYPES]['column'] };

type ColumnOf<Value, Column> = [Value] extends [number]
  ? ArrayLike<number>
  : readonly Value[] | Column;

type ColumnSource<T extends Field> =
  | FieldUpdate<T>
  | ColumnOf<
      T extends ArrayField<infer Element> ? Element : FieldUpdate<T>,
      T[typeof TYPES]['column']
    >;

/** Some fields for `spawnMany`: each is one value for all, or a column with one per entity. */
export type ColumnUpdate<F extends Fields> = [keyof F] extends [never]
  ? Readonly<Record<string, never>>
  : { readonly [K in keyof F]?: ColumnSource<F[K]> | undefined };

export const definitionRefusal =
  (owner: string): Refuse =>
  (problem) =>
    new PreceptError('invalid-definition', `${owner} ${problem}`);

export const sealField = <T>(name: string, plan: Field[typeof FIELD], target: object = {}) =>
  seal<T>(target, `the field type ${name}`, { [FIELD]: plan });

function planField(name: string, kind: FieldPlan['kind'], storage: Storage): FieldPlan {
  const initial: Stored = kind === 'string' ? '' : kind === 'object' ? { object: undefined } : 0;
  return { name, kind, storage, options: [], cascade: false, initial };
}

function fieldType<Value, Column>(
  name: string,
  kind: FieldPlan['kind'],
  storage: Storage,
  details: Partial<FieldPlan> = {},
  members: object = {},
): FieldType<Value, Column> {
  const plan = { ...planField(name, kind, storage), ...details };
  const withDefault = (value: unknown) => {
    const initial = tryEncodeField(plan, value);
    if (initial === undefined)
      throw definitionRefusal(`the default of ${name}`)(fieldProblem(plan, value));
    return sealField(name, { ...plan, initial });
  };
  return sealField(name, plan, Object.assign(withDefault, members));
}

const numberType = <Column>(storage: Storage) =>
  fieldType<number, Column>(storage, 'number', storage);

/** How many steps from 0 a quantised range may reach, and the limits of a step. */
const MOST_STEPS = 2 ** 30;
const [LEAST_STEP, GREATEST_STEP] = [1e-30, 1e30];

function checkQuantising(range: unknown, refuse: Refuse): Quantising {
  const { min, max, step } = checkOptions(range, ['min', 'max', 'step'], refuse);
  if (typeof min !== 'number' || typeof max !== 'number' || !(min < max)) {
    throw refuse(
      `needs a \`min\` below its \`max\`, but got ${describe(min)} and ${describe(max)}`,
    );
  }
  if (typeof step !== 'number' || !(step >= LEAST_STEP && step <= GREATEST_STEP)) {
    throw refuse(`needs a \`step\` from 1e-30 to 1e30, but got ${describe(step)}`);
  }
  if (Math.max(-min, max) / step <= MOST_STEPS) return { min, max, step };
  throw refuse('needs a range within 2^30 steps of 0; narrow it, or take a larger `step`');
}

const floatType = <Column>(storage: Storage) =>
  fieldType<number, Column>(
    storage,
    'number',
    storage,
    {},
    {
      quantised: (range: unknown) =>
        fieldType(storage, 'number', storage, {
          quantising: checkQuantising(range, definitionRefusal('quantised()')),
        }),
    },
  ) as FloatType<Column>;

/** A single-precision number. Like every number field, it stores as its typed array would. */
export const f32 = floatType<Float32Array>('f32');
/** A double-precision number: any JS number. */
export const f64 = floatType<Float64Array>('f64');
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

/** Any string, by default `''`. Compiled rules can copy strings and test them for equality. */
export const string = fieldType<string, string[]>('string', 'string', 'u32');

const ENTITY = planField('entity', 'entity', 'f64');

/**
 * An entity's id, or `null`. In a component or resource it becomes `null` when its target is
 * destroyed; in an event it keeps the id.
 *
 * @example
 * const Part = component('Part', { owner: entity({ cascade: true }) });
 * const tank = world.spawn(Health);
 * const turret = world.spawn(Part({ owner: tank }));
 * world.destroy(tank);
 * world.alive(turret); // false
 */
export const entity: EntityFieldType = sealField('entity', ENTITY, (options: unknown) => {
  const refuse = definitionRefusal('entity()');
  const { cascade = false } = checkOptions(options, ['cascade'], refuse);
  if (typeof cascade === 'boolean') return sealField('entity', { ...ENTITY, cascade });
  throw refuse(`needs a boolean as \`cascade\`, but got ${describe(cascade)}`);
});

/** The options of `object`, for values that are not plain data. */
export type ObjectOptions<T = unknown> =
  /** Saves leave it out, as suits a mesh or a sound. */
  | {
      readonly transient?: boolean | undefined;
      readonly save?: undefined;
      readonly load?: undefined;
    }
  | (ObjectCodec<T> & { readonly transient?: undefined });

/**
 * Any JS value. It stays on the main thread, and only JS rules can read it. Saves hold plain data,
 * and refuse anything else unless the field is `transient` or has `save` and `load`.
 */
export function object<T = unknown>(options?: ObjectOptions<T>): ObjectField<T>;
export function object(options: unknown = {}): ObjectField {
  const refuse = definitionRefusal('object()');
  const known = ['transient', 'save', 'load'];
  if (!isPlainObject(options) || !Object.keys(options).every((key) => known.includes(key))) {
    throw refuse(
      'takes no default, only the options `transient`, or `save` and `load`; ' +
        'give the value when you spawn or set it',
    );
  }
  const { transient = false, save, load } = options;
  const plan = planField('object', 'object', 'u32');
  if (save === undefined && load === undefined) {
    if (typeof transient === 'boolean') {
      return sealField('object', { ...plan, saving: transient ? 'transient' : 'data' });
    }
    throw refuse(`needs a boolean as \`transient\`, but got ${describe(transient)}`);
  }
  if (transient !== false || typeof save !== 'function' || typeof load !== 'function') {
    throw refuse('needs functions as both `save` and `load`, and then cannot be `transient`');
  }
  return sealField('object', { ...plan, saving: 'bytes', codec: { save, load } as ObjectCodec });
}

const MOST_OPTIONS = 256;
const MOST_ELEMENTS = 1024;

/** One of up to 256 strings, by default the first. Its column holds their indices. */
export function oneOf<const Options extends readonly string[]>(
  ...options: Options
): FieldType<Options[number], Uint8Array> {
  const refuse = definitionRefusal('oneOf');
  if (options.length === 0 || options.length > MOST_OPTIONS) {
    throw refuse(`takes 1 to ${String(MOST_OPTIONS)} strings, but got ${String(options.length)}`);
  }
  options.forEach((option: unknown, index) => {
    if (typeof option !== 'string') throw refuse(`takes strings, but got ${describe(option)}`);
    if (options.indexOf(option) < index) throw refuse(`lists ${describe(option)} twice`);
  });
  return fieldType('oneOf', 'oneOf', 'u8', { options });
}

/**
 * From 1 to 1,024 numbers, booleans, strings or entities: `array(f32, 16)`.
 *
 * @example
 * const Bag = component('Bag', { slots: array(u8, 3) });
 * const hero = world.spawn(Bag({ slots: [1, 2, 3] }));
 * world.set(hero, Bag, { slots: { 1: 9 } });
 * world.get(hero, Bag); // { slots: [1, 9, 3] }
 */
export function array<Element extends number | boolean | string | null, Column>(
  element: Field<Element, Column>,
  length: number,
): ArrayFieldType<Element, Column> {
  const refuse = definitionRefusal('array()');
  const plan = branded<Field, typeof FIELD>(element, FIELD);
  if (plan === undefined || Array.isArray(plan) || plan.kind === 'object' || plan.element) {
    throw refuse(
      `takes a number type, bool, oneOf, string or entity for its elements, but got ${describe(element)}`,
    );
  }
  if (!Number.isInteger(length) || length < 1 || length > MOST_ELEMENTS) {
    throw refuse(`takes a length from 1 to ${String(MOST_ELEMENTS)}, but got ${describe(length)}`);
  }
  const fields = Array.from({ length }, (_, index) => ({
    ...plan,
    name: `array[${String(index)}]`,
  }));
  return sealField('array', fields, (value: unknown) => {
    if (plan.kind === 'entity') throw refuse('of entities takes no default; they start as null');
    const defaults = [...fields];
    const problem = tryEncodeProperty(
      { fields },
      { name: 'array', first: 0, length },
      value,
      (index, initial) => (defaults[index] = { ...plan, initial }),
    );
    if (problem !== undefined) throw definitionRefusal('the default of')(problem);
    return sealField('array', defaults);
  });
}

/** The stored fields and the named ones of a definition of this kind. */
export function planFields(
  kind: DataPlan['kind'],
  table: unknown,
  refuse: Refuse,
): Pick<DataPlan, 'fields' | 'properties'> {
  const fields: FieldPlan[] = [];
  const properties: PropertyPlan[] = [];
  for (const [name, type] of namedEntries(table, 'field', refuse)) {
    const plan = branded<Field, typeof FIELD>(type, FIELD);
    if (plan === undefined) {
      throw refuse(
        `has ${describe(type)} as the type of ${describe(name)}; ` +
          `use a field type such as f32, i32(100), bool or oneOf('a', 'b')`,
      );
    }
    const first = fields.length;
    const length = Array.isArray(plan) ? plan.length : undefined;
    if (first + (length ?? 1) > LIMITS.fields) {
      throw refuse(
        `can have at most ${withCommas(LIMITS.fields)} fields, counting arrays' elements`,
      );
    }
    if (Array.isArray(plan)) {
      fields.push(...plan.map((element, i) => ({ ...element, name: `${name}[${String(i)}]` })));
    } else {
      fields.push({ ...plan, name });
    }
    properties.push({ name, first, length });
    if (fields[first].kind === 'buffer' && kind !== 'resource') {
      throw refuse(
        `has a buffer as ${describe(name)}, but only a resource or a local can hold one; ` +
          'use list() or array()',
      );
    }
    if (fields[first].cascade && kind !== 'component') {
      throw refuse(
        `has a cascade on ${describe(name)}, but only an entity can be destroyed with its target; ` +
          'use plain `entity`',
      );
    }
  }
  return { fields, properties };
}
