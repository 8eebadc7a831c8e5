import type { Graph } from '../ir/graph.ts';
import { FALSE, type Node } from '../ir/node.ts';
import type { Syntax } from '../source/source.ts';
import { getCell, type Cells } from './cells.ts';
import type { Machine, State } from './machine.ts';
import { guardOf, localOf, restrict, type Value, type Variant } from './value.ts';

/** One place in a loop that adds an element to an array. */
export interface Push {
  readonly region: Machine['region'];
  /** The state as the pass ends, on the paths that pushed. */
  readonly state: State;
  /** Orders the elements of a loop's output. It may skip numbers. */
  readonly index: Node;
  readonly value: Value;
  /** The cells of the objects within `value`. */
  readonly reached: ReadonlySet<number>;
}

/**
 * The elements that an IR loop added to an array. They exist only inside the loop, so they are
 * spawned or emitted from there, once it is known that the array is returned. That keeps SIMD. Any
 * use that this cannot serve moves the array to memory.
 */
export interface LoopOutput {
  readonly id: number;
  /** The code that made the array. */
  readonly origin: Syntax | undefined;
  /** Whether it stands for an array in memory that is spread among a call's arguments. */
  readonly borrowed?: true;
  readonly length: Node;
  /** Greater than every index. */
  readonly extent: Node;
  /** Where the loop ran at all. */
  readonly entered: Node;
  /** Missing while the loop is still being evaluated. */
  readonly pushes?: readonly Push[];
  /** Makes the elements again, in a loop of its own, if that can be done: see iteration.ts. */
  replay?: (visit: (element: Value) => void) => void;
}

export const moveOutput = (m: Machine, { origin }: LoopOutput): never =>
  m.moveToMemory('array', origin);

export const isElement = ({ kind }: Variant): boolean => kind !== 'absent' && kind !== 'loopOutput';

/** How many elements a slot stands for. */
export function lengthOfSlot(graph: Graph, slot: Value): Node {
  return slot.reduce(
    (rest, it) => (it.kind === 'loopOutput' ? graph.select(it.guard, it.ref.length, rest) : rest),
    graph.bit(guardOf(graph, slot, isElement)),
  );
}

/** The variants of the value, and of all that its objects and arrays hold. */
export function reachedFrom(m: Machine, value: Value): Variant[] {
  const reached = [...value];
  const opened = new Set<number>();
  for (const it of reached) {
    m.graph.spend(1);
    const id = localOf(it)?.id;
    if (id === undefined || opened.has(id)) continue;
    opened.add(id);
    for (const held of m.cell(id).values()) reached.push(...held);
  }
  return reached;
}

const reachedCells = (m: Machine, value: Value) =>
  new Set(reachedFrom(m, value).flatMap((it) => localOf(it)?.id ?? []));

/** Moves the array to memory if a pushed object changes later, which a spawn in the loop would miss. */
export function checkUnchanged(m: Machine, output: LoopOutput, push: Push, later: Cells): void {
  for (const id of push.reached) {
    const cell = getCell(later, id);
    if (cell && cell !== getCell(push.state.cells, id)) moveOutput(m, output);
  }
}

/** Whether the output is in its slot on every path that made it and leads here. */
export const isAlwaysKept = (m: Machine, output: LoopOutput, guard: Node): boolean =>
  m.graph.excludes(m.graph.both(output.entered, m.state.path), m.graph.not(guard));

/**
 * Turns the slots that one pass appended into pushes, numbered from `firstIndex`. Outputs with ids
 * below `firstId` come from before the loop.
 */
export function gatherPushes(
  m: Machine,
  slots: readonly Value[],
  firstIndex: Node,
  firstId: number,
): { pushes: Push[]; nextIndex: Node } {
  const { graph, region, state } = m;
  const pushes: Push[] = [];
  const earlier: { output: LoopOutput; guard: Node }[] = [];
  const indexAfter = (runs: typeof earlier, elements: number) =>
    runs.reduce(
      (index, { output }) => graph.sum(index, output.extent),
      graph.sum(firstIndex, graph.number(elements)),
    );

  for (const [position, slot] of slots.entries()) {
    const path = graph.both(state.path, guardOf(graph, slot, isElement));
    if (path !== FALSE) {
      const value = restrict(slot, isElement);
      const [index, reached] = [indexAfter(earlier, position), reachedCells(m, value)];
      pushes.push({ region, state: { path, cells: state.cells }, index, value, reached });
    }
    for (const variant of slot) {
      if (variant.kind !== 'loopOutput') continue;
      const { ref: output, guard } = variant;
      // An inner loop's spawns cannot depend on anything that is computed after that loop.
      const overtaken = earlier.some(
        (it) =>
          it.output.id >= output.id && !graph.excludes(graph.both(it.guard, guard), state.path),
      );
      if (output.id < firstId || overtaken || !isAlwaysKept(m, output, guard))
        moveOutput(m, output);
      if (earlier.some((it) => it.output === output)) moveOutput(m, output);
      const finished = earlier.filter((it) => it.output.id < output.id);
      const offset = indexAfter(finished, position);
      for (const push of output.pushes ?? moveOutput(m, output)) {
        checkUnchanged(m, output, push, state.cells);
        pushes.push({ ...push, index: graph.sum(offset, push.index) });
      }
      earlier.push({ output, guard });
    }
  }
  return { pushes, nextIndex: indexAfter(earlier, slots.length) };
}
