/** Finds a module's types and comments, so that a function's text can be read as JavaScript. */
import type { Comment, Node } from '@babel/types';
import { endOf, startOf, type Path } from './syntax.ts';

/** Text that is not code. */
export interface Gap {
  readonly start: number;
  readonly end: number;
  readonly isComment?: boolean;
}

const TYPE_STATEMENT = /^TS(TypeAliasDeclaration|InterfaceDeclaration|DeclareFunction)$/;
const TYPE_PART =
  /^TS(Type(Annotation|Parameter)|ExpressionWithTypeArguments|DeclareMethod|IndexSignature)/;

const COMMA = /\s*,/y;

const isTypeStatement = (node: Node) =>
  TYPE_STATEMENT.test(node.type) || ('declare' in node && node.declare === true);

/** Whether nothing within the node is left at run time. */
export const isType = (node: Node): boolean => TYPE_PART.test(node.type) || isTypeStatement(node);

/** The text of the node itself that is only for the type checker. */
export function typeTextOf({ node, key }: Path, code: string): Gap | undefined {
  let [start, end] = [startOf(node), endOf(node)];
  switch (node.type) {
    case 'Identifier':
      if (node.name === 'this' && key === 'params') {
        COMMA.lastIndex = end;
        return { start, end: COMMA.test(code) ? COMMA.lastIndex : end };
      }
      if (!node.optional && !node.typeAnnotation) return undefined;
      start += node.name.length;
      break;
    case 'TSAsExpression':
    case 'TSSatisfiesExpression':
    case 'TSNonNullExpression':
      start = endOf(node.expression);
      break;
    case 'TSTypeAssertion':
      end = startOf(node.expression);
      break;
    default:
      if (!isType(node)) return undefined;
      // No line may end between an arrow's parameters and its `=>`.
      if (key === 'returnType') while (/\s/.test(code[start - 1])) start--;
  }
  return { start, end };
}

/** Spaces and comments. */
const BLANK = /(?:\s|\/\/.*$|\/\*(?:[^*]|\*(?!\/))*\*\/)*/my;

/** Whether a new line follows, whose first token would carry on the statement before it. */
function continuesStatement(code: string, end: number): boolean {
  BLANK.lastIndex = end;
  const blank = BLANK.exec(code)?.[0] ?? '';
  return blank.includes('\n') && /[([`]/.test(code.charAt(end + blank.length));
}

/** Whether the node is TypeScript that has another meaning, or none, once its types are blanked. */
export function resistsBlanking({ node, key, parent }: Path, code: string): boolean {
  if (node.type === 'TSEnumDeclaration') return true;
  const isCast = node.type === 'TSAsExpression' || node.type === 'TSSatisfiesExpression';
  if (!isCast && !isTypeStatement(node)) return false;
  // In `a + b as number * c`, the sum comes first.
  const regroups =
    isCast &&
    node.expression.type === 'BinaryExpression' &&
    parent.node.type === 'BinaryExpression' &&
    key === 'left';
  return regroups || continuesStatement(code, endOf(node));
}

const REST_OF_LINE_IS_BLANK = /[ \t\r]*\n/y;

export class Erasure {
  readonly #code: string;
  readonly #gaps: Gap[];

  constructor(code: string, types: readonly Gap[], comments: readonly Comment[]) {
    const others = comments.map((it) => ({ start: startOf(it), end: endOf(it), isComment: true }));
    this.#code = code;
    this.#gaps = [...types, ...others].sort((a, b) => a.start - b.start);
  }

  /** A function's text as code and types in turn. It has no comments, and the same lines and columns. */
  partsOf(start: number, end: number): string[] {
    const parts = [''];
    const add = (text: string, isTypeText: boolean) => {
      if (parts.length % 2 === Number(isTypeText)) parts.push(text);
      else parts[parts.length - 1] += text;
    };
    let at = start;
    let typeEnd = 0;
    const advance = (to: number) => {
      const split = Math.min(Math.max(at, typeEnd), to);
      if (split > at) add(this.#code.slice(at, split), true);
      if (to > split) add(this.#code.slice(split, to), false);
      at = to;
    };
    for (let index = this.#firstFrom(at); this.#gaps[index]?.start < end; index++) {
      const gap = this.#gaps[index];
      advance(gap.start);
      if (gap.isComment) {
        add(this.#blanked(gap), at < typeEnd);
        at = gap.end;
      } else {
        typeEnd = Math.max(typeEnd, gap.end);
      }
    }
    advance(end);
    return parts;
  }

  #blanked({ start, end }: Gap): string {
    REST_OF_LINE_IS_BLANK.lastIndex = end;
    const endsLine = REST_OF_LINE_IS_BLANK.test(this.#code);
    const lines = this.#code.slice(start, end).split('\n');
    const width = endsLine ? 0 : lines[lines.length - 1].length;
    return '\n'.repeat(lines.length - 1) + ' '.repeat(width);
  }

  #firstFrom(position: number): number {
    let [low, high] = [0, this.#gaps.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.#gaps[middle].start < position) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
