import { checkChangeable, lengthOf, readElement, readTableElement } from './arrays.ts';
import { writeElement } from './arrays.ts';
import { RUN_AS_JS, type Machine } from './machine.ts';
import { TRUE, type Node } from './node.ts';
import { toText } from './operators.ts';
import { constant, eachItem, isList, mapChoice, mapChoices } from './tables.ts';
import { readConstant, testChoice } from './tables.ts';
import { ABSENT, NOTHING, UNDEFINED, booleanValue, isNullish, merge } from './value.ts';
import { numberValue, only, orElse, presenceOf } from './value.ts';
import type { Choice, Content, Local, Value } from './value.ts';

/** The number whose string is `key`. */
const numberNamed = (key: string) => (String(Number(key)) === key ? Number(key) : undefined);

function eachKey(m: Machine, key: Content, run: (key: string) => Value): Value {
  return eachItem(m, toText(m, key), (item) => run(String(item)));
}

export function newObject(m: Machine): { ref: Local; value: Value } {
  const ref = { id: m.newCell(), site: m.site, copied: false };
  return { ref, value: only({ kind: 'object', ref }) };
}

function hostProperties(m: Machine, holders: Choice): Map<string, Value> {
  const keysByItem = new Map(
    holders.items.map((it) => [it, new Set(Object.keys(Object(it) as object))]),
  );
  const properties = new Map<string, Value>();
  for (const keys of keysByItem.values()) {
    m.graph.spend(keys.size / 8);
    for (const key of keys) {
      if (properties.has(key)) continue;
      const present = testChoice(m, holders, (item) => keysByItem.get(item)?.has(key) ?? false);
      const value = mapChoice(m, holders, (item) => readConstant(m, item, key));
      properties.set(key, merge(m.graph, present, value, ABSENT));
    }
  }
  return properties;
}

/** The own enumerable properties, each of which may be `absent`. */
export function ownProperties(m: Machine, holder: Content): ReadonlyMap<string, Value> {
  switch (holder.kind) {
    case 'object':
      return new Map([...m.cell(holder.ref.id)].map(([key, it]) => [String(key), m.narrow(it)]));
    case 'input':
      return holder.ref.properties;
    case 'host':
    case 'string':
      return hostProperties(m, holder);
    case 'array':
      return m.refuse('uses an array as an object', `Use an object, or ${RUN_AS_JS}.`);
    default:
      return new Map();
  }
}

function readNamed(m: Machine, holder: Content, key: string): Value {
  switch (holder.kind) {
    case 'object': {
      const value = m.read(holder.ref.id, key);
      if (presenceOf(m.graph, value) === TRUE) return value;
      return orElse(m.graph, value, constant(m, readConstant(m, {}, key)));
    }
    case 'input':
      return holder.ref.properties.get(key) ?? holder.ref.refuseKey(key);
    case 'array': {
      if (key === 'length') return numberValue(lengthOf(m, holder.ref));
      const index = numberNamed(key);
      if (index !== undefined) return readElement(m, holder.ref, m.graph.number(index));
      return constant(m, readConstant(m, [], key));
    }
    case 'number':
      return constant(m, readConstant(m, 0, key));
    case 'boolean':
      return constant(m, readConstant(m, false, key));
    case 'host':
    case 'string':
      return mapChoice(m, holder, (item) => readConstant(m, item, key));
    default:
      return m.refuse(
        `reads \`${key}\` of a function, which does not compile`,
        `Only call the function, or ${RUN_AS_JS}.`,
      );
  }
}

/** A read whose key is a number that is not known while compiling. */
function readNumbered(m: Machine, holder: Content, index: Node): Value {
  const { graph } = m;
  if (holder.kind === 'array') return readElement(m, holder.ref, index);
  if (holder.kind === 'host' && holder.items.every(isList)) {
    return readTableElement(m, holder, index);
  }
  const cases = [...ownProperties(m, holder)].flatMap(([key, value]) => {
    const number = numberNamed(key);
    if (number === undefined) return [];
    const guard = Number.isNaN(number) ? graph.isNaN(index) : graph.is(index, number);
    return { guard, run: () => orElse(graph, value, UNDEFINED) };
  });
  return m.choose([...cases, { guard: TRUE, run: () => UNDEFINED }]);
}

function throwsOnNullish(m: Machine, verb: string, holder: Content): Value {
  return m.throws(`${verb} a property of ${holder.kind}`, 'Test for that first, or use `?.`.');
}

export function getProperty(m: Machine, object: Value, key: Value): Value {
  return m.cases(object, (holder) => {
    if (isNullish(holder)) return throwsOnNullish(m, 'reads', holder);
    return m.cases(key, (name) => {
      if (name.kind === 'number' && name.node.op !== 'number') {
        return readNumbered(m, holder, name.node);
      }
      if (holder.kind !== 'host') return eachKey(m, name, (it) => readNamed(m, holder, it));
      return mapChoices(m, holder, toText(m, name), (a, b) => readConstant(m, a, String(b)));
    });
  });
}

/** Assigns a property, or deletes it if `value` is `ABSENT`. */
export function setProperty(m: Machine, object: Value, key: Value, value: Value): void {
  m.cases(object, (holder) => {
    if (isNullish(holder)) return throwsOnNullish(m, 'sets', holder);
    if (holder.kind === 'input') {
      m.refuse(
        'changes its input, which is read-only',
        'Return the new value as a command: ({ pos }) => ({ pos: { x: pos.x + 1 } })',
      );
    }
    if (holder.kind !== 'object' && holder.kind !== 'array') {
      m.refuse(
        'changes something other than its own objects and arrays',
        '`uses` is read-only. Change a copy, or keep the state in a resource.',
      );
    }
    checkChangeable(m, holder.ref);
    return m.cases(key, (name) => {
      if (holder.kind === 'object') {
        return eachKey(m, name, (it) => {
          if (it === '__proto__') m.refuse('sets a prototype', 'Use spread instead.');
          m.write(holder.ref.id, it, value);
          return NOTHING;
        });
      }
      if (name.kind !== 'number' || value === ABSENT) {
        m.refuse(
          'changes an array other than by pushing or assigning elements',
          `Make a new array, or ${RUN_AS_JS}.`,
        );
      }
      writeElement(m, holder.ref, name.node, value);
      return NOTHING;
    });
  });
}

/** `key in object`. */
export function hasProperty(m: Machine, object: Value, key: Value): Value {
  return m.cases(object, (holder) =>
    m.cases(key, (name) =>
      eachKey(m, name, (it) => {
        if (holder.kind === 'host') return mapChoice(m, holder, (item) => it in Object(item));
        if (holder.kind !== 'object' && holder.kind !== 'input') {
          m.refuse('uses `in` on something that is not an object', 'Test for an object first.');
        }
        if (it in {}) return booleanValue(TRUE);
        return booleanValue(presenceOf(m.graph, ownProperties(m, holder).get(it) ?? ABSENT));
      }),
    ),
  );
}

/** `{ ...target, ...source }`, in place. */
export function copyProperties(m: Machine, target: Local, source: Value): void {
  m.cases(source, (holder) => {
    const cell = new Map(m.cell(target.id));
    for (const [key, value] of ownProperties(m, holder)) {
      cell.set(key, orElse(m.graph, value, cell.get(key) ?? ABSENT));
    }
    m.setCell(target.id, cell);
    return NOTHING;
  });
}
