import type { Graph } from '../ir/graph.ts';
import type { Node } from '../ir/node.ts';
import { ABSENT, merge, type Sides, type Value } from './value.ts';

/**
 * A name for a variable or property. Numbers count from 0 with no gaps: an array's slots, or an
 * object's entries (see entries.ts).
 */
export type Key = string | number;

/** The contents of one scope, object or array. A key that is missing counts as `ABSENT`. */
export type Cell = ReadonlyMap<Key, Value>;

/** Every cell by its id, as a persistent trie: a fork is free, and a join skips what is shared. */
export type Cells = readonly (Cells | Cell | undefined)[];

export const NO_CELLS: Cells = [];

const BITS = 4;
const MASK = (1 << BITS) - 1;
/** Ids have 24 bits, and the limit on steps keeps them smaller. */
const TOP_SHIFT = 20;

const child = (cells: Cells, slot: number) => (cells[slot] ?? NO_CELLS) as Cells;

export function getCell(cells: Cells, id: number): Cell | undefined {
  let level = cells;
  for (let shift = TOP_SHIFT; shift > 0; shift -= BITS) level = child(level, (id >> shift) & MASK);
  return level[id & MASK] as Cell | undefined;
}

export function setCell(cells: Cells, id: number, cell: Cell, shift = TOP_SHIFT): Cells {
  const slot = (id >> shift) & MASK;
  const copy = cells.slice();
  copy[slot] = shift === 0 ? cell : setCell(child(cells, slot), id, cell, shift - BITS);
  return copy;
}

/** The cells of both, with `resolve` deciding each that they both have and that differs. */
export function combineCells(
  a: Cells,
  b: Cells,
  resolve: (a: Cell, b: Cell, id: number) => Cell,
  shift = TOP_SHIFT,
  firstId = 0,
): Cells {
  if (a === b) return a;
  return Array.from({ length: Math.max(a.length, b.length) }, (_, slot) => {
    const [left, right] = [a[slot], b[slot]];
    if (!left || !right || left === right) return left ?? right;
    const id = firstId + (slot << shift);
    return shift === 0
      ? resolve(left as Cell, right as Cell, id)
      : combineCells(left as Cells, right as Cells, resolve, shift - BITS, id);
  });
}

/** `test ? a : b`, key by key. */
export function mergeCell<K extends Key>(
  graph: Graph,
  test: Node,
  a: ReadonlyMap<K, Value>,
  b: ReadonlyMap<K, Value>,
  sides?: Sides,
): ReadonlyMap<K, Value> {
  graph.spend((a.size + b.size) / 8);
  const merged = new Map<K, Value>();
  for (const key of [...a.keys(), ...b.keys()]) {
    if (merged.has(key)) continue;
    merged.set(key, merge(graph, test, a.get(key) ?? ABSENT, b.get(key) ?? ABSENT, sides));
  }
  return merged;
}
