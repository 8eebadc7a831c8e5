/** Reading and writing memory, and calling the core, on the current paths. */
import type { Storage } from '../../define/plan.ts';
import { COLUMN_TYPES } from '../../define/typed-arrays.ts';
import { CORE_CALLS, STORAGES } from '../../generated/enums.ts';
import type { Span } from '../evaluation/layouts.ts';
import type { Machine } from '../evaluation/machine.ts';
import type { Content, Value } from '../evaluation/value.ts';
import { FALSE, TRUE, type Node, type Op } from '../ir/node.ts';

type CoreCall = (typeof CORE_CALLS)[number];

/** `index` counts numbers of the type that is accessed, and `offset` bytes. */
export interface Pointer {
  readonly address: Node;
  readonly index?: Node;
  readonly offset?: number;
}

/** A type, or a column: see `load` in ops.def. */
type Form = Storage | number;

/** Where the members of a `ScratchArray` are, and its size: see core/kernel/scratch.hpp. */
export const HEADER = { length: 0, elements: 4, capacity: 8, bytes: 24 } as const;

export const bytesOf = (storage: Storage): number => COLUMN_TYPES[storage].BYTES_PER_ELEMENT;

function emitOrdered(
  m: Machine,
  op: Op,
  operands: Node[],
  immediates: number[],
  where: Node,
): Node {
  const condition = m.effectCondition(where);
  if (condition === FALSE) return m.graph.number(0);
  m.layouts.noteAccess();
  const all = [m.region.scope, condition, ...operands];
  return op === 'load' ? m.graph.load(all, immediates) : m.graph.effect(op, all, immediates);
}

const pointerOperands = (m: Machine, { address, index = m.graph.number(0) }: Pointer) => [
  address,
  index,
];

const formImmediates = (form: Form, { offset = 0 }: Pointer) =>
  typeof form === 'number'
    ? [STORAGES.indexOf('f64'), offset, form]
    : [STORAGES.indexOf(form), offset, 0];

export const load = (m: Machine, form: Form, pointer: Pointer, where = TRUE): Node =>
  emitOrdered(m, 'load', pointerOperands(m, pointer), formImmediates(form, pointer), where);

export function put(m: Machine, form: Form, pointer: Pointer, value: Node, where = TRUE): void {
  emitOrdered(
    m,
    'put',
    [...pointerOperands(m, pointer), value],
    formImmediates(form, pointer),
    where,
  );
}

/** A read of the world's memory, which must be safe on every path. It keeps SIMD. */
export const peek = (m: Machine, storage: Storage, pointer: Pointer): Node =>
  m.graph.pure('peek', pointerOperands(m, pointer), [
    STORAGES.indexOf(storage),
    pointer.offset ?? 0,
  ]);

/** @param updated a term that the function changes. */
export function callCore(
  m: Machine,
  name: CoreCall,
  values: (Node | number)[],
  updated = -1,
): Node {
  const operands = values.map((it) => (typeof it === 'number' ? m.graph.number(it) : it));
  return emitOrdered(m, 'call', operands, [CORE_CALLS.indexOf(name), updated + 1], TRUE);
}

export const readHeader = (m: Machine, address: Node, member: keyof typeof HEADER): Node =>
  load(m, 'i32', { address, offset: HEADER[member] });

export function writeHeader(m: Machine, address: Node, member: keyof typeof HEADER, value: Node) {
  put(m, 'i32', { address, offset: HEADER[member] }, value);
}

export const readSpan = (m: Machine, header: Node): Span =>
  m.layouts.spans.get(header) ?? {
    address: readHeader(m, header, 'elements'),
    length: readHeader(m, header, 'length'),
  };

/** `a + b * scale` in 32 bits, for addresses and for counts that are known to fit. */
export function addInt32({ graph }: Machine, a: Node, b: Node | number, scale?: Node): Node {
  const steps = typeof b === 'number' ? graph.number(b) : b;
  const sum = graph.sum(a, scale ? graph.compute('imul', steps, scale) : steps);
  return graph.compute('bit_or', sum, graph.number(0));
}

export const isUnlikely = (it: Content): boolean => 'unlikely' in it;

/** Leaves the paths on which `condition` holds to the version that does not speculate. */
export function retry(m: Machine, condition: Node): void {
  const where = m.effectCondition(condition);
  if (where !== FALSE) m.graph.effect('retry', [m.region.scope, where]);
}

/**
 * The same value, for a use that expects no `undefined`. In a sequential rule, the version that
 * speculates is then free of the one that a read out of range would give.
 */
export function speculate(m: Machine, value: Value): Value {
  const { graph } = m;
  if (m.layouts.sequential.size === 0 || !value.some(isUnlikely)) return value;
  const variants = m.narrow(value);
  const unlikely = variants.filter(isUnlikely);
  const [first, ...others] = variants.filter((it) => !isUnlikely(it));
  if (!first || unlikely.length === 0) return variants;
  const whereUnlikely = graph.any(unlikely.map((it) => it.guard));
  retry(m, whereUnlikely);
  const general = graph.not(graph.speculating());
  return [
    ...unlikely.map((it) => ({ ...it, guard: graph.both(general, it.guard) })),
    ...others,
    { ...first, guard: graph.either(graph.both(graph.speculating(), whereUnlikely), first.guard) },
  ];
}
