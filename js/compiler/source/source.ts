import {
  parse,
  type AnyNode,
  type ArrowFunctionExpression,
  type AnonymousFunctionDeclaration,
  type FunctionDeclaration,
  type FunctionExpression,
} from 'acorn';

/** A node of the syntax tree. */
export type Syntax = AnyNode;
export type FunctionSyntax =
  | ArrowFunctionExpression
  | FunctionExpression
  | FunctionDeclaration
  | AnonymousFunctionDeclaration;

const QUOTE_WIDTH = 40;

export interface FunctionText {
  /** JavaScript for an arrow, a function or a method. */
  readonly code: string;
  /** The same with its types, which `code` has blanked. */
  readonly written?: string;
  readonly name?: string;
  /** Where it starts in its module. Columns count from 0. */
  readonly origin?: { readonly file: string; readonly line: number; readonly column: number };
}

/** What a syntax tree was parsed from. */
export interface Source {
  /** The positions of nodes are in this. */
  readonly written: string;
  readonly name: string | undefined;
  /** Where the text at `offset` lies in its module. */
  readonly origin: (FunctionText['origin'] & { readonly offset: number }) | undefined;
}

/** The wrapping is on lines of its own, so that no excerpt shows it. */
function parseWithin(open: string, text: FunctionText, close: string): Syntax | undefined {
  const { code, written = code, name, origin } = text;
  const source: Source = {
    written: `${open}\n${written}\n${close}`,
    name,
    origin: origin && { ...origin, offset: open.length + 1 },
  };
  try {
    const [statement] = parse(`${open}\n${code}\n${close}`, {
      ecmaVersion: 'latest',
      // Every node gets this as it is.
      directSourceFile: source as unknown as string,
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

export function parseFunction(text: FunctionText): FunctionSyntax | undefined {
  let syntax = parseWithin('(', text, ')');
  if (!syntax) {
    const wrapper = parseWithin('({', text, '})');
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

export const sourceOf = (syntax: Syntax): Source =>
  (syntax as Syntax & { sourceFile: Source }).sourceFile;

/** The code of `syntax` in backticks, shortened to fit in a sentence. */
export function quote(syntax: Syntax): string {
  const text = sourceOf(syntax).written.slice(syntax.start, syntax.end).replace(/\s+/g, ' ');
  return `\`${text.length > QUOTE_WIDTH ? `${text.slice(0, QUOTE_WIDTH)}...` : text}\``;
}
