/**
 * An array that a rule makes starts as a list of slots in a cell. A slot is `absent` on the paths
 * that did not push it, so an element's index is the count of present slots before it.
 */
import { toInteger, toNumber } from '../evaluation/conversions.ts';
import { RUN_AS_JS, type Machine } from '../evaluation/machine.ts';
import { lengthOfSlot } from '../evaluation/loop-output.ts';
import {
  isArray,
  isNullish,
  numberValue,
  presenceOf,
  type Local,
  type OwnArray,
  type Value,
} from '../evaluation/value.ts';
import { FALSE, TRUE, type Node } from '../ir/node.ts';
import { LIMITS } from '../limits.ts';
import { newHeapArray } from '../scratch/memory-arrays.ts';
import { indexerOf, type Indexed } from './indexer.ts';

export type Method = (m: Machine, array: Value, slots: readonly Value[]) => Value;
export type InCell = Extract<OwnArray, { kind: 'array' }>;

export const newLocal = (m: Machine): Local => ({ id: m.newCell(), site: m.site, copied: false });

/** An empty array for the compiler's own use, which is never in memory. */
export function newArray(m: Machine): InCell {
  const ref = newLocal(m);
  m.arraySites.set(ref.id, ref.site);
  return { kind: 'array', ref };
}

/** The empty array that the code at `m.site` makes, in a cell or in memory. */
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

export function appendSlots(m: Machine, array: InCell, slots: readonly Value[]): void {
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

export const hasLoopOutput = (slot: Value): boolean => slot.some((it) => it.kind === 'loopOutput');

/** Whether the slot holds one element on every path, or none on any. */
export const isUnconditional = (m: Machine, slot: Value): boolean =>
  !hasLoopOutput(m.inspect(slot)) && [TRUE, FALSE].includes(presenceOf(m.graph, slot));

export function lengthOf(m: Machine, array: Local): Node {
  const { graph } = m;
  return slotsOf(m, array).reduce(
    (length, slot) => graph.sum(length, lengthOfSlot(graph, m.inspect(slot))),
    graph.number(0),
  );
}

/** The elements, if their count is the same on every path. */
export function fixedElements(m: Machine, slots: readonly Value[]): Value[] {
  if (!slots.every((slot) => isUnconditional(m, slot))) {
    m.refuse(
      'spreads an array whose length varies into a built-in function',
      `Loop over the array, or ${RUN_AS_JS}.`,
    );
  }
  return slots.filter((slot) => presenceOf(m.graph, slot) === TRUE);
}

/** Runs `run` for each array that the value may be. */
export function eachArray(
  m: Machine,
  value: Value,
  run: (array: Indexed | InCell) => Value,
): Value {
  return m.cases(value, (content) => {
    if (content.kind === 'outer' || isArray(content)) return run(content as Indexed | InCell);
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
      numberValue(it.kind === 'array' ? lengthOf(m, it.ref) : indexerOf(m, it).length),
    ),
  );

/** An argument that is a position, which counts from the end if it is negative. */
export function positionOf(m: Machine, length: Node, argument: Value): Node {
  const { graph } = m;
  const offset = toInteger(m, argument);
  return graph.select(
    graph.compare('less', offset, graph.number(0)),
    graph.compute('add', length, offset),
    offset,
  );
}
