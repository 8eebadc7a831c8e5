import { toBoolean, toInteger, toNumber, toText } from '../evaluation/conversions.ts';
import { listable, readConstant, storageMadeBy } from '../evaluation/outer-values.ts';
import { RUN_AS_JS, type Machine } from '../evaluation/machine.ts';
import { constant, eachItem, mapChoice } from '../evaluation/tables.ts';
import {
  UNDEFINED,
  booleanValue,
  isArray,
  isOwnObject,
  numberValue,
  only,
  isTyped,
  type Value,
} from '../evaluation/value.ts';
import type { Graph } from '../ir/graph.ts';
import { FALSE, type Node, type Op } from '../ir/node.ts';
import { arrayFrom, constructArray, constructTyped } from '../scratch/memory-methods.ts';
import { CONSOLE } from '../source/globals.ts';
import type { Syntax } from '../source/source.ts';
import { checkChangeable, isUnconditional, newArray } from './arrays.ts';
import { call } from './calls.ts';
import { readIndexed } from './elements.ts';
import { append, arrayOf, iterate } from './iteration.ts';
import { print, toFixed } from './messages.ts';
import { concatenate } from './operators.ts';
import { copyProperties } from './properties.ts';

type Intrinsic = (m: Machine, values: readonly Value[], receiver: Value) => Value;
type NumberTest = (graph: Graph, node: Node) => Node;

/** The members of Math that are IR operations of the same name. */
const UNARY: readonly Op[] = [
  ...(['abs', 'sign', 'floor', 'ceil', 'round', 'trunc', 'sqrt', 'cbrt', 'clz32'] as const),
  ...(['fround', 'f16round', 'exp', 'expm1', 'log', 'log1p', 'log2', 'log10'] as const),
  ...(['sin', 'cos', 'tan', 'asin', 'acos', 'atan'] as const),
  ...(['sinh', 'cosh', 'tanh', 'asinh', 'acosh', 'atanh'] as const),
];
const BINARY: readonly Op[] = ['imul', 'pow', 'atan2'];

const operation =
  (op: Op, arity: number): Intrinsic =>
  (m, values) => {
    const operands = Array.from({ length: arity }, (_, at) => toNumber(m, values[at] ?? UNDEFINED));
    return numberValue(m.graph.compute(op, ...operands));
  };

const extreme =
  (op: 'min' | 'max', ofNone: number): Intrinsic =>
  (m, values) => {
    const [first = m.graph.number(ofNone), ...rest] = values.map((it) => toNumber(m, it));
    return numberValue(rest.reduce((a, b) => m.graph.compute(op, a, b), first));
  };

/** As V8 computes it: a compensated sum of the squares, scaled by the largest magnitude. */
const hypot: Intrinsic = (m, values) => {
  const { graph } = m;
  const sizes = values.map((it) => graph.compute('abs', toNumber(m, it)));
  if (sizes.length < 2) return numberValue(sizes[0] ?? graph.number(0));
  const largest = sizes.reduce((a, b) => graph.compute('max', a, b));
  let error: Node | undefined;
  const total = sizes
    .map((size) => graph.compute('divide', size, largest))
    .map((ratio) => graph.compute('multiply', ratio, ratio))
    .reduce((sum, square) => {
      const term = error ? graph.compute('subtract', square, error) : square;
      const next = graph.compute('add', sum, term);
      error = graph.compute('subtract', graph.compute('subtract', next, sum), term);
      return next;
    });
  const length = graph.compute('multiply', graph.compute('sqrt', total), largest);
  const finite = graph.select(graph.is(largest, 0), graph.number(0), length);
  const infinite = graph.any(sizes.map((size) => graph.is(size, Infinity)));
  return numberValue(graph.select(infinite, graph.number(Infinity), finite));
};

const below =
  (bound: number): NumberTest =>
  (graph, node) =>
    graph.compare('less', graph.compute('abs', node), graph.number(bound));

const wholeBelow =
  (bound: number): NumberTest =>
  (graph, node) =>
    graph.both(
      below(bound)(graph, node),
      graph.compare('equal', graph.compute('trunc', node), node),
    );

const notANumber: NumberTest = (graph, node) => graph.isNaN(node);

/** `Number.isNaN` and its kin are false for anything but a number. */
const strictTest =
  (test: NumberTest): Intrinsic =>
  (m, [value = UNDEFINED]) =>
    m.cases(value, (it) => booleanValue(it.kind === 'number' ? test(m.graph, it.node) : FALSE));

const convertingTest =
  (test: NumberTest): Intrinsic =>
  (m, [value = UNDEFINED]) =>
    booleanValue(test(m.graph, toNumber(m, value)));

const isPlainArray: Intrinsic = (m, [value = UNDEFINED]) =>
  m.cases(value, (it) =>
    it.kind === 'outer'
      ? mapChoice(m, it, Array.isArray)
      : constant(m, isArray(it) && !isTyped(it)),
  );

const assign: Intrinsic = (m, [target = UNDEFINED, ...sources]) =>
  m.cases(target, (content, object) => {
    if (!isOwnObject(content)) {
      return m.refuse(
        'assigns to something other than its own object',
        'Use spread: { ...a, ...b }',
      );
    }
    if (content.kind === 'object') checkChangeable(m, content);
    for (const source of sources) copyProperties(m, content, source);
    return object;
  });

/** `Object.keys` and its kin, of an outer object, whose keys are known while compiling. */
const listing =
  (element: (m: Machine, owner: unknown, key: string) => Value): Intrinsic =>
  (m, [value = UNDEFINED]) =>
    m.cases(value, (content) => {
      if (content.kind !== 'outer') {
        return m.refuse(
          'lists the properties of something other than an object from outside it',
          `Name the properties, keep the values in an array, or ${RUN_AS_JS}.`,
        );
      }
      return eachItem(m, content, (item) => {
        const keys = Object.keys(listable(m, item));
        m.graph.spend(keys.length);
        return arrayOf(
          m,
          keys.map((key) => element(m, item, key)),
        );
      });
    });

const valueAt = (m: Machine, owner: unknown, key: string) =>
  constant(m, readConstant(m, owner, key));

/** A site of their own for the pairs of each `Object.entries`, as all that one site makes shares a layout. */
const pairSites = new WeakMap<Syntax, Syntax>();

function pairAt(m: Machine, owner: unknown, key: string): Value {
  const { site } = m;
  if (site) pairSites.set(site, (m.site = pairSites.get(site) ?? { ...site }));
  const pair = arrayOf(m, [constant(m, key), valueAt(m, owner, key)]);
  m.site = site;
  return pair;
}

/** Oxc writes a long array of strings as `'a.b.c'.split('.')`. */
const split: Intrinsic = (m, values, receiver) => {
  const [text, separator, limit] = [receiver, ...values].map((value) => {
    const [first, ...others] = m.inspect(value);
    if (first?.kind === 'string' && first.items.length + others.length === 1) {
      return String(first.items[0]);
    }
    return refuseSplit(m);
  });
  if (text === undefined || separator === undefined || limit !== undefined) return refuseSplit(m);
  m.graph.spend(text.length / 4);
  return arrayOf(
    m,
    text.split(separator).map((part) => constant(m, part)),
  );
};

const charCodeAt: Intrinsic = (m, [position = UNDEFINED], receiver) =>
  m.cases(receiver, (content) => {
    const { items, node } = toText(m, content);
    const codesOf = (text: string) => Object.freeze(text.split('').map((it) => it.charCodeAt(0)));
    const tables = items.map((it) => codesOf(String(it)));
    const code = readIndexed(m, { kind: 'outer', items: tables, node }, toInteger(m, position));
    return numberValue(toNumber(m, code));
  });

const printing =
  (method: string): Intrinsic =>
  (m, values) => {
    print(m, method, values);
    return UNDEFINED;
  };

const refuseSplit = (m: Machine) =>
  m.refuse(
    'uses `split` other than on one constant string, with another',
    `Use an array, or ${RUN_AS_JS}.`,
  );

/** `new callee(...values)`, if that makes an array. */
export const construct = (m: Machine, callee: Value, values: readonly Value[]): Value =>
  m.cases(callee, (content) => {
    const refuse = () =>
      m.refuse(
        'uses `new` for something other than an array or a typed array',
        `Use an object or array literal, or ${RUN_AS_JS}.`,
      );
    if (content.kind !== 'outer') return refuse();
    return eachItem(m, content, (item) => {
      const storage = storageMadeBy(item);
      if (storage) return constructTyped(m, storage, values);
      return item === Array ? constructArray(m, values) : refuse();
    });
  });

const typedFrom: Intrinsic = (m, values, receiver) =>
  construct(m, receiver, [arrayFrom(m, values)]);

const random: Intrinsic = (m) =>
  m.refuse(
    'calls `Math.random`, which would differ from run to run',
    `Add \`random: read(Random)\` to the query and call \`random.next()\`, or ${RUN_AS_JS}.`,
  );

const mathMember = (name: string): unknown => Reflect.get(Math, name);

/** By the built-in function itself, so that each is found under any name. */
const INTRINSICS = new Map<unknown, Intrinsic>([
  ...UNARY.map((op) => [mathMember(op), operation(op, 1)] as const),
  ...BINARY.map((op) => [mathMember(op), operation(op, 2)] as const),
  [Math.min, extreme('min', Infinity)],
  [Math.max, extreme('max', -Infinity)],
  [Math.hypot, hypot],
  [Math.random, random],
  [Number, (m, [value]) => numberValue(value ? toNumber(m, value) : m.graph.number(0))],
  [Boolean, (m, [value = UNDEFINED]) => booleanValue(toBoolean(m, value))],
  [Number.isNaN, strictTest(notANumber)],
  [Number.isFinite, strictTest(below(Infinity))],
  [Number.isInteger, strictTest(wholeBelow(Infinity))],
  [Number.isSafeInteger, strictTest(wholeBelow(2 ** 53))],
  [isNaN, convertingTest(notANumber)],
  [isFinite, convertingTest(below(Infinity))],
  [Array.isArray, isPlainArray],
  [Array, (m, values) => constructArray(m, values)],
  [Array.from, (m, values) => arrayFrom(m, values)],
  [Int8Array.from, typedFrom],
  [Object.assign, assign],
  [Object.keys, listing((m, _owner, key) => constant(m, key))],
  [Object.values, listing(valueAt)],
  [Object.entries, listing(pairAt)],
  [String, (m, values) => concatenate(m, constant(m, ''), ...values.slice(0, 1))],
  [
    Number.prototype.toFixed,
    (m, [digits = UNDEFINED], receiver) => toFixed(m, receiver, toInteger(m, digits)),
  ],
  [String.prototype.split, split],
  [String.prototype.charCodeAt, charCodeAt],
  // Babel writes template literals with this.
  [
    String.prototype.concat,
    (m, values, receiver) => concatenate(m, constant(m, ''), receiver, ...values),
  ],
  ...Object.entries(CONSOLE).map(([method, fn]) => [fn, printing(method)] as const),
  // Build tools turn `o.f?.()` into this, for targets before ES2020.
  [
    Function.prototype.call,
    (m, [receiver, ...values], callee) => call(m, callee, values, receiver),
  ],
]);

/** `Math.min` and `Math.max` can take any count of arguments, which are first folded into one. */
export function foldArguments(m: Machine, fn: object, slots: readonly Value[]): readonly Value[] {
  const fold = fn === Math.min || fn === Math.max ? INTRINSICS.get(fn) : undefined;
  if (!fold || slots.every((slot) => isUnconditional(m, slot))) return slots;
  const all = newArray(m);
  append(m, all, slots);
  const total = m.register(fold(m, [], UNDEFINED));
  iterate(m, only(all), 'readHoles', (element) => {
    total.set(fold(m, [total.get(), element], UNDEFINED));
  });
  return [total.get()];
}

export const intrinsic = (fn: object): Intrinsic | undefined => INTRINSICS.get(fn);
