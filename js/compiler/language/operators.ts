import type { BinaryOperator } from 'acorn';
import { LIMITS } from '../limits.ts';
import { RUN_AS_JS, type Machine } from '../evaluation/machine.ts';
import { speculate } from '../scratch/memory.ts';
import { joinAtRunTime } from './messages.ts';
import { FALSE, TRUE, constantOf, truth, type Node, type Op } from '../ir/node.ts';
import { handleNode, refuseText } from './strings.ts';
import { constant, mapChoice, mapChoices, testChoice } from '../evaluation/tables.ts';
import {
  booleanValue,
  firstOf,
  guardOf,
  isNullish,
  isString,
  numberValue,
} from '../evaluation/value.ts';
import { positionIn } from '../evaluation/value.ts';
import type { Choice, Content, Value } from '../evaluation/value.ts';

const ARITHMETIC: Partial<Record<BinaryOperator, Op>> = {
  '-': 'subtract',
  '*': 'multiply',
  '/': 'divide',
  '%': 'remainder',
  '**': 'pow',
  '&': 'bit_and',
  '|': 'bit_or',
  '^': 'bit_xor',
  '<<': 'shift_left',
  '>>': 'shift_right',
  '>>>': 'shift_right_unsigned',
};

export const isObject = (content: Content) => content.kind === 'host' || 'ref' in content;
const hasString = (value: Value) => value.some(isString);

/** A constant string, for work that takes longer the longer it is. */
function measured(m: Machine, item: unknown): string {
  m.graph.spend(String(item).length / 8);
  return String(item);
}

/** The node for whichever variant the value is. */
function selectNode(m: Machine, value: Value, convert: (content: Content) => Node) {
  return m.inspect(value).reduceRight<Node | undefined>((rest, variant) => {
    const node = convert(variant);
    return rest ? m.graph.select(m.decide(variant.guard), node, rest) : node;
  }, undefined);
}

export function refuseConversion(m: Machine): never {
  return m.refuse(
    'uses an object, array or function as a number or string',
    `Use one of its fields, or ${RUN_AS_JS}.`,
  );
}

function numberOf(m: Machine, content: Content): Node {
  switch (content.kind) {
    case 'number':
      return content.node;
    case 'boolean':
      return m.graph.bit(m.decide(content.node));
    case 'string':
      return m.graph.lookup(
        content.items.map((it) => Number(measured(m, it))),
        content.node,
      );
    case 'text':
      return refuseText(m);
    case 'undefined':
      return m.graph.number(NaN);
    case 'null':
      return m.graph.number(0);
    default:
      return refuseConversion(m);
  }
}

export function toNumber(m: Machine, value: Value): Node {
  return (
    selectNode(m, speculate(m, value), (content) => numberOf(m, content)) ?? m.graph.number(NaN)
  );
}

export function toBoolean(m: Machine, value: Value): Node {
  const node = selectNode(m, value, (content) => {
    if (content.kind === 'boolean') return content.node;
    if (content.kind === 'number') return m.graph.truthy(content.node);
    if (content.kind === 'string') return testChoice(m, content, Boolean);
    if (content.kind === 'text') return m.graph.not(m.graph.is(content.node, m.handleOf('')));
    return truth(!isNullish(content));
  });
  return node ?? FALSE;
}

/** The strings that a primitive may convert to. */
export function toText(m: Machine, content: Content): Choice {
  if (content.kind === 'string') return content;
  if (content.kind === 'text') refuseText(m);
  if (isObject(content)) refuseConversion(m);
  if (content.kind === 'boolean') {
    return { kind: 'string', items: ['false', 'true'], node: m.graph.bit(content.node) };
  }
  const known = content.kind === 'number' ? constantOf(content.node) : content.kind;
  if (known === undefined) {
    m.refuse(
      'turns a number that is not constant into a key',
      `Use an array or a oneOf field, or ${RUN_AS_JS}.`,
    );
  }
  return { kind: 'string', items: [String(known)], node: m.graph.number(0) };
}

export const whereNullish = (m: Machine, value: Value): Node =>
  guardOf(m.graph, m.inspect(value), isNullish);

export function typeOf(m: Machine, value: Value): Value {
  const nameOf = (content: Content): Value => {
    const { kind } = content;
    if (content.kind === 'host') return mapChoice(m, content, (item) => typeof item);
    if (kind === 'function' || kind === 'native') return constant(m, 'function');
    if (kind === 'text') return constant(m, 'string');
    return constant(m, kind === 'null' || 'ref' in content ? 'object' : kind);
  };
  return firstOf(
    m.graph,
    m.inspect(value).map((it) => ({ guard: it.guard, value: nameOf(it) })),
  );
}

function strictlyEqual(m: Machine, a: Content, b: Content): Node {
  const { graph } = m;
  if (a.kind === 'text' || b.kind === 'text') {
    const [left, right] = [handleNode(m, a), handleNode(m, b)];
    if (!left || !right) return FALSE;
    return left === right ? TRUE : graph.compare('equal', left, right);
  }
  if (a.kind !== b.kind) return FALSE;
  if ('items' in a && 'items' in b) {
    const [longer, shorter] = a.items.length >= b.items.length ? [a, b] : [b, a];
    const position = positionIn(graph, shorter, longer.items);
    if (position === longer.node) return TRUE;
    return constantOf(position) === -1 ? FALSE : graph.compare('equal', longer.node, position);
  }
  if ('node' in a && 'node' in b) {
    if (a.kind === 'boolean') return graph.select(a.node, b.node, graph.not(b.node));
    if ('ref' in a && 'ref' in b && (a.ref !== b.ref || a.node === b.node))
      return truth(a.ref === b.ref);
    return graph.compare('equal', a.node, b.node);
  }
  if (!('ref' in a && 'ref' in b) || a.ref === b.ref) return TRUE;
  if ('copied' in a.ref && 'copied' in b.ref && a.ref.copied && b.ref.copied) {
    m.moveToMemory(a.kind === 'array' ? 'array' : 'object', a.ref.site);
  }
  return FALSE;
}

function looselyEqual(m: Machine, a: Content, b: Content): Node {
  if (isNullish(a) || isNullish(b)) return truth(isNullish(a) && isNullish(b));
  const alike = a.kind === b.kind || [isObject, isString].some((test) => test(a) && test(b));
  if (alike) return strictlyEqual(m, a, b);
  return m.graph.compare('equal', numberOf(m, a), numberOf(m, b));
}

export function equals(m: Machine, a: Value, b: Value, equal = strictlyEqual): Node {
  const { graph } = m;
  const [lefts, rights] = [m.inspect(a), m.inspect(b)];
  graph.spend(lefts.length * rights.length);
  return graph.any(
    lefts.flatMap((left) =>
      rights.map((right) => {
        const same = equal(m, left, right);
        return same === FALSE ? FALSE : graph.both(graph.both(left.guard, right.guard), same);
      }),
    ),
  );
}

/** Whether only the running rule can know what string the content converts to. */
const isUnknownText = (content: Content) =>
  content.kind === 'text' || (content.kind === 'number' && constantOf(content.node) === undefined);

/** Whether the strings that the parts may make are too many to list. */
function areCountless(m: Machine, parts: readonly Value[]): boolean {
  const counts = parts.map((part) =>
    part.reduce((sum, it) => sum + ('items' in it ? it.items.length : 1), 0),
  );
  return counts.reduce((a, b) => a * b, 1) > (m.layouts.joinsLate ? 1 : LIMITS.joinedStrings);
}

export function concatenate(m: Machine, ...values: Value[]): Value {
  const parts = values.map((it) => m.inspect(it));
  if (parts.flat().some(isUnknownText) || areCountless(m, parts)) return joinAtRunTime(m, parts);
  const join = (left: unknown, right: unknown) => {
    const text = measured(m, left) + measured(m, right);
    m.layouts.joined.add(text);
    return text;
  };
  return parts.reduce((a, b) =>
    m.cases(a, (left) =>
      m.cases(b, (right) => mapChoices(m, toText(m, left), toText(m, right), join)),
    ),
  );
}

function add(m: Machine, a: Value, b: Value): Value {
  const sum = (left: Value, right: Value) =>
    numberValue(m.graph.compute('add', toNumber(m, left), toNumber(m, right)));
  if (!hasString(a) && !hasString(b)) return sum(a, b);
  return m.cases(a, (_, left) =>
    m.cases(b, (_, right) =>
      hasString(left) || hasString(right) ? concatenate(m, left, right) : sum(left, right),
    ),
  );
}

function order(m: Machine, op: 'less' | 'less_equal', a: Value, b: Value): Value {
  const numerically = (left: Value, right: Value) =>
    booleanValue(m.graph.compare(op, toNumber(m, left), toNumber(m, right)));
  if (!hasString(a) || !hasString(b)) return numerically(a, b);
  const precedes = (x: unknown, y: unknown) =>
    measured(m, x) < measured(m, y) || (op === 'less_equal' && x === y);
  return m.cases(a, (left, leftValue) =>
    m.cases(b, (right, rightValue) =>
      left.kind === 'string' && right.kind === 'string'
        ? mapChoices(m, left, right, precedes)
        : numerically(leftValue, rightValue),
    ),
  );
}

export function applyBinary(m: Machine, operator: BinaryOperator, a: Value, b: Value): Value {
  switch (operator) {
    case '+':
      return add(m, a, b);
    case '===':
      return booleanValue(equals(m, a, b));
    case '!==':
      return booleanValue(m.graph.not(equals(m, a, b)));
    case '==':
      return booleanValue(equals(m, a, b, looselyEqual));
    case '!=':
      return booleanValue(m.graph.not(equals(m, a, b, looselyEqual)));
    case '<':
      return order(m, 'less', a, b);
    case '<=':
      return order(m, 'less_equal', a, b);
    case '>':
      return order(m, 'less', b, a);
    case '>=':
      return order(m, 'less_equal', b, a);
    default: {
      const op = ARITHMETIC[operator];
      if (!op) {
        m.refuse(`uses \`${operator}\`, which does not compile`, `Test a field, or ${RUN_AS_JS}.`);
      }
      return numberValue(m.graph.compute(op, toNumber(m, a), toNumber(m, b)));
    }
  }
}
