import { RuleError } from '../../errors.ts';
import { RUN_AS_JS, type Machine } from '../evaluation/machine.ts';
import {
  boundNames,
  hoistedNames,
  lexicalNames,
  newScope,
  type Scope,
} from '../evaluation/scope.ts';
import { constant, eachItem } from '../evaluation/tables.ts';
import { UNDEFINED, only, type Value } from '../evaluation/value.ts';
import { LIMITS } from '../limits.ts';
import { readFunction } from '../source/functions.ts';
import { refuseHostFeature } from '../source/outside.ts';
import type { FunctionSyntax } from '../source/source.ts';
import { arrayMethod } from './array-methods.ts';
import { fixedElements, isUnconditional, newArray } from './arrays.ts';
import { readElement } from './elements.ts';
import { equals } from './equality.ts';
import { evaluate } from './expressions.ts';
import { foldArguments, intrinsic } from './intrinsics.ts';
import { append, arrayOf } from './iteration.ts';
import { typeOf } from './operators.ts';
import { bind } from './patterns.ts';
import { elementsFrom } from './spread.ts';
import { declareFunctions, execute } from './statements.ts';

/** The scope in which a named function expression can call itself. */
function scopeWithSelf(m: Machine, syntax: FunctionSyntax, parent: Scope | undefined) {
  if (syntax.type !== 'FunctionExpression' || !syntax.id) return undefined;
  const { name } = syntax.id;
  const scope = newScope(m, parent, new Map([[name, 'constant']]));
  return { scope, name };
}

export function newClosure(m: Machine, syntax: FunctionSyntax, scope: Scope): Value {
  const self = scopeWithSelf(m, syntax, scope);
  const ref = { id: m.newId(), syntax, scope: self?.scope ?? scope };
  const value = only({ kind: 'function', ref });
  if (self) m.write(self.scope.cell, self.name, value);
  return value;
}

/** A call's arguments by position, and from a position on. Spread may make their number vary. */
function argumentsIn(m: Machine, slots: readonly Value[]) {
  if (slots.every((it) => isUnconditional(m, it))) {
    const values = fixedElements(m, slots);
    return {
      at: (position: number) => values[position] ?? UNDEFINED,
      from: (position: number) => arrayOf(m, values.slice(position)),
    };
  }
  const all = newArray(m);
  append(m, all, slots);
  return {
    at: (position: number) => readElement(m, all.ref, m.graph.number(position)),
    from: (position: number) => elementsFrom(m, only(all), position),
  };
}

function bindParameters(
  m: Machine,
  syntax: FunctionSyntax,
  slots: readonly Value[],
  outer?: Scope,
): Scope {
  const given = argumentsIn(m, slots);
  const names = syntax.params.flatMap(boundNames).map((name) => [name, 'variable'] as const);
  const scope = newScope(m, outer, new Map(names));
  for (const [position, parameter] of syntax.params.entries()) {
    if (parameter.type === 'RestElement') {
      m.site = parameter;
      const rest = given.from(position);
      bind(m, parameter.argument, () => rest, scope, 'declare');
    } else {
      bind(m, parameter, () => given.at(position), scope, 'declare');
    }
  }
  return scope;
}

function runBody(m: Machine, { body }: FunctionSyntax, parameters: Scope): Value {
  if (body.type !== 'BlockStatement') return evaluate(m, body, parameters);
  const hoisted = hoistedNames(m, body);
  const names = lexicalNames(body.body);
  for (const name of hoisted) names.set(name, 'variable');
  const scope = newScope(m, parameters, names);
  const given = m.cell(parameters.cell);
  m.setCell(scope.cell, new Map(hoisted.map((name) => [name, given.get(name) ?? UNDEFINED])));
  declareFunctions(m, body.body, scope);
  return m.collect((leave) => {
    const context = { scope, leave, breaks: new Map(), continues: new Map() };
    for (const statement of body.body) execute(m, statement, context);
    return UNDEFINED;
  });
}

function inline(m: Machine, syntax: FunctionSyntax, slots: readonly Value[], outer?: Scope): Value {
  const { site, callers } = m;
  const depth = (callers?.depth ?? 0) + 1;
  if (depth > LIMITS.callDepth) {
    m.refuse(
      `has recursion that does not end within ${String(LIMITS.callDepth)} calls while compiling`,
      `Write it as a loop, or ${RUN_AS_JS}.`,
    );
  }
  m.callers = { call: site, outer: callers, depth };
  if (syntax.async || syntax.generator) {
    m.site = syntax;
    m.refuse('uses an async function or a generator', 'Use an ordinary function.');
  }
  const result = runBody(m, syntax, bindParameters(m, syntax, slots, outer));
  m.callers = callers;
  m.site = site;
  return result;
}

function callOuter(m: Machine, fn: object, slots: readonly Value[], receiver: Value): Value {
  const method = arrayMethod(fn);
  if (method) return method(m, receiver, slots);
  const builtIn = intrinsic(fn);
  if (builtIn) return builtIn(m, fixedElements(m, foldArguments(m, fn, slots)), receiver);
  const { syntax, captures, hostFeature } = readFunction(m, fn);
  const around = captures && { ...newScope(m, undefined, new Map()), captures };
  const self = scopeWithSelf(m, syntax, around);
  if (self) m.write(self.scope.cell, self.name, constant(m, fn));
  const { site, callers } = m;
  try {
    return inline(m, syntax, slots, self?.scope ?? around);
  } catch (error) {
    // It is tried as it was built, since a build may have replaced or cut out the feature.
    if (!hostFeature || !(error instanceof RuleError)) throw error;
    Object.assign(m, { site, callers });
    return refuseHostFeature(m, hostFeature.code, hostFeature.place);
  }
}

function throwsNotCallable(m: Machine): Value {
  return m.throws('calls something that is not a function', 'Check its name and its value.');
}

/** Calls a function. The arguments are array slots, since spread may make their number vary. */
export function call(
  m: Machine,
  callee: Value,
  slots: readonly Value[],
  receiver = UNDEFINED,
): Value {
  return m.cases(callee, (content) => {
    switch (content.kind) {
      case 'function':
        return inline(m, content.ref.syntax, slots, content.ref.scope);
      case 'native':
        return content.ref(fixedElements(m, slots));
      case 'outer':
        return eachItem(m, content, (item) =>
          typeof item === 'function' ? callOuter(m, item, slots, receiver) : throwsNotCallable(m),
        );
      default:
        return throwsNotCallable(m);
    }
  });
}

/** From a method's arguments: its callback, and what that has as `this`. */
export function callbackOf(m: Machine, [callback = UNDEFINED, receiver]: readonly Value[]) {
  const callable = equals(m, typeOf(m, callback), constant(m, 'function'));
  m.when(m.graph.not(callable), () => throwsNotCallable(m));
  return (...values: Value[]) => call(m, callback, values, receiver);
}
