/**
 * Lists and buffers as they are stored. A list is the string whose code units are the bytes of its
 * elements, as in core/store/lists.hpp, so it is compared, shared and hashed as any string is.
 */

import { ELEMENTS_PER_CHUNK } from '../generated/constants.ts';
import { isBuffer, type BufferPlan, type ContainerPlan, type DataPlan } from './plan.ts';
import type { Elements, Storage, Stored } from './plan.ts';
import { codeUnits, COLUMN_TYPES, textOf, type Column } from './typed-arrays.ts';

/** The storage of a list's elements, each of which takes at least one code unit. */
export const listStorage = (storage: Storage): Storage =>
  storage === 'i8' ? 'i16' : storage === 'u8' ? 'u16' : storage;

/** The last code unit of the core's NaN. Its others are 0. */
const NAN_UNITS = { f32: 0x7fc0, f64: 0x7ff8 };

/** A copy of stored numbers, in which all NaNs have the same bits. */
export function canonicalColumn(storage: Storage, numbers: ArrayLike<number>): Column {
  const column = new COLUMN_TYPES[storage](numbers);
  if (storage !== 'f32' && storage !== 'f64') return column;
  const units = new Uint16Array(column.buffer);
  const width = column.BYTES_PER_ELEMENT / 2;
  for (let index = 0; index < column.length; index++) {
    if (!Number.isNaN(column[index])) continue;
    const end = (index + 1) * width;
    units.fill(0, end - width, end)[end - 1] = NAN_UNITS[storage];
  }
  return column;
}

/** The list of these stored numbers. */
export const listText = ({ element }: ContainerPlan, numbers: ArrayLike<number>): string =>
  textOf(new Uint16Array(canonicalColumn(listStorage(element.storage), numbers).buffer));

/** The stored numbers of a list, or of a whole buffer, whose own array they may be. */
export function elementsOf({ element, length = 0 }: ContainerPlan, stored: Stored): Column {
  if (typeof stored === 'object') return (stored as Elements).values;
  if (typeof stored === 'number') return new COLUMN_TYPES[element.storage](length).fill(stored);
  return new COLUMN_TYPES[listStorage(element.storage)](codeUnits(stored).buffer);
}

/** A list with each element replaced, or left out where that gives `undefined`. */
export function mapList(
  field: ContainerPlan,
  stored: Stored,
  replace: (element: number) => number | undefined,
): string {
  const replaced = Array.from(elementsOf(field, stored), replace);
  return listText(
    field,
    replaced.filter((element) => element !== undefined),
  );
}

/** All of a buffer's elements after an update. Neither argument is altered. */
export function updatedBuffer(field: BufferPlan, before: Stored, update: Stored): Elements {
  const { indices } = update as Elements;
  const given = elementsOf(field, update);
  if (!indices) return { values: given };
  const values = elementsOf(field, before).slice();
  for (let at = 0; at < indices.length; at++) values[indices[at]] = given[at];
  return { values };
}

/** Gives a decoded value buffers of its own, in place of views of a world's. */
export function copyBuffers<Value extends Record<string, unknown>>(
  { fields }: DataPlan,
  value: Value,
): Value {
  for (const field of fields) {
    if (!isBuffer(field)) continue;
    const copy = new COLUMN_TYPES[field.element.storage](value[field.name] as Column);
    Object.assign(value, { [field.name]: copy });
  }
  return value;
}

/** How far from its first element a buffer in the core has its marks, a byte for each chunk. */
export const marksOffset = ({ element, length }: BufferPlan): number =>
  Math.ceil(length / ELEMENTS_PER_CHUNK) *
  ELEMENTS_PER_CHUNK *
  COLUMN_TYPES[element.storage].BYTES_PER_ELEMENT;
