/** Source that reads and updates one value, through a `DataView` named `data`. */

import type { ResultShape } from '../../../compiler/source/result-shape.ts';
import { LIMITS } from '../../../define/limits.ts';
import type { DataPlan, FieldPlan, PropertyPlan, Storage, Stored } from '../../../define/plan.ts';
import { asStored, COLUMN_TYPES, decodeField } from '../../../define/values.ts';
import { DOUBLE_BYTES } from '../channel.ts';
import type { Handles } from '../handles.ts';
import { quote, type Script } from './script.ts';

const VIEW_TYPES: Record<Storage, string> = {
  f32: 'Float32',
  f64: 'Float64',
  i8: 'Int8',
  u8: 'Uint8',
  i16: 'Int16',
  u16: 'Uint16',
  i32: 'Int32',
  u32: 'Uint32',
};

/** Where a value's fields are. */
export interface ValueAddress {
  /** Source for the address that the offsets count from. */
  readonly base: (storage: Storage) => string;
  readonly offsets: readonly number[];
  /** Whether each is a double, whatever its storage. */
  readonly isRecord: boolean;
}

export const inRow = (row: string, lane: string, offsets: readonly number[]): ValueAddress => ({
  base: (storage) => `${row} + ${lane} * ${String(COLUMN_TYPES[storage].BYTES_PER_ELEMENT)}`,
  offsets,
  isRecord: false,
});

export const inRecord = (address: string, { fields }: DataPlan): ValueAddress => ({
  base: () => address,
  offsets: fields.map((_, field) => field * DOUBLE_BYTES),
  isRecord: true,
});

function load({ storage }: FieldPlan, address: ValueAddress, offset: string): string {
  const type = VIEW_TYPES[address.isRecord ? 'f64' : storage];
  return `data.get${type}(${address.base(storage)} + ${offset}, true)`;
}

function decoded(script: Script, handles: Handles, field: FieldPlan, stored: string): string {
  switch (field.kind) {
    case 'number':
      return stored;
    case 'bool':
      return `${stored} !== 0`;
    case 'oneOf':
      return `${script.constant(field.options)}[${stored}]`;
    case 'entity':
      return `${stored} || null`;
    default: {
      const decode = (value: number) => decodeField(field, handles.decode(field, value));
      return `${script.constant(decode)}(${stored})`;
    }
  }
}

/** Statements that give `variable` what a user sees of one named field. */
export function readProperty(
  script: Script,
  handles: Handles,
  { fields }: DataPlan,
  { first, length }: PropertyPlan,
  address: ValueAddress,
  variable: string,
): string {
  const offset = address.offsets[first];
  const read = (at: string) =>
    decoded(script, handles, fields[first], load(fields[first], address, at));
  if (length === undefined) return `${variable} = ${read(String(offset))};`;
  const stride = length === 1 ? 0 : address.offsets[first + 1] - offset;
  const element = read(`${String(offset)} + i * ${String(stride)}`);
  return `${variable} = []; for (let i = 0; i < ${String(length)}; i++) ${variable}.push(${element});`;
}

export const objectOf = (entries: readonly (readonly [key: string, value: string])[]): string =>
  `{ ${entries.map(([key, value]) => `${quote(key)}: ${value}`).join(', ')} }`;

/** Source that tests what is either an object literal or no object. `typeof` would have V8 make it. */
export const isNotLiteral = (value: string): string =>
  `${value} === null || ${value}.constructor !== Object`;

/** Source that tests whether `value` is anything but a plain object. */
export const isNotPlain = (value: string): string =>
  `typeof ${value} !== 'object' || ${value} === null || ${value}.constructor !== Object || ` +
  `${value}[Symbol.toStringTag] !== undefined`;

/** The shape, if it has no keys but these. */
export const shapeWithin = (shape: ResultShape, keys: readonly string[]): ResultShape =>
  shape && [...shape.keys()].every((key) => keys.includes(key)) ? shape : undefined;

/** Statements that give up unless `value` is a plain object with only these keys, as is `known`. */
export function checkKeys(
  value: string,
  keys: readonly string[],
  known: ResultShape,
  giveUp: string,
): string {
  if (known) return `if (${isNotLiteral(value)}) ${giveUp};`;
  const isOther = keys.map((key) => `key !== ${quote(key)}`).join(' && ') || 'true';
  return `if (${isNotPlain(value)}) ${giveUp}; for (const key in ${value}) if (${isOther}) ${giveUp};`;
}

/** The source for an update, in two halves, so that all can be checked before any is stored. */
interface UpdateSource {
  readonly variables: readonly string[];
  /** Takes the fields, or gives up. */
  readonly check: string;
  /** Replaces the strings that it has taken with their handles, which may grow the memory. */
  readonly intern: (handles: Handles) => string;
  /** `onChange` is run if any value was altered. */
  readonly store: (address: ValueAddress, onChange?: string) => string;
  /** An array of stored values by field, with those of the `template` where none was given. */
  readonly over: (template?: readonly Stored[]) => string;
}

function encode(script: Script, field: FieldPlan, value: string, giveUp: string): string {
  switch (field.kind) {
    case 'bool':
      return `if (typeof ${value} !== 'boolean') ${giveUp}; ${value} = +${value};`;
    case 'oneOf':
      return `if ((${value} = ${script.constant(field.options)}.indexOf(${value})) < 0) ${giveUp};`;
    case 'entity':
      return `if (${value} === null) ${value} = 0; else if (typeof ${value} !== 'number') ${giveUp};`;
    case 'string':
      return `if (typeof ${value} !== 'string' || ${value}.length > ${String(LIMITS.stringUnits)}) ${giveUp};`;
    default:
      return `if (typeof ${value} !== 'number') ${giveUp};`;
  }
}

/**
 * @param given a variable that should hold an object of fields.
 * @param kinds of the fields that it takes, none of them in an array.
 * @param giveUp a statement that leaves anything else to the generic code.
 */
export function updateOf(
  script: Script,
  { fields, properties }: DataPlan,
  given: string,
  kinds: readonly FieldPlan['kind'][],
  giveUp: string,
  shape?: ResultShape,
): UpdateSource {
  const isTaken = ({ first, length }: PropertyPlan) =>
    length === undefined && kinds.includes(fields[first].kind);
  const namesOf = (some: readonly PropertyPlan[]) => some.map(({ name }) => name);
  const known = shapeWithin(shape, namesOf(properties));
  const possible = properties.filter(({ name }) => known?.has(name) !== false);
  const taken = possible.filter(isTaken).map((it) => ({ ...it, variable: script.variable() }));
  const check = [
    checkKeys(given, namesOf(taken), known, giveUp),
    ...possible
      .filter((it) => !isTaken(it))
      .map(({ name }) => `if (${given}[${quote(name)}] !== undefined) ${giveUp};`),
    ...taken.map(
      ({ name, first, variable }) =>
        `if ((${variable} = ${given}[${quote(name)}]) !== undefined) ` +
        `{ ${encode(script, fields[first], variable, giveUp)} }`,
    ),
  ];
  const intern = (handles: Handles) => {
    const strings = taken.filter(({ first }) => fields[first].kind === 'string');
    if (strings.length === 0) return '';
    const name = script.constant(handles);
    const encodes = strings.map(
      ({ variable }) => `if (${variable} !== undefined) ${variable} = ${name}.encode(${variable});`,
    );
    const isAnyGiven = strings.map(({ variable }) => `${variable} !== undefined`).join(' || ');
    return `if (${isAnyGiven}) { ${name}.sweep(); ${encodes.join('\n')} }`;
  };
  const store = (address: ValueAddress, onChange?: string) => {
    const stores = taken.map(({ first, variable }) => {
      const { storage } = fields[first];
      const offset = String(address.offsets[first]);
      const put = `data.set${VIEW_TYPES[storage]}(${address.base(storage)} + ${offset}, ${variable}, true);`;
      const now = load(fields[first], address, offset);
      const noting = `const old = ${now}; ${put} if (!Object.is(old, ${now})) altered = true;`;
      return `if (${variable} !== undefined) { ${onChange ? noting : put} }`;
    });
    if (!onChange) return stores.join('\n');
    return `{ let altered = false; ${stores.join('\n')} if (altered) ${onChange} }`;
  };
  const over = (template: readonly Stored[] = []) => {
    const name = script.constant(template);
    const values = fields.map((_, field) => `${name}[${String(field)}]`);
    for (const { first, variable } of taken) {
      const stored = `${script.constant(asStored)}('${fields[first].storage}', ${variable})`;
      values[first] = `${variable} === undefined ? ${values[first]} : ${stored}`;
    }
    return `[${values.join(', ')}]`;
  };
  return {
    variables: taken.map((it) => it.variable),
    check: check.join('\n'),
    intern,
    store,
    over,
  };
}

export const declare = (variables: readonly string[]): string =>
  variables.length > 0 ? `let ${variables.join(', ')};` : '';
