/** Keeps any value in memory: a number for the variant that it is, and a tag that tells which. */
import type { Member, Slot } from '../evaluation/layouts.ts';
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
import { isStray, load, put, retry, type Place } from './memory.ts';

export const WORD_BYTES = 8;

const tagPlace = (place: Place): Place => ({ ...place, offset: (place.offset ?? 0) + WORD_BYTES });

export const slotBytes = ({ members }: Slot): number => WORD_BYTES * (members.size > 1 ? 2 : 1);

/** The member that the slot always holds in the version that speculates, if there is one. */
function likelyMember({ members }: Slot): Member | undefined {
  const likely = [...members.values()].filter((it) => !isStray(it.content));
  return likely.length === 1 ? likely[0] : undefined;
}

/** Where the slot has a tag. */
export function whereTagged({ graph }: Machine, slot: Slot): Node {
  if (slot.members.size > 1 && likelyMember(slot)) return graph.not(graph.speculating());
  return truth(slot.members.size > 1);
}

/** Makes room in the slot for the content. Zeroed memory is `absent`. */
export function admit(m: Machine, slot: Slot, content: Content): Member {
  const { layouts } = m;
  const local = localOf(content);
  if (local) m.moveToMemory(content.kind === 'array' ? 'array' : 'object', local.site);
  const kept = content.kind === 'function' || content.kind === 'lost' ? LOST[0] : content;
  let member = slot.members.get(identityOf(kept));
  if (!member) {
    const tag = kept.kind === 'absent' ? 0 : slot.members.size + 1;
    member = { content: kept, tag, column: layouts.newColumn() };
    slot.members.set(identityOf(kept), member);
    layouts.grew = true;
  } else if ('items' in member.content && 'items' in kept) {
    const items = unite(m.graph, member.content.items, kept.items);
    layouts.grew ||= items !== member.content.items;
    layouts.noteGained(member, items.slice(member.content.items.length));
    member.content = { ...member.content, items };
  } else if (isStray(member.content) && !isStray(kept)) {
    member.content = kept;
    layouts.grew = true;
  }
  return member;
}

function payloadOf({ graph }: Machine, content: Content, member: Member): Node | undefined {
  if ('items' in content && 'items' in member.content) {
    return positionIn(graph, content, member.content.items);
  }
  if (!('node' in content)) return undefined;
  return content.kind === 'boolean' ? graph.bit(content.node) : content.node;
}

export function writeSlot(m: Machine, slot: Slot, place: Place, value: Value): void {
  const { graph } = m;
  const lost = value.some((it) => it.kind === 'lost' && it.cause);
  const variants = lost ? m.inspect(value) : m.narrow(value);
  const admitted = variants.map((variant) => ({ variant, member: admit(m, slot, variant) }));
  if (likelyMember(slot)) {
    const unlikely = admitted.filter((it) => isStray(it.member.content));
    retry(m, graph.any(unlikely.map((it) => it.variant.guard)));
  }
  const alone = variants.filter((it) => 'node' in it).length === 1;
  let tag: Node | undefined;
  for (const { variant, member } of admitted) {
    const payload = payloadOf(m, variant, member);
    if (payload) put(m, member.column, place, payload, alone ? TRUE : variant.guard);
    const own = graph.number(member.tag);
    tag = tag ? graph.select(variant.guard, own, tag) : own;
  }
  if (tag) put(m, slot.tagColumn, tagPlace(place), tag, whereTagged(m, slot));
}

function readMember(m: Machine, { content, column }: Member, place: Place): Content {
  if (!('node' in content)) return content;
  const node = load(m, column, place);
  if ('items' in content) return choice(m.graph, content.kind, content.items, node);
  return { ...content, node: content.kind === 'boolean' ? m.graph.truthy(node) : node };
}

/** It is empty if nothing is ever written there. */
export function readSlot(m: Machine, slot: Slot, place: Place): Value {
  const { graph } = m;
  const members = [...slot.members.values()];
  const last = likelyMember(slot) ?? members.at(-1);
  graph.spend(members.length);
  if (!last) return [];
  if (members.length === 1) return only(readMember(m, last, place));
  const tagged = whereTagged(m, slot);
  const tag = load(m, slot.tagColumn, tagPlace(place), tagged);
  let earlier = FALSE;
  return [...members.filter((it) => it !== last), last].map((member): Variant => {
    const holds = member === last ? TRUE : graph.both(tagged, graph.is(tag, member.tag));
    const guard = graph.both(graph.not(earlier), holds);
    earlier = graph.either(earlier, holds);
    return { ...readMember(m, member, place), guard };
  });
}
