/** Reading and writing an array by index. */
import { RUN_AS_JS, type Machine } from '../evaluation/machine.ts';
import {
  NOTHING,
  UNLIKELY_UNDEFINED,
  UNDEFINED,
  firstOf,
  isInMemory,
  merge,
  numberValue,
  only,
  orElse,
  presenceOf,
  wherePresent,
  type Local,
  type Value,
} from '../evaluation/value.ts';
import { FALSE, TRUE, VISIT, constantOf, type Node } from '../ir/node.ts';
import { LIMITS } from '../limits.ts';
import { checkChangeable, slotsOf, hasLoopOutput, isUnconditional, lengthOf } from './arrays.ts';
import { equals } from './equality.ts';
import { iterate, append } from './iteration.ts';
import { indexerOf, type Indexed } from './indexer.ts';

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
  if (constantOf(index) === undefined && (isLong || slots.some(hasLoopOutput))) {
    m.moveToMemory('array', array.site);
  }
  if (slots.some(hasLoopOutput)) {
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
  return firstOf(m.graph, [...found, { guard: TRUE, value: UNLIKELY_UNDEFINED }]);
}

/**
 * Whether an assignment at this index may be outside the array, or is costly in a cell. A rule that can
 * still use SIMD gets the benefit of the doubt, unless it seems to append as `array[size++]` does.
 */
function outgrowsCell(m: Machine, array: Local, index: Node): boolean {
  const slots = slotsOf(m, array);
  if (slots.some(hasLoopOutput)) return true;
  const inRange = m.decide(m.graph.isIndex(index, lengthOf(m, array))) === TRUE;
  if (constantOf(index) !== undefined) return !inRange;
  if (!inRange && m.layouts.sequential.size > 0) return true;
  const appends =
    m.site?.type === 'MemberExpression' && m.site.property.type === 'UpdateExpression';
  const varies = !slots.every((it) => isUnconditional(m, it));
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
  const indexer = indexerOf(m, array);
  if (indexer.longest === 0) return UNDEFINED;
  if (isInMemory(array)) {
    const read = () => orElse(graph, indexer.element(index), UNLIKELY_UNDEFINED);
    return m.branch(graph.within(index, indexer.length), read, () => UNLIKELY_UNDEFINED);
  }
  const addressed = array.kind === 'list' && array.ref.span;
  const inRange = m.decide(graph[addressed ? 'within' : 'isIndex'](index, indexer.length));
  if (strict && array.kind === 'list' && indexer.longest < Infinity) {
    m.throws(
      `reads outside the array ${array.ref.name}`,
      `Its indices are 0 to ${String(indexer.longest - 1)}. Test the index first.`,
      graph.not(inRange),
    );
    return m.isLive() ? indexer.element(index) : NOTHING;
  }
  return inRange === FALSE
    ? UNLIKELY_UNDEFINED
    : merge(graph, inRange, indexer.element(index), UNLIKELY_UNDEFINED);
}
