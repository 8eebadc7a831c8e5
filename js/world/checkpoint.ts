import type { Quota } from '../define/limits.ts';
import type { EngineCheckpoint } from '../engines/interface/engine.ts';
import { PreceptError } from '../errors.ts';
import type { Checkpoint } from '../saves/saved-world.ts';
import { badArgument } from './arguments.ts';
import { DISPOSE } from './disposal.ts';
import type { Guard } from './guard.ts';

/** What `checkpoint()` gives. A game may make one in every tick, so no table refers to it. */
export class WorldCheckpoint implements Checkpoint {
  readonly release: () => void;
  readonly #guard: Guard;
  /** `undefined` once it has been released. */
  #held: EngineCheckpoint | undefined;

  constructor(guard: Guard, quota: Quota, held: EngineCheckpoint) {
    this.#guard = guard;
    this.#held = held;
    this.release = () => {
      if (this.#held === undefined || guard.disposed) return;
      guard.enter();
      this.#held.release();
      quota.giveBack();
      this.#held = undefined;
    };
  }

  /** Throws unless `given` is a live checkpoint of the world that has this guard. */
  static toRestore(given: unknown, guard: Guard): EngineCheckpoint {
    const isOwn =
      typeof given === 'object' && given !== null && #guard in given && given.#guard === guard;
    if (!isOwn) throw badArgument('restore', "one of this world's own checkpoints", given);
    if (given.#held) return given.#held;
    throw new PreceptError('invalid-argument', 'restore() got a checkpoint that has been released');
  }

  [DISPOSE](): void {
    this.release();
  }
}
