/** The page has no type checker, and JavaScript makes a misspelt property NaN with no error. */

import type { AnyNode, Identifier, Program } from 'acorn';
import { full } from 'acorn-walk';

/** Those of the stage, of `Time` and of arrays. */
const GIVEN = 'x y hue size glow active right top dt elapsed tick length'.split(' ');

const nameIn = (node: AnyNode) =>
  node.type === 'MemberExpression' && !node.computed && node.property.type === 'Identifier'
    ? node.property
    : undefined;

/** The first property that is read as a number, and that no object in the program is given. */
export function unknownProperty(program: Program): Identifier | undefined {
  const known = new Set([GIVEN, ...[Math, Number].map(Object.getOwnPropertyNames)].flat());
  const operands: AnyNode[] = [];
  full(program, (visited) => {
    const node = visited as AnyNode;
    if (node.type === 'BinaryExpression') operands.push(node.left, node.right);
    if (node.type === 'UnaryExpression') operands.push(node.argument);
    if (node.type === 'CallExpression') operands.push(...node.arguments);
    if (node.type === 'VariableDeclarator' && node.init) operands.push(node.init);
    if (node.type === 'AssignmentExpression') {
      known.add(nameIn(node.left)?.name ?? '');
      operands.push(node.right);
    }
    if (node.type !== 'Property') return;
    if (node.key.type === 'Identifier') known.add(node.key.name);
    operands.push(node.value);
  });
  return operands.map(nameIn).find((name) => name && !known.has(name.name));
}
