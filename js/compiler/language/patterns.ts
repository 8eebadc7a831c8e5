import type { ArrayPattern, AssignmentProperty, ObjectPattern, Property } from 'acorn';
import { whereNullish } from '../evaluation/conversions.ts';
import type { Machine, Register } from '../evaluation/machine.ts';
import { assignVariable, readVariable, scopeOf, type Scope } from '../evaluation/scope.ts';
import { constant } from '../evaluation/tables.ts';
import {
  ABSENT,
  NOTHING,
  UNLIKELY_UNDEFINED,
  UNDEFINED,
  only,
  restrict,
  type Value,
} from '../evaluation/value.ts';
import { FALSE } from '../ir/node.ts';
import { refuseIfImported } from '../source/outside.ts';
import type { Syntax } from '../source/source.ts';
import { eachArray, newOwnArray, sizeOf } from './arrays.ts';
import { equals } from './equality.ts';
import { evaluate, evaluateKey } from './expressions.ts';
import { copyProperties, getProperty, newObject, setProperty } from './properties.ts';
import { indexerOf } from './indexer.ts';
import { elementsFrom } from './spread.ts';

/** A declaration gives its variables their first values, and may do so for constants. */
type Binding = 'declare' | 'assign';

/** Evaluates the left side of an assignment. */
export function reference(m: Machine, target: Syntax, scope: Scope, binding: Binding): Register {
  m.site = target;
  if (target.type === 'MemberExpression') {
    refuseIfImported(m, target, scope);
    const object = evaluate(m, target.object, scope);
    const key = evaluateKey(m, target.property, target.computed, scope);
    return {
      get() {
        m.site = target;
        return getProperty(m, object, key);
      },
      set(value) {
        m.site = target;
        setProperty(m, object, key, value);
      },
    };
  }
  if (target.type !== 'Identifier') m.refuse('assigns to an expression', 'Assign to a variable.');
  const { name } = target;
  const owner = scopeOf(scope, name);
  if (!owner) {
    m.refuse(`assigns to \`${name}\`, which is outside its body`, 'Keep such state in a resource.');
  }
  return {
    get() {
      m.site = target;
      return readVariable(m, owner, name);
    },
    set(value) {
      m.site = target;
      if (binding === 'declare') m.write(owner.cell, name, value);
      else assignVariable(m, owner, name, value);
    },
  };
}

export const keyOf = (m: Machine, property: Property | AssignmentProperty, scope: Scope): Value =>
  evaluateKey(m, property.key, property.computed, scope);

function bindObject(m: Machine, pattern: ObjectPattern, value: Value, scope: Scope, how: Binding) {
  m.site = pattern;
  m.throws('destructures undefined or null', 'Test for that first.', whereNullish(m, value));
  const taken: Value[] = [];
  for (const property of pattern.properties) {
    if (property.type === 'Property') {
      const key = keyOf(m, property, scope);
      taken.push(key);
      const read = () => {
        m.site = property.key;
        return getProperty(m, value, key);
      };
      bind(m, property.value, read, scope, how);
    } else {
      const rest = () => {
        m.site = property;
        const copy = newObject(m, []);
        copyProperties(m, copy, value);
        for (const key of taken) setProperty(m, only(copy), key, ABSENT);
        return only(copy);
      };
      bind(m, property.argument, rest, scope, how);
    }
  }
}

function bindArray(m: Machine, pattern: ArrayPattern, value: Value, scope: Scope, how: Binding) {
  const { graph } = m;
  m.site = pattern;
  eachArray(m, value, (array) => {
    if (array.kind === 'outer') indexerOf(m, array);
    return NOTHING;
  });
  // A default or a target may add to the array, but JavaScript takes no more once it has met the end.
  const mayGrow =
    value.some((it) => it.kind === 'array' || it.kind === 'heapArray') &&
    pattern.elements.some(
      (it) => it && (it.type === 'RestElement' ? it.argument : it).type !== 'Identifier',
    );
  let ended = FALSE;
  const take = (position: number, read: () => Value, otherwise: () => Value) => {
    if (!mayGrow) return read();
    ended = graph.either(
      ended,
      graph.compare('less_equal', sizeOf(m, value), graph.number(position)),
    );
    return m.branch(ended, otherwise, read);
  };
  for (const [position, element] of pattern.elements.entries()) {
    if (element?.type === 'RestElement') {
      const rest = () => {
        m.site = element;
        return take(
          position,
          () => elementsFrom(m, value, position),
          () => only(newOwnArray(m)),
        );
      };
      bind(m, element.argument, rest, scope, how);
    } else if (element) {
      const read = () => getProperty(m, value, constant(m, position));
      bind(m, element, () => take(position, read, () => UNLIKELY_UNDEFINED), scope, how);
    } else {
      take(
        position,
        () => NOTHING,
        () => NOTHING,
      );
    }
  }
}

/** Binds a pattern. `source` is a function because a target is evaluated before its value. */
export function bind(
  m: Machine,
  pattern: Syntax,
  source: () => Value,
  scope: Scope,
  binding: Binding,
): void {
  m.descend(pattern);
  if (pattern.type === 'AssignmentPattern') {
    const withDefault = () => {
      const value = source();
      return m.branch(
        equals(m, value, UNDEFINED),
        () => evaluate(m, pattern.right, scope),
        () => restrict(value, (it) => it.kind !== 'undefined'),
      );
    };
    bind(m, pattern.left, withDefault, scope, binding);
  } else if (pattern.type === 'ObjectPattern') {
    bindObject(m, pattern, source(), scope, binding);
  } else if (pattern.type === 'ArrayPattern') {
    bindArray(m, pattern, source(), scope, binding);
  } else {
    reference(m, pattern, scope, binding).set(source());
  }
  m.nesting--;
}
