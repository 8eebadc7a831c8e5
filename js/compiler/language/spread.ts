/** Spread and rest: the elements of one array in another. */
import { toNumber } from '../evaluation/conversions.ts';
import type { Machine } from '../evaluation/machine.ts';
import {
  ABSENT,
  NOTHING,
  isInMemory,
  merge,
  only,
  presenceOf,
  type InMemory,
  type OwnArray,
  type Value,
} from '../evaluation/value.ts';
import { FALSE, TRUE } from '../ir/node.ts';
import { LIMITS } from '../limits.ts';
import { copyLike } from '../scratch/memory-arrays.ts';
import { readSpan } from '../scratch/memory.ts';
import {
  newArray,
  newOwnArray,
  slotsOf,
  hasLoopOutput,
  isUnconditional,
  eachArray,
  type InCell,
} from './arrays.ts';
import { derive, iterate, append, type IterationMode } from './iteration.ts';
import { indexerOf } from './indexer.ts';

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
    const inPlace =
      content.kind === 'outer' || used?.slice(0, start).every((it) => isUnconditional(m, it));
    if (used && inPlace && !used.some(hasLoopOutput)) {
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
  return only({ kind: 'loopOutput', ref: { ...parts, borrowed: true, replay } });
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
  mode: IterationMode = 'iterator',
): void {
  const { graph } = m;
  if (array.kind === 'heapArray') {
    for (const it of m.inspect(source)) {
      const isLong = it.kind === 'array' && m.cell(it.ref.id).size > LIMITS.copiedSlots;
      if (isLong) m.moveToMemory('array', it.ref.site);
    }
    derive(m, array, source, (element) => [TRUE, element], mode);
    return;
  }
  eachArray(m, source, (content) => {
    if (isInMemory(content)) return m.moveToMemory('array', array.ref.site);
    if (content.kind === 'array') {
      const slots = slotsOf(m, content.ref).map((slot) => m.inspect(slot));
      append(m, array, slots);
      return NOTHING;
    }
    const indexer = indexerOf(m, content);
    if (indexer.longest === Infinity) {
      derive(m, array, only(content), (element) => [TRUE, element], mode);
      return NOTHING;
    }
    const slots = Array.from({ length: indexer.longest }, (_, position) => {
      const index = graph.number(position);
      return merge(
        graph,
        graph.compare('less', index, indexer.length),
        indexer.element(index),
        ABSENT,
      );
    });
    append(m, array, slots);
    return NOTHING;
  });
}
