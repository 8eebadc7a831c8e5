import type { OPS } from '../../generated/ops.ts';
import { ALWAYS, NEVER, type Decision } from './decisions.ts';

export type Op = keyof typeof OPS;

/** One operation of the IR: see core/compiler/ops.def. */
export interface Node {
  /** Grows with each node made, so operands have smaller ids than their users. */
  readonly id: number;
  readonly op: Op;
  readonly operands: readonly Node[];
  readonly immediates: readonly number[];
  /** What a boolean node means in terms of the comparisons beneath it; 0 for other nodes. */
  meaning: Decision;
  /** The count of constants, if the node is one or selects among nothing else; otherwise 0. */
  readonly leaves: number;
  /** Whether it may depend on a loop. */
  readonly varies: boolean;
}

const fixed = (id: number, op: Op, immediates: number[], meaning: Decision): Node =>
  Object.freeze({ id, op, operands: [], immediates, meaning, leaves: 0, varies: false });

export const VISIT = fixed(0, 'visit', [], 0);
export const FALSE = fixed(1, 'boolean', [0], NEVER);
export const TRUE = fixed(2, 'boolean', [1], ALWAYS);
export const FIRST_FREE_ID = 3;

export const truth = (value: boolean): Node => (value ? TRUE : FALSE);

/** The value of a constant number. */
export const constantOf = (node: Node): number | undefined =>
  node.op === 'number' ? node.immediates[0] : undefined;

/** Whether the node is known to be 0 or a greater whole number. */
export function isCount(node: Node): boolean {
  const plain = (it: Node) => {
    const known = constantOf(it);
    if (known === undefined) return it.op === 'pass' || it.op === 'length';
    return Number.isSafeInteger(known) && (known > 0 || Object.is(known, 0));
  };
  return node.op === 'add' ? node.operands.every(plain) : plain(node);
}

export function operand(node: Node, position: number): Node {
  const found = node.operands[position];
  if (!found) throw new Error(`${node.op} has no operand ${String(position)}`);
  return found;
}
