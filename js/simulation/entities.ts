/** Gives out the ids that core/store/entities.hpp does. */

import { PreceptError } from '../errors.ts';
import { savedTable, type SavedTable } from '../saves/tables.ts';

export const LANES = 64;
const SLOT_MASK = 2 ** 26 - 1;
const GENERATION_UNIT = 2 ** 30;
const LAST_GENERATION = 2 ** 23 - 2;
/** Below the 2 ** 24 entries at which V8's `Map` and `Set` give out. */
const MOST_ENTITIES = 16_000_000;

export const slotOf = (id: number) => (id - 1) & SLOT_MASK;
export const bySlot = (a: number, b: number) => slotOf(a) - slotOf(b);

/** A run of 64 slots that has held an entity. */
export interface Block {
  /** By lane. It goes up on destruction, and past the last one the slot is retired. */
  readonly generations: number[];
  /** By lane. */
  readonly living: boolean[];
  /** While any entity lives here: the tables that the first one was spawned with, rising. */
  family: readonly number[] | undefined;
}

const freeLane = ({ generations, living }: Block) =>
  living.findIndex((alive, lane) => !alive && generations[lane] <= LAST_GENERATION);

const familyKey = (block: Block) => block.family?.join() ?? 'empty';

/**
 * A spawn takes the lowest free lane of its family's lowest block with room, else of the lowest
 * empty block, else of a new one. `blocks` is the whole state.
 */
export class Entities {
  readonly blocks: Block[] = [];
  #count = 0;
  /** By family key: no block of the family below this one has room. */
  readonly #searchFrom = new Map<string, number>();

  isAlive(id: number): boolean {
    const slot = slotOf(id);
    const block = this.blocks.at(Math.floor(slot / LANES));
    return block?.living[slot % LANES] === true && this.#idAt(slot) === id;
  }

  checkRoom(count: number): void {
    const room = MOST_ENTITIES - this.#count;
    if (count <= room) return;
    throw new PreceptError(
      'entity-limit',
      `cannot spawn ${String(count)} more: a world on a store holds at most ` +
        `${String(MOST_ENTITIES)} entities, and this one has room for ${String(room)}`,
    );
  }

  allocate(tables: readonly number[]): number {
    this.checkRoom(1);
    const family = [...tables].sort((a, b) => a - b);
    const index = this.#findRoom(family.join()) ?? this.#findRoom('empty') ?? this.#addBlock();
    const block = this.blocks[index];
    const lane = freeLane(block);
    block.family = family;
    block.living[lane] = true;
    this.#count++;
    this.#noteRoom(index);
    return this.#idAt(index * LANES + lane);
  }

  release(id: number): void {
    const index = Math.floor(slotOf(id) / LANES);
    const lane = slotOf(id) % LANES;
    const block = this.blocks[index];
    block.living[lane] = false;
    block.generations[lane]++;
    if (!block.living.includes(true)) block.family = undefined;
    this.#count--;
    this.#noteRoom(index);
  }

  /** The origin, and how many blocks spawning has reached. */
  get extent(): number[] {
    return [0, this.blocks.length];
  }

  tables(): SavedTable[] {
    const ids = (alive: boolean) =>
      this.blocks.flatMap(({ generations, living }, block) =>
        generations.flatMap((generation, lane) =>
          living[lane] === alive && (alive || generation > 0)
            ? this.#idAt(block * LANES + lane)
            : [],
        ),
      );
    return [savedTable('living', '', [], ids(true)), savedTable('free', '', [], ids(false))];
  }

  /** The blocks whose family has this table. */
  blocksOf(table: number): number[] {
    return this.blocks.flatMap(({ family }, block) => (family?.includes(table) ? block : []));
  }

  /** Fills a new allocator from tables in which no slot comes twice. */
  read(tables: readonly SavedTable[], tableNamed: (name: string) => number): void {
    const reach = (blocks: number) => {
      if (blocks * LANES > MOST_ENTITIES) {
        throw new PreceptError(
          'entity-limit',
          'the save has more slots than a world on a store may',
        );
      }
      while (this.blocks.length < blocks) this.#addBlock();
    };
    for (const { kind, name, numbers, ids } of tables) {
      if (kind === 'world' ? numbers[2] !== 0 : kind === 'adopted' && ids.length > 0) {
        throw new PreceptError(
          'schema-mismatch',
          'a world on a store cannot load the save of a replica',
        );
      }
      if (kind === 'world') reach(numbers[3]);
      for (const id of kind === 'living' || kind === 'free' ? ids : []) {
        const [index, lane] = [Math.floor(slotOf(id) / LANES), slotOf(id) % LANES];
        reach(index + 1);
        const block = this.blocks[index];
        block.generations[lane] = Math.floor(id / GENERATION_UNIT);
        if (kind === 'free') continue;
        block.living[lane] = true;
        block.family = [];
        this.#count++;
      }
      for (const index of kind === 'family' ? new Set(numbers) : []) {
        const block = this.blocks.at(index);
        if (block?.family) block.family = [...block.family, tableNamed(name)].sort((a, b) => a - b);
      }
    }
  }

  #idAt(slot: number): number {
    const { generations } = this.blocks[Math.floor(slot / LANES)];
    return 1 + slot + generations[slot % LANES] * GENERATION_UNIT;
  }

  #addBlock(): number {
    const generations = new Array<number>(LANES).fill(0);
    const living = new Array<boolean>(LANES).fill(false);
    return this.blocks.push({ generations, living, family: undefined }) - 1;
  }

  #findRoom(key: string): number | undefined {
    const { blocks } = this;
    let index = this.#searchFrom.get(key) ?? 0;
    while (index < blocks.length) {
      if (freeLane(blocks[index]) >= 0 && familyKey(blocks[index]) === key) break;
      index++;
    }
    this.#searchFrom.set(key, index);
    return index < blocks.length ? index : undefined;
  }

  #noteRoom(index: number): void {
    const key = familyKey(this.blocks[index]);
    this.#searchFrom.set(key, Math.min(index, this.#searchFrom.get(key) ?? 0));
  }
}
