import type { Internals, TickControl } from '../world/internals.ts';
import type { World } from '../world/world.ts';

/** The step of a world that its game has not yet ticked. */
const USUAL_DT = 1 / 60;

/** Holds back the calls that a game makes to `world.tick`. A world's inspectors share one. */
export class Pause implements TickControl {
  skipped = false;
  readonly #internals: Internals;
  #paused = false;
  #users = 0;
  /** Steps that were asked for and have not run. */
  #owed = 0;
  #dt = USUAL_DT;

  private constructor(internals: Internals) {
    this.#internals = internals;
  }

  /** Call `leave` once for each of these. */
  static join(internals: Internals): Pause {
    const pause =
      internals.tickControl instanceof Pause ? internals.tickControl : new Pause(internals);
    internals.tickControl = pause;
    pause.#users++;
    return pause;
  }

  /** The world runs freely again once its last inspector has left. */
  leave(): void {
    if (--this.#users > 0) return;
    this.paused = false;
    this.#internals.tickControl = undefined;
  }

  get paused(): boolean {
    return this.#paused;
  }

  set paused(paused: boolean) {
    this.#paused = paused;
    this.#owed = 0;
  }

  admits(dt: number): boolean {
    this.#dt = dt;
    this.skipped = this.#paused && this.#owed === 0;
    if (this.#owed > 0) this.#owed--;
    return !this.skipped;
  }

  /** Pauses, and lets the game's next tick through, so that its loop sees that tick's events. */
  step(): void {
    this.#paused = true;
    this.#owed++;
  }

  /** Runs the steps that no loop has come for, with the game's last time step. */
  settle(world: World): void {
    for (let owed = this.#owed; owed > 0; owed--) world.tick(this.#dt);
  }
}
