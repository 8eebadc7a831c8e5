/** Gives out the ids that core/store/entities.hpp does. */

import { PreceptError } from '../../errors.ts';
import { savedTable, type SavedTable } from '../interface/tables.ts';
import type { Occupant } from '../interface/engine.ts';
import { GENERATION_UNIT, slotOf } from '../interface/ids.ts';
import { LANES_PER_BLOCK, LAST_GENERATION, SLOTS_PER_ORIGIN } from '../../generated/constants.ts';

/** Below the 2 ** 24 entries at which V8's `Map` and `Set` give out. */
const MOST_ENTITIES = 16_000_000;

/** Spawning skips no block, so only an edited save has any. */
const MOST_SKIPPED_BLOCKS = 2 ** 20 / LANES_PER_BLOCK;

export const laneOf = (id: number) => slotOf(id) % LANES_PER_BLOCK;
export const blockOf = (id: number) => Math.floor(slotOf(id) / LANES_PER_BLOCK);

/** The family of a block whose first entity was adopted. No spawn has it. */
const NO_FAMILY: readonly number[] = [];

/** The one "table" of the family of shared blocks. */
export const ANY_MIX = -1;

// See core/store/store.cpp for these three.
const FEW_FAMILIES = 64;
const RECENT_BLOCKS = 64;
const COMMON_COUNT = 5;

/** A run of 64 slots that has held an entity. */
export interface Block {
  readonly number: number;
  /** By lane. It goes up on destruction, and past the last one the slot is retired. */
  readonly generations: number[];
  /** By lane. */
  readonly living: boolean[];
  readonly adopted: boolean[];
  /** While any entity lives here: the tables that the first one was spawned with, rising. */
  family: readonly number[] | undefined;
}

const freeLane = ({ generations, living }: Block) =>
  living.findIndex((alive, lane) => !alive && generations[lane] <= LAST_GENERATION);

const familyKey = ({ family }: Block) =>
  family === NO_FAMILY ? 'none' : (family?.join() ?? 'empty');

const idAt = ({ number, generations }: Block, lane: number) =>
  1 + number * LANES_PER_BLOCK + lane + generations[lane] * GENERATION_UNIT;

/**
 * A spawn takes the lowest free lane of its family's lowest block with room, else of the lowest
 * empty block, else of a new one, and at the limit of any. The blocks and the reach are the state.
 */
export class Entities {
  readonly origin: number;
  readonly #blocks = new Map<number, Block>();
  /** The world's own blocks are from the first up to the end, and spawning has reached the limit. */
  readonly #first: number;
  readonly #end: number;
  #limit: number;
  /** Of the living in the world's own blocks. */
  #count = 0;
  /** By family key: no block of the family below this one has room. */
  readonly #searchFrom = new Map<string, number>();
  /** By family key: how many blocks it has, unless that is none. */
  readonly #blockCounts = new Map<string, number>();

  constructor(origin: number) {
    this.origin = origin;
    this.#first = this.#limit = (origin * SLOTS_PER_ORIGIN) / LANES_PER_BLOCK;
    this.#end = this.#first + (origin === 0 ? MOST_ENTITIES : SLOTS_PER_ORIGIN) / LANES_PER_BLOCK;
  }

  /** Lowest first. */
  get blocks(): Block[] {
    return [...this.#blocks.values()].sort((a, b) => a.number - b.number);
  }

  isReached({ number }: Block): boolean {
    return number >= this.#first && number < this.#limit;
  }

  isAlive(id: number): boolean {
    const block = this.#blocks.get(blockOf(id));
    return block?.living[laneOf(id)] === true && idAt(block, laneOf(id)) === id;
  }

  occupant(id: number): Occupant | undefined {
    const [block, lane] = [this.#blocks.get(blockOf(id)), laneOf(id)];
    return block?.living[lane] ? { id: idAt(block, lane), isOwn: !block.adopted[lane] } : undefined;
  }

  checkRoom(count: number): void {
    const most = (this.#end - this.#first) * LANES_PER_BLOCK;
    if (count <= most - this.#count) return;
    throw new PreceptError(
      'entity-limit',
      `cannot spawn ${String(count)} more: this world holds at most ` +
        `${String(most)} entities, and has room for ${String(most - this.#count)}`,
    );
  }

  /** For `count` entities with these tables. `hasMix` says whether one has those and no others. */
  familyFor(tables: readonly number[], count: number, hasMix: (id: number) => boolean): number[] {
    const family = [...tables].sort((a, b) => a - b);
    if (this.#blockCounts.size < FEW_FAMILIES || this.#blockCounts.has(family.join()))
      return family;
    const last = this.#findRoom(String(ANY_MIX))?.number ?? this.#limit - 1;
    for (let number = last; number > last - RECENT_BLOCKS; number--) {
      const block = this.#blocks.get(number);
      if (block?.family?.[0] !== ANY_MIX) continue;
      count += block.living.filter((alive, lane) => alive && hasMix(idAt(block, lane))).length;
    }
    return count < COMMON_COUNT ? [ANY_MIX] : family;
  }

  allocate(family: readonly number[]): number {
    this.checkRoom(1);
    // Families come and go, and forgetting costs only a longer search.
    if (this.#searchFrom.size > 2 * this.#blocks.size + LANES_PER_BLOCK) this.#searchFrom.clear();
    const block = this.#findRoom(family.join()) ?? this.#findRoom('empty') ?? this.#reachRoom();
    const lane = freeLane(block);
    if (block.family === undefined) this.#countBlock((block.family = family), 1);
    this.#setLiving(block, lane, true);
    return idAt(block, lane);
  }

  /** Brings another world's entity to life. Nothing may be living in its slot. */
  adopt(id: number): void {
    const block = this.#revive(id);
    block.adopted[laneOf(id)] = true;
    block.family ??= NO_FAMILY;
  }

  release(id: number): void {
    const [block, lane] = [this.#block(blockOf(id)), laneOf(id)];
    block.generations[lane]++;
    block.adopted[lane] = false;
    const { family = NO_FAMILY } = block;
    this.#setLiving(block, lane, false);
    if (block.family === undefined) this.#countBlock(family, -1);
  }

  /** The origin, and how many blocks spawning has reached. */
  get extent(): number[] {
    return [this.origin, this.#limit - this.#first];
  }

  tables(): SavedTable[] {
    const { blocks } = this;
    const ids = (test: (block: Block, lane: number) => boolean) =>
      blocks.flatMap((block) =>
        block.living.flatMap((_, lane) => (test(block, lane) ? idAt(block, lane) : [])),
      );
    const orphans = blocks.flatMap(({ family, number }) => (family === NO_FAMILY ? number : []));
    return [
      savedTable(
        'living',
        '',
        [],
        ids(({ living }, lane) => living[lane]),
      ),
      savedTable(
        'free',
        '',
        [],
        ids(({ living, generations }, lane) => !living[lane] && generations[lane] > 0),
      ),
      savedTable(
        'adopted',
        '',
        orphans,
        ids(({ adopted }, lane) => adopted[lane]),
      ),
    ];
  }

  /** The blocks whose family has this table. */
  blocksOf(table: number): number[] {
    return this.blocks.flatMap(({ family, number }) => (family?.includes(table) ? number : []));
  }

  /** Fills a new allocator from tables in which no slot comes twice, and the living come first. */
  read(tables: readonly SavedTable[], tableNamed: (name: string) => number): void {
    let reach = 0;
    for (const { kind, name, numbers, ids } of tables) {
      if (kind === 'world') {
        this.#checkOrigin(numbers[2]);
        reach = numbers[3];
      }
      for (const id of ids) {
        if (kind === 'living') this.#revive(id).family = [];
        if (kind === 'free') this.#blockWith(id);
        if (kind === 'adopted' && this.isAlive(id)) this.#blockWith(id).adopted[laneOf(id)] = true;
      }
      for (const number of kind === 'family' || kind === 'adopted' ? new Set(numbers) : []) {
        const block = this.#blocks.get(number);
        if (!block?.family || block.family === NO_FAMILY || block.family[0] === ANY_MIX) continue;
        if (kind === 'adopted') block.family = NO_FAMILY;
        else if (name === '') block.family = [ANY_MIX];
        else block.family = [...block.family, tableNamed(name)].sort((a, b) => a - b);
      }
    }
    for (const block of this.blocks) {
      const hasOwn = block.living.some((alive, lane) => alive && !block.adopted[lane]);
      if (!hasOwn) continue;
      this.#checkReach(block.number + 1 - this.#first);
      reach = Math.max(reach, block.number + 1 - this.#first);
    }
    if (reach > this.#blocks.size + MOST_SKIPPED_BLOCKS) {
      throw new PreceptError(
        'entity-limit',
        'the save skips more than 1,048,576 slots; give its entities lower ids',
      );
    }
    this.#checkReach(reach);
    while (this.#limit < this.#first + reach) this.#block(this.#limit++);
    for (const block of this.blocks) {
      if (block.family && !this.isReached(block)) block.family = NO_FAMILY;
      this.#countBlock(block.family ?? NO_FAMILY, 1);
    }
  }

  #countBlock(family: readonly number[], change: number): void {
    if (family === NO_FAMILY) return;
    const count = (this.#blockCounts.get(family.join()) ?? 0) + change;
    if (count === 0) this.#blockCounts.delete(family.join());
    else this.#blockCounts.set(family.join(), count);
  }

  #checkOrigin(origin: number): void {
    if (origin !== this.origin) {
      throw new PreceptError(
        'schema-mismatch',
        `the save is of a world with the \`origin\` ${String(origin)}, and only such a world can load it`,
      );
    }
  }

  #checkReach(reach: number): void {
    if (reach < 0 || this.#first + reach > this.#end) {
      throw new PreceptError('entity-limit', 'the save has more slots than this world may');
    }
  }

  #block(number: number): Block {
    let block = this.#blocks.get(number);
    if (block) return block;
    const lanes = <Value>(value: Value) => new Array<Value>(LANES_PER_BLOCK).fill(value);
    block = {
      number,
      generations: lanes(0),
      living: lanes(false),
      adopted: lanes(false),
      family: undefined,
    };
    this.#blocks.set(number, block);
    return block;
  }

  /** Gives the id's slot its generation. */
  #blockWith(id: number): Block {
    const block = this.#block(blockOf(id));
    block.generations[laneOf(id)] = Math.floor(id / GENERATION_UNIT);
    return block;
  }

  #revive(id: number): Block {
    const block = this.#blockWith(id);
    this.#setLiving(block, laneOf(id), true);
    return block;
  }

  #setLiving(block: Block, lane: number, alive: boolean): void {
    block.living[lane] = alive;
    if (!block.living.includes(true)) block.family = undefined;
    if (block.number < this.#first || block.number >= this.#end) return;
    this.#count += alive ? 1 : -1;
    const key = familyKey(block);
    this.#searchFrom.set(key, Math.min(block.number, this.#searchFrom.get(key) ?? this.#first));
  }

  #findRoom(key: string): Block | undefined {
    let number = this.#searchFrom.get(key) ?? this.#first;
    for (; number < this.#limit; number++) {
      const block = this.#block(number);
      if (freeLane(block) >= 0 && familyKey(block) === key) break;
    }
    this.#searchFrom.set(key, number);
    return number < this.#limit ? this.#block(number) : undefined;
  }

  #reachRoom(): Block {
    for (let number = this.#limit; number < this.#end; number++) {
      const block = this.#block(number);
      if (block.family || freeLane(block) < 0) continue;
      this.#limit = number + 1;
      return block;
    }
    const isOwn = ({ number }: Block) => number >= this.#first && number < this.#end;
    const block = this.blocks.find((candidate) => isOwn(candidate) && freeLane(candidate) >= 0);
    if (block === undefined) throw new PreceptError('entity-limit', 'every free slot is retired');
    this.#limit = Math.max(this.#limit, block.number + 1);
    return block;
  }
}
