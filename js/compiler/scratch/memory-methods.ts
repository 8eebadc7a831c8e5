/** The methods of arrays that need memory, and the functions that make such arrays. */
import type { Storage } from '../../define/plan.ts';
import { numberRegister, toInteger, toNumber } from '../evaluation/conversions.ts';
import { storageOfTyped } from '../evaluation/outer-values.ts';
import { forRange } from '../evaluation/loops.ts';
import type { Machine } from '../evaluation/machine.ts';
import { constant } from '../evaluation/tables.ts';
import {
  NOTHING,
  UNLIKELY_UNDEFINED,
  UNDEFINED,
  isArray,
  numberValue,
  only,
  orElse,
  type Content,
  type HeapArray,
  type InMemory,
  type Typed,
  type Value,
} from '../evaluation/value.ts';
import { TRUE, type Node } from '../ir/node.ts';
import {
  eachArray,
  fixedElements,
  newOwnArray,
  sizeOf,
  positionOf,
  type Method,
} from '../language/arrays.ts';
import { callbackOf } from '../language/calls.ts';
import { equals } from '../language/equality.ts';
import { append, arrayOf, derive, iterate, type Picker } from '../language/iteration.ts';
import { getProperty } from '../language/properties.ts';
import { appendAll } from '../language/spread.ts';
import type { Syntax } from '../source/source.ts';
import {
  copyElements,
  copyLike,
  elementAccess,
  fillSpan,
  newHeapArray,
  newTyped,
  partOf,
  reverseSpan,
  setLength,
  typedKind,
  viewOf,
  refuseResizing,
} from './memory-arrays.ts';
import { addInt32, readHeader, readSpan, speculate, writeHeader } from './memory.ts';
import { admit } from './slots.ts';
import { sortInPlace } from './sorting.ts';

/** The places that make an array only for `fill` to set all of it, so that it has no holes. */
export const filledAtOnce = new WeakSet<Syntax>();

/** The type of a typed array's elements, wherever it is. */
function storageOf(m: Machine, array: Content): Storage {
  const all = array.kind === 'outer' ? array.items.map(storageOfTyped) : [];
  const [first] = array.kind === 'typed' || array.kind === 'list' ? [array.ref.storage] : all;
  if (first && all.every((it) => it === first)) return first;
  return m.refuse(
    'uses a method of typed arrays on an array of no one such type',
    'Copy it first: [...array]',
  );
}

/** Where a typed array's elements are, if they are in memory. */
function spanOfTyped(m: Machine, array: Content) {
  if (array.kind === 'typed') return readSpan(m, array.node);
  return array.kind === 'list' && array.ref.storage ? array.ref.span?.(array.node) : undefined;
}

/** A new typed array with the elements of any array. */
export function typedCopy(m: Machine, storage: Storage, source: Content): Typed {
  const span = spanOfTyped(m, source);
  if (span && storageOf(m, source) === storage) {
    return copyLike<Typed>(m, { kind: 'typed', ref: typedKind(storage) }, span);
  }
  const copy = newTyped(m, storage, sizeOf(m, only(source)));
  const { address } = readSpan(m, copy.node);
  iterate(m, only(source), 'iterator', (element, index) => {
    elementAccess(m, copy).write(address, toNumber(m, index), element);
  });
  return copy;
}

/** A new typed array, of the source's type, of what `pick` gives. */
export const pickTyped = (m: Machine, source: Value, pick: Picker): Value =>
  eachArray(m, source, (array) => {
    const result = newTyped(m, storageOf(m, array), sizeOf(m, only(array)));
    const { address } = readSpan(m, result.node);
    const count = numberRegister(m, m.graph.number(0));
    iterate(m, only(array), 'readHoles', (element, index) => {
      const [condition, value] = pick(element, index);
      m.when(condition, () => {
        const at = count.get();
        elementAccess(m, result).write(address, at, value);
        count.set(addInt32(m, at, 1));
      });
    });
    return only(viewOf(m, result.ref, { address, length: count.get() }));
  });

/** Runs `run` for each array that the value may be, all of which it is to change. */
const eachChanged = (m: Machine, value: Value, run: (array: InMemory) => Value) =>
  eachArray(m, value, (array) => {
    if (array.kind === 'array') return m.moveToMemory('array', array.ref.site);
    if (array.kind === 'heapArray' || (array.kind === 'typed' && !array.ref.readOnly))
      return run(array);
    return m.refuse(
      `changes an array from ${array.kind === 'outer' ? 'outside it' : 'its input'}, which is read-only`,
      'Copy it first: array.slice()',
    );
  });

const eachGrowable = (m: Machine, value: Value, run: (array: HeapArray) => Value) =>
  eachChanged(m, value, (array) => (array.kind === 'typed' ? refuseResizing(m) : run(array)));

const clamped = (m: Machine, node: Node, low: Node, high: Node) =>
  addInt32(m, m.graph.compute('max', low, m.graph.compute('min', node, high)), 0);

/** The part of a span that the arguments of `slice` name. */
function rangeOf(
  m: Machine,
  array: InMemory,
  [start = UNDEFINED, end = UNDEFINED]: readonly Value[],
) {
  const { graph } = m;
  const span = readSpan(m, array.node);
  const from = clamped(m, positionOf(m, span.length, start), graph.number(0), span.length);
  const to = graph.select(equals(m, end, UNDEFINED), span.length, positionOf(m, span.length, end));
  return partOf(m, elementAccess(m, array), span, from, clamped(m, to, from, span.length));
}

export const sliceInMemory = (m: Machine, array: InMemory, values: readonly Value[]): Value =>
  only(copyLike(m, array, rangeOf(m, array, values)));

/** A typed array of any origin, as one in memory. */
function asTyped(m: Machine, array: Content): Typed {
  if (array.kind === 'typed') return array;
  const storage = storageOf(m, array);
  const span = spanOfTyped(m, array) ?? readSpan(m, typedCopy(m, storage, array).node);
  return viewOf(m, typedKind(storage, true), span);
}

export const sliceTyped: Method = (m, value, slots) =>
  eachArray(m, value, (array) => sliceInMemory(m, asTyped(m, array), fixedElements(m, slots)));

const subarray: Method = (m, value, slots) =>
  eachArray(m, value, (array) => {
    const typed = asTyped(m, array);
    return only(viewOf(m, typed.ref, rangeOf(m, typed, fixedElements(m, slots))));
  });

const set: Method = (m, value, slots) =>
  eachChanged(m, value, (target) => {
    const { graph } = m;
    const [given = UNDEFINED, position = UNDEFINED] = fixedElements(m, slots);
    const [storage, offset] = [storageOf(m, target), toInteger(m, position)];
    return eachArray(m, given, (source) => {
      const direct = spanOfTyped(m, source);
      const same = direct && storageOf(m, source) === storage;
      const from = same ? direct : readSpan(m, typedCopy(m, storage, source).node);
      const { address, length } = readSpan(m, target.node);
      const outside = graph.either(
        graph.compare('less', offset, graph.number(0)),
        graph.compare('less', length, graph.sum(offset, from.length)),
      );
      m.throws('calls `set` with more elements than fit', 'Test the lengths first.', outside);
      const elements = elementAccess(m, target);
      copyElements(m, elements, addInt32(m, address, offset, elements.stride), from);
      return UNDEFINED;
    });
  });

const fill: Method = (m, value, slots) =>
  eachChanged(m, value, (array) => {
    const [given = UNDEFINED, ...bounds] = fixedElements(m, slots);
    fillSpan(m, elementAccess(m, array), rangeOf(m, array, bounds), given);
    return only(array);
  });

/** `pop`, or `shift`, which moves the start of the array and not its elements. */
const take =
  (fromStart: boolean): Method =>
  (m, value) =>
    eachGrowable(m, value, (array) => {
      const { graph } = m;
      const elements = elementAccess(m, array);
      const { address, length } = readSpan(m, array.node);
      const taken = () => {
        const shorter = addInt32(m, length, -1);
        writeHeader(m, array.node, 'length', shorter);
        if (fromStart) {
          const capacity = readHeader(m, array.node, 'capacity');
          writeHeader(m, array.node, 'capacity', addInt32(m, capacity, -1));
          writeHeader(m, array.node, 'elements', addInt32(m, address, elements.stride));
        }
        return orElse(
          graph,
          elements.read(address, fromStart ? graph.number(0) : shorter),
          UNLIKELY_UNDEFINED,
        );
      };
      return m.branch(
        graph.compare('less', graph.number(0), length),
        taken,
        () => UNLIKELY_UNDEFINED,
      );
    });

/** Puts `values` in the place of the elements from `start` up to `end`. Returns the new length. */
function replaceRange(m: Machine, array: HeapArray, start: Node, end: Node, values: Value[]): Node {
  const elements = elementAccess(m, array);
  const length = readHeader(m, array.node, 'length');
  const after = addInt32(m, start, values.length);
  const longer = addInt32(m, addInt32(m, after, length), end, m.graph.number(-1));
  setLength(m, array.node, elements.stride, longer);
  const address = readHeader(m, array.node, 'elements');
  const tail = partOf(m, elements, { address, length }, end, length);
  copyElements(m, elements, addInt32(m, address, after, elements.stride), tail);
  for (const [at, value] of values.entries())
    elements.write(address, addInt32(m, start, at), value);
  return longer;
}

const unshift: Method = (m, value, slots) =>
  eachGrowable(m, value, (array) => {
    const zero = m.graph.number(0);
    return numberValue(replaceRange(m, array, zero, zero, fixedElements(m, slots)));
  });

const splice: Method = (m, value, slots) =>
  eachGrowable(m, value, (array) => {
    const { graph } = m;
    const values = fixedElements(m, slots);
    const span = readSpan(m, array.node);
    const [given = UNDEFINED, count = constant(m, values.length === 1 ? Infinity : 0)] = values;
    const start = clamped(m, positionOf(m, span.length, given), graph.number(0), span.length);
    const end = clamped(m, graph.sum(start, toInteger(m, count)), start, span.length);
    const removed = copyLike(m, array, partOf(m, elementAccess(m, array), span, start, end));
    replaceRange(m, array, start, end, values.slice(2));
    return only(removed);
  });

const reverse: Method = (m, value) =>
  eachChanged(m, value, (array) => {
    reverseSpan(m, elementAccess(m, array), readSpan(m, array.node));
    return only(array);
  });

const sort: Method = (m, value, slots) => {
  const [given = UNDEFINED] = fixedElements(m, slots);
  const sorted = (compare?: Value) =>
    eachChanged(m, value, (array) => {
      sortInPlace(m, array, compare);
      return only(array);
    });
  return m.branch(equals(m, given, UNDEFINED), sorted, () => {
    callbackOf(m, [given]);
    return sorted(given);
  });
};

/** The same method, on a copy. */
const onCopy =
  (method: Method, typed: boolean): Method =>
  (m, value, slots) => {
    if (typed) return method(m, sliceTyped(m, value, []), slots);
    const copy = newHeapArray(m, m.layouts.move('array', m.site));
    appendAll(m, copy, value);
    return method(m, only(copy), slots);
  };

export const MEMORY_METHODS = {
  pop: take(false),
  shift: take(true),
  unshift,
  splice,
  fill,
  reverse,
  sort,
  toReversed: onCopy(reverse, false),
  toSorted: onCopy(sort, false),
  set,
  subarray,
};

export const TYPED_COPIES = { toReversed: onCopy(reverse, true), toSorted: onCopy(sort, true) };

function lengthArgument(m: Machine, length: Node, valid: Node): Node {
  const remedy = 'A length is a whole number, 0 or more.';
  m.throws('makes an array of a length that it cannot have', remedy, m.graph.not(valid));
  return length;
}

/** `new Uint8Array(given)`, and its kin. */
export function constructTyped(
  m: Machine,
  storage: Storage,
  [given = UNDEFINED]: readonly Value[],
) {
  const { graph } = m;
  return m.cases(speculate(m, given), (content, alone) => {
    if (isArray(content) || content.kind === 'outer') return only(typedCopy(m, storage, content));
    const length = toInteger(m, alone);
    const valid = graph.both(
      graph.compare('less_equal', graph.number(0), length),
      graph.compare('less', length, graph.number(2 ** 53)),
    );
    return only(newTyped(m, storage, lengthArgument(m, length, valid)));
  });
}

/** `Array(...values)`, with or without `new`. */
export function constructArray(m: Machine, values: readonly Value[]): Value {
  const { site, graph } = m;
  if (values.length !== 1) return arrayOf(m, values);
  return m.cases(speculate(m, values[0]), (content, alone) => {
    if (content.kind !== 'number') return arrayOf(m, [alone]);
    const layout = m.layouts.move('array', site);
    if (!site || !filledAtOnce.has(site)) admit(m, layout.elements, { kind: 'absent' });
    const valid = graph.isIndex(content.node, graph.number(2 ** 32));
    return only(newHeapArray(m, layout, lengthArgument(m, content.node, valid)));
  });
}

/** `Array.from`, of an array or of `{ length }`. */
export function arrayFrom(m: Machine, [source = UNDEFINED, ...rest]: readonly Value[]): Value {
  const { graph } = m;
  const result = newOwnArray(m);
  const [mapper = UNDEFINED] = rest;
  const pick: Picker = (element, index) => [
    TRUE,
    m.branch(
      equals(m, mapper, UNDEFINED),
      () => element,
      () => callbackOf(m, rest)(element, index),
    ),
  ];
  m.when(graph.not(equals(m, mapper, UNDEFINED)), () => callbackOf(m, rest));
  m.cases(source, (content, alone) => {
    if (content.kind !== 'object' && content.kind !== 'heapObject') {
      derive(m, result, alone, pick, 'iterator');
      return NOTHING;
    }
    if (result.kind === 'array') m.moveToMemory('array', result.ref.site);
    const length = toInteger(m, getProperty(m, alone, constant(m, 'length')));
    lengthArgument(m, length, graph.compare('less', length, graph.number(2 ** 32)));
    forRange(m, length, (index) => {
      const position = numberValue(index);
      append(m, result, [pick(getProperty(m, alone, position), position)[1]]);
    });
    return NOTHING;
  });
  return only(result);
}
