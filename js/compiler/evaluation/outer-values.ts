/**
 * Looks into outer values: the objects that a rule captures or takes from `uses`. It refuses whatever
 * would have JavaScript run their code. Whatever is read here gets a snapshot.
 */
import type { Storage } from '../../define/plan.ts';
import { COLUMN_TYPES } from '../../define/typed-arrays.ts';
import { STORAGES } from '../../generated/enums.ts';
import { LIMITS } from '../limits.ts';
import { RUN_AS_JS, type Machine } from './machine.ts';

/** The inherited members of arrays that a rule may use; array-methods.ts defines them. */
export const ARRAY_METHODS = [
  'push',
  'concat',
  'map',
  'filter',
  'forEach',
  'some',
  'every',
  'find',
  'findIndex',
  'findLast',
  'findLastIndex',
  'includes',
  'indexOf',
  'reduce',
  'at',
  'slice',
  'with',
  'join',
  'pop',
  'shift',
  'unshift',
  'splice',
  'fill',
  'reverse',
  'sort',
  'toReversed',
  'toSorted',
  'set',
  'subarray',
] as const;

export const storageMadeBy = (item: unknown): Storage | undefined =>
  STORAGES.find((it) => COLUMN_TYPES[it] === item);

export const storageOfTyped = (item: unknown): Storage | undefined =>
  ArrayBuffer.isView(item)
    ? storageMadeBy((Object.getPrototypeOf(item) as object).constructor)
    : undefined;

export const isAnyArray = (item: unknown): item is ArrayLike<unknown> =>
  Array.isArray(item) || (ArrayBuffer.isView(item) && !(item instanceof DataView));

/** Whether the member compiles, though it is not the owner's own. */
function mayInherit(owner: unknown, key: string): boolean {
  if (typeof owner === 'function')
    return key === 'call' || (key === 'from' && !!storageMadeBy(owner));
  if (typeof owner === 'string') return ['split', 'charCodeAt', 'concat'].includes(key);
  if (typeof owner === 'number') return key === 'toFixed';
  if (!isAnyArray(owner)) return false;
  // Some methods of a subclass of Array would make more of that class.
  const plain = !Array.isArray(owner) || Array.isArray(Object.getPrototypeOf(owner));
  return key === 'length' || (plain && ARRAY_METHODS.some((name) => name === key));
}

/** Every key that the items have or inherit, enumerable or not. */
export function allKeysOf(m: Machine, items: readonly unknown[]): Set<string> {
  const keys = new Set<string>();
  for (const item of items) {
    for (let it = listable(m, item); it; it = Object.getPrototypeOf(it) as object) {
      const names = it === Object.prototype ? [] : Object.getOwnPropertyNames(it);
      m.graph.spend(1 + names.length / 8);
      for (const name of names) keys.add(name);
    }
  }
  return keys;
}

/** The item as an object, for listing its keys. Refuses one that is too long for that. */
export function listable(m: Machine, item: unknown): object {
  if (typeof item === 'string' || isAnyArray(item)) checkLength(m, item.length);
  const object = Object(item) as object;
  if (object === item) m.snapshots.keys(object);
  return object;
}

/** `key in owner`. */
export function hasConstant(m: Machine, owner: object, key: string): boolean {
  m.snapshots.presence(owner, key);
  return key in owner;
}

/** `owner[key]`, provided that reading it runs no code. */
export function readConstant(m: Machine, owner: unknown, key: string): unknown {
  const object = Object(owner) as Record<string, unknown>;
  const own = Object.getOwnPropertyDescriptor(object, key);
  const value = readDescribed(m, owner, key, own);
  if (object === owner) m.snapshots.property(object, key, value, own);
  return value;
}

/** A bundler turns the exports of a module into getters, and `uses` itself may be one. */
const isExport = (owner: object, { enumerable, configurable }: PropertyDescriptor) =>
  Object.getOwnPropertyDescriptor(owner, Symbol.toStringTag)?.value === 'Module' ||
  (enumerable === true && !configurable);

function readDescribed(m: Machine, owner: unknown, key: string, own?: PropertyDescriptor): unknown {
  const object = Object(owner) as Record<string, unknown>;
  if (own && !('value' in own) && owner !== m.uses && !isExport(object, own)) {
    m.refuse(`reads the getter \`${key}\``, 'Put its value in a constant or a resource instead.');
  }
  if (own || mayInherit(owner, key)) return object[key];
  if (!(key in object) && object[key] === undefined) return undefined;
  return m.refuse(
    `uses the inherited member \`${key}\`, which does not compile`,
    isAnyArray(object)
      ? `Arrays have length, ${ARRAY_METHODS.filter((it) => it in object).join(', ')}. Use those or a loop, or ${RUN_AS_JS}.`
      : `Keep to plain objects, arrays, operators and Math, or ${RUN_AS_JS}.`,
  );
}

export function checkLength(m: Machine, length: number): void {
  if (length <= LIMITS.tableLength) return;
  m.refuse(
    `uses a table of more than ${String(LIMITS.tableLength)} entries`,
    `Make it smaller, or ${RUN_AS_JS}.`,
  );
}

export function elementsOf(m: Machine, list: unknown): readonly unknown[] {
  if (!isAnyArray(list)) {
    m.refuse('takes elements from something that is not an array', 'Use an array.');
  }
  checkLength(m, list.length);
  m.graph.spend(list.length / 8);
  // Compared by name, since another realm has its own `values`.
  if ((Reflect.get(list, Symbol.iterator) as { name?: string } | undefined)?.name !== 'values') {
    m.refuse('uses an array that has an iterator of its own', 'Copy it first: [...array]');
  }
  const elements = Array.isArray(list) ? arrayElements(m, list) : Array.from(list);
  m.snapshots.elements(list);
  return elements;
}

function arrayElements(m: Machine, list: readonly unknown[]): unknown[] {
  const keys = Object.keys(list);
  if (keys.length !== list.length || keys.some((key, at) => key !== String(at))) {
    m.refuse('uses an array that has holes or named properties', 'Fill it with elements only.');
  }
  return keys.map((key) => readDescribed(m, list, key, Object.getOwnPropertyDescriptor(list, key)));
}
