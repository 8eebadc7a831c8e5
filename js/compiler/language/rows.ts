/** Reading the elements of an array that is not in a cell. */
import { checkLength, elementsOf } from '../evaluation/hosts.ts';
import type { Machine } from '../evaluation/machine.ts';
import { entryAt } from '../evaluation/tables.ts';
import {
  isInMemory,
  type Choice,
  type Handed,
  type InMemory,
  type Value,
} from '../evaluation/value.ts';
import { constantOf, type Node } from '../ir/node.ts';
import { elementsOf as accessTo } from '../scratch/memory-arrays.ts';
import { readHeader, readSpan } from '../scratch/memory.ts';

/** Tables are read once for each rule, so that a change between two worlds is seen. */
const snapshots = new WeakMap<Machine, Map<unknown, readonly unknown[]>>();

function snapshot(m: Machine, key: unknown, read: () => readonly unknown[]): readonly unknown[] {
  const tables = snapshots.get(m) ?? new Map<unknown, readonly unknown[]>();
  snapshots.set(m, tables);
  const table = tables.get(key) ?? read();
  tables.set(key, table);
  return table;
}

/** An array whose elements are not in a cell: an input, a choice among those of `uses`, or in memory. */
export type Indexed = Choice | Extract<Handed, { kind: 'list' }> | InMemory;

/** Access to one. The arrays of a choice are laid end to end in one table. */
interface Rows {
  readonly length: Node;
  /** Infinite unless it is a table or an array field. */
  readonly longest: number;
  /** For an index that is in range. It is `absent` for a hole. */
  element(index: Node): Value;
}

export function rowsOf(m: Machine, lists: Indexed): Rows {
  const { graph } = m;
  if (lists.kind === 'list') {
    const { element, span } = lists.ref;
    const length = lists.ref.length(lists.node);
    const longest = span ? Infinity : (constantOf(length) ?? Infinity);
    return { length, longest, element: (index) => element(index, lists.node) };
  }
  if (isInMemory(lists)) {
    const { address, length } = readSpan(m, lists.node);
    // A plain array's elements move as it grows.
    const first = () => (lists.kind === 'typed' ? address : readHeader(m, lists.node, 'elements'));
    return {
      length,
      longest: Infinity,
      element: (index) => accessTo(m, lists).read(first(), index),
    };
  }
  graph.spend(lists.items.length / 4);
  const rows = lists.items.map((list) => snapshot(m, list, () => elementsOf(m, list)));
  const lengths = rows.map((row) => row.length);
  let total = 0;
  const starts = lengths.map((length) => (total += length) - length);
  checkLength(m, total);
  const longest = lengths.reduce((a, b) => Math.max(a, b), 0);
  const uniform = lengths.every((length) => length === longest);
  return {
    length: uniform ? graph.number(longest) : graph.lookup(lengths, lists.node),
    longest,
    element(index) {
      if (rows.length === 1) return entryAt(m, rows[0] ?? [], index);
      const position = constantOf(index);
      if (position !== undefined) {
        graph.spend(rows.length / 8);
        const filler = rows.find((row) => position < row.length)?.[position];
        const column = rows.map((row) => (position < row.length ? row[position] : filler));
        return entryAt(m, column, lists.node);
      }
      const table = snapshot(m, lists.items, () => rows.flat());
      return entryAt(m, table, graph.sum(graph.lookup(starts, lists.node), index));
    },
  };
}
