/** Reading the elements of an array that is not in a cell. */
import { checkLength, elementsOf } from '../evaluation/outer-values.ts';
import type { Machine } from '../evaluation/machine.ts';
import { entryAt } from '../evaluation/tables.ts';
import {
  isInMemory,
  type Choice,
  type InputValue,
  type InMemory,
  type Value,
} from '../evaluation/value.ts';
import { constantOf, type Node } from '../ir/node.ts';
import { elementAccess } from '../scratch/memory-arrays.ts';
import { readHeader, readSpan } from '../scratch/memory.ts';

/** Tables are read once for each rule, so that a change between two worlds is seen. */
const tablesByRule = new WeakMap<Machine, Map<unknown, readonly unknown[]>>();

function cachedTable(m: Machine, key: unknown, read: () => readonly unknown[]): readonly unknown[] {
  const tables = tablesByRule.get(m) ?? new Map<unknown, readonly unknown[]>();
  tablesByRule.set(m, tables);
  const table = tables.get(key) ?? read();
  tables.set(key, table);
  return table;
}

/** An array whose elements are not in a cell: an input, a choice among outer arrays, or in memory. */
export type Indexed = Choice | Extract<InputValue, { kind: 'list' }> | InMemory;

/** Reads an `Indexed` array. The arrays of a choice are laid end to end in one table. */
interface Indexer {
  readonly length: Node;
  /** Infinite unless it is a table or an array field. */
  readonly longest: number;
  /** For an index that is in range. It is `absent` for a hole. */
  element(index: Node): Value;
}

export function indexerOf(m: Machine, array: Indexed): Indexer {
  const { graph } = m;
  if (array.kind === 'list') {
    const { element, span } = array.ref;
    const length = array.ref.length(array.node);
    const longest = span ? Infinity : (constantOf(length) ?? Infinity);
    return { length, longest, element: (index) => element(index, array.node) };
  }
  if (isInMemory(array)) {
    const { address, length } = readSpan(m, array.node);
    // A plain array's elements move as it grows.
    const first = () => (array.kind === 'typed' ? address : readHeader(m, array.node, 'elements'));
    return {
      length,
      longest: Infinity,
      element: (index) => elementAccess(m, array).read(first(), index),
    };
  }
  graph.spend(array.items.length / 4);
  const tables = array.items.map((list) => cachedTable(m, list, () => elementsOf(m, list)));
  const lengths = tables.map((table) => table.length);
  let total = 0;
  const starts = lengths.map((length) => (total += length) - length);
  checkLength(m, total);
  const longest = lengths.reduce((a, b) => Math.max(a, b), 0);
  const uniform = lengths.every((length) => length === longest);
  return {
    length: uniform ? graph.number(longest) : graph.lookup(lengths, array.node),
    longest,
    element(index) {
      if (tables.length === 1) return entryAt(m, tables[0] ?? [], index);
      const position = constantOf(index);
      if (position !== undefined) {
        graph.spend(tables.length / 8);
        const filler = tables.find((table) => position < table.length)?.[position];
        const column = tables.map((table) => (position < table.length ? table[position] : filler));
        return entryAt(m, column, array.node);
      }
      const joined = cachedTable(m, array.items, () => tables.flat());
      return entryAt(m, joined, graph.sum(graph.lookup(starts, array.node), index));
    },
  };
}
