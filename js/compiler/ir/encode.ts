import { OPS } from '../../generated/ops.ts';
import type { Graph } from './graph.ts';
import type { Node } from './node.ts';

/** The graph's effects and all that they depend on, operands first. */
export function liveNodes(graph: Graph): Node[] {
  const live = new Set(graph.effects);
  for (const node of live) {
    for (const operand of node.operands) live.add(operand);
    const closer = graph.closers.get(node);
    if (closer) live.add(closer);
  }
  return [...live].sort((a, b) => a.id - b.id);
}

/** The form that the core reads: see core/compiler/ops.def. */
export function encode(nodes: readonly Node[]): Float64Array {
  const positions = new Map(nodes.map((node, position) => [node, position]));
  const size = nodes.reduce((sum, it) => sum + 3 + it.operands.length + it.immediates.length, 0);
  const program = new Float64Array(size);
  let offset = 0;
  const write = (numbers: readonly number[]) => {
    program.set(numbers, offset);
    offset += numbers.length;
  };
  for (const { op, operands, immediates } of nodes) {
    write([OPS[op].code, operands.length, immediates.length]);
    write(operands.map((it) => positions.get(it) ?? NaN));
    write(immediates);
  }
  return program;
}
