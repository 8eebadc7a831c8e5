/** Finds the place in the visitor's code that an error is about. */

import { PreceptError, RuleError } from 'precept-ecr';
import { WATCH_STATEMENT } from './loop-watch.ts';
import { Mistake, type Span, tokenAt } from './mistake.ts';
import { FILE, MODULES, offsetOf, type Script, SOURCE_FILE } from './script.ts';

/** The compiler's excerpt: a line of code, and carets beneath. The chain of helpers follows it. */
const EXCERPT = /\n {4}.*\n {4} *(\^+)/;
const FRAME = RegExp(`\\n {4}at (.*) \\(${SOURCE_FILE}:(\\d+):(\\d+)\\)`, 'g');
/** Within a sentence: the cause in a helper, whose call the excerpt shows. */
const IN_HELPER = RegExp(` at ${SOURCE_FILE}:(\\d+):(\\d+)`);

/** The name in the first call such as `rule('name', ...)` that `isWanted`. */
function nameIn({ source }: Script, callee: string, isWanted: (name: string) => boolean) {
  const calls = [...source.matchAll(RegExp(`(?<=\\b(?:${callee})\\(\\s*)(['"\`])(.*?)\\1`, 'g'))];
  const call = calls.find(([, , name]) => isWanted(name));
  return call && { from: call.index, to: call.index + call[0].length };
}

const ruleName = (script: Script, rule: string) =>
  nameIn(script, 'rule|ruleSet', (name) => name === rule);

/** Where the compiler says that it is. */
function refusedAt({ source }: Script, { message }: RuleError): Span | undefined {
  const cause = IN_HELPER.exec(message);
  if (cause) return tokenAt(source, offsetOf(source, Number(cause[1]), Number(cause[2]) - 1));
  const frame = [...message.matchAll(FRAME)].at(0);
  if (!frame) return undefined;
  const from = offsetOf(source, Number(frame[2]), Number(frame[3]) - 1);
  const carets = EXCERPT.exec(message)?.[1].length ?? 1;
  return { from, to: Math.max(from + carets, tokenAt(source, from).to) };
}

/** The innermost of the script's calls on the error's stack. */
function thrownAt(script: Script, error: unknown): Span | undefined {
  const frame = error instanceof Error && RegExp(`${FILE}:(\\d+):(\\d+)`).exec(error.stack ?? '');
  if (!frame) return undefined;
  const offset = offsetOf(script.code, Number(frame[1]), Number(frame[2]) - 1);
  return tokenAt(script.source, script.originOf(offset));
}

function describe(error: unknown): string {
  if (error instanceof PreceptError) {
    let frames = 0;
    // The mark stands for the excerpt and for the first frame.
    return error.message
      .replace(EXCERPT, '')
      .replace(IN_HELPER, '')
      .replace(FRAME, (_, name, line) =>
        frames++ ? `\nCalled from ${name}, on line ${line}.` : '',
      )
      .replaceAll(`{${WATCH_STATEMENT}`, '');
  }
  const missing = error instanceof ReferenceError ? error.message.split(' ')[0] : '';
  const [module] = [...MODULES].find(([, exports]) => missing in exports) ?? [];
  return String(error) + (module ? `\nImport it from '${String(module)}'.` : '');
}

export function blame(script: Script, error: unknown): Mistake {
  if (error instanceof Mistake) return error;
  const span =
    error instanceof RuleError
      ? (refusedAt(script, error) ??
        thrownAt(script, error.cause) ??
        ruleName(script, error.rule) ??
        thrownAt(script, error))
      : thrownAt(script, error);
  return new Mistake(describe(error), script.source, span);
}

/** For a definition that has changed in a way that its values cannot follow. */
export function blameDefinition(script: Script, { message }: PreceptError): Mistake {
  const problem = message.replace(/^.*?cannot join: /, '').replace(/;[^;]*$/, '');
  const words = problem.split(/[^\w$]+/);
  const span = nameIn(script, 'component|resource|event', (name) => words.includes(name));
  return new Mistake(`Press Restart: this needs a new world, as ${problem}.`, script.source, span);
}

/** For dots that have lost a field to NaN, through `rule` if that is known. */
export function blameNaN(script: Script, field: string, rule: string | undefined): Mistake {
  const { source } = script;
  const problem = `${rule === undefined ? 'This code' : `rule "${rule}"`} made Dot.${field} NaN.`;
  const property = script.findUnknownProperty();
  if (property) {
    const name = source.slice(property.from, property.to);
    return new Mistake(
      `Nothing here has a property \`${name}\`, and ${problem.replace(/^T/, 't')}`,
      source,
      property,
    );
  }
  const span = rule === undefined ? undefined : ruleName(script, rule);
  return new Mistake(`${problem} Look for a division by zero.`, source, span);
}
