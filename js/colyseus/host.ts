import { CloseCode, logger, Room, type Client } from '@colyseus/core';
import { checkWorld } from '../net/options.ts';
import type { AcceptOptions, CloseOptions, Server, ServerOptions } from '../net/server/server.ts';
import { WorldServer } from '../net/server/server-side.ts';
import { isAckFrame } from '../net/updates.ts';
import { badArgument } from '../world/arguments.ts';
import type { World } from '../world/world.ts';
import { comesBackAfter, closeReason } from './channel.ts';
import { giveErrorsAStatus } from './error-status.ts';
import { RoomSaves, type SaveOptions } from './room-saves.ts';
import { openTransports } from './room-transports.ts';

// Not in `hostWorld`, as an `onCreate` may fail before it gets there.
giveErrorsAStatus();

/** The options of `hostWorld`: those of `createServer`, and two more. */
export interface HostOptions extends ServerOptions {
  /** Who a client is, such as `(client) => ({ sender: client.auth.id })`. */
  readonly identify?: ((client: Client) => AcceptOptions) | undefined;
  /** Saves the room now and then, and resumes it. */
  readonly save?: SaveOptions | undefined;
}

/** Timers are late by a varying amount, so the room looks for a due tick more often than one is. */
const LOOKS_PER_TICK = 2;

class Host {
  readonly server: WorldServer;
  readonly #room: Room;
  readonly #world: World;
  readonly #options: HostOptions;
  readonly #saves: RoomSaves | undefined;
  /** The write under way. */
  #saving: Promise<void> | undefined;
  /** Once a tick has failed, the world is not fit to be saved. */
  #failed = false;
  /** From when the room starts to close. */
  #closing = false;

  constructor(room: Room, world: World, options: HostOptions) {
    if (!(room instanceof Room)) throw badArgument('hostWorld', 'a Colyseus room first', room);
    const { identify, save, ...serverOptions } = { ...options };
    if (identify !== undefined && typeof identify !== 'function') {
      throw badArgument('hostWorld', 'a function as `identify`', identify);
    }
    this.#room = room;
    this.#world = world;
    this.#options = options;
    this.#saves = save === undefined ? undefined : new RoomSaves(room, save);
    this.server = new WorldServer(world, serverOptions);
  }

  async start(): Promise<void> {
    const room = this.#room;
    const saves = this.#saves;
    await saves?.open(this.server, {
      // The clients find the other room when they reconnect.
      superseded: () => this.#disconnect(CloseCode.SERVER_SHUTDOWN),
      failed: (error) => this.#report(error),
    });

    openTransports(room, {
      accept: (transport, client) => {
        try {
          this.server.accept(transport, this.#options.identify?.(client));
        } catch (error) {
          client.leave(CloseCode.WITH_ERROR);
          this.#report(error);
        }
      },
      isAnswer: isAckFrame,
      reconnectSeconds: this.server.reconnectSeconds,
      closing: () => this.#closing,
    });
    const { autoDispose } = room;
    const interval = 1000 / (this.#options.tickRate ?? 60) / LOOKS_PER_TICK;
    room.setTimestep(() => {
      this.#update();
      // An empty room waits for the clients that may come back.
      if (autoDispose)
        room.autoDispose = room.clients.length === 0 && this.server.senders.length === 0;
    }, interval);
    if (saves) room.clock.setInterval(() => void this.#save(), saves.everySeconds * 1000);

    const disconnect = room.disconnect.bind(room);
    room.disconnect = (code = CloseCode.CONSENTED) => this.#close(code, disconnect);
    const onDispose = room.onDispose?.bind(room);
    room.onDispose = async () => {
      try {
        await onDispose?.();
      } finally {
        await this.#dispose();
      }
    };
  }

  #update(): void {
    try {
      this.server.update();
      if (this.server.restarting) this.#disconnect(CloseCode.SERVER_SHUTDOWN);
    } catch (error) {
      this.#failed = true;
      this.#disconnect(CloseCode.WITH_ERROR);
      this.#report(error);
    }
  }

  #save(): Promise<void> {
    return (this.#saving ??= this.#write()
      .catch((error: unknown) => this.#report(error))
      .finally(() => (this.#saving = undefined)));
  }

  async #write(): Promise<void> {
    if (this.#saves === undefined || this.#failed) return;
    await this.#saves.write(this.server.save());
  }

  /** Stops the server as the room starts to close, while its sockets can still carry a last update. */
  #close(code: number, disconnect: (code: number) => Promise<unknown>): Promise<unknown> {
    const wasClosing = this.#closing;
    this.#closing = true;
    let disconnected: Promise<unknown>;
    try {
      disconnected = disconnect(code);
    } catch (error) {
      this.#closing = wasClosing;
      throw error;
    }
    this.#stop(comesBackAfter(code) ? { restarting: true } : { reason: closeReason(code) });
    return disconnected;
  }

  #stop(options: CloseOptions): void {
    try {
      this.server.close(options);
    } catch (error) {
      this.#report(error);
    }
  }

  /** Colyseus refuses while the room is being created, and is then asked again. */
  #disconnect(code: number): void {
    if (this.#closing) return;
    try {
      void this.#room.disconnect(code);
    } catch {
      this.#room.clock.setTimeout(() => this.#disconnect(code), 0);
    }
  }

  async #dispose(): Promise<void> {
    this.#closing = true;
    this.#stop({ restarting: true });
    await this.#saving;
    await this.#save();
    await this.#saves?.close().catch((error: unknown) => this.#report(error));
    this.#world.dispose();
  }

  #report(error: unknown): void {
    const { onError } = this.#options;
    if (onError) onError(error as Error, undefined);
    else logger.error(`room ${this.#room.roomId}:`, error);
  }
}

/**
 * Runs a world in a room: call it in `onCreate`. The world becomes the room's, and is disposed of
 * with it, or at once if this rejects. A rule that fails closes this room and no other.
 */
export async function hostWorld(room: Room, world: World, options: HostOptions): Promise<Server> {
  checkWorld('hostWorld', world);
  try {
    const host = new Host(room, world, options);
    await host.start();
    return host.server;
  } catch (error) {
    world.dispose();
    throw error;
  }
}
