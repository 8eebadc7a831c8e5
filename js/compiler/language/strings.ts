/** Strings in fields. A world keeps each once, so two are equal just if their handles are. */
import { checkNamed } from './entries.ts';
import { allKeysOf } from '../evaluation/hosts.ts';
import { RUN_AS_JS, type Machine } from '../evaluation/machine.ts';
import { FALSE, type Node } from '../ir/node.ts';
import { choice, type Content } from '../evaluation/value.ts';

export function refuseText(m: Machine): never {
  return m.refuse(
    'looks into a string that comes from a field or from a join',
    `A compiled rule can copy such a string, join it to others, test it for equality and look it up in an object. Use a number or a oneOf field, or ${RUN_AS_JS}.`,
  );
}

/** The handle of the content, if it is a string. */
export function handleNode(m: Machine, content: Content): Node | undefined {
  if (content.kind === 'text') return content.node;
  if (content.kind !== 'string') return undefined;
  m.graph.spend(content.items.length / 4);
  const handles = content.items.map((item) => m.handleOf(String(item)));
  return m.graph.lookup(handles, content.node);
}

/** Where the string with this handle is among `texts`, and its position; elsewhere, their count. */
export function findText(m: Machine, handle: Node, texts: readonly string[]) {
  const { graph } = m;
  let found = FALSE;
  let position = graph.number(texts.length);
  for (const [at, text] of texts.entries()) {
    const same = graph.is(handle, m.handleOf(text));
    found = graph.either(found, same);
    position = graph.select(same, graph.number(at), position);
  }
  return { found, position };
}

function keysOf(m: Machine, owner: Content): Iterable<string> {
  if (owner.kind === 'object') return [...m.cell(owner.ref.id).keys()].map(String);
  if (owner.kind === 'heapObject' && owner.ref.entries === 'none')
    return owner.ref.properties.keys();
  if (owner.kind !== 'host') return refuseText(m);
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
  const bare = owner.kind === 'host' && owner.items.every((it) => !(it instanceof Object));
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
