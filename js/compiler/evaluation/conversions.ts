/** JavaScript's conversions of a value to a number, a boolean or a string. */
import { FALSE, constantOf, truth, type Node } from '../ir/node.ts';
import { refuseText } from './strings.ts';
import { speculate } from '../scratch/memory.ts';
import { RUN_AS_JS, type Machine } from './machine.ts';
import { testChoice } from './tables.ts';
import { guardOf, isNullish, numberValue, type Choice, type Content, type Value } from './value.ts';

export const isObject = (content: Content) => content.kind === 'outer' || 'ref' in content;

/** `String(item)`, with its length counted against the rule's limit on steps. */
export function meteredString(m: Machine, item: unknown): string {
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

export function numberOf(m: Machine, content: Content): Node {
  switch (content.kind) {
    case 'number':
      return content.node;
    case 'boolean':
      return m.graph.bit(m.decide(content.node));
    case 'string':
      return m.graph.lookup(
        content.items.map((it) => Number(meteredString(m, it))),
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

/** A whole number, as JavaScript converts a length or an offset: cut towards 0, and 0 for NaN. */
export function toInteger(m: Machine, value: Value): Node {
  const { graph } = m;
  const given = toNumber(m, value);
  return graph.select(graph.isNaN(given), graph.number(0), graph.compute('trunc', given));
}

/** A `Register` that always holds a number. */
export function numberRegister(m: Machine, first: Node) {
  const register = m.register(numberValue(first));
  return {
    get: () => toNumber(m, register.get()),
    set(node: Node) {
      register.set(numberValue(node));
    },
  };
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
