/** A JS rule's lookups, read and commanded as core/kernel/lookup.hpp has them. */

import type { Update } from '../interface/engine.ts';
import type { Member, UpdateSink } from '../js-rule/match.ts';
import { LOOKUP_ADDS, LOOKUP_REMOVES } from '../../generated/constants.ts';
import type { Stored } from '../../define/plan.ts';
import type { Bridge } from './bridge.ts';
import type { FrameCursor } from './frame.ts';
import type { RowAccess } from './row.ts';

/** The terms in a lookup for the entity `id`, if that matches. `rowsOf` reads a component term. */
export function findMember(
  { channel }: Bridge,
  frame: FrameCursor,
  rowsOf: (term: number) => RowAccess,
  lookup: number,
  id: number,
): Member | undefined {
  const locate = (term: number) => channel.core._precept_visit_locate(frame.address, term, id);
  if (locate(lookup) === 0) return undefined;
  return {
    value(term) {
      const place = locate(term);
      const lane = place % frame.abi.lanesPerBlock;
      return place === 0 ? undefined : rowsOf(term).read(place - lane, lane);
    },
    entity: () => id,
    reaches: () => true,
  };
}

/** Turns the commands for the entity `id` into `LookupRecord`s of core/kernel/frame.hpp. */
export function lookupSink(id: number, addRecord: (values: readonly Stored[]) => void): UpdateSink {
  const remove = (term: number) => addRecord([id, term, LOOKUP_REMOVES, 0]);
  return {
    write(term: number, update: Update) {
      addRecord([id, term, LOOKUP_ADDS, 0]);
      update.forEach((value, field) => {
        if (value !== undefined) addRecord([id, term, field, value]);
      });
    },
    remove,
    destroy: remove,
  };
}
