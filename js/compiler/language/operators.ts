import type { BinaryOperator } from 'acorn';
import { meteredString, toNumber, toText } from '../evaluation/conversions.ts';
import { RUN_AS_JS, type Machine } from '../evaluation/machine.ts';
import { constant, mapChoice, mapChoices } from '../evaluation/tables.ts';
import {
  booleanValue,
  firstOf,
  numberValue,
  type Content,
  type Value,
} from '../evaluation/value.ts';
import { constantOf, type Op } from '../ir/node.ts';
import { LIMITS } from '../limits.ts';
import { hasString, looselyEqual, equals } from './equality.ts';
import { joinAtRunTime } from './messages.ts';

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

export function typeOf(m: Machine, value: Value): Value {
  const nameOf = (content: Content): Value => {
    const { kind } = content;
    if (content.kind === 'outer') return mapChoice(m, content, (item) => typeof item);
    if (kind === 'function' || kind === 'native') return constant(m, 'function');
    if (kind === 'text') return constant(m, 'string');
    return constant(m, kind === 'null' || 'ref' in content ? 'object' : kind);
  };
  return firstOf(
    m.graph,
    m.inspect(value).map((it) => ({ guard: it.guard, value: nameOf(it) })),
  );
}

/** Whether only the running rule can know what string the content converts to. */
const isUnknownText = (content: Content) =>
  content.kind === 'text' || (content.kind === 'number' && constantOf(content.node) === undefined);

/** Whether the strings that the parts may make are too many to list. */
function makeTooManyStrings(m: Machine, parts: readonly Value[]): boolean {
  const counts = parts.map((part) =>
    part.reduce((sum, it) => sum + ('items' in it ? it.items.length : 1), 0),
  );
  return counts.reduce((a, b) => a * b, 1) > (m.layouts.joinsLate ? 1 : LIMITS.joinedStrings);
}

export function concatenate(m: Machine, ...values: Value[]): Value {
  const parts = values.map((it) => m.inspect(it));
  if (parts.flat().some(isUnknownText) || makeTooManyStrings(m, parts))
    return joinAtRunTime(m, parts);
  const join = (left: unknown, right: unknown) => {
    const text = meteredString(m, left) + meteredString(m, right);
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
    meteredString(m, x) < meteredString(m, y) || (op === 'less_equal' && x === y);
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
