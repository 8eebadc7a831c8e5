import { internalsOf } from '../../world/internals.ts';
import type { World } from '../../world/world.ts';

/** A client's world, as its server's batches reach it. */
export class Replica {
  readonly #world: World;
  /** An earlier client may have filled the world from another server. */
  #hasNewServer = true;

  constructor(world: World) {
    this.#world = world;
  }

  /** With the next full state, every entity goes and the new ones come. */
  restart(): void {
    this.#hasNewServer = true;
  }

  /**
   * Passes over the definitions and fields that the world lacks. Throws `schema-mismatch` if it
   * cannot follow, and `batch-gap` if it has come to know one of those and needs a full state.
   */
  apply(batch: Uint8Array): void {
    if (this.#hasNewServer) internalsOf(this.#world).guard.enter().changeServer?.();
    this.#hasNewServer = false;
    this.#world.apply(batch);
  }
}
