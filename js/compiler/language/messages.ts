/**
 * What a kernel leaves to JavaScript: joining strings, and printing. It writes the values as a
 * message, which js/engines/wasm/kernel-host.ts reads.
 */
import { LIMITS } from '../../define/limits.ts';
import { COLUMN_TYPES } from '../../define/typed-arrays.ts';
import { isObject, refuseConversion, toNumber, whereNullish } from '../evaluation/conversions.ts';
import type { Machine } from '../evaluation/machine.ts';
import { constant } from '../evaluation/tables.ts';
import {
  NOTHING,
  UNDEFINED,
  guardOf,
  isArray,
  isOwnObject,
  numberValue,
  only,
  presenceOf,
  wherePresent,
  type Content,
  type Value,
} from '../evaluation/value.ts';
import type { Node } from '../ir/node.ts';
import { eachEntry } from '../scratch/memory-objects.ts';
import { callCore } from '../scratch/memory.ts';
import { entriesOf } from './entries.ts';
import { equals } from './equality.ts';
import { iterate } from './iteration.ts';
import { namedProperties } from './properties.ts';

/** A message is pairs of numbers: one of these, and its operand. Constants go by position. */
export const TOKENS = {
  number: 0,
  /** A string, by its handle. */
  text: 1,
  constant: 2,
  /** The values up to `close` are in a new instance of this constant; an object's follow their keys. */
  open: 3,
  close: 4,
  /** These end a message. The first joins its values, and the second calls this method of `console`. */
  join: 5,
  print: 6,
  /** Turns the last value, a number, into a string with this many decimals. */
  fixed: 7,
} as const;

/** The answer to a join that no string field could hold. No handle is so large. */
export const TOO_LONG = 2 ** 31 - 1;

/** The most that `toFixed` takes. */
const MAX_DECIMALS = 100;

/** Objects and arrays that lie deeper are printed by name. */
const PRINTED_DEPTH = 4;

function tell(m: Machine, token: keyof typeof TOKENS, operand: Node | number = 0): void {
  callCore(m, 'tellHost', [TOKENS[token]]);
  callCore(m, 'tellHost', [operand]);
}

const constantIndex = ({ constants }: Machine, item: unknown): number =>
  constants.get(item) ?? constants.set(item, constants.size).size - 1;

function tellOneOf(m: Machine, items: readonly unknown[], index = m.graph.number(0)): void {
  tell(
    m,
    'constant',
    m.graph.lookup(
      items.map((it) => constantIndex(m, it)),
      index,
    ),
  );
}

function tellMembers(m: Machine, content: Content, depth: number): void {
  const tellPair = (key: Value, value: Value) => {
    tellValue(m, key, depth);
    tellValue(m, value, depth);
  };
  if (isArray(content)) {
    const storage = (content.kind === 'typed' || content.kind === 'list') && content.ref.storage;
    tell(m, 'open', constantIndex(m, storage ? COLUMN_TYPES[storage] : Array));
    iterate(m, only(content), 'iterator', (element) => {
      tellValue(m, element, depth);
    });
  } else {
    tell(m, 'open', constantIndex(m, Object));
    for (const [key, value] of namedProperties(m, content)) {
      m.when(presenceOf(m.graph, value), () => {
        tellPair(constant(m, key), wherePresent(value));
      });
    }
    for (const { guard, index, value } of content.kind === 'object'
      ? entriesOf(m, content.ref)
      : []) {
      m.when(guard, () => {
        tellPair(numberValue(index), value);
      });
    }
    if (content.kind === 'heapObject') {
      eachEntry(m, content, (index, value) => {
        tellPair(numberValue(index), value);
      });
    }
  }
  tell(m, 'close');
}

function tellValue(m: Machine, value: Value, depth: number): void {
  m.cases(value, (content) => {
    const { kind } = content;
    if (content.kind === 'number' || content.kind === 'text') tell(m, content.kind, content.node);
    else if (content.kind === 'boolean') tellOneOf(m, [false, true], m.graph.bit(content.node));
    else if ('items' in content) tellOneOf(m, content.items, content.node);
    else if (kind === 'function' || kind === 'native') tellOneOf(m, ['[Function]']);
    else if (!isArray(content) && !isOwnObject(content) && kind !== 'input') {
      tellOneOf(m, [kind === 'null' ? null : undefined]);
    } else if (depth < PRINTED_DEPTH) tellMembers(m, content, depth + 1);
    else tellOneOf(m, [isArray(content) ? '[Array]' : '[Object]']);
    return NOTHING;
  });
}

/** Ends a message, and gives the string that its values make. */
function joined(m: Machine): Value {
  tell(m, 'join');
  const node = callCore(m, 'askHost', []);
  const text = `makes a string of more than ${String(LIMITS.stringUnits)} code units`;
  const problem = { code: 'invalid-command', text, remedy: 'No field can hold that.' } as const;
  if (m.isLive()) m.report(problem, m.graph.is(node, TOO_LONG));
  return only({ kind: 'text', node });
}

function tellPrimitive(m: Machine, value: Value): void {
  if (m.inspect(value).some(isObject)) refuseConversion(m);
  tellValue(m, value, 0);
}

/** The string that primitives make, end to end. */
export function joinAtRunTime(m: Machine, parts: readonly Value[]): Value {
  for (const part of parts) tellPrimitive(m, part);
  return joined(m);
}

/** `array.join(given)`. */
export function joinElements(m: Machine, array: Value, given: Value): Value {
  const { graph } = m;
  const separator = m.branch(
    equals(m, given, UNDEFINED),
    () => constant(m, ','),
    () => given,
  );
  if (m.inspect(separator).some(isObject)) refuseConversion(m);
  iterate(m, array, 'iterator', (element, index) => {
    m.when(graph.truthy(toNumber(m, index)), () => {
      tellPrimitive(m, separator);
    });
    m.when(graph.not(whereNullish(m, element)), () => {
      tellPrimitive(m, element);
    });
  });
  return joined(m);
}

/** `number.toFixed(decimals)`, for a whole count. */
export function toFixed(m: Machine, number: Value, decimals: Node): Value {
  const { graph } = m;
  m.throws(
    'calls `toFixed` on something other than a number',
    'Test for a number first.',
    graph.not(guardOf(graph, m.inspect(number), (it) => it.kind === 'number')),
  );
  const valid = graph.isIndex(decimals, graph.number(MAX_DECIMALS + 1));
  m.throws(
    'calls `toFixed` with a count that it does not take',
    `It takes 0 to ${String(MAX_DECIMALS)}.`,
    graph.not(valid),
  );
  tellValue(m, number, 0);
  tell(m, 'fixed', decimals);
  return joined(m);
}

/** `console[method](...values)`. */
export function print(m: Machine, method: string, values: readonly Value[]): void {
  m.prints = true;
  for (const value of values) tellValue(m, value, 0);
  tell(m, 'print', constantIndex(m, method));
  callCore(m, 'askHost', []);
}
