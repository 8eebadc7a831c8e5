/** The parts of an entity's id. See core/store/entity_id.hpp. */

import { GENERATION_SHIFT, LAST_GENERATION, MAX_ENTITIES } from '../../generated/constants.ts';
import { SLOTS_PER_ORIGIN } from '../../generated/constants.ts';

export const SLOT_MASK = MAX_ENTITIES - 1;
export const GENERATION_UNIT = 2 ** GENERATION_SHIFT;

export const slotOf = (id: number) => (id - 1) & SLOT_MASK;
export const originOf = (id: number) => Math.floor(slotOf(id) / SLOTS_PER_ORIGIN);
export const bySlot = (a: number, b: number) => slotOf(a) - slotOf(b);

/** Whether some world could give it out. */
export function canBeId(value: unknown): value is number {
  if (typeof value !== 'number' || !Number.isInteger(value) || value < 1) return false;
  return (
    (value - 1) % GENERATION_UNIT <= SLOT_MASK && value / GENERATION_UNIT < LAST_GENERATION + 1
  );
}
