import { toNumber, toText } from '../evaluation/conversions.ts';
import {
  allKeysOf,
  hasConstant,
  isAnyArray,
  listable,
  readConstant,
} from '../evaluation/outer-values.ts';
import { RUN_AS_JS, type Machine } from '../evaluation/machine.ts';
import { constant, eachItem, mapChoice, mapChoices, testChoice } from '../evaluation/tables.ts';
import {
  ABSENT,
  NOTHING,
  UNLIKELY_UNDEFINED,
  UNDEFINED,
  booleanValue,
  isArray,
  isInMemory,
  isNullish,
  isOwnObject,
  merge,
  numberValue,
  only,
  orElse,
  presenceOf,
  wherePresent,
  isTyped,
  type Choice,
  type Content,
  type InMemory,
  type OwnArray,
  type OwnObject,
  type Value,
} from '../evaluation/value.ts';
import { TRUE, type Node } from '../ir/node.ts';
import { assignElement, refuseResizing, resize } from '../scratch/memory-arrays.ts';
import {
  eachEntry,
  newHeapObject,
  readEntry,
  readProperty,
  writeEntry,
  writeProperty,
} from '../scratch/memory-objects.ts';
import { speculate } from '../scratch/memory.ts';
import { checkChangeable, sizeOf, newLocal } from './arrays.ts';
import { readElement, readIndexed, writeElement } from './elements.ts';
import { addEntry, checkNamed, entriesOf, isEntryKey, numberNamed } from './entries.ts';
import { refuseText } from '../evaluation/strings.ts';
import { keyAmong } from './text-keys.ts';

/** These stand for what a rule's own objects and arrays inherit. */
const EMPTY_OBJECT = Object.freeze({});
const EMPTY_ARRAY = Object.freeze([]);
const EMPTY_TYPED = Object.freeze(new Uint8Array(0));

function eachKey(m: Machine, key: Content, run: (key: string) => Value): Value {
  return eachItem(m, toText(m, key), (item) => run(String(item)));
}

/** The empty object that the code at `m.site` makes, which is about to set the `certain` names. */
export function newObject(m: Machine, certain: readonly string[]): OwnObject {
  const layout = m.layouts.at('object', m.site);
  return layout ? newHeapObject(m, layout, certain) : { kind: 'object', ref: newLocal(m) };
}

function outerProperties(m: Machine, owners: Choice): Map<string, Value> {
  const keysByItem = new Map(owners.items.map((it) => [it, new Set(Object.keys(listable(m, it)))]));
  const properties = new Map<string, Value>();
  for (const keys of keysByItem.values()) {
    m.graph.spend(keys.size / 8);
    for (const key of keys) {
      if (properties.has(key)) continue;
      const present = testChoice(m, owners, (item) => keysByItem.get(item)?.has(key) ?? false);
      const value = mapChoice(m, owners, (item) => readConstant(m, item, key));
      properties.set(key, merge(m.graph, present, value, ABSENT));
    }
  }
  return properties;
}

/** The own enumerable properties, each of which may be `absent`, apart from an object's entries. */
export function namedProperties(m: Machine, owner: Content): ReadonlyMap<string, Value> {
  switch (owner.kind) {
    case 'object': {
      const named = [...m.cell(owner.ref.id)].filter(([key]) => typeof key === 'string');
      return new Map(named.map(([key, it]) => [String(key), m.narrow(it)]));
    }
    case 'heapObject':
      return new Map(
        [...owner.ref.properties.keys()].map((key) => [key, readProperty(m, owner, key)]),
      );
    case 'input':
      return new Map([...owner.ref.properties].map(([key, read]) => [key, read(owner.node)]));
    case 'text':
      return refuseText(m);
    case 'outer':
    case 'string':
      return outerProperties(m, owner);
    case 'array':
    case 'list':
    case 'heapArray':
    case 'typed':
      return m.refuse('uses an array as an object', `Use an object, or ${RUN_AS_JS}.`);
    default:
      return new Map();
  }
}

/** `namedProperties`, for an object that must have no entries. */
export function ownProperties(m: Machine, owner: Content): ReadonlyMap<string, Value> {
  if (owner.kind === 'object') checkNamed(m, owner.ref);
  if (owner.kind === 'heapObject' && owner.ref.entries !== 'none') {
    m.refuse(
      'returns an object with number keys where names are wanted',
      'Only an array field or a buffer takes those.',
      'invalid-command',
    );
  }
  return namedProperties(m, owner);
}

/** An own property, which is `absent` where the object lacks it. */
function readOwn(m: Machine, owner: OwnObject, key: string): Value {
  if (owner.kind === 'heapObject') return readProperty(m, owner, key);
  if (numberNamed(key) !== undefined) checkNamed(m, owner.ref);
  return m.read(owner.ref.id, key);
}

function readNamed(m: Machine, owner: Content, key: string): Value {
  const index = numberNamed(key);
  switch (owner.kind) {
    case 'object':
    case 'heapObject': {
      const value = readOwn(m, owner, key);
      if (presenceOf(m.graph, value) === TRUE) return value;
      return orElse(m.graph, value, constant(m, readConstant(m, EMPTY_OBJECT, key)));
    }
    case 'input':
      return owner.ref.properties.get(key)?.(owner.node) ?? owner.ref.refuseKey(key);
    case 'array':
    case 'list':
    case 'heapArray':
    case 'typed':
      if (index !== undefined) return readNumbered(m, owner, m.graph.number(index));
      if (key === 'length') return numberValue(sizeOf(m, only(owner)));
      return constant(m, readConstant(m, isTyped(owner) ? EMPTY_TYPED : EMPTY_ARRAY, key));
    case 'text':
      return refuseText(m);
    case 'number':
      return constant(m, readConstant(m, 0, key));
    case 'boolean':
      return constant(m, readConstant(m, false, key));
    case 'outer':
    case 'string':
      return mapChoice(m, owner, (item) => readConstant(m, item, key));
    default:
      if (key === 'call') return constant(m, readConstant(m, Function.prototype, key));
      return m.refuse(
        `reads \`${key}\` of a function, which does not compile`,
        `Only call the function, or ${RUN_AS_JS}.`,
      );
  }
}

/** A read whose key is a number, which need not be known while compiling. */
function readNumbered(m: Machine, owner: Content, index: Node): Value {
  const { graph } = m;
  if (owner.kind === 'array') return readElement(m, owner.ref, index);
  if (owner.kind === 'heapObject') return orElse(graph, readEntry(m, owner, index), UNDEFINED);
  if (
    owner.kind === 'list' ||
    isInMemory(owner) ||
    (owner.kind === 'outer' && owner.items.every(isAnyArray))
  ) {
    return readIndexed(m, owner, index);
  }
  // A proxy that makes up its elements gives itself away at 0.
  const keys =
    'items' in owner ? allKeysOf(m, owner.items).add('0') : ownProperties(m, owner).keys();
  const cases = [...keys].flatMap((key) => {
    const number = numberNamed(key);
    if (number === undefined) return [];
    const guard = Number.isNaN(number) ? graph.isNaN(index) : graph.is(index, number);
    return { guard, run: () => readNamed(m, owner, key) };
  });
  return m.choose([...cases, { guard: TRUE, run: () => UNDEFINED }]);
}

function throwsOnNullish(m: Machine, verb: string, owner: Content): Value {
  return m.throws(`${verb} a property of ${owner.kind}`, 'Test for that first, or use `?.`.');
}

export function getProperty(m: Machine, object: Value, key: Value): Value {
  return m.cases(object, (owner) => {
    if (isNullish(owner)) return throwsOnNullish(m, 'reads', owner);
    return m.cases(speculate(m, key), (given) => {
      const hasElements =
        isArray(owner) || (owner.kind === 'outer' && owner.items.every(ArrayBuffer.isView));
      if ('unlikely' in given && hasElements) return UNLIKELY_UNDEFINED;
      const name = keyAmong(m, owner, given);
      if (name.kind === 'number' && name.node.op !== 'number') {
        return readNumbered(m, owner, name.node);
      }
      if (owner.kind !== 'outer') return eachKey(m, name, (it) => readNamed(m, owner, it));
      return mapChoices(m, owner, toText(m, name), (a, b) => readConstant(m, a, String(b)));
    });
  });
}

function setEntry(m: Machine, owner: OwnObject, index: Node, value: Value): void {
  if (owner.kind === 'object') addEntry(m, owner.ref, index, value);
  else writeEntry(m, owner, index, value);
}

function setInObject(m: Machine, owner: OwnObject, name: Content, value: Value): void {
  if (name.kind === 'number' && name.node.op !== 'number') {
    setEntry(m, owner, name.node, value);
    return;
  }
  eachKey(m, name, (it) => {
    if (it === '__proto__') m.refuse('sets a prototype', 'Use spread instead.');
    if (owner.kind === 'heapObject') writeProperty(m, owner, it, value);
    else if (isEntryKey(m, owner.ref, it))
      addEntry(m, owner.ref, m.graph.number(Number(it)), value);
    else m.write(owner.ref.id, it, value);
    return NOTHING;
  });
}

function setInArray(m: Machine, owner: OwnArray | InMemory, name: Content, value: Value): void {
  const isLength = name.kind === 'string' && name.items.every((it) => it === 'length');
  if (isLength && owner.kind === 'typed') refuseResizing(m);
  if (value === ABSENT || (!isLength && name.kind !== 'number' && !('unlikely' in name))) {
    m.refuse(
      'changes an array other than by its methods, its elements or its length',
      `Make a new array, or ${RUN_AS_JS}.`,
    );
  }
  if (name.kind === 'undefined') {
    const problem = { text: 'assigns to an array at `undefined`', remedy: 'Test the index first.' };
    m.report({ ...problem, code: 'unsupported-code' }, TRUE);
  } else if (name.kind === 'number') {
    if (owner.kind === 'array') writeElement(m, owner.ref, name.node, value);
    else assignElement(m, owner, name.node, value);
  } else if (owner.kind === 'heapArray') {
    resize(m, owner, toNumber(m, value));
  } else if (owner.kind === 'array') {
    m.moveToMemory('array', owner.ref.site);
  }
}

/** Assigns a property, or deletes it if `value` is `ABSENT`. */
export function setProperty(m: Machine, object: Value, key: Value, value: Value): void {
  m.cases(object, (owner) => {
    if (isNullish(owner)) return throwsOnNullish(m, 'sets', owner);
    if (
      owner.kind === 'input' ||
      owner.kind === 'list' ||
      (owner.kind === 'typed' && owner.ref.readOnly)
    ) {
      m.refuse(
        'changes its input, which is read-only',
        'Return the new value as a command: ({ pos }) => ({ pos: { x: pos.x + 1 } })',
      );
    }
    if (!isOwnObject(owner) && owner.kind !== 'array' && !isInMemory(owner)) {
      m.refuse(
        'changes something other than its own objects and arrays',
        'What is outside a rule is read-only. Change a copy, or keep the state in a resource.',
      );
    }
    if (owner.kind === 'object' || owner.kind === 'array') checkChangeable(m, owner);
    return m.cases(speculate(m, key), (name) => {
      if (isOwnObject(owner)) setInObject(m, owner, name, value);
      else setInArray(m, owner, name, value);
      return NOTHING;
    });
  });
}

/** `key in object`. */
export function hasProperty(m: Machine, object: Value, key: Value): Value {
  const has = (value: Value) => booleanValue(presenceOf(m.graph, value));
  return m.cases(object, (owner) =>
    m.cases(key, (name) => {
      if (isOwnObject(owner) && name.kind === 'number' && name.node.op !== 'number') {
        if (owner.kind === 'object') m.moveToMemory('object', owner.ref.site);
        return has(readEntry(m, owner, name.node));
      }
      return eachKey(m, keyAmong(m, owner, name), (it) => {
        if (owner.kind === 'outer') {
          return mapChoice(m, owner, (item) => hasConstant(m, item as object, it));
        }
        if (!isOwnObject(owner) && owner.kind !== 'input') {
          m.refuse('uses `in` on something that is not an object', 'Test for an object first.');
        }
        if (it in {}) return booleanValue(TRUE);
        return owner.kind === 'input'
          ? constant(m, owner.ref.properties.has(it))
          : has(readOwn(m, owner, it));
      });
    }),
  );
}

/** `{ ...target, ...source }`, in place. */
export function copyProperties(m: Machine, target: OwnObject, source: Value): void {
  const { graph } = m;
  m.cases(source, (owner) => {
    const entries = owner.kind === 'object' ? entriesOf(m, owner.ref) : [];
    const named = namedProperties(m, owner);
    if (target.kind === 'heapObject') {
      for (const [key, value] of named) {
        m.when(presenceOf(graph, value), () => {
          writeProperty(m, target, key, wherePresent(value));
        });
      }
    } else {
      const cell = new Map(m.cell(target.ref.id));
      for (const [key, value] of named) {
        if (isEntryKey(m, target.ref, key)) {
          entries.unshift({
            guard: presenceOf(graph, value),
            index: graph.number(Number(key)),
            value: wherePresent(value),
          });
        } else {
          cell.set(key, orElse(graph, value, cell.get(key) ?? ABSENT));
        }
      }
      m.setCell(target.ref.id, cell);
    }
    for (const { guard, index, value } of entries) {
      m.when(guard, () => {
        setEntry(m, target, index, value);
      });
    }
    if (owner.kind === 'heapObject') {
      eachEntry(m, owner, (index, value) => {
        setEntry(m, target, index, value);
      });
    }
    return NOTHING;
  });
}
