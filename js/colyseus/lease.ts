import { ErrorCode, matchMaker, ServerError, type Room } from '@colyseus/core';
import { randomName } from '../net/random-name.ts';
import { TRY_AGAIN } from './channel.ts';

/** A lease that is not renewed for this long is taken to be that of a dead process. */
const LEASE_SECONDS = 6;
export const RENEW_MILLISECONDS = 1000;
/** Colyseus gives another process two seconds to create a room. */
const WAIT_MILLISECONDS = 1200;
const POLL_MILLISECONDS = 50;
const OWNER_BYTES = 8;

/** RedisPresence resolves with its errors. */
export async function written(outcome: unknown): Promise<void> {
  const result: unknown = await outcome;
  if (result instanceof Error) throw result;
}

/**
 * The right to a save's key, which one room has at a time: from before it reads the save until it
 * has written its last.
 */
export class Lease {
  readonly #room: Room;
  /** A counter that expires. Whoever makes it 1 has the lease. */
  readonly #leaseKey: string;
  /** Names the last to take the lease. It outlasts it, so a stalled room can find that it has lost. */
  readonly #ownerKey: string;
  /** Two processes may be creating rooms with one id. */
  readonly #owner: string;
  readonly #keepSeconds: number;

  constructor(room: Room, key: string, keepSeconds: number) {
    this.#room = room;
    this.#leaseKey = `precept:lease:${key}`;
    this.#ownerKey = `precept:owner:${key}`;
    this.#owner = `${randomName(OWNER_BYTES)} ${room.roomId}`;
    this.#keepSeconds = Math.max(keepSeconds, LEASE_SECONDS);
  }

  /** Waits a little for a room that is closing, and throws if another still has the key. */
  async acquire(): Promise<void> {
    const { presence } = this.#room;
    const deadline = performance.now() + WAIT_MILLISECONDS;
    // It looks first, as counting would prolong a dead process's lease.
    while ((await presence.exists(this.#leaseKey)) || (await this.#count()) !== 1) {
      if (performance.now() > deadline) throw await this.#refusal();
      await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    }
    await written(presence.setex(this.#ownerKey, this.#owner, this.#keepSeconds));
  }

  /** Gives `false` if another room has taken the key over. */
  async renew(): Promise<boolean> {
    if (!(await this.#isOwner())) return false;
    await this.#count();
    await written(this.#room.presence.expire(this.#ownerKey, this.#keepSeconds));
    return true;
  }

  async release(): Promise<void> {
    if (await this.#isOwner()) await written(this.#room.presence.del(this.#leaseKey));
  }

  #count(): Promise<number> {
    return this.#room.presence.hincrbyex(this.#leaseKey, 'count', 1, LEASE_SECONDS);
  }

  async #isOwner(): Promise<boolean> {
    return ((await this.#room.presence.get(this.#ownerKey)) ?? this.#owner) === this.#owner;
  }

  async #refusal(): Promise<Error> {
    const owner = String(await this.#room.presence.get(this.#ownerKey));
    const listing = await matchMaker.driver.findOne({
      roomId: owner.slice(owner.indexOf(' ') + 1),
    });
    return new ServerError(
      ErrorCode.MATCHMAKE_UNHANDLED,
      listing?.locked
        ? 'the room that has this world is full or locked'
        : `another room has this world's \`save.key\`; ${TRY_AGAIN}`,
    );
  }
}
