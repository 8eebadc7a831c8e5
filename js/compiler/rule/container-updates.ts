/** Turns commands for lists and buffers into calls of the core. */
import { marksOffset } from '../../define/containers.ts';
import type { BufferPlan, ContainerPlan, FieldPlan } from '../../define/plan.ts';
import { ALL_MARKS, ELEMENTS_PER_CHUNK, MAX_LIST_LENGTH } from '../../generated/constants.ts';
import { STORAGES } from '../../generated/enums.ts';
import { numberRegister, toNumber } from '../evaluation/conversions.ts';
import { isAnyArray } from '../evaluation/outer-values.ts';
import type { Layout } from '../evaluation/layouts.ts';
import type { Machine } from '../evaluation/machine.ts';
import { only, presenceOf, wherePresent, type Typed, type Variant } from '../evaluation/value.ts';
import { FALSE, constantOf, type Node } from '../ir/node.ts';
import { sizeOf } from '../language/arrays.ts';
import { entriesOf, numberNamed, type Entry } from '../language/entries.ts';
import { iterate } from '../language/iteration.ts';
import { namedProperties } from '../language/properties.ts';
import { newTyped } from '../scratch/memory-arrays.ts';
import { typedCopy } from '../scratch/memory-methods.ts';
import { eachEntry } from '../scratch/memory-objects.ts';
import {
  addInt32,
  bytesOf,
  callCore,
  load,
  put,
  readHeader,
  readSpan,
  type Pointer,
} from '../scratch/memory.ts';
import {
  describe,
  recordsOnly,
  reportBad,
  supposing,
  whereArray,
  whereRecord,
  type Part,
} from './command-reader.ts';
import type { BufferField } from './container-inputs.ts';
import { eachGiven, elementPart, isOmitted, readField, type Given } from './field-values.ts';

/** A change to a buffer, to be made after `commit` on the paths of `guard`. */
export interface BufferWrite {
  readonly guard: Node;
  readonly field: number;
  readonly write: (target: BufferField) => void;
}

/** The array's elements, checked and converted, in a typed array of scratch memory. */
function elementsFor(m: Machine, part: Part, { element }: ContainerPlan, array: Variant): Typed {
  const takesNumbers = element.kind === 'number' || element.kind === 'entity';
  if (takesNumbers && array.kind === 'typed' && !array.ref.readOnly) return array;
  if (takesNumbers && (array.kind === 'typed' || (array.kind === 'list' && array.ref.storage))) {
    return typedCopy(m, element.storage, array);
  }
  const copy = newTyped(m, element.storage, sizeOf(m, only(array)));
  const { address } = readSpan(m, copy.node);
  iterate(m, only(array), 'iterator', (value, position) => {
    const index = toNumber(m, position);
    const given = readField(m, elementPart(part, index, value), element, true);
    if (given) put(m, element.storage, { address, index }, given.node);
  });
  return copy;
}

const areAlike = (a: FieldPlan, b: FieldPlan) =>
  a.kind === b.kind &&
  a.storage === b.storage &&
  JSON.stringify(a.options) === JSON.stringify(b.options);

function handleFor(m: Machine, part: Part, field: ContainerPlan, array: Variant): Node {
  const { graph } = m;
  const source = array.kind === 'list' ? array.ref.list : undefined;
  if (source && 'node' in array && areAlike(source.field.element, field.element)) {
    return source.handle(array.node);
  }
  const length = sizeOf(m, only(array));
  if (constantOf(length) === 0) return length;
  const tooLong = graph.compare('less', graph.number(MAX_LIST_LENGTH), length);
  reportBad(m, part, 'too long an array', `at most ${String(MAX_LIST_LENGTH)} elements`, tooLong);
  const elements = elementsFor(m, part, field, array);
  const [from, to] = [elements.ref.storage, field.element.storage].map((it) =>
    STORAGES.indexOf(it),
  );
  return callCore(m, 'makeList', [readSpan(m, elements.node).address, from, length, to]);
}

/** Runs `read` where the variant is an array, and gives that condition. */
function ifArray(m: Machine, variant: Variant, read: () => void): Node {
  const guard = m.decide(whereArray(m, variant, isAnyArray));
  supposing(m, guard, () => {
    if (m.isLive()) read();
  });
  return guard;
}

/** The handle to store in a list field. */
export function readList(m: Machine, part: Part, field: ContainerPlan): Given | undefined {
  const { graph } = m;
  let [guard, node] = [FALSE, graph.number(0)];
  for (const variant of m.inspect(part.value).filter((it) => !isOmitted(it))) {
    let handle = node;
    const here = ifArray(m, variant, () => (handle = handleFor(m, part, field, variant)));
    reportBad(m, part, describe(variant), 'an array', graph.both(variant.guard, graph.not(here)));
    [guard, node] = [graph.either(guard, here), graph.select(here, handle, node)];
  }
  return guard === FALSE ? undefined : { guard, node };
}

/** The elements that an object of indices gives, in order. An index may repeat. */
interface Indices {
  readonly each: (visit: (index: Node, node: Node) => void) => void;
  /** An upper bound on their number. */
  readonly count: () => Node;
  /** Whether none can undo another: they have one value, or no index repeats. */
  readonly independent: boolean;
}

/** Stores the elements, and marks those that end up with other bits than they had. */
function writeElements(
  m: Machine,
  buffer: BufferPlan,
  { term, field }: BufferField,
  indices: Indices,
): void {
  const { graph } = m;
  const { storage } = buffer.element;
  const address = graph.field(term, field);
  const isFloat = storage.startsWith('f');
  const compared = storage === 'u32' ? 'i32' : storage;
  const read = (index: Node) => load(m, compared, { address, index });
  const write = (index: Node, node: Node) => {
    // The core keeps one NaN.
    put(
      m,
      storage,
      { address, index },
      isFloat ? graph.select(graph.isNaN(node), graph.number(NaN), node) : node,
    );
  };
  const converted = (node: Node) => {
    if (isFloat) return storage === 'f32' ? graph.compute('fround', node) : node;
    const spare = graph.number(32 - 8 * bytesOf(storage));
    const extend = ['u8', 'u16'].includes(storage) ? 'shift_right_unsigned' : 'shift_right';
    return graph.compute(extend, graph.compute('shift_left', node, spare), spare);
  };
  const altered = numberRegister(m, graph.number(0));
  const ifOther = (index: Node, before: Node, after: Node, then?: () => void) => {
    m.when(
      graph.not(isFloat ? graph.sameValue(before, after) : graph.compare('equal', before, after)),
      () => {
        const chunk = graph.compute(
          'shift_right',
          index,
          graph.number(Math.log2(ELEMENTS_PER_CHUNK)),
        );
        then?.();
        put(
          m,
          'u8',
          { address, index: chunk, offset: marksOffset(buffer) },
          graph.number(ALL_MARKS),
        );
        altered.set(graph.number(1));
      },
    );
  };

  if (indices.independent) {
    indices.each((index, node) => {
      ifOther(index, read(index), converted(node), () => {
        write(index, node);
      });
    });
  } else {
    const befores = readSpan(m, newTyped(m, compared, indices.count()).node).address;
    const eachBefore = (visit: (index: Node, pointer: Pointer) => void) => {
      const count = numberRegister(m, graph.number(0));
      indices.each((index) => {
        const position = count.get();
        visit(index, { address: befores, index: position });
        count.set(addInt32(m, position, 1));
      });
    };
    eachBefore((index, pointer) => {
      put(m, compared, pointer, read(index));
    });
    indices.each(write);
    eachBefore((index, pointer) => {
      ifOther(index, load(m, compared, pointer), read(index));
    });
  }
  m.when(graph.truthy(altered.get()), () => callCore(m, 'touchResource', [term], term));
}

const isOneValue = ({ values }: Layout) => values.size === 1 && !values.has(undefined);

/** Checks an object of indices. */
function readIndices(
  m: Machine,
  part: Part,
  buffer: BufferPlan,
  object: Variant,
  report: (where: Node) => void,
): Indices {
  const { graph } = m;
  const named = [...namedProperties(m, object)].map(([key, value]) => ({
    guard: presenceOf(graph, value),
    index: graph.number(numberNamed(key) ?? NaN),
    value: wherePresent(value),
  }));
  const computed = object.kind === 'object' ? entriesOf(m, object.ref) : [];
  const entries = [...named, ...computed];
  const replaceable = entries.length > 1 && computed.length > 0;
  // In memory, what replaces an earlier entry leaves no trace of it.
  if (
    object.kind === 'object' &&
    replaceable &&
    entries.some((it) => it.value.some(({ kind }) => kind !== 'number'))
  ) {
    m.moveToMemory('object', object.ref.site);
  }
  const check = ({ index, value }: Omit<Entry, 'guard'>) => {
    report(graph.not(graph.within(index, graph.number(buffer.length))));
    return readField(m, elementPart(part, index, value), buffer.element);
  };
  const checked = entries.flatMap((entry) => {
    const given = supposing(m, entry.guard, () => m.isLive() && check(entry));
    return given
      ? { ...given, index: entry.index, guard: graph.both(entry.guard, given.guard) }
      : [];
  });
  if (object.kind === 'heapObject') eachEntry(m, object, (index, value) => check({ index, value }));
  const inMemory =
    object.kind === 'heapObject' && object.ref.entries !== 'none' ? object : undefined;
  return {
    each(visit) {
      for (const { guard, index, node } of checked)
        m.when(guard, () => {
          visit(index, node);
        });
      if (!inMemory) return;
      // A value that all share is converted once, and not for each index.
      const [shared] = isOneValue(inMemory.ref) ? inMemory.ref.values : [];
      eachGiven(m, inMemory, buffer.element, (index, node) => {
        visit(index, shared ?? node);
      });
    },
    count: () => (inMemory ? readHeader(m, inMemory.node, 'length') : graph.number(checked.length)),
    independent: inMemory
      ? inMemory.ref.entries === 'read' || isOneValue(inMemory.ref)
      : checked.every((it) => it.node === checked[0].node),
  };
}

export function readBuffer(
  m: Machine,
  part: Part,
  buffer: BufferPlan,
  field: number,
): BufferWrite[] {
  const { graph } = m;
  const { length } = buffer;
  const wanted = `an array of ${String(length)}, or { [index]: value } with indices from 0 to ${String(length - 1)}`;
  const writes: BufferWrite[] = [];
  const add = (write: BufferWrite['write']) => writes.push({ guard: m.state.path, field, write });
  for (const variant of m.inspect(part.value).filter((it) => !isOmitted(it))) {
    const whole = ifArray(m, variant, () => {
      const fits = graph.is(sizeOf(m, only(variant)), length);
      reportBad(m, part, 'an array of another length', wanted, graph.not(fits));
      const elements = elementsFor(m, part, buffer, variant);
      const from = [readSpan(m, elements.node).address, STORAGES.indexOf(elements.ref.storage)];
      add(({ term }) => callCore(m, 'assignBuffer', [term, field, ...from], term));
    });
    const sparse = whereRecord(m, variant);
    supposing(m, sparse, () => {
      if (!m.isLive()) return;
      const indices = readIndices(m, part, buffer, recordsOnly(variant), (where) => {
        reportBad(m, part, 'an index outside the buffer', wanted, where);
      });
      add((target) => {
        writeElements(m, buffer, target, indices);
      });
    });
    const neither = graph.not(graph.either(whole, sparse));
    reportBad(m, part, describe(variant), wanted, graph.both(variant.guard, neither));
  }
  return writes;
}
