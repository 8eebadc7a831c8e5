import { budgetFor, checkBudget, jsonSize } from '../define/limits.ts';
import type { DataPlan } from '../define/plan.ts';
import { COLUMN_TYPES } from '../define/values.ts';
import { NO_ENTITY, type Access, type Engine, type Patch } from '../engines/interface/engine.ts';
import { slotOf } from '../engines/interface/ids.ts';
import { LANES_PER_BLOCK, SLOTS_PER_PAGE } from '../generated/constants.ts';

const LANE_BITS = Math.log2(LANES_PER_BLOCK);
const PAGE_BITS = Math.log2(SLOTS_PER_PAGE);
const SLOT_PAGE_BYTES = 24 * 1024;
const COMPONENT_PAGE_BYTES = 2 * 1024;

const rowBytes = ({ fields }: DataPlan) =>
  fields.reduce((sum, { storage }) => sum + COLUMN_TYPES[storage].BYTES_PER_ELEMENT, 0) <<
  LANE_BITS;

/** How many blocks or pages these entities are in. */
const spread = (ids: readonly number[], bits: number) =>
  new Set(ids.map((id) => slotOf(id) >> bits)).size;

/** Limits the memory that commands take, since a short one can ask for a page or for a wide row. */
export class CommandBudget {
  readonly #commands: readonly unknown[];
  #maxBytes: number | undefined;
  #spent = 0;

  constructor(commands: readonly unknown[], maxBytes: number | undefined) {
    this.#commands = commands;
    this.#maxBytes = maxBytes;
  }

  spend(bytes: number): void {
    this.#spent += bytes;
    // Most need too little to be worth measuring.
    if (this.#spent <= (this.#maxBytes ?? budgetFor(0))) return;
    this.#maxBytes ??= budgetFor(jsonSize(this.#commands));
    checkBudget(this.#spent, this.#maxBytes, 'the array of commands');
  }

  spendOnPatch(engine: Engine, { adopted, steps }: Patch): void {
    this.spend(spread(adopted, PAGE_BITS) * SLOT_PAGE_BYTES);
    const adds = new Map<DataPlan, { access: Access; ids: number[] }>();
    for (const { type, entity, data } of steps) {
      if (type !== 'set' || entity === NO_ENTITY) continue;
      const added = adds.get(data) ?? { access: engine.access(data), ids: [] };
      adds.set(data, added);
      if (!added.access.has(entity)) added.ids.push(entity);
    }
    for (const [data, { ids }] of adds) {
      this.spend(
        spread(ids, LANE_BITS) * rowBytes(data) + spread(ids, PAGE_BITS) * COMPONENT_PAGE_BYTES,
      );
    }
  }
}
