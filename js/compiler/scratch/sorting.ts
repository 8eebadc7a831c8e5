/** `sort`, as a merge sort with the comparison inlined. It is stable, as JavaScript's is. */
import { numberRegister, toBoolean, toNumber } from '../evaluation/conversions.ts';
import { forRange, runLoop } from '../evaluation/loops.ts';
import { RUN_AS_JS, type Machine } from '../evaluation/machine.ts';
import {
  booleanValue,
  guardOf,
  presenceOf,
  wherePresent,
  type InMemory,
  type Value,
} from '../evaluation/value.ts';
import { FALSE, TRUE, type Node } from '../ir/node.ts';
import { call } from '../language/calls.ts';
import { applyBinary } from '../language/operators.ts';
import {
  copyElements,
  copyLike,
  elementAccess,
  failOnHole,
  newLike,
  setLength,
  type ElementAccess,
} from './memory-arrays.ts';
import { addInt32, readHeader, readSpan } from './memory.ts';

/** Whether an element must go before one that was earlier in the array. */
type Order = (later: Value, earlier: Value) => Node;

/** The default order of a typed array: -0 comes before 0, and NaN last. */
function numericOrder(m: Machine, later: Node, earlier: Node): Node {
  const { graph } = m;
  const inverse = (node: Node) => graph.compute('divide', graph.number(1), node);
  return graph.any([
    graph.compare('less', later, earlier),
    graph.both(graph.isNaN(earlier), graph.not(graph.isNaN(later))),
    graph.both(
      graph.both(graph.is(later, 0), graph.is(earlier, 0)),
      graph.compare('less', inverse(later), inverse(earlier)),
    ),
  ]);
}

function orderOf(m: Machine, array: InMemory, compare: Value | undefined): Order {
  const { graph } = m;
  if (compare) {
    return (later, earlier) =>
      graph.compare('less', toNumber(m, call(m, compare, [later, earlier])), graph.number(0));
  }
  return (later, earlier) => {
    if (array.kind === 'typed' && array.ref.storage.startsWith('f')) {
      return numericOrder(m, toNumber(m, later), toNumber(m, earlier));
    }
    if (array.kind !== 'typed' && [...later, ...earlier].some((it) => it.kind !== 'string')) {
      m.refuse(
        'sorts without a comparison, which would compare the elements as strings',
        `Pass one, such as (a, b) => a - b, or ${RUN_AS_JS}.`,
      );
    }
    return toBoolean(m, applyBinary(m, '<', later, earlier));
  };
}

/** The same order, with `undefined` last and never compared. */
const withUndefined =
  (m: Machine, order: Order): Order =>
  (later, earlier) => {
    const whereUndefined = (value: Value) =>
      guardOf(m.graph, value, (it) => it.kind === 'undefined');
    const outcome = m.choose([
      { guard: whereUndefined(later), run: () => booleanValue(FALSE) },
      { guard: whereUndefined(earlier), run: () => booleanValue(TRUE) },
      { guard: TRUE, run: () => booleanValue(order(m.narrow(later), m.narrow(earlier))) },
    ]);
    return toBoolean(m, outcome);
  };

/** Merges each two runs of `width` elements at `from` into one at `to`. */
function mergeRuns(
  m: Machine,
  elements: ElementAccess,
  order: Order,
  nodes: Record<'from' | 'to' | 'width' | 'length', Node>,
) {
  const { graph } = m;
  const { from, to, width, length } = nodes;
  const endAfter = (start: Node) => graph.compute('min', addInt32(m, start, width), length);
  const start = numberRegister(m, graph.number(0));
  runLoop(m, {
    testsFirst: false,
    finite: true,
    test: () => graph.compare('less', start.get(), length),
    pass() {
      const first = start.get();
      const middle = endAfter(first);
      const end = endAfter(middle);
      const [left, right] = [numberRegister(m, first), numberRegister(m, middle)];
      forRange(m, addInt32(m, end, first, graph.number(-1)), (count) => {
        const [i, j] = [left.get(), right.get()];
        const read = (index: Node) => wherePresent(elements.read(from, index));
        const outcome = m.choose([
          { guard: graph.compare('equal', j, end), run: () => booleanValue(FALSE) },
          { guard: graph.compare('equal', i, middle), run: () => booleanValue(TRUE) },
          { guard: TRUE, run: () => booleanValue(order(read(j), read(i))) },
        ]);
        const takesRight = toBoolean(m, outcome);
        elements.write(to, addInt32(m, first, count), read(graph.select(takesRight, j, i)));
        left.set(addInt32(m, i, graph.bit(graph.not(takesRight))));
        right.set(addInt32(m, j, graph.bit(takesRight)));
      });
      start.set(end);
    },
  });
}

/** As in JavaScript, it sorts a copy, so the comparison sees the array as it was. */
export function sortInPlace(m: Machine, array: InMemory, compare: Value | undefined): void {
  const { graph } = m;
  const elements = elementAccess(m, array);
  const span = readSpan(m, array.node);
  const { length } = span;
  if (array.kind === 'heapArray') {
    if (array.ref.elements.cases.size === 0) return;
    forRange(m, length, (index) => {
      failOnHole(m, graph.not(presenceOf(graph, elements.read(span.address, index))));
    });
  }
  const order = withUndefined(m, orderOf(m, array, compare));
  const [from, to] = [copyLike(m, array, span), newLike(m, array, length)].map((it) =>
    numberRegister(m, readSpan(m, it.node).address),
  );
  const width = numberRegister(m, graph.number(1));
  runLoop(m, {
    testsFirst: true,
    finite: true,
    test: () => graph.compare('less', width.get(), length),
    pass() {
      const nodes = { from: from.get(), to: to.get(), width: width.get(), length };
      mergeRuns(m, elements, order, nodes);
      from.set(nodes.to);
      to.set(nodes.from);
      width.set(addInt32(m, nodes.width, nodes.width));
    },
  });
  if (array.kind === 'heapArray') {
    const longest = graph.compute('max', length, readHeader(m, array.node, 'length'));
    setLength(m, array.node, elements.stride, longest);
  }
  copyElements(m, elements, readSpan(m, array.node).address, { address: from.get(), length });
}
