/**
 * Names that a function does not declare: the globals that compile, and what build tools insert.
 * Tools' helpers are recognised by the shape of their calls, since minifiers rename them.
 */
import type { CallExpression, Identifier, UpdateExpression } from 'acorn';
import { RUN_AS_JS, type Machine } from '../evaluation/machine.ts';
import { scopeOf, type Scope } from '../evaluation/scope.ts';
import { quote, type Syntax } from './source.ts';

/** Stands for `console`, whose methods a program may replace. */
export const CONSOLE: Readonly<Record<string, object>> = Object.freeze(
  Object.fromEntries(['log', 'info', 'warn', 'error', 'debug'].map((name) => [name, () => name])),
);

export const GLOBALS: ReadonlyMap<string, unknown> = new Map(
  Object.entries({
    undefined,
    NaN,
    Infinity,
    Math,
    Number,
    Boolean,
    String,
    console: CONSOLE,
    Array,
    Object,
    isNaN,
    isFinite,
    Float32Array,
    Float64Array,
    Int8Array,
    Uint8Array,
    Int16Array,
    Uint16Array,
    Int32Array,
    Uint32Array,
  }),
);

/** How bundlers and Vitest name an imported module. */
const MODULE_NAME = /^__vi(te_ssr)?_import_\d+__$|__WEBPACK_IMPORTED_MODULE_\d+__$|^import_\w+$/;
const LOWERING_HELPER =
  /^_+(spread|objectSpread|objRest|objectWithout|extends|assign|rest|read|values|pow|toConsumable|slicedTo|createForOf|defineProperty)/;

const isOutside = (syntax: Syntax, scope: Scope): syntax is Identifier =>
  syntax.type === 'Identifier' && !scopeOf(scope, syntax.name) && !GLOBALS.has(syntax.name);

/** The name in `outer`, `module.outer` or `(0, module.outer)`. */
export function outsideName(syntax: Syntax, scope: Scope): string | undefined {
  const last = syntax.type === 'SequenceExpression' ? syntax.expressions.at(-1) : syntax;
  if (last?.type === 'MemberExpression' && isOutside(last.object, scope)) {
    return !last.computed && last.property.type === 'Identifier' ? last.property.name : undefined;
  }
  return last && isOutside(last, scope) ? last.name : undefined;
}

export function refuseOutside(m: Machine, name: string): never {
  if (name === 'arguments')
    m.refuse('uses `arguments`', 'Use a rest parameter: (...values) => ...');
  if (name in globalThis && /^[A-Z]|^(performance|globalThis|window)$/.test(name)) {
    m.refuse(
      `uses \`${name}\`, which is outside its body`,
      `Of the globals, Math, Number, Array, the typed arrays and console compile. Pass constants in \`uses\`, or ${RUN_AS_JS}.`,
    );
  }
  return m.refuse(
    `uses \`${name}\`, which is outside its body`,
    m.callDepth > 1
      ? `Pass it in: uses: { ${name} }, body: (input, { ${name} }) => ... A helper is closed too, and gets it as an argument.`
      : `Pass it in: uses: { ${name} }, body: (input, { ${name} }) => ...`,
  );
}

/** Refuses `module.name` by the name that the author wrote. */
export function refuseIfImported(m: Machine, member: Syntax, scope: Scope): void {
  if (member.type !== 'MemberExpression' || !isOutside(member.object, scope)) return;
  const name = outsideName(member, scope);
  if (name !== undefined && MODULE_NAME.test(member.object.name)) refuseOutside(m, name);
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
    "Set the build's target to ES2018 or later: `build.target` in Vite, `target` in esbuild and tsconfig.json, `targets` in Babel. If the function is your own, pass it in `uses`.",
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
