/** A field's value as the text in its editor, and back. */

import { withCommas } from '../define/limits.ts';
import { describe } from '../define/describe.ts';
import { isPlainObject } from '../define/names.ts';
import type { ContainerPlan, FieldPlan, Storage } from '../define/plan.ts';
import { isId, tryEncodeField } from '../define/values.ts';
import { PreceptError } from '../errors.ts';

const MOST_F32_DIGITS = 9;
/** An object with more values than this, or more text, is not shown as JSON. */
const MOST_JSON_VALUES = 200;
const LONGEST_JSON_STRING = 10_000;
const SUMMARY_ELEMENTS = 8;

const refuse = (message: string) => new PreceptError('invalid-value', message);

/** The fewest digits that the field stores as this number. */
function numberText(storage: Storage, value: number): string {
  if (Object.is(value, -0)) return '-0';
  for (let digits = 1; storage === 'f32' && digits <= MOST_F32_DIGITS; digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.fround(rounded) === value) return String(rounded);
  }
  return String(value);
}

/** Whether JSON can stand for it with nothing lost. No getter is run. */
function isSmallJson(value: unknown, budget = { left: MOST_JSON_VALUES }): boolean {
  if (--budget.left < 0) return false;
  if (typeof value === 'string') return value.length <= LONGEST_JSON_STRING;
  if (value === null || typeof value === 'boolean' || Number.isFinite(value)) return true;
  if (Array.isArray(value) ? value.length > budget.left : !isPlainObject(value)) return false;
  return Object.keys(value as object).every((key) =>
    isSmallJson(Object.getOwnPropertyDescriptor(value, key)?.value, budget),
  );
}

/** The length of a list or a buffer, and its first elements. */
export function summarise({ element }: ContainerPlan, elements: ArrayLike<unknown>): string {
  const first = Array.prototype.slice.call(elements, 0, SUMMARY_ELEMENTS);
  const more = elements.length > first.length ? ', …' : '';
  const texts = first.map((value) => toText(element, value));
  return `${withCommas(elements.length)} elements: ${texts.join(', ')}${more}`;
}

/** `undefined` for what is not edited as text, such as a mesh, a buffer or a long list. */
export function toText({ kind, storage, element }: FieldPlan, value: unknown): string | undefined {
  if (element) {
    if (!Array.isArray(value) || value.length > MOST_JSON_VALUES) return undefined;
    if (element.kind === 'oneOf') return value.map((it) => JSON.stringify(it)).join(', ');
    return value.map((it) => toText(element, it)).join(', ');
  }
  if (kind === 'number') return numberText(storage, value as number);
  if (kind !== 'object' || value === undefined) return String(value);
  return isSmallJson(value) ? JSON.stringify(value) : undefined;
}

function rangeOf(storage: Storage): string {
  const values = 2 ** Number(storage.slice(1));
  const least = storage.startsWith('i') ? -values / 2 : 0;
  return `from ${String(least)} to ${String(least + values - 1)}`;
}

/** A world would wrap or truncate what does not fit, which nobody who types a number means. */
function parseNumber(field: FieldPlan, text: string): number {
  const { storage } = field;
  const value = Number(text);
  if (text === '' || (Number.isNaN(value) && text !== 'NaN')) {
    throw refuse(`${describe(text)} is not a number. Write it like -1234.5.`);
  }
  const stored = tryEncodeField(field, value);
  if (!storage.startsWith('f') && stored !== value) {
    throw refuse(`${storage} holds whole numbers ${rangeOf(storage)}.`);
  }
  if (Math.abs(stored as number) === Infinity && !text.endsWith('Infinity')) {
    throw refuse(`${text} is too large for ${storage}.`);
  }
  return value;
}

export function parseId(text: string): number {
  const id = /^#?\d+$/.test(text) ? Number(text.replace('#', '')) : undefined;
  if (isId(id)) return id;
  throw refuse(`${describe(text)} is not an entity id, which is a positive whole number.`);
}

function parseObject(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw refuse(`That is not JSON: ${(error as Error).message}.`);
  }
}

/** For the kinds of field that are typed in. Throws a `PreceptError` that says what is wrong. */
export function fromText(field: FieldPlan, text: string): unknown {
  const trimmed = text.trim();
  const { element } = field;
  if (element?.kind === 'oneOf' || element?.kind === 'bool') return parseObject(`[${trimmed}]`);
  if (element) return trimmed === '' ? [] : trimmed.split(',').map((it) => fromText(element, it));
  if (field.kind === 'number') return parseNumber(field, trimmed);
  if (field.kind === 'entity') return ['', 'null'].includes(trimmed) ? null : parseId(trimmed);
  return field.kind === 'object' ? parseObject(trimmed) : text;
}
