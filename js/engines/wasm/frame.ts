import type { Address, Core } from './core/bindings.ts';
import type { KernelAbi } from '../../generated/kernel-abi.ts';
import type { Heap } from './core/heap.ts';
import { withFastProperties } from './core/fast-properties.ts';
import type { Channel } from './channel.ts';

export const POINTER_BYTES = 4;
export const MASK_BYTES = 8;

/** The bits of a mask that JavaScript takes at a time. */
export const WORD_BITS = 32;

/**
 * Visits some `lanes`, where bit 0 stands for the frame's `place`. `known` says that the condition has
 * been tested already. Returns `false` if the rule has ended its own run.
 */
export type LaneLoop = (place: number, lanes: number, known: boolean) => boolean;

const abis = /* @__PURE__ */ new WeakMap<Core, KernelAbi>();

/** One object for all frames, so that the places which read it see one shape. */
function abiOf(core: Core): KernelAbi {
  const abi = abis.get(core) ?? withFastProperties(core.kernelAbi());
  abis.set(core, abi);
  return abi;
}

/**
 * One lane of a `Frame` of core/kernel/frame.hpp, and the memory that it leads to. A rule's own
 * code may grow the memory at any time, through another world, so every access checks its view.
 */
export class FrameCursor {
  readonly abi: KernelAbi;
  readonly heap: Heap;
  readonly #core: Core;
  address: Address = 0;
  block = 0;
  lane = 0;

  constructor({ core, heap }: Channel) {
    this.abi = abiOf(core);
    this.heap = heap;
    this.#core = core;
  }

  /** The lane's place in the frame. */
  get place(): number {
    return this.block * this.abi.lanesPerBlock + this.lane;
  }

  /** A view of all that has been allocated. It is valid until the memory grows. */
  wholeView(): DataView {
    return this.heap.upTo(this.#core._precept_memory_bytes()).data;
  }

  word(address: Address): number {
    return this.heap.upTo(address + 4).data.getUint32(address, true);
  }

  setWord(address: Address, value: number): void {
    this.heap.upTo(address + 4).data.setUint32(address, value, true);
  }

  double(address: Address): number {
    return this.heap.upTo(address + 8).data.getFloat64(address, true);
  }

  /** Whether the 64-bit mask at `mask` has bit `index`. */
  hasBit(mask: Address, index: number): boolean {
    return ((this.word(mask + (index >> 5) * 4) >>> (index & 31)) & 1) === 1;
  }

  /** The lane's bit in an array of masks, one for each block. */
  hasLane(masks: Address): boolean {
    return this.hasBit(masks + this.block * MASK_BYTES, this.lane);
  }

  setLane(masks: Address, on: boolean): void {
    const address = masks + this.block * MASK_BYTES + (this.lane >> 5) * 4;
    const bit = 1 << (this.lane & 31);
    this.setWord(address, on ? this.word(address) | bit : this.word(address) & ~bit);
  }

  #mask(address: Address): number {
    return this.heap.upTo(address + 4).data.getInt32(address, true);
  }

  /** The lane's word in one of the `columns` that each tile has. */
  inColumn(column: number, columns: number): number {
    const { frameTiles, lanesPerBlock } = this.abi;
    const index = (this.block * columns + column) * lanesPerBlock + this.lane;
    return this.word(this.word(this.address + frameTiles) + index * POINTER_BYTES);
  }

  /**
   * Calls `loop` for the frame's matches, as long as it returns `true`. The calls are short, so that V8
   * need not compile a rule's loop once while it runs and again for its next call.
   */
  walk(loop: LaneLoop, known: boolean): boolean {
    const { frameBlocks, frameMatches, blocksPerPage, lanesPerBlock } = this.abi;
    this.wholeView();
    for (let start = 0; start < blocksPerPage; start += WORD_BITS) {
      const mask = this.address + frameBlocks + (start >> 3);
      for (let blocks = this.#mask(mask); blocks !== 0;) {
        const bit = 31 - Math.clz32(blocks & Math.imul(blocks, -1));
        const block = (this.block = start + bit);
        for (let first = 0; first < lanesPerBlock; first += WORD_BITS) {
          const lanes = this.#mask(this.address + frameMatches + block * MASK_BYTES + (first >> 3));
          if (lanes !== 0 && !loop(block * lanesPerBlock + first, lanes, known)) return false;
        }
        blocks = this.#mask(mask) & (-2 << bit);
      }
    }
    return true;
  }

  isTracked(term: number): boolean {
    const flag = this.word(this.address + this.abi.frameTracked) + term;
    return this.heap.upTo(flag + 1).data.getUint8(flag) !== 0;
  }

  /** The term's `Page`, `Cell` or `ListView`. */
  binding(term: number): Address {
    return this.word(this.word(this.address + this.abi.frameBindings) + term * POINTER_BYTES);
  }
}
