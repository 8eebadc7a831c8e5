/** Going through the elements of any array, and making one array from another. */
import { combineCells, type Cells } from '../evaluation/cells.ts';
import { numberRegister } from '../evaluation/conversions.ts';
import { runLoop } from '../evaluation/loops.ts';
import type { Machine } from '../evaluation/machine.ts';
import {
  lengthOfSlot,
  moveOutput,
  reachedFrom,
  type LoopOutput,
} from '../evaluation/loop-output.ts';
import {
  NOTHING,
  UNLIKELY_UNDEFINED,
  UNLIKELY_HOLE,
  localOf,
  numberValue,
  orElse,
  presenceOf,
  wherePresent,
  only,
  type HeapArray,
  type Local,
  type OwnArray,
  type Value,
} from '../evaluation/value.ts';
import { constantOf, type Node } from '../ir/node.ts';
import { LIMITS } from '../limits.ts';
import { failOnHole, pushElement } from '../scratch/memory-arrays.ts';
import { readHeader } from '../scratch/memory.ts';
import { eachArray, hasLoopOutput, newArray, newOwnArray, appendSlots } from './arrays.ts';
import { indexerOf, type Indexed } from './indexer.ts';

type Visitor = (element: Value, index: Value) => void;
/** Visits a stretch of an array: one element, or all those of one loop. */
type Walk = (visit: Visitor) => void;
/** Where an element gives one to a new array, and which. */
export type Picker = (element: Value, index: Value) => [Node, Value];

/**
 * How a walk treats an array that has holes or changes its length. An `iterator` goes on to the end
 * as it is then, and reads a hole as `undefined`. The others stop at the first length, and take what
 * has since been cut off for holes, which they read in the same way, skip, or fail on.
 */
export type IterationMode = 'iterator' | 'readHoles' | 'skipHoles' | 'failOnHoles';

function counterFrom(m: Machine, first: Node) {
  const counter = numberRegister(m, first);
  const visit = (element: Value, visitor: Visitor) => {
    const current = counter.get();
    counter.set(m.graph.sum(current, m.graph.number(1)));
    visitor(element, numberValue(current));
  };
  return { index: counter.get, visit };
}

const walkHeap =
  (m: Machine, array: HeapArray, mode: IterationMode): Walk =>
  (visit) => {
    const { graph } = m;
    if (array.ref.elements.cases.size === 0) return;
    const indexer = indexerOf(m, array);
    const counter = counterFrom(m, graph.number(0));
    const isBelow = (length: Node) => graph.compare('less', counter.index(), length);
    const isWithin = () => isBelow(readHeader(m, array.node, 'length'));
    const read = () => indexer.element(counter.index());
    const live = mode === 'iterator';
    runLoop(m, {
      testsFirst: true,
      finite: !live,
      test: () => (live ? isWithin() : isBelow(indexer.length)),
      pass() {
        const found = live ? read() : m.branch(isWithin(), read, () => UNLIKELY_HOLE);
        counter.visit(found, (element, index) => {
          if (live || mode === 'readHoles') {
            visit(orElse(graph, element, UNLIKELY_UNDEFINED), index);
            return;
          }
          m.when(
            presenceOf(graph, element),
            () => {
              visit(wherePresent(element), index);
            },
            () => {
              if (mode === 'failOnHoles') failOnHole(m);
            },
          );
        });
      },
    });
  };

const walkIndexed =
  (m: Machine, array: Indexed): Walk =>
  (visit) => {
    const indexer = indexerOf(m, array);
    if (constantOf(indexer.length) === 0) return;
    const counter = counterFrom(m, m.graph.number(0));
    runLoop(m, {
      testsFirst: true,
      finite: array.kind === 'typed' || (array.kind === 'list' && Boolean(array.ref.span)),
      test: () => m.graph.compare('less', counter.index(), indexer.length),
      pass() {
        counter.visit(indexer.element(counter.index()), visit);
      },
    });
  };

const walkOutput =
  (m: Machine, output: LoopOutput, firstIndex: Node): Walk =>
  (visit) => {
    const counter = counterFrom(m, firstIndex);
    (output.replay ?? moveOutput(m, output))((element) => {
      counter.visit(element, visit);
    });
  };

function walkLocal(m: Machine, array: Local, mode: IterationMode, take: (walk: Walk) => void) {
  const { graph, site } = m;
  const firstSize = m.cell(array.id).size;
  const size = () => (mode === 'iterator' ? m.cell(array.id).size : firstSize);
  let count = graph.number(0);
  for (let position = 0; m.isLive() && position < size(); position++) {
    // A loop that feeds its own array, as a search does, may go on for any time.
    if (position > firstSize + LIMITS.dissolvedElements) m.moveToMemory('array', array.site);
    m.site = site;
    const [slot, index] = [m.inspect(m.read(array.id, position)), count];
    const takeElement = (element: Value) => {
      take((visit) => {
        visit(element, numberValue(index));
      });
    };
    if (hasLoopOutput(slot)) {
      m.cases(slot, (it, element) => {
        if (it.kind === 'loopOutput') take(walkOutput(m, it.ref, index));
        else if (it.kind !== 'absent') takeElement(element);
        return NOTHING;
      });
    } else {
      m.when(presenceOf(graph, slot), () => {
        takeElement(wherePresent(slot));
      });
    }
    count = graph.sum(count, lengthOfSlot(graph, slot));
  }
}

function eachWalk(m: Machine, source: Value, mode: IterationMode, take: (walk: Walk) => void) {
  eachArray(m, source, (content) => {
    if (content.kind === 'array') walkLocal(m, content.ref, mode, take);
    else if (content.kind === 'heapArray') take(walkHeap(m, content, mode));
    else take(walkIndexed(m, content));
    return NOTHING;
  });
}

export function iterate(m: Machine, source: Value, mode: IterationMode, visit: Visitor): void {
  eachWalk(m, source, mode, (walk) => {
    walk(visit);
  });
}

function changedOnly(m: Machine, before: Cells, array: Local): boolean {
  let only = true;
  combineCells(before, m.state.cells, (cell, _, id) => {
    only &&= id === array.id;
    return cell;
  });
  return only;
}

/** The same picker, seeing variables and objects as they were in `cells`. It must change none. */
const pickerAsOf =
  (m: Machine, output: LoopOutput, cells: Cells, pick: Picker): Picker =>
  (element, index) => {
    const restore = (from: Cells) => {
      m.state = { ...m.state, cells: combineCells(from, m.state.cells, (cell) => cell) };
    };
    const [now, firstId] = [m.state.cells, m.newId()];
    restore(cells);
    const [condition, value] = pick(element, index);
    for (const it of reachedFrom(m, value)) {
      if (it.kind === 'function' && it.ref.id > firstId) moveOutput(m, output);
      const local = localOf(it);
      if (local && local.id > firstId) local.copied = true;
    }
    restore(now);
    return [condition, value];
  };

/**
 * Pushes what `pick` gives for the elements of `source`. If that is a long or variable loop, and
 * `pick` changes nothing, whatever needs the elements can run it again, and so needs no memory.
 */
export function derive(
  m: Machine,
  target: OwnArray,
  source: Value,
  pick: Picker,
  mode: IterationMode,
): void {
  eachWalk(m, source, mode, (walk) => {
    const produce = (picker: Picker, visit: (element: Value) => void) => {
      walk((element, index) => {
        const [condition, value] = picker(element, index);
        m.when(condition, () => {
          visit(value);
        });
      });
    };
    const { cells } = m.state;
    const { accesses } = m.layouts;
    const slot = target.kind === 'array' ? m.cell(target.ref.id).size : 0;
    produce(pick, (element) => {
      append(m, target, [element]);
    });
    if (target.kind !== 'array' || m.layouts.accesses > accesses) return;
    const output = m.read(target.ref.id, slot).find((it) => it.kind === 'loopOutput');
    if (!output || !changedOnly(m, cells, target.ref)) return;
    output.ref.replay = (visit) => {
      produce(pickerAsOf(m, output.ref, cells, pick), visit);
    };
  });
}

export function append(m: Machine, array: OwnArray, slots: readonly Value[]): void {
  if (array.kind === 'array') return appendSlots(m, array, slots);
  const added = newArray(m);
  appendSlots(m, added, slots);
  iterate(m, only(added), 'readHoles', (element) => {
    pushElement(m, array, element);
  });
}

/** The array that the code at `m.site` makes, with these elements. */
export function arrayOf(m: Machine, elements: readonly Value[]): Value {
  const array = newOwnArray(m);
  append(m, array, elements);
  return only(array);
}
