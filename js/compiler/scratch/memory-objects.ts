/**
 * Objects in scratch memory. Each has a slot for every name that it may have. One with number keys
 * starts with the header of an array of **entries**: a key, then a slot. If the rule never looks a
 * key up, entries are only appended, and later ones stand over earlier ones.
 */
import type { Layout, Slot } from '../evaluation/layouts.ts';
import { forRange } from '../evaluation/loops.ts';
import type { Machine } from '../evaluation/machine.ts';
import {
  ABSENT,
  presenceOf,
  wherePresent,
  type HeapObject,
  type Value,
} from '../evaluation/value.ts';
import { TRUE, type Node } from '../ir/node.ts';
import { numberNamed } from '../language/entries.ts';
import { setLength } from './memory-arrays.ts';
import { HEADER, addInt32, callCore, load, put, readHeader } from './memory.ts';
import { WORD_BYTES, admit, readSlot, slotBytes, whereTagged, writeSlot } from './slots.ts';

/** The slot's offset in bytes or, without a slot, the size of the object. */
function offsetOf({ properties, entries }: Layout, slot?: Slot): number {
  let offset = entries === 'none' ? 0 : HEADER.bytes;
  for (const other of properties.values()) {
    if (other === slot) break;
    offset += slotBytes(other);
  }
  return offset;
}

/** @param certain the names that are set before anything can read them. */
export function newHeapObject(m: Machine, ref: Layout, certain: readonly string[]): HeapObject {
  for (const key of certain) {
    if (numberNamed(key) === undefined && !ref.properties.has(key)) {
      ref.properties.set(key, m.layouts.newSlot());
    }
  }
  // Even an empty one needs an address of its own.
  const node = callCore(m, 'allocateScratch', [Math.max(offsetOf(ref), WORD_BYTES)]);
  return { kind: 'heapObject', ref, node };
}

/** The property's value, which is `absent` where the object lacks it. */
export function readProperty(m: Machine, object: HeapObject, key: string): Value {
  const index = numberNamed(key);
  if (index !== undefined) return readEntry(m, object, m.graph.number(index));
  const slot = object.ref.properties.get(key);
  if (!slot) return ABSENT;
  return readSlot(m, slot, { address: object.node, offset: offsetOf(object.ref, slot) });
}

export function writeProperty(m: Machine, object: HeapObject, key: string, value: Value): void {
  const index = numberNamed(key);
  if (index !== undefined) {
    writeEntry(m, object, m.graph.number(index), value);
    return;
  }
  let slot = object.ref.properties.get(key);
  if (!slot) {
    object.ref.properties.set(key, (slot = m.layouts.newSlot()));
    admit(m, slot, { kind: 'absent' });
  }
  writeSlot(m, slot, { address: object.node, offset: offsetOf(object.ref, slot) }, value);
}

const entryBytes = ({ elements }: Layout) => WORD_BYTES + slotBytes(elements);

/** Where each key has one entry. That also keeps a bad value from counting once it is replaced. */
function whereKeyed(m: Machine, { entries, elements }: Layout): Node {
  const strings = elements.cases.has('string') || elements.cases.has('text');
  return entries === 'read' || strings ? TRUE : whereTagged(m, elements);
}

export function readEntry(m: Machine, { ref, node }: HeapObject, key: Node): Value {
  if (ref.entries === 'none') return ABSENT;
  m.layouts.grew ||= ref.entries !== 'read';
  ref.entries = 'read';
  const address = callCore(m, 'findScratchEntry', [node, key, entryBytes(ref), 0]);
  const read = () => readSlot(m, ref.elements, { address, offset: WORD_BYTES });
  return m.branch(m.graph.truthy(address), read, () => ABSENT);
}

export function writeEntry(m: Machine, { ref, node }: HeapObject, key: Node, value: Value): void {
  const stride = m.graph.number(entryBytes(ref));
  const write = (address: Node) => {
    writeSlot(m, ref.elements, { address, offset: WORD_BYTES }, value);
  };
  for (const it of value)
    ref.values.add(it.kind === 'number' && !it.node.varies ? it.node : undefined);
  m.layouts.grew ||= ref.entries === 'none';
  if (ref.entries === 'none') ref.entries = 'written';
  m.when(
    whereKeyed(m, ref),
    () => {
      write(callCore(m, 'findScratchEntry', [node, key, stride, 1]));
    },
    () => {
      const length = readHeader(m, node, 'length');
      setLength(m, node, stride, addInt32(m, length, 1));
      const address = addInt32(m, readHeader(m, node, 'elements'), length, stride);
      put(m, ref.keyColumn, { address }, key);
      write(address);
    },
  );
}

/** Visits the object's entries. Assigning them in this order gives its number keys their values. */
export function eachEntry(
  m: Machine,
  object: HeapObject,
  visit: (key: Node, value: Value) => void,
  backwards = false,
) {
  const { graph } = m;
  const { ref, node } = object;
  if (ref.entries === 'none') return;
  const first = readHeader(m, node, 'elements');
  const length = readHeader(m, node, 'length');
  forRange(m, length, (count) => {
    const position = backwards
      ? addInt32(m, addInt32(m, length, -1), count, graph.number(-1))
      : count;
    const address = addInt32(m, first, position, graph.number(entryBytes(ref)));
    const keys = [load(m, 'f64', { address }), load(m, ref.keyColumn, { address })] as const;
    const value = readSlot(m, ref.elements, { address, offset: WORD_BYTES });
    m.when(presenceOf(graph, value), () => {
      visit(graph.select(whereKeyed(m, ref), ...keys), wherePresent(value));
    });
  });
}
