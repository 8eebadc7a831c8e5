/** Babel's syntax tree, with each node's place in it. */
import { parse, type ParserPlugin } from '@babel/parser';
import type { File, Node } from '@babel/types';

/** A node, and the way to it from the top of its module. */
export interface Path<Type extends Node = Node> {
  readonly node: Type;
  /** The property of the parent that holds it. */
  readonly key: string;
  readonly parent: Path;
}

export const isTypeScript = (file: string): boolean => /\.[cm]?tsx?$/.test(file);

/** Gives `undefined` if the code is not valid: the tool that comes next reports that. */
export function parseModule(code: string, file: string): File | undefined {
  // Only TypeScript's older decorators may stand on a parameter.
  return parseWith('decorators', code, file) ?? parseWith('decorators-legacy', code, file);
}

function parseWith(decorators: ParserPlugin, code: string, file: string): File | undefined {
  const plugins: ParserPlugin[] = [decorators, 'decoratorAutoAccessors', 'deprecatedImportAssert'];
  if (isTypeScript(file)) plugins.push('typescript');
  if (!/\.[cm]?ts$/.test(file)) plugins.push('jsx');
  try {
    return parse(code, {
      sourceType: 'unambiguous',
      plugins,
      attachComment: false,
      createParenthesizedExpressions: true,
      allowAwaitOutsideFunction: true,
      allowReturnOutsideFunction: true,
      allowUndeclaredExports: true,
    });
  } catch {
    return undefined;
  }
}

export const startOf = (node: Pick<Node, 'start'>): number => node.start as number;
export const endOf = (node: Pick<Node, 'end'>): number => node.end as number;

const isNode = (value: unknown): value is Node =>
  typeof (value as Partial<Node> | null | undefined)?.type === 'string';

export function forEachChild(parent: Path, visit: (child: Path) => void): void {
  for (const key in parent.node) {
    const value: unknown = parent.node[key as keyof Node];
    if (isNode(value)) visit({ node: value, key, parent });
    else if (Array.isArray(value)) {
      for (const node of value) if (isNode(node)) visit({ node, key, parent });
    }
  }
}

const TRANSPARENT =
  /^(Parenthesized|TS(As|Satisfies|NonNull|Instantiation))Expression$|^TSTypeAssertion$/;

/** The expression with the parentheses and type assertions around it. */
export function outermost(path: Path): Path {
  return TRANSPARENT.test(path.parent.node.type) ? outermost(path.parent) : path;
}

/** Whether it is a field that each instance of a class gets. */
export const isInstanceField = (node: Node): boolean =>
  /^Class\w*Property$/.test(node.type) && 'static' in node && !node.static;

/** The name in `{ name: 1 }`, `{ 'name'() {} }` or `object.name`. */
export function staticKey(node: Node): string | undefined {
  if (!('computed' in node) || node.computed) return undefined;
  const key = 'key' in node ? node.key : node.property;
  if (key.type === 'Identifier') return key.name;
  return key.type === 'StringLiteral' ? key.value : undefined;
}

/** The name in `name()` or `object.name()`. */
export function calleeName(call: Node): string {
  if (!('callee' in call)) return '';
  return call.callee.type === 'Identifier' ? call.callee.name : (staticKey(call.callee) ?? '');
}
