import type {
  ArrayExpression,
  AssignmentExpression,
  BinaryOperator,
  CallExpression,
  LogicalOperator,
  MemberExpression,
  ObjectExpression,
  UnaryExpression,
} from 'acorn';
import { toBoolean, toNumber, whereNullish } from '../evaluation/conversions.ts';
import { RUN_AS_JS, type Machine } from '../evaluation/machine.ts';
import { readVariable, scopeOf, type Scope } from '../evaluation/scope.ts';
import { constant } from '../evaluation/tables.ts';
import {
  ABSENT,
  LOST,
  NOTHING,
  UNDEFINED,
  booleanValue,
  numberValue,
  only,
  type OwnArray,
  type Value,
  type Variant,
} from '../evaluation/value.ts';
import { FALSE, TRUE, type Node } from '../ir/node.ts';
import { constructArray, filledAtOnce } from '../scratch/memory-methods.ts';
import { GLOBALS } from '../source/globals.ts';
import { checkPossibleNaming, namingOf } from '../source/keep-names.ts';
import {
  isCoverageCounter,
  refuseIfImported,
  refuseIfLowered,
  refuseOutside,
} from '../source/outside.ts';
import { quote, type Syntax } from '../source/source.ts';
import { fixedElements, newArray, newOwnArray, slotsOf } from './arrays.ts';
import { call, newClosure } from './calls.ts';
import { capturedValue } from './captured.ts';
import { construct } from './intrinsics.ts';
import { append } from './iteration.ts';
import { applyBinary, concatenate, typeOf } from './operators.ts';
import { bind, keyOf, reference } from './patterns.ts';
import { copyProperties, getProperty, hasProperty, newObject, setProperty } from './properties.ts';
import { appendAll, appendArguments } from './spread.ts';

/** Ends the enclosing optional chain early. */
type ShortCircuit = (value: Value) => void;

/** The calls met so far whose results are thrown away. */
const unusedCalls = new WeakSet<Syntax>();

const CONSTRUCTS: Partial<Record<Syntax['type'], [name: string, instead: string]>> = {
  ThisExpression: ['`this`', 'Pass the object as an argument'],
  ClassExpression: ['a class', 'Use plain objects and functions'],
  ClassDeclaration: ['a class', 'Use plain objects and functions'],
  ThrowStatement: ['`throw`', 'Return early instead'],
  TryStatement: ['`try`', 'Test for the failing case instead'],
  ForInStatement: ['`for...in`', 'Use `for...of` over an array of the keys'],
};

export function refuseConstruct(m: Machine, syntax: Syntax): never {
  const [name, instead] = CONSTRUCTS[syntax.type] ?? [quote(syntax), 'Do without it'];
  m.site = syntax;
  return m.refuse(`uses ${name}, which does not compile`, `${instead}, or ${RUN_AS_JS}.`);
}

export function evaluateKey(m: Machine, key: Syntax, computed: boolean, scope: Scope): Value {
  return !computed && key.type === 'Identifier' ? constant(m, key.name) : evaluate(m, key, scope);
}

export function evaluateTest(m: Machine, syntax: Syntax, scope: Scope): Node {
  return toBoolean(m, evaluate(m, syntax, scope));
}

function appendElements(
  m: Machine,
  array: OwnArray,
  elements: ArrayExpression['elements'],
  scope: Scope,
  spread: (source: Value) => void,
): void {
  let pending: Value[] = [];
  for (const element of elements) {
    if (!element) m.refuse('makes an array with a hole', 'Write `undefined` there.');
    if (element.type === 'SpreadElement') {
      append(m, array, pending);
      pending = [];
      const source = evaluate(m, element.argument, scope);
      m.site = element;
      spread(source);
    } else {
      pending.push(evaluate(m, element, scope));
    }
  }
  append(m, array, pending);
}

function evaluateArray(m: Machine, { elements }: ArrayExpression, scope: Scope): Value {
  // SWC and Oxc write `Array(3)` as `[, , ,]`.
  if (elements.length > 0 && elements.every((element) => !element)) {
    return constructArray(m, [constant(m, elements.length)]);
  }
  const array = newOwnArray(m);
  appendElements(m, array, elements, scope, (source) => {
    appendAll(m, array, source);
  });
  return only(array);
}

/** A call's arguments as array slots, since spread may make their number vary. */
function evaluateArguments(m: Machine, elements: ArrayExpression['elements'], scope: Scope) {
  const array = newArray(m);
  appendElements(m, array, elements, scope, (source) => {
    appendArguments(m, array, source);
  });
  return slotsOf(m, array.ref);
}

function evaluateObject(m: Machine, syntax: ObjectExpression, scope: Scope): Value {
  const certain = syntax.properties.flatMap((it) =>
    it.type === 'Property' && !it.computed && it.key.type === 'Identifier' ? it.key.name : [],
  );
  const object = newObject(m, certain);
  for (const property of syntax.properties) {
    m.site = property;
    if (property.type === 'SpreadElement') {
      copyProperties(m, object, evaluate(m, property.argument, scope));
    } else if (property.kind === 'init') {
      const key = keyOf(m, property, scope);
      setProperty(m, only(object), key, evaluate(m, property.value, scope));
    } else {
      m.refuse('defines a getter or setter', `Use a plain property, or ${RUN_AS_JS}.`);
    }
  }
  return only(object);
}

function evaluateLogical(m: Machine, operator: LogicalOperator, left: Value, right: () => Value) {
  const { graph } = m;
  const truthy = operator === '??' ? graph.not(whereNullish(m, left)) : toBoolean(m, left);
  // Where the left side is the result, a boolean is known.
  const settled = (it: Variant): Variant =>
    it.kind === 'boolean' && operator !== '??'
      ? { ...it, node: operator === '&&' ? FALSE : TRUE }
      : it;
  const keep = () => m.narrow(left).map(settled);
  return operator === '&&' ? m.branch(truthy, right, keep) : m.branch(truthy, keep, right);
}

function evaluateUnary(m: Machine, { operator, argument }: UnaryExpression, scope: Scope): Value {
  const { graph } = m;
  if (operator === 'delete') {
    if (argument.type !== 'MemberExpression') refuseConstruct(m, argument);
    reference(m, argument, scope, 'assign').set(ABSENT);
    return booleanValue(TRUE);
  }
  const value = evaluate(m, argument, scope);
  switch (operator) {
    case 'void':
      return UNDEFINED;
    case 'typeof':
      return typeOf(m, value);
    case '!':
      return booleanValue(graph.not(toBoolean(m, value)));
    case '+':
      return numberValue(toNumber(m, value));
    case '-':
      return numberValue(graph.compute('negate', toNumber(m, value)));
    case '~':
      return numberValue(graph.compute('bit_xor', toNumber(m, value), graph.number(-1)));
  }
}

function evaluateAssignment(m: Machine, syntax: AssignmentExpression, scope: Scope): Value {
  let result = NOTHING;
  const right = () => (result = evaluate(m, syntax.right, scope));
  if (syntax.operator === '=') {
    bind(m, syntax.left, right, scope, 'assign');
    return result;
  }
  const target = reference(m, syntax.left, scope, 'assign');
  const operator = syntax.operator.slice(0, -1);
  const old = target.get();
  const store = (value: Value) => {
    target.set(value);
    return value;
  };
  m.site = syntax;
  if (operator === '&&' || operator === '||' || operator === '??') {
    return evaluateLogical(m, operator, old, () => store(right()));
  }
  return store(applyBinary(m, operator as BinaryOperator, old, right()));
}

function skipIfNullish(m: Machine, value: Value, shortCircuit: ShortCircuit | undefined): void {
  m.when(whereNullish(m, value), () => shortCircuit?.(UNDEFINED));
}

function evaluateMember(m: Machine, syntax: MemberExpression, scope: Scope, skip?: ShortCircuit) {
  m.site = syntax;
  refuseIfImported(m, syntax, scope);
  const captured = capturedValue(m, syntax, scope);
  if (captured) return { object: UNDEFINED, value: captured };
  const object = evaluate(m, syntax.object, scope, skip);
  if (syntax.optional) skipIfNullish(m, object, skip);
  const key = evaluateKey(m, syntax.property, syntax.computed, scope);
  return { object, value: getProperty(m, object, key) };
}

/** A function, and the object that it is called on. Parentheses keep that object. */
function evaluateCallee(
  m: Machine,
  callee: Syntax,
  scope: Scope,
  skip?: ShortCircuit,
): { object: Value; value: Value } {
  if (callee.type === 'MemberExpression') return evaluateMember(m, callee, scope, skip);
  if (callee.type !== 'ChainExpression') {
    return { object: UNDEFINED, value: evaluate(m, callee, scope, skip) };
  }
  const object = m.register(UNDEFINED);
  const value = m.collect((leave) => {
    const inner = evaluateCallee(m, callee.expression, scope, leave);
    object.set(inner.object);
    return inner.value;
  });
  return { object: object.get(), value };
}

function evaluateCall(m: Machine, syntax: CallExpression, scope: Scope, skip?: ShortCircuit) {
  const { callee } = syntax;
  const naming = namingOf(syntax, scope);
  const named = naming && evaluate(m, naming.target, scope);
  if (named?.every((it) => it.kind === 'function')) {
    if (!naming?.certain) checkPossibleNaming(m, syntax, named, !unusedCalls.has(syntax));
    return named;
  }
  refuseIfLowered(m, syntax, scope);
  if (callee.type === 'MemberExpression' && !callee.computed && syntax.arguments.length === 1) {
    const fills = callee.property.type === 'Identifier' && callee.property.name === 'fill';
    if (fills && syntax.arguments[0].type !== 'SpreadElement') filledAtOnce.add(callee.object);
  }
  m.descend(callee);
  const { object, value } = evaluateCallee(m, callee, scope, skip);
  m.nesting--;
  if (syntax.optional) skipIfNullish(m, value, skip);
  const slots = evaluateArguments(m, syntax.arguments, scope);
  m.site = syntax;
  return call(m, value, slots, object);
}

function dispatch(m: Machine, syntax: Syntax, scope: Scope, skip?: ShortCircuit): Value {
  switch (syntax.type) {
    case 'Literal':
      return syntax.regex ? refuseConstruct(m, syntax) : constant(m, syntax.value);
    case 'TemplateLiteral': {
      const parts = syntax.quasis.flatMap(({ value }, position) => {
        const next = syntax.expressions[position] as Syntax | undefined;
        return [constant(m, value.cooked), ...(next ? [evaluate(m, next, scope)] : [])];
      });
      return concatenate(m, ...parts);
    }
    case 'Identifier': {
      const { name } = syntax;
      const owner = scopeOf(scope, name);
      if (owner) return readVariable(m, owner, name);
      const captured = capturedValue(m, syntax, scope);
      if (captured) return captured;
      return GLOBALS.has(name) ? constant(m, GLOBALS.get(name)) : refuseOutside(m, name, scope);
    }
    case 'ArrayExpression':
      return evaluateArray(m, syntax, scope);
    case 'ObjectExpression':
      return evaluateObject(m, syntax, scope);
    case 'ArrowFunctionExpression':
    case 'FunctionExpression':
      return newClosure(m, syntax, scope);
    case 'UnaryExpression':
      return evaluateUnary(m, syntax, scope);
    case 'UpdateExpression': {
      if (isCoverageCounter(syntax, scope)) return LOST;
      const target = reference(m, syntax.argument, scope, 'assign');
      const old = toNumber(m, target.get());
      const op = syntax.operator === '++' ? 'add' : 'subtract';
      const updated = numberValue(m.graph.compute(op, old, m.graph.number(1)));
      target.set(updated);
      return syntax.prefix ? updated : numberValue(old);
    }
    case 'BinaryExpression': {
      const left = evaluate(m, syntax.left, scope);
      const right = evaluate(m, syntax.right, scope);
      if (syntax.operator === 'in') return hasProperty(m, right, left);
      return applyBinary(m, syntax.operator, left, right);
    }
    case 'LogicalExpression': {
      const left = evaluate(m, syntax.left, scope);
      return evaluateLogical(m, syntax.operator, left, () => evaluate(m, syntax.right, scope));
    }
    case 'ConditionalExpression':
      return m.branch(
        evaluateTest(m, syntax.test, scope),
        () => evaluate(m, syntax.consequent, scope),
        () => evaluate(m, syntax.alternate, scope),
      );
    case 'AssignmentExpression':
      return evaluateAssignment(m, syntax, scope);
    case 'SequenceExpression':
      for (const part of syntax.expressions.slice(0, -1)) evaluateForEffect(m, part, scope);
      return evaluate(m, syntax.expressions.at(-1) as Syntax, scope);
    case 'ChainExpression':
      return m.collect((leave) => evaluate(m, syntax.expression, scope, leave));
    case 'MemberExpression':
      return evaluateMember(m, syntax, scope, skip).value;
    case 'CallExpression':
      return evaluateCall(m, syntax, scope, skip);
    case 'NewExpression': {
      const callee = evaluate(m, syntax.callee, scope);
      const values = fixedElements(m, evaluateArguments(m, syntax.arguments, scope));
      m.site = syntax;
      return construct(m, callee, values);
    }
    default:
      return refuseConstruct(m, syntax);
  }
}

export function evaluateForEffect(m: Machine, syntax: Syntax, scope: Scope): void {
  unusedCalls.add((syntax.type === 'SequenceExpression' && syntax.expressions.at(-1)) || syntax);
  evaluate(m, syntax, scope);
}

/** Evaluates an expression on the current paths. `m.site` is the same afterwards. */
export function evaluate(m: Machine, syntax: Syntax, scope: Scope, skip?: ShortCircuit): Value {
  if (!m.isLive()) return NOTHING;
  const { site } = m;
  m.descend(syntax);
  const value = dispatch(m, syntax, scope, skip);
  m.nesting--;
  m.site = site;
  return value;
}
