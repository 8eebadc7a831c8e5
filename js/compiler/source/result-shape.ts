/**
 * Finds from a function's source which keys the objects of its result can have. Those objects need
 * no search for unknown keys, and a JavaScript engine need not make one that nothing searches.
 */
import type { ObjectExpression } from 'acorn';
import type { Routine } from './routine.ts';
import { childrenOf, type Syntax } from './source.ts';

/**
 * A value that is either no object, or an object literal that nothing else has seen, with no keys
 * but these. `undefined` stands for any value.
 */
export type ResultShape = ReadonlyMap<string, ResultShape> | undefined;

type ShapeOf = (node: Syntax) => ResultShape;

const PRIMITIVE: ResultShape = new Map();

function either(one: ResultShape, other: ResultShape): ResultShape {
  if (!one || !other) return undefined;
  const merged = new Map(one);
  for (const [key, shape] of other) {
    merged.set(key, one.has(key) ? either(one.get(key), shape) : shape);
  }
  return merged;
}

function literalShape({ properties }: ObjectExpression, shapeOf: ShapeOf): ResultShape {
  const shapes = new Map<string, ResultShape>();
  for (const property of properties) {
    if (property.type !== 'Property' || property.kind !== 'init' || property.computed) {
      return undefined;
    }
    const { key, value } = property;
    const name = key.type === 'Literal' ? String(key.value) : (key as { name: string }).name;
    if (name === '__proto__') return undefined;
    shapes.set(name, shapeOf(value));
  }
  return shapes;
}

/** The expressions that a function with this body returns. */
function returnedBy(body: Syntax): Syntax[] {
  if (body.type !== 'BlockStatement') return [body];
  const nodes: Syntax[] = [body];
  for (const node of nodes) {
    if (!('params' in node)) for (const child of childrenOf(node)) nodes.push(child);
  }
  return nodes.flatMap((node) => (node.type === 'ReturnStatement' && node.argument) || []);
}

/** @param found the results of the helpers that have been met. One that calls itself has none. */
export function resultShape(
  routine: Routine,
  found = new Map<Routine, ResultShape>(),
): ResultShape {
  const { async, generator, body } = routine.syntax;
  if (async || generator || found.has(routine)) return found.get(routine);
  found.set(routine, undefined);

  const shapeOf: ShapeOf = (node) => {
    switch (node.type) {
      case 'ObjectExpression':
        return literalShape(node, shapeOf);
      case 'ConditionalExpression':
        return either(shapeOf(node.consequent), shapeOf(node.alternate));
      case 'LogicalExpression':
        // `&&` gives its left side only if that is falsy, which no object is.
        return either(node.operator === '&&' ? PRIMITIVE : shapeOf(node.left), shapeOf(node.right));
      case 'SequenceExpression':
        return shapeOf(node.expressions[node.expressions.length - 1]);
      case 'CallExpression': {
        const helper = routine.helperOf(node);
        return helper && resultShape(helper, found);
      }
      case 'Identifier':
        return node.name === 'undefined' ? PRIMITIVE : undefined;
      case 'Literal':
        return node.regex ? undefined : PRIMITIVE;
      case 'UnaryExpression':
        return PRIMITIVE;
      default:
        return undefined;
    }
  };
  const shape = returnedBy(body).map(shapeOf).reduce(either, PRIMITIVE);
  found.set(routine, shape);
  return shape;
}
