import type { ContainerPlan, Storage } from '../../define/plan.ts';
import type { Graph } from '../ir/graph.ts';
import { FALSE, TRUE, constantOf, type Node } from '../ir/node.ts';
import type { FunctionSyntax, Syntax } from '../source/source.ts';
import type { Layout, AllocationKind, Span } from './layouts.ts';
import type { LoopOutput } from './loop-output.ts';
import type { Scope } from './scope.ts';

/** An object or array that the rule made. Its contents are in the cell `id`. */
export interface Local {
  readonly id: number;
  readonly site: Syntax | undefined;
  /** Several of these may stand for one object that a loop made, so none of them may change. */
  copied: boolean;
}

interface Closure {
  readonly id: number;
  readonly syntax: FunctionSyntax;
  readonly scope: Scope | undefined;
}

/** A read-only object that the engine hands to the rule. */
interface Input {
  /** Whether every member of an `all` list has one of its own. */
  readonly listed: boolean;
  readonly properties: ReadonlyMap<string, (member: Node) => Value>;
  /** Whether it is `Random` or may lead to it, which is the only input with a state. */
  readonly draws: boolean;
  /** Refuses a read of any other key. */
  readonly refuseKey: (key: string) => never;
}

/** A read-only array that the engine hands to the rule: an `all` list, or a list, buffer or array field. */
interface InputArray {
  readonly listed: boolean;
  readonly name: string;
  readonly length: (member: Node) => Node;
  /** For a buffer, which is a typed array: its type. */
  readonly storage?: Storage;
  /** For a list field, which is copied by its handle. */
  readonly list?: { readonly field: ContainerPlan; readonly handle: (member: Node) => Node };
  /** For a buffer or a list. */
  readonly span?: (member: Node) => Span;
  /** For an index that is in range. */
  readonly element: (index: Node, member: Node) => Value;
}

/** A part of the rule's input. `node` is the position of the member that it belongs to, or 0 outside a list. */
export type InputValue =
  | { readonly kind: 'input'; readonly ref: Input; readonly node: Node }
  | { readonly kind: 'list'; readonly ref: InputArray; readonly node: Node };

/** An object that the rule has made in scratch memory. Here and in the next two, `node` is the address. */
export interface HeapObject {
  readonly kind: 'heapObject';
  readonly ref: Layout;
  readonly node: Node;
}

export interface HeapArray {
  readonly kind: 'heapArray';
  readonly ref: Layout;
  readonly node: Node;
}

export interface Typed {
  readonly kind: 'typed';
  /** It is read-only if it is a view of a buffer or a table. */
  readonly ref: { readonly storage: Storage; readonly readOnly: boolean };
  readonly node: Node;
}

export type InMemory = HeapArray | Typed;
/** A plain array or an object of the rule's own, wherever it is kept. */
export type OwnArray = { readonly kind: 'array'; readonly ref: Local } | HeapArray;
export type OwnObject = { readonly kind: 'object'; readonly ref: Local } | HeapObject;

/** One of a list of distinct constants: strings, or objects and functions from outside the rule. */
export interface Choice {
  readonly kind: 'string' | 'outer';
  readonly items: readonly unknown[];
  /** The position in `items`. */
  readonly node: Node;
}

export type Content =
  | { readonly kind: 'number'; readonly node: Node }
  | { readonly kind: 'boolean'; readonly node: Node }
  | Choice
  // The value of a string field, of which only the handle is known.
  | { readonly kind: 'text'; readonly node: Node }
  // It is `unlikely` if it comes only from a read out of range: see `speculate`.
  | { readonly kind: 'undefined'; readonly unlikely?: true }
  | { readonly kind: 'null' }
  | OwnObject
  | OwnArray
  | Typed
  | { readonly kind: 'function'; readonly ref: Closure }
  | InputValue
  | { readonly kind: 'native'; readonly ref: (values: readonly Value[]) => Value }
  // A property that is not there, an array slot that is skipped, or a variable not yet declared.
  | { readonly kind: 'absent'; readonly unlikely?: true }
  // In an array slot: all the elements that a loop pushed.
  | { readonly kind: 'loopOutput'; readonly ref: LoopOutput }
  // What the compiler could not follow. It may be passed around, and any use is refused, unless
  // moving its `cause` to memory helps.
  | { readonly kind: 'lost'; readonly cause?: readonly [AllocationKind, Syntax | undefined] };

export type Variant = Content & { readonly guard: Node };

/**
 * All that an expression may be. On the current path exactly one variant's guard holds, and no two
 * variants have the same `identityOf`. It is empty where no path leads.
 */
export type Value = readonly Variant[];

export const only = (content: Content): Value => [{ ...content, guard: TRUE }];
export const numberValue = (node: Node): Value => only({ kind: 'number', node });
export const booleanValue = (node: Node): Value => only({ kind: 'boolean', node });

export const NOTHING: Value = [];
export const UNDEFINED = only({ kind: 'undefined' });
export const NULL = only({ kind: 'null' });
export const ABSENT = only({ kind: 'absent' });
export const UNLIKELY_UNDEFINED = only({ kind: 'undefined', unlikely: true });
export const UNLIKELY_HOLE = only({ kind: 'absent', unlikely: true });
export const LOST = only({ kind: 'lost' });

export const identityOf = (content: Content): unknown =>
  'ref' in content ? content.ref : content.kind;

export const localOf = (content: Content): Local | undefined =>
  content.kind === 'object' || content.kind === 'array' ? content.ref : undefined;

export const isInMemory = (content: Content): content is InMemory =>
  content.kind === 'heapArray' || content.kind === 'typed';

/** Whether it is an array of the rule's own or of its input, typed or not. An outer array is not. */
export const isArray = (content: Content): boolean =>
  content.kind === 'array' || content.kind === 'list' || isInMemory(content);

export const isOwnObject = (content: Content): content is OwnObject =>
  content.kind === 'object' || content.kind === 'heapObject';

export const isNullish = ({ kind }: Content): boolean => kind === 'undefined' || kind === 'null';

export const isString = ({ kind }: Content): boolean => kind === 'string' || kind === 'text';

/** Where the value is one of the variants that pass `test`. */
export function guardOf(graph: Graph, value: Value, test: (variant: Variant) => boolean): Node {
  const passing = value.filter(test);
  if (passing.length > 0 && passing.length === value.length) return TRUE;
  return graph.any(passing.map((it) => it.guard));
}

export const presenceOf = (graph: Graph, value: Value): Node =>
  guardOf(graph, value, (it) => it.kind !== 'absent');

/** The value, for use where it is known to be one of the variants that pass `test`. */
export function restrict(value: Value, test: (variant: Variant) => boolean): Value {
  const kept = value.filter(test);
  if (kept.length === value.length) return value;
  return kept.length === 1 && kept[0] ? only(kept[0]) : kept;
}

export const wherePresent = (value: Value): Value => restrict(value, (it) => it.kind !== 'absent');

/** `value` where it is present, and `fallback` elsewhere. */
export const orElse = (graph: Graph, value: Value, fallback: Value): Value =>
  merge(graph, presenceOf(graph, value), wherePresent(value), fallback);

export function choice(
  graph: Graph,
  kind: Choice['kind'],
  items: readonly unknown[],
  node: Node,
): Choice {
  const position = items.length === 1 ? 0 : constantOf(node);
  if (position === undefined) return { kind, items, node };
  return { kind, items: [items[position] ?? items[0]], node: graph.number(0) };
}

/** The position of the chosen item in `items`, or -1. */
export function positionIn(graph: Graph, chosen: Choice, items: readonly unknown[]): Node {
  if (chosen.items === items) return chosen.node;
  const positions = graph.positionsOf(items);
  return graph.recode(
    chosen.items.map((item) => positions.get(item) ?? -1),
    chosen.node,
  );
}

/** `a` followed by what only `b` has; `a` itself if that is nothing. */
export function unite(
  graph: Graph,
  a: readonly unknown[],
  b: readonly unknown[],
): readonly unknown[] {
  if (a === b) return a;
  const positions = graph.positionsOf(a);
  const added = b.filter((item) => !positions.has(item));
  return added.length > 0 ? [...a, ...added] : a;
}

function mergeContents(graph: Graph, test: Node, a: Content, b: Content): Content {
  if ('items' in a && 'items' in b) {
    const [longer, shorter] = a.items.length >= b.items.length ? [a, b] : [b, a];
    const items = unite(graph, longer.items, shorter.items);
    const node = graph.select(test, positionIn(graph, a, items), positionIn(graph, b, items));
    return { kind: a.kind, items, node };
  }
  if ('unlikely' in a) return b;
  return 'node' in a && 'node' in b ? { ...a, node: graph.select(test, a.node, b.node) } : a;
}

/** The whole conditions for reaching the two sides of a merge. */
export type Sides = readonly [Node, Node];

/** Beyond this many variants, a merge leaves guards alone where it can. */
const FEW_VARIANTS = 8;

/** `test ? a : b`. A number meets a `select` only if both sides may be numbers. */
export function merge(graph: Graph, test: Node, a: Value, b: Value, sides?: Sides): Value {
  if (a === b || test === TRUE) return a;
  if (test === FALSE || a.length === 0) return b;
  if (b.length === 0) return a;
  graph.spend(a.length + b.length);

  // A guard that includes its side's whole condition survives later merges as it is. Without that,
  // a chain of n returns would make a guard for each of n objects n times.
  const oneSided = (guard: Node, side: 0 | 1) => {
    if (!sides || a.length + b.length <= FEW_VARIANTS) {
      return graph.both(side === 0 ? test : graph.not(test), guard);
    }
    return graph.excludes(guard, sides[side === 0 ? 1 : 0])
      ? guard
      : graph.both(sides[side], guard);
  };
  const others = new Map(b.map((it) => [identityOf(it), it]));
  const merged = a.map((variant): Variant => {
    const other = others.get(identityOf(variant));
    if (!other) return { ...variant, guard: oneSided(variant.guard, 0) };
    others.delete(identityOf(variant));
    const guard = graph.select(test, variant.guard, other.guard);
    return { ...mergeContents(graph, test, variant, other), guard };
  });
  for (const other of others.values()) merged.push({ ...other, guard: oneSided(other.guard, 1) });
  return restrict(merged, (it) => it.guard !== FALSE);
}

/** The value of the first case whose guard holds; the last case needs none. */
export function firstOf(graph: Graph, cases: readonly { guard: Node; value: Value }[]): Value {
  return cases.reduceRight((rest, { guard, value }) => merge(graph, guard, value, rest), NOTHING);
}

export const isTyped = (content: Content): boolean =>
  content.kind === 'typed' || (content.kind === 'list' && content.ref.storage !== undefined);
