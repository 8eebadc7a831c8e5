/** Arrays in scratch memory, typed and plain. The value of either is the address of its header. */
import type { Storage } from '../../define/plan.ts';
import { MAX_SCRATCH_BYTES } from '../../generated/constants.ts';
import { toNumber } from '../evaluation/conversions.ts';
import type { Layout, Span } from '../evaluation/layouts.ts';
import { forRange } from '../evaluation/loops.ts';
import { RUN_AS_JS, type Machine } from '../evaluation/machine.ts';
import {
  UNLIKELY_HOLE,
  numberValue,
  type HeapArray,
  type InMemory,
  type Typed,
  type Value,
} from '../evaluation/value.ts';
import { TRUE, type Node } from '../ir/node.ts';
import {
  HEADER,
  addInt32,
  bytesOf,
  callCore,
  load,
  put,
  readHeader,
  readSpan,
  writeHeader,
} from './memory.ts';
import { WORD_BYTES, readSlot, whereTagged, writeSlot } from './slots.ts';

/** Access to the elements of one type of array, at indices that are in range. */
export interface ElementAccess {
  /** In bytes. */
  readonly stride: Node;
  /** Gives `absent` for a hole. */
  read(address: Node, index: Node): Value;
  write(address: Node, index: Node, value: Value): void;
}

const typedKinds = new Map<string, Typed['ref']>();

export function typedKind(storage: Storage, readOnly = false): Typed['ref'] {
  const key = `${storage} ${String(readOnly)}`;
  const kind = typedKinds.get(key) ?? { storage, readOnly };
  typedKinds.set(key, kind);
  return kind;
}

export function elementAccess(
  m: Machine,
  array: Omit<Typed, 'node'> | Omit<HeapArray, 'node'>,
): ElementAccess {
  const { graph } = m;
  if (array.kind === 'typed') {
    const { storage } = array.ref;
    return {
      stride: graph.number(bytesOf(storage)),
      read: (address, index) => numberValue(load(m, storage, { address, index })),
      write(address, index, value) {
        put(m, storage, { address, index }, toNumber(m, value));
      },
    };
  }
  const slot = array.ref.elements;
  const tagged = whereTagged(m, slot);
  const pointer = (address: Node, index: Node) => ({
    address,
    index: graph.select(tagged, graph.compute('shift_left', index, graph.number(1)), index),
  });
  return {
    stride: graph.select(tagged, graph.number(2 * WORD_BYTES), graph.number(WORD_BYTES)),
    read: (address, index) => readSlot(m, slot, pointer(address, index)),
    write(address, index, value) {
      writeSlot(m, slot, pointer(address, index), value);
    },
  };
}

/** A zeroed array of the same type. `length` is a whole number. */
export function newLike<T extends InMemory>(m: Machine, model: Omit<T, 'node'>, length: Node): T {
  const like = model as T;
  const ref = like.kind === 'typed' ? typedKind(like.ref.storage) : like.ref;
  const node = callCore(m, 'newScratchArray', [length, elementAccess(m, like).stride]);
  if (like.kind === 'typed' && node.op === 'call') {
    const address = addInt32(m, node, HEADER.bytes);
    m.layouts.spans.set(node, { address, length: addInt32(m, length, 0) });
  }
  return { kind: like.kind, ref, node } as T;
}

export const newTyped = (m: Machine, storage: Storage, length: Node): Typed =>
  newLike<Typed>(m, { kind: 'typed', ref: typedKind(storage) }, length);

export const newHeapArray = (m: Machine, ref: Layout, length = m.graph.number(0)): HeapArray =>
  newLike<HeapArray>(m, { kind: 'heapArray', ref }, length);

/** A typed array over elements that exist already. */
export function viewOf(m: Machine, ref: Typed['ref'], span: Span): Typed {
  const node = callCore(m, 'allocateScratch', [HEADER.bytes]);
  writeHeader(m, node, 'length', span.length);
  writeHeader(m, node, 'elements', span.address);
  if (node.op === 'call') m.layouts.spans.set(node, span);
  return { kind: 'typed', ref, node };
}

/** The part of a span from `start` up to `end`, which are in range and in order. */
export const partOf = (
  m: Machine,
  { stride }: ElementAccess,
  span: Span,
  start: Node,
  end: Node,
): Span => ({
  address: addInt32(m, span.address, start, stride),
  length: addInt32(m, end, start, m.graph.number(-1)),
});

export function copyElements(m: Machine, { stride }: ElementAccess, to: Node, from: Span): void {
  callCore(m, 'moveBytes', [to, from.address, m.graph.compute('imul', from.length, stride)]);
}

/** A new array of the same type, with these elements. */
export function copyLike<T extends InMemory>(m: Machine, model: Omit<T, 'node'>, from: Span): T {
  const copy = newLike(m, model, from.length);
  copyElements(m, elementAccess(m, copy), readSpan(m, copy.node).address, from);
  return copy;
}

export function fillSpan(
  m: Machine,
  elements: ElementAccess,
  { address, length }: Span,
  value: Value,
) {
  const { graph } = m;
  const { stride } = elements;
  m.when(graph.compare('less', graph.number(0), length), () => {
    elements.write(address, graph.number(0), value);
    callCore(m, 'repeatBytes', [address, stride, graph.compute('imul', length, stride)]);
  });
}

/** Sets the length of anything with a header, and leaves new elements to be written. */
export function setLength(m: Machine, header: Node, stride: Node, length: Node): void {
  m.when(m.graph.compare('less', readHeader(m, header, 'capacity'), length), () => {
    callCore(m, 'growScratchArray', [header, length, stride]);
  });
  writeHeader(m, header, 'length', length);
}

export function pushElement(m: Machine, array: HeapArray, value: Value): void {
  const elements = elementAccess(m, array);
  const length = readHeader(m, array.node, 'length');
  setLength(m, array.node, elements.stride, addInt32(m, length, 1));
  elements.write(readHeader(m, array.node, 'elements'), length, value);
}

function checkPosition(m: Machine, position: Node, text: string): void {
  const most = MAX_SCRATCH_BYTES / WORD_BYTES;
  const remedy = `It takes a whole number from 0 to ${String(most - 1)}. Test for that, or ${RUN_AS_JS}.`;
  const valid = m.graph.within(position, m.graph.number(most));
  m.report({ code: 'unsupported-code', text, remedy }, m.graph.not(valid));
}

/** Sets the length, with holes from the old end up to `end`. */
function extend(m: Machine, array: HeapArray, length: Node, end: Node): void {
  const elements = elementAccess(m, array);
  const before = readHeader(m, array.node, 'length');
  setLength(m, array.node, elements.stride, length);
  m.when(m.graph.compare('less', before, end), () => {
    fillSpan(m, elements, partOf(m, elements, readSpan(m, array.node), before, end), UNLIKELY_HOLE);
  });
}

export const refuseResizing = (m: Machine): never =>
  m.refuse('changes the length of a typed array', 'Use a plain array.');

/** `array.length = length`. */
export function resize(m: Machine, array: HeapArray, length: Node): void {
  checkPosition(m, length, 'gives an array a length that it cannot have');
  const whole = addInt32(m, length, 0);
  extend(m, array, whole, whole);
}

/** `array[index] = value`. */
export function assignElement(m: Machine, array: InMemory, index: Node, value: Value): void {
  const { graph } = m;
  const elements = elementAccess(m, array);
  if (array.kind === 'typed') {
    const { address, length } = readSpan(m, array.node);
    const number = numberValue(toNumber(m, value));
    m.when(graph.within(index, length), () => {
      elements.write(address, index, number);
    });
    return;
  }
  m.when(graph.not(graph.within(index, readHeader(m, array.node, 'length'))), () => {
    checkPosition(m, index, 'assigns to an array at something that is not an index');
    extend(m, array, addInt32(m, index, 1), addInt32(m, index, 0));
  });
  elements.write(readHeader(m, array.node, 'elements'), index, value);
}

export function reverseSpan(m: Machine, elements: ElementAccess, { address, length }: Span): void {
  const { graph } = m;
  forRange(m, graph.compute('shift_right', length, graph.number(1)), (low) => {
    const high = addInt32(m, addInt32(m, length, -1), low, graph.number(-1));
    const [first, second] = [elements.read(address, low), elements.read(address, high)];
    elements.write(address, low, second);
    elements.write(address, high, first);
  });
}

/** Fails where `condition` holds, for the methods that would have to keep a hole. */
export function failOnHole(m: Machine, condition = TRUE): void {
  const text =
    'calls `map`, `concat` or `sort` on an array that has a hole, or that shrinks meanwhile';
  const remedy = `Fill the array first, use a loop, or ${RUN_AS_JS}.`;
  m.report({ code: 'unsupported-code', text, remedy }, condition);
}
