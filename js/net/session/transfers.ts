import type { ByteReader } from '../bytes.ts';
import { damaged, putSize, SIZE_BYTES, type Frame } from '../frames.ts';
import type { Match } from './match.ts';
import type { Member } from './member.ts';
import { begin, frameOf, KINDS, PART_BYTES } from './protocol.ts';

/** The parts of a state that may be on their way. */
const WINDOW = 32;
/** A donor that sends no part for this long is passed over. */
const PART_TIMEOUT_MILLISECONDS = 10_000;
/** However often peers join or differ, a save is asked for no more often than this, for each purpose. */
const REST_MILLISECONDS = 500;
const HEAD_BYTES = SIZE_BYTES + 1;

interface Request {
  /** For a peer that differs. A joiner takes the latest. */
  readonly tick: number | undefined;
  /** The donors that have failed it, and how the last did. */
  readonly tried: Set<Member>;
  problem: string;
  /** The donor of the state that it has been sent, and has yet to answer for. */
  servedBy?: Member | undefined;
}

interface Transfer {
  readonly number: number;
  readonly donor: Member;
  /** The donor's connection, without which the transfer is void. */
  readonly remote: unknown;
  readonly wanted: number | undefined;
  deadline: number;
  /** From the first part on. The frame is filled in place, and shared by all who get it. */
  state?: { readonly tick: number; readonly frame: Frame; filled: number };
}

/** Fetches confirmed states from players, one at a time, for the members that need one. */
export class Transfers {
  readonly #match: Match;
  readonly #requests = new Map<Member, Request>();
  #transfer: Transfer | undefined;
  #count = 0;
  /** One time for each purpose, so that joins do not delay a comparison, whose state is soon dropped. */
  readonly #startedAt = { joining: -Infinity, comparing: -Infinity };

  constructor(match: Match) {
    this.#match = match;
  }

  get heldBytes(): number {
    return this.#transfer?.state?.frame.length ?? 0;
  }

  request(member: Member, tick?: number): void {
    this.#requests.set(member, { tick, tried: new Set(), problem: '' });
  }

  /** The member has a state now, or has gone. */
  cancel(member: Member): void {
    this.#requests.delete(member);
  }

  /** The member could not use a state. Either side may be at fault, so the donor stays and another is tried. */
  refused(member: Member, reason: string): void {
    const request = this.#requests.get(member);
    if (request?.servedBy === undefined) throw damaged('it refuses a state that it was not sent');
    request.tried.add(request.servedBy);
    request.servedBy = undefined;
    request.problem = reason;
  }

  /** Whether it has been sent a state to go on from. */
  isServed(member: Member): boolean {
    return this.#requests.get(member)?.servedBy !== undefined;
  }

  receive(donor: Member, from: ByteReader): void {
    const [number, tick, size] = [from.count(), from.count(), from.count()];
    const transfer = this.#transfer;
    if (transfer?.donor !== donor || transfer.number !== number) return;
    const { maxStateBytes, now } = this.#match.settings;
    if (size > maxStateBytes) {
      return this.#giveUp(`it has ${String(size)} bytes, more than the relay's \`maxStateBytes\``);
    }
    const state = (transfer.state ??= { tick, frame: saveFrame(size), filled: HEAD_BYTES });
    const length = Math.min(PART_BYTES, state.frame.length - state.filled);
    if (from.left !== length || length === 0 || tick > this.#match.tick) {
      throw damaged('a part of a state is malformed');
    }
    state.frame.set(from.bytes(), state.filled);
    state.filled += length;
    transfer.deadline = now() + PART_TIMEOUT_MILLISECONDS;
  }

  update(now: number): void {
    const transfer = (this.#transfer ??= this.#start(now));
    if (transfer === undefined) return;
    const { donor, state } = transfer;
    const { remote } = donor;
    if (remote === undefined || remote !== transfer.remote || !donor.isActive) {
      this.#transfer = undefined;
    } else if (now > transfer.deadline || (state && state.tick < this.#match.oldestTick)) {
      this.#giveUp('it did not arrive in time');
    } else if (state === undefined || state.filled < state.frame.length) {
      for (let more = WINDOW - remote.credit; more > 0; more--) {
        remote.credit++;
        donor.send(begin('credit').toFrame());
      }
    } else if (state.tick <= this.#match.referee.settled) {
      // Only now is it known that the donor did not differ.
      this.#serve(transfer, state.tick, state.frame);
    }
  }

  #waitingFor({ wanted, donor }: Transfer): [Member, Request][] {
    return [...this.#requests].filter(
      ([, { tick, servedBy, tried }]) => tick === wanted && !servedBy && !tried.has(donor),
    );
  }

  #start(now: number): Transfer | undefined {
    for (const [member, { tick, tried, problem, servedBy }] of this.#requests) {
      const purpose = tick === undefined ? 'joining' : 'comparing';
      if (servedBy || now < this.#startedAt[purpose] + REST_MILLISECONDS) continue;
      const donors = this.#match.players.filter(({ isActive }) => isActive);
      const donor = donors
        .filter((player) => !tried.has(player))
        .sort((a, b) => b.reported - a.reported)
        .at(0);
      if (donor) {
        const number = ++this.#count;
        this.#startedAt[purpose] = now;
        const deadline = now + PART_TIMEOUT_MILLISECONDS;
        this.#transfer = { number, donor, remote: donor.remote, wanted: tick, deadline };
        donor.send(frameOf({ type: 'wanted', transfer: number, tick }));
        return this.#transfer;
      }
      // With no donor at all, one may yet come back.
      if (donors.length > 0)
        this.#match.refuse(member, `the game's state is of no use: ${problem}`);
    }
    return undefined;
  }

  #serve(transfer: Transfer, tick: number, frame: Frame): void {
    this.#transfer = undefined;
    for (const [member, request] of this.#waitingFor(transfer)) {
      request.servedBy = transfer.donor;
      member.send(frameOf({ type: 'state', tick, hash: this.#match.referee.hashAt(tick) }));
      member.send(frame);
    }
  }

  #giveUp(problem: string): void {
    const transfer = this.#transfer as Transfer;
    this.#transfer = undefined;
    for (const [, request] of this.#waitingFor(transfer)) {
      request.tried.add(transfer.donor);
      request.problem = problem;
    }
  }
}

function saveFrame(size: number): Frame {
  const frame = new Uint8Array(HEAD_BYTES + size);
  putSize(frame, 0, 1 + size);
  frame[SIZE_BYTES] = KINDS.save;
  return frame;
}
