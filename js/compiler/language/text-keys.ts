/** A string from a field as the key of a property. */
import { allKeysOf } from '../evaluation/outer-values.ts';
import type { Machine } from '../evaluation/machine.ts';
import { choice, type Content } from '../evaluation/value.ts';
import { checkNamed } from './entries.ts';
import { refuseText, findText } from '../evaluation/strings.ts';

function keysOf(m: Machine, owner: Content): Iterable<string> {
  if (owner.kind === 'object') return [...m.cell(owner.ref.id).keys()].map(String);
  if (owner.kind === 'heapObject' && owner.ref.entries === 'none')
    return owner.ref.properties.keys();
  if (owner.kind !== 'outer') return refuseText(m);
  for (const item of owner.items) {
    const prototype: unknown = Object.getPrototypeOf(item);
    if (prototype !== null && prototype !== Object.prototype) refuseText(m);
  }
  return allKeysOf(m, owner.items);
}

/** A string field as a key of `owner`: one of its keys, or one that stands for all that it lacks. */
export function keyAmong(m: Machine, owner: Content, key: Content): Content {
  if (key.kind !== 'text') return key;
  if (owner.kind === 'object') checkNamed(m, owner.ref);
  const keys = new Set(keysOf(m, owner));
  const bare = owner.kind === 'outer' && owner.items.every((it) => !(it instanceof Object));
  const inherited = bare ? [] : Object.getOwnPropertyNames(Object.prototype);
  const hidden = inherited.filter((name) => !keys.has(name));
  m.report(
    {
      code: 'unsupported-code',
      text: 'looks up a string that names an inherited member, such as "constructor"',
      remedy: 'Use an object that inherits nothing: { __proto__: null, ... }',
    },
    findText(m, key.node, hidden).found,
  );
  let lacking = '?';
  while (keys.has(lacking)) lacking += '?';
  return choice(m.graph, 'string', [...keys, lacking], findText(m, key.node, [...keys]).position);
}
