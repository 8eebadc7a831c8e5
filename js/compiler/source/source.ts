import { parse, type AnyNode, type ArrowFunctionExpression } from 'acorn';
import type { AnonymousFunctionDeclaration, FunctionDeclaration, FunctionExpression } from 'acorn';

/** A node of the syntax tree. */
export type Syntax = AnyNode;
export type FunctionSyntax =
  ArrowFunctionExpression | FunctionExpression | FunctionDeclaration | AnonymousFunctionDeclaration;

const EXCERPT_WIDTH = 90;
const EXCERPT_LEAD = 40;
const QUOTE_WIDTH = 40;

function parseExpression(text: string): Syntax | undefined {
  try {
    const [statement] = parse(text, {
      ecmaVersion: 'latest',
      directSourceFile: text,
      // These are refused later, where the expression can be shown.
      allowImportExportEverywhere: true,
      allowSuperOutsideMethod: true,
      checkPrivateFields: false,
    }).body;
    return statement?.type === 'ExpressionStatement' ? statement.expression : undefined;
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

/** Parses what `toString` gives for an arrow, a function or a method. */
export function parseFunction(text: string): FunctionSyntax | undefined {
  // The wrapping is on lines of its own, so that no excerpt shows it.
  let syntax = parseExpression(`(\n${text}\n)`);
  if (!syntax) {
    const wrapper = parseExpression(`({\n${text}\n})`);
    const method = wrapper?.type === 'ObjectExpression' ? wrapper.properties[0] : undefined;
    if (method?.type === 'Property') syntax = method.value;
  }
  return syntax?.type === 'ArrowFunctionExpression' || syntax?.type === 'FunctionExpression'
    ? syntax
    : undefined;
}

const isSyntax = (value: unknown): value is Syntax =>
  typeof value === 'object' && value !== null && 'type' in value;

/** The nodes directly within one, but for the names of properties. */
export function childrenOf(syntax: Syntax): Syntax[] {
  const isNamed = 'computed' in syntax && !syntax.computed;
  return Object.entries(syntax)
    .flatMap(([key, value]): unknown => (isNamed && /^(key|property)$/.test(key) ? [] : value))
    .filter(isSyntax);
}

/** The whole text that `syntax` was parsed from. */
export const sourceOf = (syntax: Syntax): string =>
  (syntax as Syntax & { sourceFile: string }).sourceFile;

/** The code of `syntax` in backticks, shortened to fit in a sentence. */
export function quote(syntax: Syntax): string {
  const text = sourceOf(syntax).slice(syntax.start, syntax.end).replace(/\s+/g, ' ');
  return `\`${text.length > QUOTE_WIDTH ? `${text.slice(0, QUOTE_WIDTH)}...` : text}\``;
}

/** The line on which `syntax` starts, or a window of a long one, with carets beneath. */
export function excerpt(syntax: Syntax): string {
  const source = sourceOf(syntax);
  const lineStart = source.lastIndexOf('\n', syntax.start) + 1;
  let before = source.slice(lineStart, syntax.start).trimStart();
  let rest = source.slice(syntax.start, source.indexOf('\n', syntax.start)).trimEnd();
  if (before.length + rest.length > EXCERPT_WIDTH && before.length > EXCERPT_LEAD) {
    before = `...${before.slice(-EXCERPT_LEAD)}`;
  }
  const room = EXCERPT_WIDTH - before.length;
  const carets = Math.min(syntax.end - syntax.start, rest.length, room);
  if (rest.length > room) rest = `${rest.slice(0, room)}...`;
  const line = (before + rest).replaceAll('\t', ' ');
  return `    ${line}\n    ${' '.repeat(before.length)}${'^'.repeat(carets)}`;
}
