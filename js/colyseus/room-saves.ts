import type { Room } from '@colyseus/core';
import { OptionReader } from '../net/options.ts';
import type { Server } from '../net/server/server.ts';
import type { LoadOptions } from '../saves/saved-world.ts';
import { badArgument } from '../world/arguments.ts';
import { Lease, RENEW_MILLISECONDS, written } from './lease.ts';

/** How a room keeps its world in Colyseus's presence, to go on in another process. */
export interface SaveOptions extends Pick<LoadOptions, 'migrate'> {
  /** Names the save in the presence. One room has it at a time, and the next goes on from it. */
  readonly key: string;
  /** 5 by default. The room also saves as it closes, unless it has failed. */
  readonly everySeconds?: number | undefined;
  /** How long the last save is kept: a day by default. */
  readonly keepSeconds?: number | undefined;
}

export interface SavesListener {
  /** This process stalled for so long that another room has taken the key. */
  superseded(): void;
  failed(error: unknown): void;
}

/** A room's save in Colyseus's presence, which all processes share. */
export class RoomSaves {
  readonly everySeconds: number;
  readonly #room: Room;
  readonly #stateKey: string;
  readonly #lease: Lease;
  readonly #keepSeconds: number;
  readonly #migrate: LoadOptions['migrate'];
  #timer: ReturnType<typeof setInterval> | undefined;
  #renewing: Promise<void> | undefined;

  constructor(room: Room, options: SaveOptions) {
    const known: (keyof SaveOptions)[] = ['key', 'everySeconds', 'keepSeconds', 'migrate'];
    const read = new OptionReader('hostWorld', options, known);
    if (typeof options.key !== 'string' || options.key === '') {
      throw badArgument('hostWorld', 'a string that is not empty as `save.key`', options.key);
    }
    this.#room = room;
    this.#stateKey = `precept:state:${options.key}`;
    this.everySeconds = read.number('everySeconds', 5, 0.05, 86_400);
    // Timers, which a presence in one process uses, cannot wait for longer.
    const keep = read.number('keepSeconds', 86_400, this.everySeconds, 24 * 86_400);
    this.#keepSeconds = Math.ceil(keep);
    this.#migrate = read.callback('migrate');
    this.#lease = new Lease(room, options.key, this.#keepSeconds);
  }

  /** Takes the key, and loads its save. The key is held until `close`, unless this rejects. */
  async open(server: Server, listener: SavesListener): Promise<void> {
    await this.#lease.acquire();
    const renew = async () => {
      if (!(await this.#lease.renew())) listener.superseded();
    };
    // Not on the room's clock, which stops before the closing save.
    this.#timer = setInterval(() => {
      this.#renewing ??= renew()
        .catch((error: unknown) => listener.failed(error))
        .finally(() => (this.#renewing = undefined));
    }, RENEW_MILLISECONDS).unref();
    try {
      const saved: unknown = await this.#room.presence.get(this.#stateKey);
      if (typeof saved === 'string') {
        server.load(Buffer.from(saved, 'base64'), { migrate: this.#migrate });
      }
    } catch (error) {
      await this.close().catch((other: unknown) => listener.failed(other));
      throw error;
    }
  }

  /** Writes nothing if another room has taken the key over. */
  async write(save: Uint8Array): Promise<void> {
    if (!(await this.#lease.renew())) return;
    const text = Buffer.from(save.buffer, save.byteOffset, save.length).toString('base64');
    await written(this.#room.presence.setex(this.#stateKey, text, this.#keepSeconds));
  }

  /** Lets the next room have the key. No write may be under way. */
  async close(): Promise<void> {
    clearInterval(this.#timer);
    await this.#renewing;
    await this.#lease.release();
  }
}
