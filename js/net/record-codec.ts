/** An event's records as bytes, by a layout that is plain data and so needs no definition. */

import type { DataPlan, FieldPlan, Storage } from '../define/plan.ts';
import { isRecord } from '../define/values.ts';
import { isStorage, type ByteReader, type ByteWriter } from './bytes.ts';
import { damaged, isCount } from './frames.ts';

/** How one named field is written. A `oneOf` is the index of its option. */
export interface FieldShape {
  readonly type: Storage | 'bool' | 'entity' | 'string';
  /** That of an array. A list's own length comes before its elements. */
  readonly length?: number | 'list' | undefined;
  /** The least and the greatest number that an input may hold. */
  readonly range?: readonly [number, number] | undefined;
}

export interface FieldLayout extends FieldShape {
  readonly name: string;
  readonly options?: readonly string[] | undefined;
}

function rangeOf({ kind, options, quantising, storage }: FieldPlan): FieldShape['range'] {
  if (kind === 'oneOf') return [0, options.length - 1];
  if (quantising === undefined) return undefined;
  const { min, max } = quantising;
  return storage === 'f32' ? [Math.fround(min), Math.fround(max)] : [min, max];
}

/** For an event with no `object` field. */
export function layoutOf({ fields, properties }: DataPlan): FieldLayout[] {
  return properties.map(({ name, first, length }) => {
    const { element } = fields[first];
    const field = element ?? fields[first];
    const { kind } = field;
    return {
      name,
      type: kind === 'bool' || kind === 'entity' || kind === 'string' ? kind : field.storage,
      length: element ? 'list' : length,
      range: rangeOf(field),
      options: kind === 'oneOf' ? field.options : undefined,
    };
  });
}

export function isFieldShape(value: unknown): value is FieldShape {
  if (!isRecord(value)) return false;
  const { type, length, range } = value;
  return (
    (isStorage(type) || type === 'bool' || type === 'entity' || type === 'string') &&
    (length === undefined || length === 'list' || isCount(length)) &&
    (range === undefined ||
      (Array.isArray(range) && range.length === 2 && range.every(Number.isFinite)))
  );
}

export function isFieldLayout(value: unknown): value is FieldLayout {
  if (!isFieldShape(value)) return false;
  const { name, options = [] } = value as { name?: unknown; options?: unknown };
  return (
    typeof name === 'string' &&
    Array.isArray(options) &&
    options.every((option) => typeof option === 'string')
  );
}

function writeValue(out: ByteWriter, { type, options }: FieldLayout, value: unknown): void {
  if (type === 'string') out.string(value as string);
  else if (type === 'entity') out.count((value as number | null) ?? 0);
  else if (type === 'bool') out.number('u8', Number(value));
  else out.number(type, options ? options.indexOf(value as string) : (value as number));
}

/** The record has been checked, and has every field. */
export function writeRecord(
  out: ByteWriter,
  layout: readonly FieldLayout[],
  record: Readonly<Record<string, unknown>>,
): void {
  for (const field of layout) {
    const value = record[field.name];
    const values = field.length === undefined ? [value] : (value as unknown[]);
    if (field.length === 'list') out.count(values.length);
    for (const one of values) writeValue(out, field, one);
  }
}

type Readable = FieldShape & Pick<FieldLayout, 'options'>;

function readValue(from: ByteReader, field: Readable, isInput: boolean): unknown {
  const { type, length, range, options } = field;
  if (type === 'string') return from.string();
  if (type === 'bool') return from.count(1) === 1;
  if (type === 'entity') {
    const id = from.count();
    if (id === 0 && length === 'list') throw damaged('a list of entities has a gap');
    return id || null;
  }
  const value = from.number(type);
  const fits = range ? value >= range[0] && value <= range[1] : Number.isFinite(value);
  if (isInput && !fits) throw damaged(`an input has ${String(value)} where no such number fits`);
  return options ? options[value] : value;
}

/**
 * One value for each field. With `isInput`, it refuses all that `checkInput` does, so that a relay
 * can vouch for an input that it has no definition of.
 */
export function readValues(
  from: ByteReader,
  fields: readonly Readable[],
  isInput: boolean,
): unknown[] {
  return fields.map((field) => {
    if (field.length === undefined) return readValue(from, field, isInput);
    const values = [];
    for (let left = field.length === 'list' ? from.count() : field.length; left > 0; left--) {
      values.push(readValue(from, field, isInput));
    }
    return values;
  });
}

export function readRecord(
  from: ByteReader,
  layout: readonly FieldLayout[],
): Record<string, unknown> {
  const values = readValues(from, layout, false);
  return Object.fromEntries(layout.map(({ name }, i) => [name, values[i]]));
}
