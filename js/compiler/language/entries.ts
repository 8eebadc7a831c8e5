/**
 * An object's properties whose keys are numbers not known while compiling, as in the update
 * `{ [index]: value }`. They are kept in order, each over the earlier ones and the named properties:
 * under the keys 0, 1, 2 and so on, the object's cell has an index, its value, the next index. An
 * object that a loop adds them to, or that is asked for one, moves to memory.
 */
import { toNumber } from '../evaluation/conversions.ts';
import type { Machine } from '../evaluation/machine.ts';
import {
  ABSENT,
  numberValue,
  presenceOf,
  wherePresent,
  type Local,
  type Value,
} from '../evaluation/value.ts';
import { FALSE, type Node } from '../ir/node.ts';

export interface Entry {
  /** Where the object has it. */
  readonly guard: Node;
  readonly index: Node;
  readonly value: Value;
}

/** The number whose string is `key`. */
export const numberNamed = (key: string): number | undefined =>
  String(Number(key)) === key ? Number(key) : undefined;

export function entriesOf(m: Machine, { id }: Local): Entry[] {
  const entries: Entry[] = [];
  for (let key = 0; m.cell(id).has(key); key += 2) {
    const index = m.read(id, key);
    const guard = presenceOf(m.graph, index);
    if (guard === FALSE) continue;
    const value = wherePresent(m.read(id, key + 1));
    entries.push({ guard, index: toNumber(m, wherePresent(index)), value });
  }
  return entries;
}

/** Whether a property with this name must be an entry, so as to stand over the earlier ones. */
export const isEntryKey = (m: Machine, object: Local, key: string): boolean =>
  numberNamed(key) !== undefined && m.cell(object.id).has(0);

/** Moves the object to memory unless all its properties are named. */
export function checkNamed(m: Machine, object: Local): void {
  if (entriesOf(m, object).length > 0) m.moveToMemory('object', object.site);
}

export function addEntry(m: Machine, object: Local, index: Node, value: Value): void {
  if (value === ABSENT || object.id < m.region.firstId) m.moveToMemory('object', object.site);
  let key = 0;
  while (m.cell(object.id).has(key)) key += 2;
  m.write(object.id, key, numberValue(index));
  m.write(object.id, key + 1, value);
}
