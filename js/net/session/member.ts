import { PreceptError } from '../../errors.ts';
import type { ByteReader, ByteWriter } from '../bytes.ts';
import { damaged, type Frame } from '../frames.ts';
import { MOST_WAITING_INPUTS } from '../messages.ts';
import { readValues } from '../record-codec.ts';
import { StepQueue, TokenBucket } from '../step-queue.ts';
import type { RemotePeer } from './remote-peer.ts';
import { entryByte, MOST_WAITING_BYTES, type EntryKind } from './protocol.ts';
import type { Hello, Terms } from './protocol.ts';

/** The rate of one player's inputs. More are delayed. With the history's length, it bounds a relay's memory. */
const BYTES_PER_SECOND = 2 ** 15;

/** A player or a spectator, as the relay sees it. A player outlasts its connections. */
export class Member {
  readonly seat: number | undefined;
  readonly sender: string | undefined;
  hello: Hello;
  remote: RemotePeer | undefined;
  /** Whether its present connection is sent the ticks. */
  follows = false;
  /** Whether it has shown that it has a state of this game. */
  hasState = false;
  /** The last tick whose hash it has given. */
  reported = -1;
  /** When it has gone for good, and its seat is to be freed. */
  leavesAt = Infinity;
  /** Set once its hashes differ. It then stays only to learn how. */
  differs = false;
  /** How many of its inputs have been sealed. */
  sealed = 0;
  waitingBytes = 0;
  readonly #inputs: StepQueue<{ readonly step: number; readonly bytes: Uint8Array }>;
  readonly #byteRate: TokenBucket;
  /** The last of `join`, `leave`, `drop` and `resume` that the rules have had for it. */
  #announced: Exclude<EntryKind, 'input'> | undefined;

  constructor(hello: Hello, seat: number | undefined, inputsPerSecond: number) {
    const { players, tickRate } = hello.terms;
    this.hello = hello;
    this.seat = seat;
    this.sender = seat === undefined ? undefined : players[seat];
    this.#inputs = new StepQueue(inputsPerSecond, tickRate);
    this.#byteRate = new TokenBucket(BYTES_PER_SECOND, tickRate);
  }

  /** Whether it is a player that runs the game now. */
  get isActive(): boolean {
    return this.seat !== undefined && this.follows && this.hasState && !this.differs;
  }

  /** Whether the rules have yet to get its `join`, or have had its `leave`. */
  get isUnannounced(): boolean {
    return this.#announced === undefined || this.#announced === 'leave';
  }

  send(frame: Frame): void {
    this.remote?.connection.send(frame);
  }

  /** Checks an input by the terms alone, so that no other peer ever sees a malformed one. */
  queue(from: ByteReader, { inputs, tickRate }: Terms, tick: number): void {
    if (this.seat === undefined) throw damaged('a spectator sends no inputs');
    const step = Math.min(from.count(), tick + 2 * tickRate);
    const bytes = new Uint8Array(from.source.subarray(from.at));
    const shapes = inputs.at(from.number('u8'));
    if (shapes === undefined) throw damaged('an input is of no known event');
    readValues(from, shapes, true);
    from.end();
    if (this.differs) return;
    const count = this.#inputs.waiting.push({ step, bytes });
    this.waitingBytes += bytes.length;
    if (count > MOST_WAITING_INPUTS || this.waitingBytes > MOST_WAITING_BYTES) {
      const most = `${String(MOST_WAITING_INPUTS)} inputs, or ${String(MOST_WAITING_BYTES)} bytes,`;
      throw new PreceptError('too-large', `more than ${most} are waiting`);
    }
  }

  discardInputs(): void {
    this.#inputs.waiting.length = this.waitingBytes = 0;
  }

  /**
   * Writes its entries for a tick: a coming or going, or else the inputs that are due. It is never
   * both, so the order of the rules cannot matter.
   */
  seal(out: ByteWriter, tick: number, now: number): void {
    const { seat } = this;
    if (seat === undefined) return;
    const change = this.#presenceChange(now);
    if (change) out.number('u8', entryByte((this.#announced = change), seat));
    if (change || this.isUnannounced) return;
    const inputs = this.#inputs;
    for (let input; (input = inputs.due(tick)); inputs.waiting.shift()) {
      if (!this.#byteRate.take(tick, input.bytes.length)) break;
      out.number('u8', entryByte('input', seat)).bytes(input.bytes);
      this.waitingBytes -= input.bytes.length;
      this.sealed++;
    }
  }

  #presenceChange(now: number): Exclude<EntryKind, 'input'> | undefined {
    const announced = this.#announced;
    if (announced === 'leave') return undefined;
    if (announced === undefined) return this.isActive ? 'join' : undefined;
    if (this.differs || now >= this.leavesAt) return this.waitingBytes === 0 ? 'leave' : undefined;
    if (this.isActive === (announced !== 'drop')) return undefined;
    return this.isActive ? 'resume' : 'drop';
  }
}
