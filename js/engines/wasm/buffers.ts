/** A buffer's elements where they lie in the core: see core/store/buffer.hpp. */

import type { Address } from './core/bindings.ts';
import type { Heap } from './core/heap.ts';
import { elementsOf, marksOffset } from '../../define/containers.ts';
import type { BufferPlan, Elements, Stored } from '../../define/plan.ts';
import { COLUMN_TYPES, type Column } from '../../define/values.ts';
import { ALL_MARKS, ELEMENTS_PER_CHUNK } from '../../generated/constants.ts';

/** The buffer's elements in place. The view is valid until the memory grows. */
export function viewOf(heap: Heap, { element, length }: BufferPlan, address: Address): Column {
  const Type = COLUMN_TYPES[element.storage];
  const { buffer } = heap.upTo(address + length * Type.BYTES_PER_ELEMENT).bytes;
  return new Type(buffer as ArrayBuffer, address, length);
}

/** Stores the update's elements, and marks the chunks that change. Returns whether any did. */
export function writeBuffer(
  heap: Heap,
  field: BufferPlan,
  address: Address,
  update: Stored,
): boolean {
  const marks = address + marksOffset(field);
  const { bytes } = heap.upTo(marks + Math.ceil(field.length / ELEMENTS_PER_CHUNK));
  const [elements, given] = [viewOf(heap, field, address), elementsOf(field, update)];
  const { indices } = update as Elements;
  let altered = false;
  for (let at = 0; at < given.length; at++) {
    const index = indices ? indices[at] : at;
    if (Object.is(elements[index], given[at])) continue;
    elements[index] = given[at];
    bytes[marks + Math.floor(index / ELEMENTS_PER_CHUNK)] = ALL_MARKS;
    altered = true;
  }
  return altered;
}
