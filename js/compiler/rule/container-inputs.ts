/** Reads lists and buffers in place. */
import { listStorage } from '../../define/containers.ts';
import { isBuffer, type ContainerPlan } from '../../define/plan.ts';
import { MAX_LIST_LENGTH } from '../../generated/constants.ts';
import type { Span } from '../evaluation/layouts.ts';
import type { Machine } from '../evaluation/machine.ts';
import type { InputValue, Value } from '../evaluation/value.ts';
import { constantOf, type Node } from '../ir/node.ts';
import { addInt32, bytesOf, peek } from '../scratch/memory.ts';

type InputArray = Extract<InputValue, { kind: 'list' }>['ref'];

/** Where a buffer is in a rule's query. */
export interface BufferField {
  readonly term: number;
  readonly field: number;
}

/**
 * @param stored gives what a member's field holds: a buffer's address, or a list's handle.
 * @param decode turns a stored element into its value.
 */
export function containerInput(
  m: Machine,
  field: ContainerPlan,
  about: Pick<InputArray, 'listed' | 'name'>,
  stored: (member: Node) => Node,
  decode: (node: Node) => Value,
): InputArray {
  const { graph } = m;
  const storage = isBuffer(field) ? field.element.storage : listStorage(field.element.storage);
  const span = (member: Node): Span => {
    if (isBuffer(field)) return { address: stored(member), length: graph.number(field.length) };
    const address = graph.pure('list_start', [stored(member)], []);
    const units = graph.pure('list_units', [stored(member)], []);
    const count = graph.compute(
      'shift_right',
      units,
      graph.number(Math.log2(bytesOf(storage) / 2)),
    );
    // The mask tells the back end how small the count is.
    return {
      address,
      length: graph.compute('bit_and', count, graph.number(2 * MAX_LIST_LENGTH - 1)),
    };
  };
  return {
    ...about,
    ...(isBuffer(field) ? { storage } : { list: { field, handle: stored } }),
    span,
    length: (member) => span(member).length,
    element(index, member) {
      const { address, length } = span(member);
      const whole =
        constantOf(index) === undefined ? graph.compute('position', index) : addInt32(m, index, 0);
      // What is not in range reads the first element, which is always there to be read.
      const safe = graph.select(graph.within(whole, length), whole, graph.number(0));
      return decode(peek(m, storage, { address, index: safe }));
    },
  };
}
