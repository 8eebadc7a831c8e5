import type { Address, Core, Failure, WorldHandle } from './core/bindings.ts';
import { Heap } from './core/heap.ts';
import { probeStack } from './core/stack-probe.ts';
import { PreceptError } from '../../errors.ts';
import { ERROR_CODES } from '../../generated/enums.ts';

export const DOUBLE_BYTES = Float64Array.BYTES_PER_ELEMENT;

const MIN_REQUEST_DOUBLES = 256;
/** A larger request area is given back after its call. */
const MAX_KEPT_REQUEST_DOUBLES = 1 << 16;

export const toError = ({ code, message }: Failure) => new PreceptError(ERROR_CODES[code], message);

/** The way to one world in the core: its failures, and the memory that carries a call's lists. */
export class Channel {
  readonly core: Core;
  readonly heap: Heap;
  readonly #handle: WorldHandle;
  readonly #world: Address;
  #requestAddress: Address = 0;
  #requestLength = 0;

  constructor(core: Core, seed: number, origin: number, threads: number, maxMemory: number) {
    probeStack();
    const [sender] = crypto.getRandomValues(new Uint32Array(1));
    const handle = core.createWorld(seed, origin, threads, maxMemory, sender);
    if (!handle) throw toError(core.lastFailure());
    this.core = core;
    this.heap = new Heap(core.wasmMemory);
    this.#handle = handle;
    this.#world = handle.address();
  }

  /** Every call into the core needs this or `world`, so both check that enough stack is left. */
  get handle(): WorldHandle {
    probeStack();
    return this.#handle;
  }

  /** The first argument of the core's exports. */
  get world(): Address {
    probeStack();
    return this.#world;
  }

  /** Passes on a result of the core, or throws the failure that it stands for. */
  check(result: number): number {
    if (result < 0) throw toError(this.core.lastFailure());
    return result;
  }

  /** Makes room for a request of `length` doubles, and returns its index in `heap.doubles`. */
  request(length: number): number {
    if (length >= this.#requestLength) this.#resize(Math.max(length + 1, MIN_REQUEST_DOUBLES));
    this.heap.upTo(this.#requestAddress + this.#requestLength * DOUBLE_BYTES);
    return this.#requestAddress / DOUBLE_BYTES;
  }

  send(request: readonly number[]): void {
    let index = this.request(request.length);
    const { doubles } = this.heap;
    for (const value of request) doubles[index++] = value;
  }

  /** Frees the request area if it is large. Call it after a request that may have been. */
  trim(): void {
    if (this.#requestLength > MAX_KEPT_REQUEST_DOUBLES) this.#resize(0);
  }

  /** Checks a result that is a reply, and returns its first value's index in `heap.doubles`. */
  reply(result: Address): number {
    const start = this.check(result) + DOUBLE_BYTES;
    const length = this.heap.upTo(start).doubles[result / DOUBLE_BYTES] as number;
    this.heap.upTo(start + length * DOUBLE_BYTES);
    return start / DOUBLE_BYTES;
  }

  #resize(length: number): void {
    this.#requestAddress = this.check(this.core._precept_resize_request(this.world, length));
    this.#requestLength = length;
  }
}
