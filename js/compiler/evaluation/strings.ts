/** Strings in fields. A world keeps each once, so two are equal just if their handles are. */
import { RUN_AS_JS, type Machine } from './machine.ts';
import type { Content } from './value.ts';
import { FALSE, type Node } from '../ir/node.ts';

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
