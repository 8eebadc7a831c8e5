/** Reads a function from outside the compiler: from its description, or else its `toString`. */
import { RUN_AS_JS, SIMPLIFY, type Machine } from '../evaluation/machine.ts';
import { LIMITS } from '../limits.ts';
import { descriptionOf, type Captures, type Description } from './description.ts';
import { parseFunction, type FunctionSyntax, type FunctionText } from './source.ts';

interface ParsedFunction {
  readonly syntax: FunctionSyntax;
  /** `undefined` if it can see nothing around it. */
  readonly captures: Captures | undefined;
  /** Why the plugin left its text out, and where. */
  readonly hostFeature?: { readonly code: string; readonly place: string };
}

/**
 * What `toString` gives for a built-in function. A proxy gives no name there, and the `name` of a
 * bound function has a space.
 */
const BUILT_IN = /^function \w+\(\) \{\s*\[native code\]\s*\}$/;

const read = new WeakMap<object, ParsedFunction>();
/** By the function or, if it is described, by its site, which all its closures share. */
const parsed = new WeakMap<object, FunctionSyntax>();

export function textOf(fn: object, description: Description | undefined): FunctionText {
  const given: unknown = Object.getOwnPropertyDescriptor(fn, 'name')?.value;
  const [name = typeof given === 'string' ? given : '', file = '', line = 0, column = 0, parts] =
    description?.site ?? [];
  if (typeof parts !== 'object') return { code: Function.prototype.toString.call(fn), name };
  return {
    code: parts.map((part, at) => (at % 2 === 0 ? part : ' '.repeat(part.length))).join(''),
    written: parts.join(''),
    name,
    origin: { file, line, column },
  };
}

function parse(m: Machine, text: FunctionText): FunctionSyntax {
  if (text.code.length > LIMITS.sourceLength) {
    m.refuse(`has a function of more than ${String(LIMITS.sourceLength)} characters`, SIMPLIFY);
  }
  m.graph.spend(text.code.length / 4);
  if (BUILT_IN.test(text.code) && /^\w+$/.test(text.name ?? '')) {
    m.refuse(
      `uses the built-in function \`${text.name}\`, which does not compile`,
      `Write it with loops and operators, or ${RUN_AS_JS}.`,
    );
  }
  return (
    parseFunction(text) ??
    m.refuse(
      'uses a function whose source cannot be read: it is bound, a proxy, a class or nested too deeply',
      `Write a plain function instead, or ${RUN_AS_JS}.`,
    )
  );
}

export function readFunction(m: Machine, fn: object): ParsedFunction {
  const known = read.get(fn);
  if (known) return known;
  const description = descriptionOf(fn);
  const key = description?.siteOf ?? fn;
  const syntax = parsed.get(key) ?? parse(m, textOf(fn, description));
  parsed.set(key, syntax);
  const [, file, line, column = 0, code] = description?.site ?? [];
  const place = `${String(file)}:${String(line)}:${String(column + 1)}`;
  const found =
    typeof code === 'string'
      ? { syntax, captures: undefined, hostFeature: { code, place } }
      : { syntax, captures: description?.captures };
  read.set(fn, found);
  return found;
}
