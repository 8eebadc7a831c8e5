/**
 * An array that a rule makes starts as a list of slots in a cell. A slot is `absent` on the paths
 * that did not push it, so an element's index is the count of present slots before it.
 */
import { call, throwsNotCallable } from './calls.ts';
import { derive, iterate, type Walking } from './iteration.ts';
import { LIMITS } from '../limits.ts';
import { RUN_AS_JS, type Machine } from '../evaluation/machine.ts';
import { copyLike, newHeapArray, pushElement } from '../scratch/memory-arrays.ts';
import { readSpan } from '../scratch/memory.ts';
import { FALSE, TRUE, VISIT, constantOf, type Node } from '../ir/node.ts';
import { equals, toNumber, typeOf } from './operators.ts';
import { lengthOfSlot } from '../evaluation/runs.ts';
import { constant, rowsOf, type Indexed } from '../evaluation/tables.ts';
import {
  ABSENT,
  NOTHING,
  STRAY,
  UNDEFINED,
  firstOf,
  isArray,
  isInMemory,
} from '../evaluation/value.ts';
import {
  isNullish,
  merge,
  numberValue,
  only,
  orElse,
  presenceOf,
  wherePresent,
} from '../evaluation/value.ts';
import type { InMemory, Local, OwnArray, Value } from '../evaluation/value.ts';

export type Method = (m: Machine, array: Value, slots: readonly Value[]) => Value;
type InCell = Extract<OwnArray, { kind: 'array' }>;

export const newLocal = (m: Machine): Local => ({ id: m.newCell(), site: m.site, copied: false });

/** One for the compiler's own use, which is never in memory. */
export function newArray(m: Machine): InCell {
  const ref = newLocal(m);
  m.arraySites.set(ref.id, ref.site);
  return { kind: 'array', ref };
}

/** The one that the code at `m.site` makes. */
export function newOwnArray(m: Machine): OwnArray {
  const layout = m.layouts.at('array', m.site);
  return layout ? newHeapArray(m, layout) : newArray(m);
}

export function checkChangeable(
  m: Machine,
  { kind, ref }: { kind: 'object' | 'array'; ref: Local },
) {
  if (ref.copied) m.moveToMemory(kind, ref.site);
}

export function append(m: Machine, array: OwnArray, slots: readonly Value[]): void {
  if (array.kind === 'heapArray') {
    const added = newArray(m);
    append(m, added, slots);
    iterate(m, only(added), 'readHoles', (element) => {
      pushElement(m, array, element);
    });
    return;
  }
  checkChangeable(m, array);
  const cell = new Map(m.cell(array.ref.id));
  if (cell.size + slots.length > LIMITS.arraySlots) m.moveToMemory('array', array.ref.site);
  for (const slot of slots) cell.set(cell.size, slot);
  m.setCell(array.ref.id, cell);
}

export function slotsOf(m: Machine, array: Local): Value[] {
  const cell = m.cell(array.id);
  m.graph.spend(cell.size / 8);
  return [...cell.values()].map((slot) => m.narrow(slot));
}

export const hasRun = (slot: Value): boolean => slot.some((it) => it.kind === 'run');

/** Whether the slot holds one element on every path, or none on any. */
export const isSteady = (m: Machine, slot: Value): boolean =>
  !hasRun(m.inspect(slot)) && [TRUE, FALSE].includes(presenceOf(m.graph, slot));

export function lengthOf(m: Machine, array: Local): Node {
  const { graph } = m;
  return slotsOf(m, array).reduce(
    (length, slot) => graph.sum(length, lengthOfSlot(graph, m.inspect(slot))),
    graph.number(0),
  );
}

/** The elements, if their count is the same on every path. */
export function fixedElements(m: Machine, slots: readonly Value[]): Value[] {
  if (!slots.every((slot) => isSteady(m, slot))) {
    m.refuse(
      'spreads an array whose length varies into a built-in function',
      `Loop over the array, or ${RUN_AS_JS}.`,
    );
  }
  return slots.filter((slot) => presenceOf(m.graph, slot) === TRUE);
}

/** The slots that may hold the element at `index`, each with the condition that it does. */
function candidates(m: Machine, array: Local, index: Node) {
  const { graph } = m;
  const found: { position: number; guard: Node; value: Value }[] = [];
  let count = graph.number(0);
  for (const [position, slot] of slotsOf(m, array).entries()) {
    const present = presenceOf(graph, m.inspect(slot));
    const guard = m.decide(graph.both(present, graph.compare('equal', index, count)));
    if (guard !== FALSE) found.push({ position, guard, value: slot });
    if (guard === TRUE) break;
    count = graph.sum(count, graph.bit(present));
  }
  return found;
}

export function readElement(m: Machine, array: Local, index: Node): Value {
  const slots = slotsOf(m, array);
  const isLong = m.region.scope !== VISIT && slots.length > 2 * LIMITS.dissolvedElements;
  if (constantOf(index) === undefined && (isLong || slots.some(hasRun))) {
    m.moveToMemory('array', array.site);
  }
  if (slots.some(hasRun)) {
    return m.collect((leave) => {
      iterate(m, only({ kind: 'array', ref: array }), 'readHoles', (element, position) => {
        m.when(equals(m, position, numberValue(index)), () => {
          leave(element);
        });
      });
      return UNDEFINED;
    });
  }
  const found = candidates(m, array, index).map((it) => ({ ...it, value: wherePresent(it.value) }));
  return firstOf(m.graph, [...found, { guard: TRUE, value: STRAY }]);
}

/**
 * Whether an assignment at this index may be outside the array, or is dear in a cell. A rule that can
 * still use SIMD gets the benefit of the doubt, unless it seems to append as `array[size++]` does.
 */
function outgrowsCell(m: Machine, array: Local, index: Node): boolean {
  const slots = slotsOf(m, array);
  if (slots.some(hasRun)) return true;
  const inRange = m.decide(m.graph.isIndex(index, lengthOf(m, array))) === TRUE;
  if (constantOf(index) !== undefined) return !inRange;
  if (!inRange && m.layouts.sequential.size > 0) return true;
  const appends =
    m.site?.type === 'MemberExpression' && m.site.property.type === 'UpdateExpression';
  const varies = !slots.every((it) => isSteady(m, it));
  return appends || varies || slots.length < 2 || slots.length > LIMITS.dissolvedElements;
}

export function writeElement(m: Machine, array: Local, index: Node, value: Value): void {
  const { graph } = m;
  checkChangeable(m, { kind: 'array', ref: array });
  const length = lengthOf(m, array);
  if (index === length || graph.compare('equal', index, length) === TRUE) {
    append(m, { kind: 'array', ref: array }, [value]);
    return;
  }
  if (outgrowsCell(m, array, index)) m.moveToMemory('array', array.site);
  const found = candidates(m, array, index);
  const outside = graph.not(graph.any(found.map((it) => it.guard)));
  const text = 'assigns to an element outside an array that seemed to have a fixed length';
  const remedy = `Add elements with push, or ${RUN_AS_JS}.`;
  m.report({ code: 'unsupported-code', text, remedy }, outside);
  const cell = new Map(m.cell(array.id));
  for (const it of found) cell.set(it.position, merge(graph, it.guard, value, it.value));
  m.setCell(array.id, cell);
}

/** @param strict whether an index outside an array field fails, as it does between brackets. */
export function readIndexed(m: Machine, array: Indexed, index: Node, strict = true): Value {
  const { graph } = m;
  const rows = rowsOf(m, array);
  if (rows.longest === 0) return UNDEFINED;
  if (isInMemory(array)) {
    const read = () => orElse(graph, rows.element(index), STRAY);
    return m.branch(graph.within(index, rows.length), read, () => STRAY);
  }
  const addressed = array.kind === 'list' && array.ref.span;
  const inRange = m.decide(graph[addressed ? 'within' : 'isIndex'](index, rows.length));
  if (strict && array.kind === 'list' && rows.longest < Infinity) {
    m.throws(
      `reads outside the array ${array.ref.name}`,
      `Its indices are 0 to ${String(rows.longest - 1)}. Test the index first.`,
      graph.not(inRange),
    );
    return m.isLive() ? rows.element(index) : NOTHING;
  }
  return inRange === FALSE ? STRAY : merge(graph, inRange, rows.element(index), STRAY);
}

/** Runs `run` for each array that the value may be. */
export function eachArray(
  m: Machine,
  value: Value,
  run: (array: Indexed | InCell) => Value,
): Value {
  return m.cases(value, (content) => {
    if (content.kind === 'host' || isArray(content)) return run(content as Indexed | InCell);
    if (isNullish(content)) {
      return m.throws(`takes elements from ${content.kind}`, 'Test for that first.');
    }
    return m.refuse('takes elements from something that is not an array', 'Use an array.');
  });
}

export const sizeOf = (m: Machine, array: Value): Node =>
  toNumber(
    m,
    eachArray(m, array, (it) =>
      numberValue(it.kind === 'array' ? lengthOf(m, it.ref) : rowsOf(m, it).length),
    ),
  );

/** An argument that is a position, which counts from the end if it is negative. */
export function positionOf(m: Machine, length: Node, argument: Value): Node {
  const { graph } = m;
  const zero = graph.number(0);
  const given = graph.compute('trunc', toNumber(m, argument));
  const offset = graph.select(graph.isNaN(given), zero, given);
  return graph.select(
    graph.compare('less', offset, zero),
    graph.compute('add', length, offset),
    offset,
  );
}

/** From a method's arguments: its callback, and what that has as `this`. */
export function callbackOf(m: Machine, [callback = UNDEFINED, receiver]: readonly Value[]) {
  const callable = equals(m, typeOf(m, callback), constant(m, 'function'));
  m.when(m.graph.not(callable), () => throwsNotCallable(m));
  return (...values: Value[]) => call(m, callback, values, receiver);
}

/** `[...source]`, for the compiler's own use. The source is not in memory. */
export function copyOf(m: Machine, source: Value): InCell {
  const copy = newArray(m);
  appendAll(m, copy, source);
  return copy;
}

/** A new array of the elements from `start` on. */
export function elementsFrom(m: Machine, source: Value, start: number): Value {
  const { graph } = m;
  const tail = newOwnArray(m);
  m.cases(source, (content, array) => {
    const slots = isInMemory(content) ? undefined : slotsOf(m, copyOf(m, array).ref);
    const used = slots?.filter((it) => presenceOf(graph, it) !== FALSE);
    // A table's slots are absent only past its end, so they stand at their indices.
    const inPlace = content.kind === 'host' || used?.slice(0, start).every((it) => isSteady(m, it));
    if (used && inPlace && !used.some(hasRun)) {
      append(m, tail, used.slice(start));
    } else {
      const isKept = (index: Value) =>
        graph.compare('less_equal', graph.number(start), toNumber(m, index));
      derive(m, tail, array, (element, index) => [isKept(index), element], 'iterator');
    }
    return NOTHING;
  });
  return only(tail);
}

/** A slot that stands for the elements that an array in memory has now. */
function borrowed(m: Machine, array: InMemory): Value {
  const span = readSpan(m, array.node);
  const copy = only(copyLike(m, array, span));
  const { length } = span;
  const replay = (visit: (element: Value) => void) => {
    iterate(m, copy, 'iterator', visit);
  };
  const parts = { id: m.newId(), origin: m.site, length, extent: length, entered: m.state.path };
  return only({ kind: 'run', ref: { ...parts, borrowed: true, replay } });
}

/** `...source` among a call's arguments. */
export function appendArguments(m: Machine, array: InCell, source: Value): void {
  eachArray(m, source, (content) => {
    if (isInMemory(content)) append(m, array, [borrowed(m, content)]);
    else appendAll(m, array, only(content));
    return NOTHING;
  });
}

/** `array.push(...source)`. */
export function appendAll(
  m: Machine,
  array: OwnArray,
  source: Value,
  walking: Walking = 'iterator',
): void {
  const { graph } = m;
  if (array.kind === 'heapArray') {
    for (const it of m.inspect(source)) {
      const isLong = it.kind === 'array' && m.cell(it.ref.id).size > LIMITS.copiedSlots;
      if (isLong) m.moveToMemory('array', it.ref.site);
    }
    derive(m, array, source, (element) => [TRUE, element], walking);
    return;
  }
  eachArray(m, source, (content) => {
    if (isInMemory(content)) return m.moveToMemory('array', array.ref.site);
    if (content.kind === 'array') {
      const slots = slotsOf(m, content.ref).map((slot) => m.inspect(slot));
      append(m, array, slots);
      return NOTHING;
    }
    const rows = rowsOf(m, content);
    if (rows.longest === Infinity) {
      derive(m, array, only(content), (element) => [TRUE, element], walking);
      return NOTHING;
    }
    const slots = Array.from({ length: rows.longest }, (_, position) => {
      const index = graph.number(position);
      return merge(graph, graph.compare('less', index, rows.length), rows.element(index), ABSENT);
    });
    append(m, array, slots);
    return NOTHING;
  });
}
