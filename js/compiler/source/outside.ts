/**
 * Names that a function does not declare: variables around it, and what build tools insert.
 * Tools' helpers are recognised by the shape of their calls, since minifiers rename them.
 */
import type { CallExpression, Identifier, UpdateExpression } from 'acorn';
import { RUN_AS_JS, type Machine } from '../evaluation/machine.ts';
import { capturesOf, scopeOf, type Scope } from '../evaluation/scope.ts';
import { GLOBALS } from './globals.ts';
import { quote, sourceOf, type Source, type Syntax } from './source.ts';

/** How bundlers and Vitest name an imported module. */
const MODULE_NAME = /^__vi(te_ssr)?_import_\d+__$|__WEBPACK_IMPORTED_MODULE_\d+__$|^import_\w+$/;
const LOWERING_HELPER =
  /^_+(spread|object_?(Spread|Without)|objRest|extends|assign|rest|read|values|pow|to_?Consumable|sliced_?To|create_?For_?Of|define_?Property|nullishCoalesce|optionalChain)/i;

const ONLY_SOME_GLOBALS = `Of the globals, Math, Number, Array, the typed arrays and console compile. Put what you need of it in a constant or a resource, or ${RUN_AS_JS}.`;

/** Whether it is an undeclared name that a tool may have inserted. None has touched a described function. */
const isOutside = (syntax: Syntax, scope: Scope): syntax is Identifier =>
  syntax.type === 'Identifier' &&
  !capturesOf(scope) &&
  !scopeOf(scope, syntax.name) &&
  !GLOBALS.has(syntax.name);

/** The name in `outer`, `module.outer` or `(0, module.outer)`. */
export function outsideName(syntax: Syntax, scope: Scope): string | undefined {
  const last = syntax.type === 'SequenceExpression' ? syntax.expressions.at(-1) : syntax;
  if (last?.type === 'MemberExpression' && isOutside(last.object, scope)) {
    return !last.computed && last.property.type === 'Identifier' ? last.property.name : undefined;
  }
  return last && isOutside(last, scope) ? last.name : undefined;
}

const USE_PLUGIN = 'Build with the plugin (docs/plugin.md)';

/** Whether one name becomes the other by a change of case, or by a slip at one or two adjacent letters. */
function isTypo(name: string, meant: string): boolean {
  const [a, b] = [name.toLowerCase(), meant.toLowerCase()];
  const shorter = Math.min(a.length, b.length);
  if (shorter < 3) return false;
  let [start, end] = [0, 0];
  while (start < shorter && a[start] === b[start]) start++;
  while (start + end < shorter && a.at(-1 - end) === b.at(-1 - end)) end++;
  const [x, y] = [a, b].map((it) => it.slice(start, it.length - end));
  return Math.max(x.length, y.length) <= 1 || (x.length === 2 && y === x[1] + x[0]);
}

/** A variable in scope that `name` may be a misspelling of. */
function similarName(name: string, scope: Scope | undefined): string | undefined {
  if (!scope) return undefined;
  const names = [...scope.names.keys(), ...(scope.captures?.keys() ?? [])];
  return names.find((it) => it !== name && isTypo(name, it)) ?? similarName(name, scope.parent);
}

export function refuseOutside(m: Machine, name: string, scope: Scope): never {
  const problem = `uses \`${name}\`, which is outside its body`;
  const isDescribed = capturesOf(scope) !== undefined;
  if (name === 'arguments')
    m.refuse('uses `arguments`', 'Use a rest parameter: (...values) => ...');
  if (
    name in globalThis &&
    (isDescribed || /^[A-Z]|^(performance|globalThis|window)$/.test(name))
  ) {
    m.refuse(`uses \`${name}\`, which does not compile`, ONLY_SOME_GLOBALS);
  }
  const similar = similarName(name, scope);
  const question = similar === undefined ? '' : `Did you mean \`${similar}\`?`;
  if (isDescribed)
    m.refuse(`uses \`${name}\`, which is not declared`, question || 'Declare or import it.');
  if (isInDescribedCode(m)) {
    m.refuse(
      problem,
      'The plugin has not described this function. Declare it at the top of a module that the plugin reads, name its package in `packages`, or pass the value as an argument.',
    );
  }
  const isHelper = [...callsOf(m)].some((source) => m.site && source !== sourceOf(m.site));
  const isGiven = name in m.uses;
  const byHand = isHelper
    ? `${isGiven ? '' : 'put it in `uses` and '}pass it to the helper as an argument: a helper does not see \`uses\`.`
    : `${isGiven ? 'take it from `uses`' : `pass it in: uses: { ${name} }`}, ${isGiven ? 'as in ' : ''}body: (input, { ${name} }) => ...`;
  return m.refuse(problem, `${question && `${question} Otherwise:\n`}${USE_PLUGIN}, or ${byHand}`);
}

/** Refuses a helper whose text the plugin left out, because of `code`. */
export function refuseHostFeature(m: Machine, code: string, place: string): never {
  const problem = `calls a helper that uses \`${code}\` at ${place}`;
  if (/^(import\.meta|process|__\w+__)$/.test(code)) {
    m.refuse(
      `${problem}, which only a rule's own function may read`,
      'Put the setting in a constant outside the helper, and use that.',
    );
  }
  return code in globalThis || /^(import|new)\b/.test(code)
    ? m.refuse(`${problem}, which does not compile`, ONLY_SOME_GLOBALS)
    : m.refuse(`${problem}, which is not declared`, 'Check its spelling, or import it.');
}

/** The functions that have made the calls on the way from the rule's own. */
function* callsOf({ callers }: Machine): Generator<Source> {
  for (let it = callers; it?.outer; it = it.outer) if (it.call) yield sourceOf(it.call);
}

const isInDescribedCode = (m: Machine) => [...callsOf(m)].some(({ origin }) => origin);

/** Refuses `module.name` by the name that the author wrote. */
export function refuseIfImported(m: Machine, member: Syntax, scope: Scope): void {
  if (member.type !== 'MemberExpression' || !isOutside(member.object, scope)) return;
  const name = outsideName(member, scope);
  if (name !== undefined && MODULE_NAME.test(member.object.name)) refuseOutside(m, name, scope);
}

/** Refuses a call to what looks like a helper that stands in for newer syntax. */
export function refuseIfLowered(m: Machine, call: CallExpression, scope: Scope): void {
  const name = outsideName(call.callee, scope);
  if (name === undefined) return;
  let first: Syntax | undefined = call.arguments[0];
  while (first?.type === 'CallExpression' && outsideName(first.callee, scope) !== undefined) {
    first = first.arguments[0];
  }
  const copiesObject = call.arguments.length > 1 && first?.type === 'ObjectExpression';
  if (!LOWERING_HELPER.test(name) && !(copiesObject && name.length <= 3)) return;
  m.site = call.callee;
  m.refuse(
    `calls ${quote(call.callee)}, which seems to be a build tool's stand-in for spread or other newer syntax`,
    `${USE_PLUGIN}, which keeps the rule as it was written. If the function is your own, passing it in \`uses\` also works.`,
  );
}

/** Istanbul's `cov().s[0]++`, `cov().f[0]++` or `cov().b[0][1]++`. */
export function isCoverageCounter({ operator, argument }: UpdateExpression, scope: Scope): boolean {
  let syntax: Syntax = argument;
  while (syntax.type === 'MemberExpression' && syntax.property.type === 'Literal') {
    syntax = syntax.object;
  }
  if (operator !== '++' || syntax === argument || syntax.type !== 'MemberExpression') return false;
  const { object, property, computed } = syntax;
  if (computed || property.type !== 'Identifier' || !/^[sfb]$/.test(property.name)) return false;
  return (
    object.type === 'CallExpression' &&
    object.arguments.length === 0 &&
    isOutside(object.callee, scope)
  );
}
