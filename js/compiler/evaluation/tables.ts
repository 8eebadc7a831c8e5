/** Constants, and choices among them as tables that the kernel looks up. */
import { TRUE, constantOf, truth, type Node } from '../ir/node.ts';
import { RUN_AS_JS, type Machine } from './machine.ts';
import {
  NULL,
  UNDEFINED,
  booleanValue,
  choice,
  numberValue,
  only,
  type Choice,
  type Value,
  type Variant,
} from './value.ts';

type ConstantKind = 'number' | 'boolean' | 'undefined' | 'null' | Choice['kind'];

/** The entries of one kind in a table, with 0 at the positions of the others. */
interface KindTable {
  readonly flags: number[];
  /** Numbers and booleans themselves; for other entries, positions in `items`. */
  readonly codes: number[];
  readonly items: unknown[];
  readonly positions: Map<unknown, number>;
}
const splitTables = new WeakMap<readonly unknown[], Map<ConstantKind, KindTable>>();

function kindOf(m: Machine, item: unknown): ConstantKind {
  const type = typeof item;
  if (type === 'bigint' || type === 'symbol') {
    m.refuse(`uses a ${type}, which does not compile`, `Use a number, or ${RUN_AS_JS}.`);
  }
  if (item === null) return 'null';
  return type === 'object' || type === 'function' ? 'outer' : type;
}

/** A value that is known while compiling. */
export function constant(m: Machine, item: unknown): Value {
  const kind = kindOf(m, item);
  if (typeof item === 'number') return numberValue(m.graph.number(item));
  if (typeof item === 'boolean') return booleanValue(truth(item));
  if (kind === 'string' || kind === 'outer') {
    return only({ kind, items: [item], node: m.graph.number(0) });
  }
  return kind === 'null' ? NULL : UNDEFINED;
}

function splitByKind(m: Machine, table: readonly unknown[]): Map<ConstantKind, KindTable> {
  let byKind = splitTables.get(table);
  if (byKind) return byKind;
  m.graph.spend(table.length / 8);
  byKind = new Map();
  const zeros = () => new Array<number>(table.length).fill(0);
  for (const [position, item] of table.entries()) {
    const kind = kindOf(m, item);
    let ofKind = byKind.get(kind);
    if (!ofKind) {
      ofKind = { flags: zeros(), codes: zeros(), items: [], positions: new Map() };
      byKind.set(kind, ofKind);
    }
    ofKind.flags[position] = 1;
    if (kind === 'number' || kind === 'boolean') {
      ofKind.codes[position] = Number(item);
    } else {
      if (!ofKind.positions.has(item)) ofKind.positions.set(item, ofKind.items.push(item) - 1);
      ofKind.codes[position] = ofKind.positions.get(item) ?? 0;
    }
  }
  splitTables.set(table, byKind);
  return byKind;
}

/** `table[index]`, for an index that is in range. */
export function entryAt(m: Machine, table: readonly unknown[], index: Node): Value {
  const { graph } = m;
  const position = table.length <= 1 ? 0 : constantOf(index);
  if (position !== undefined) return constant(m, table[position]);
  const byKind = splitByKind(m, table);
  return [...byKind].map(([kind, { flags, codes, items }]): Variant => {
    const guard = byKind.size === 1 ? TRUE : graph.among(flags, index);
    if (kind === 'number') return { kind, guard, node: graph.lookup(codes, index) };
    if (kind === 'boolean') return { kind, guard, node: graph.among(codes, index) };
    if (kind === 'undefined' || kind === 'null') return { kind, guard };
    return { ...choice(graph, kind, items, graph.recode(codes, index)), guard };
  });
}

/** Applies a function of constants to whichever item is chosen. */
export function mapChoice(m: Machine, chosen: Choice, map: (item: unknown) => unknown): Value {
  m.graph.spend(chosen.items.length / 8);
  return entryAt(m, chosen.items.map(map), chosen.node);
}

/** Applies a function of two constants to whichever pair of items is chosen. */
export function mapChoices(
  m: Machine,
  a: Choice,
  b: Choice,
  map: (a: unknown, b: unknown) => unknown,
): Value {
  const { graph } = m;
  if (b.items.length === 1) return mapChoice(m, a, (left) => map(left, b.items[0]));
  graph.spend(a.items.length * b.items.length);
  const table = a.items.flatMap((left) => b.items.map((right) => map(left, right)));
  const row = graph.compute('multiply', a.node, graph.number(b.items.length));
  return entryAt(m, table, graph.sum(row, b.node));
}

/** Where the chosen item passes `test`. */
export function testChoice(m: Machine, chosen: Choice, test: (item: unknown) => boolean): Node {
  const flags = chosen.items.map((item) => Number(test(item)));
  return m.graph.among(flags, chosen.node);
}

/** Runs `run` for each item, on the paths where it is the chosen one. */
export function eachItem(m: Machine, chosen: Choice, run: (item: unknown) => Value): Value {
  return m.choose(
    chosen.items.map((item, position) => ({
      guard: m.graph.is(chosen.node, position),
      run: () => run(item),
    })),
  );
}
