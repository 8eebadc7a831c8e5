/** Keeps any value in memory: a number for the variant that it is, and a tag that tells which. */
import type { SlotCase, Slot } from '../evaluation/layouts.ts';
import type { Machine } from '../evaluation/machine.ts';
import {
  LOST,
  choice,
  identityOf,
  localOf,
  only,
  positionIn,
  unite,
  type Content,
  type Value,
  type Variant,
} from '../evaluation/value.ts';
import { FALSE, TRUE, truth, type Node } from '../ir/node.ts';
import { isUnlikely, load, put, retry, type Pointer } from './memory.ts';

export const WORD_BYTES = 8;

const tagPointer = (pointer: Pointer): Pointer => ({
  ...pointer,
  offset: (pointer.offset ?? 0) + WORD_BYTES,
});

export const slotBytes = ({ cases }: Slot): number => WORD_BYTES * (cases.size > 1 ? 2 : 1);

/** The case that the slot always holds in the version that speculates, if there is one. */
function likelyCase({ cases }: Slot): SlotCase | undefined {
  const likely = [...cases.values()].filter((it) => !isUnlikely(it.content));
  return likely.length === 1 ? likely[0] : undefined;
}

/** Where the slot has a tag. */
export function whereTagged({ graph }: Machine, slot: Slot): Node {
  if (slot.cases.size > 1 && likelyCase(slot)) return graph.not(graph.speculating());
  return truth(slot.cases.size > 1);
}

/** Makes room in the slot for the content. Zeroed memory is `absent`. */
export function admit(m: Machine, slot: Slot, content: Content): SlotCase {
  const { layouts } = m;
  const local = localOf(content);
  if (local) m.moveToMemory(content.kind === 'array' ? 'array' : 'object', local.site);
  const kept = content.kind === 'function' || content.kind === 'lost' ? LOST[0] : content;
  let slotCase = slot.cases.get(identityOf(kept));
  if (!slotCase) {
    const tag = kept.kind === 'absent' ? 0 : slot.cases.size + 1;
    slotCase = { content: kept, tag, column: layouts.newColumn() };
    slot.cases.set(identityOf(kept), slotCase);
    layouts.grew = true;
  } else if ('items' in slotCase.content && 'items' in kept) {
    const items = unite(m.graph, slotCase.content.items, kept.items);
    layouts.grew ||= items !== slotCase.content.items;
    layouts.noteGained(slotCase, items.slice(slotCase.content.items.length));
    slotCase.content = { ...slotCase.content, items };
  } else if (isUnlikely(slotCase.content) && !isUnlikely(kept)) {
    slotCase.content = kept;
    layouts.grew = true;
  }
  return slotCase;
}

function payloadOf({ graph }: Machine, content: Content, slotCase: SlotCase): Node | undefined {
  if ('items' in content && 'items' in slotCase.content) {
    return positionIn(graph, content, slotCase.content.items);
  }
  if (!('node' in content)) return undefined;
  return content.kind === 'boolean' ? graph.bit(content.node) : content.node;
}

export function writeSlot(m: Machine, slot: Slot, pointer: Pointer, value: Value): void {
  const { graph } = m;
  const lost = value.some((it) => it.kind === 'lost' && it.cause);
  const variants = lost ? m.inspect(value) : m.narrow(value);
  const admitted = variants.map((variant) => ({ variant, slotCase: admit(m, slot, variant) }));
  if (likelyCase(slot)) {
    const unlikely = admitted.filter((it) => isUnlikely(it.slotCase.content));
    retry(m, graph.any(unlikely.map((it) => it.variant.guard)));
  }
  const alone = variants.filter((it) => 'node' in it).length === 1;
  let tag: Node | undefined;
  for (const { variant, slotCase } of admitted) {
    const payload = payloadOf(m, variant, slotCase);
    if (payload) put(m, slotCase.column, pointer, payload, alone ? TRUE : variant.guard);
    const own = graph.number(slotCase.tag);
    tag = tag ? graph.select(variant.guard, own, tag) : own;
  }
  if (tag) put(m, slot.tagColumn, tagPointer(pointer), tag, whereTagged(m, slot));
}

function readCase(m: Machine, { content, column }: SlotCase, pointer: Pointer): Content {
  if (!('node' in content)) return content;
  const node = load(m, column, pointer);
  if ('items' in content) return choice(m.graph, content.kind, content.items, node);
  return { ...content, node: content.kind === 'boolean' ? m.graph.truthy(node) : node };
}

/** The slot's value, which is empty if nothing is ever written there. */
export function readSlot(m: Machine, slot: Slot, pointer: Pointer): Value {
  const { graph } = m;
  const cases = [...slot.cases.values()];
  const last = likelyCase(slot) ?? cases.at(-1);
  graph.spend(cases.length);
  if (!last) return [];
  if (cases.length === 1) return only(readCase(m, last, pointer));
  const tagged = whereTagged(m, slot);
  const tag = load(m, slot.tagColumn, tagPointer(pointer), tagged);
  let earlier = FALSE;
  return [...cases.filter((it) => it !== last), last].map((slotCase): Variant => {
    const holds = slotCase === last ? TRUE : graph.both(tagged, graph.is(tag, slotCase.tag));
    const guard = graph.both(graph.not(earlier), holds);
    earlier = graph.either(earlier, holds);
    return { ...readCase(m, slotCase, pointer), guard };
  });
}
