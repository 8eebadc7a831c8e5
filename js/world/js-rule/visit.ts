import type { Address, Core, KernelAbi } from '../../core/bindings.ts';
import { Heap } from '../../core/heap.ts';
import type { ErrorCode } from '../../errors.ts';
import { DOUBLE_BYTES } from '../channel.ts';

export const POINTER_BYTES = 4;
export const MASK_BYTES = 8;

/** The engine ends a visit, as opposed to the rule's own code. The message reads on from the rule. */
export class VisitError extends Error {
  readonly code: ErrorCode;

  constructor(problem: string, code: ErrorCode = 'invalid-command') {
    super(problem);
    this.code = code;
  }
}

/**
 * The match that a JS rule is visiting, and what the core does for it. The rule's own code may
 * grow the memory at any time, through another world, so every access checks its view.
 */
export class Visit {
  readonly abi: KernelAbi;
  readonly heap: Heap;
  /** 0 outside a run. */
  frame: Address = 0;
  block = 0;
  lane = 0;
  randomCalls = 0;
  readonly #core: Core;

  constructor(core: Core) {
    this.#core = core;
    this.abi = core.kernelAbi();
    this.heap = new Heap(core.wasmMemory);
  }

  word(address: Address): number {
    return this.heap.upTo(address + 4).data.getUint32(address, true);
  }

  setWord(address: Address, value: number): void {
    this.heap.upTo(address + 4).data.setUint32(address, value, true);
  }

  /** Whether the 64-bit mask at `mask` has bit `index`. */
  hasBit(mask: Address, index: number): boolean {
    return ((this.word(mask + (index >> 5) * 4) >>> (index & 31)) & 1) === 1;
  }

  setBit(mask: Address, index: number): void {
    const address = mask + (index >> 5) * 4;
    this.setWord(address, this.word(address) | (1 << (index & 31)));
  }

  /** The term's `Page` or `Cell`. */
  binding(term: number): Address {
    return this.word(this.word(this.frame + this.abi.frameBindings) + term * POINTER_BYTES);
  }

  entity(): number {
    return this.#core._precept_visit_entity(this.frame, this.block, this.lane);
  }

  random(): number {
    return this.#core._precept_visit_random(this.frame, this.block, this.lane, this.randomCalls++);
  }

  issue(term: number, command: number): void {
    this.#check(this.#core._precept_visit_issue(this.frame, this.block, this.lane, term, command));
  }

  /** Adds this visit's record number `index` for the term. */
  record(term: number, index: number, values: readonly number[]): void {
    const address = this.#check(
      this.#core._precept_visit_record(this.frame, this.block, this.lane, term, index),
    );
    const { doubles } = this.heap.upTo(address + values.length * DOUBLE_BYTES);
    let next = address / DOUBLE_BYTES;
    for (const value of values) doubles[next++] = value;
  }

  #check(result: number): number {
    if (result >= 0) return result;
    const { code, message } = this.#core.lastFailure();
    throw new VisitError(`failed: ${message}`, code);
  }
}
