/**
 * With `keepNames`, esbuild passes each function to a helper that names it and gives it back:
 * `__name(f, "f")`. Minified, that looks like a call to any outer function, such as `memo(f, 'key')`.
 * So a call is passed over only if it names the helper, or if no function could alter the result.
 */
import type { CallExpression, Property, SpreadElement } from 'acorn';
import { RUN_AS_JS, type Machine } from '../evaluation/machine.ts';
import {
  boundNames,
  hoistedNames,
  lexicalNames,
  scopeOf,
  type Scope,
} from '../evaluation/scope.ts';
import type { Content, Value } from '../evaluation/value.ts';
import { outsideName } from './outside.ts';
import { childrenOf, quote, type FunctionSyntax, type Syntax } from './source.ts';

/** A bundler numbers the helper if several modules bring their own. */
const HELPER = /^__name\$?\d*$/;
const MINIFIED = /^.{1,3}$/;

/** A part of `{ value: 'f', configurable: true }` that runs no code. `true` may be `!0`. */
function isNamePart(part: Property | SpreadElement): boolean {
  if (part.type !== 'Property' || part.computed) return false;
  const { type } = part.value.type === 'UnaryExpression' ? part.value.argument : part.value;
  return /value|configurable/.test(quote(part.key)) && ['Literal', 'Identifier'].includes(type);
}

export interface Naming {
  /** The `f` of `helper(f, "f")`, or of `define(f, "name", {...})` where the helper is inlined. */
  readonly target: Syntax;
  /** Whether the function that is called is known to do nothing else. */
  readonly certain: boolean;
}

/** `undefined` if the call does not look like the helper's. */
export function namingOf(call: CallExpression, scope: Scope): Naming | undefined {
  const [target, label, descriptor, ...more] = call.arguments;
  if (!target || label?.type !== 'Literal' || typeof label.value !== 'string') return undefined;
  if (target.type === 'SpreadElement' || more.length > 0) return undefined;
  const helper = outsideName(call.callee, scope) ?? '';
  const certain = descriptor
    ? helper.startsWith('__defProp') ||
      (quote(call.callee) === '`Object.defineProperty`' && !scopeOf(scope, 'Object'))
    : HELPER.test(helper);
  const onlyNames =
    !descriptor ||
    (label.value === 'name' &&
      descriptor.type === 'ObjectExpression' &&
      descriptor.properties.every(isNamePart));
  return onlyNames && (certain || MINIFIED.test(helper)) ? { target, certain } : undefined;
}

/** The variables that a statement or expression declares for the code within it. */
function declaredBy(m: Machine, syntax: Syntax): string[] {
  if ('params' in syntax) {
    return [...syntax.params.flatMap(boundNames), ...hoistedNames(m, syntax.body)];
  }
  const holdsDeclarations = syntax.type === 'BlockStatement' || syntax.type.startsWith('For');
  return holdsDeclarations ? [...lexicalNames(childrenOf(syntax)).keys()] : [];
}

/** The variables from outside a function that it mentions, and whether it assigns to each. */
function freeVariablesOf(m: Machine, syntax: FunctionSyntax): [name: string, assigned: boolean][] {
  const captures: [string, boolean][] = [];
  const visit = (node: Syntax, inner: readonly string[]) => {
    m.graph.spend(1);
    const target =
      node.type === 'UpdateExpression'
        ? node.argument
        : /^(AssignmentExpression|For..Statement)$/.test(node.type) && 'left' in node && node.left;
    const assigned = target ? boundNames(target as Parameters<typeof boundNames>[0]) : [];
    for (const name of assigned) if (!inner.includes(name)) captures.push([name, true]);
    if (node.type === 'Identifier' && !inner.includes(node.name)) captures.push([node.name, false]);
    const declared = declaredBy(m, node);
    const within = declared.length > 0 ? [...inner, ...declared] : inner;
    for (const child of childrenOf(node)) visit(child, within);
  };
  visit(syntax, []);
  return captures;
}

/** Primitives, and what is read-only or not the rule's. */
const INERT_KINDS: readonly Content['kind'][] = [
  ...(['number', 'boolean', 'string', 'text', 'undefined', 'null', 'absent'] as const),
  ...(['outer', 'list'] as const),
];

/** Whether code that is handed the value could not use it to change anything of the rule's. */
function isInert(m: Machine, value: Value, seen: Set<unknown>): boolean {
  return value.every((it) => {
    if (it.kind === 'input') return !it.ref.draws;
    if (it.kind === 'typed') return it.ref.readOnly;
    if (it.kind !== 'function') return INERT_KINDS.includes(it.kind);
    if (seen.has(it.ref)) return true;
    seen.add(it.ref);
    return freeVariablesOf(m, it.ref.syntax).every(([name, assigned]) => {
      const owner = scopeOf(it.ref.scope, name);
      return !owner || (!assigned && isInert(m, m.read(owner.cell, name), seen));
    });
  });
}

/** Refuses a call that may or may not be the helper's, unless that makes no difference. */
export function checkPossibleNaming(
  m: Machine,
  call: CallExpression,
  value: Value,
  used: boolean,
): void {
  if (!used && isInert(m, value, new Set())) return;
  m.site = call.callee;
  m.refuse(
    `uses ${quote(call.callee)}, which is outside its body`,
    'If it is the helper of a minified build with `keepNames`, build with the plugin (docs/plugin.md), or turn ' +
      `that option off. If it is your own, pass it in \`uses\`. Failing that, ${RUN_AS_JS}.`,
  );
}
