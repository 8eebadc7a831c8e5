/** The values that a described function takes from around it. They are constants of its code. */
import type { Machine } from '../evaluation/machine.ts';
import { capturesOf, scopeOf, type Scope } from '../evaluation/scope.ts';
import { constant } from '../evaluation/tables.ts';
import type { Value } from '../evaluation/value.ts';
import type { Syntax } from '../source/source.ts';

/** `a` or `a.b.c`, if `a` is not the function's own. */
function outerExpression(syntax: Syntax, scope: Scope): string | undefined {
  if (syntax.type === 'Identifier') return scopeOf(scope, syntax.name) ? undefined : syntax.name;
  if (syntax.type === 'MetaProperty') return `${syntax.meta.name}.${syntax.property.name}`;
  if (syntax.type !== 'MemberExpression' || syntax.computed) return undefined;
  const object = outerExpression(syntax.object, scope);
  return object && syntax.property.type === 'Identifier'
    ? `${object}.${syntax.property.name}`
    : undefined;
}

/** The expression's value, or `undefined` if the description has no getter for it. */
export function capturedValue(m: Machine, syntax: Syntax, scope: Scope): Value | undefined {
  const captures = capturesOf(scope);
  const expression = captures && outerExpression(syntax, scope);
  const capture = expression === undefined ? undefined : captures?.get(expression);
  if (expression === undefined || !capture) return undefined;
  let value: unknown;
  try {
    value = capture.get();
  } catch {
    m.refuse(
      `uses \`${expression}\`, which is not declared, or has no value yet`,
      'Declare it before the world gets the rule.',
    );
  }
  m.snapshots.captured(expression, capture, value);
  return constant(m, value);
}
