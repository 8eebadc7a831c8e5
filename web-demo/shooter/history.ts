import type { Checkpoint, World } from 'precept-ecr';
import { Run } from './rules.ts';

const SECONDS_APART = 0.2;
/** Bounds the memory. With 20,000 enemies on the move, a checkpoint takes about 0.8 MB. */
export const MOST_MOMENTS = 61;

interface Moment {
  readonly checkpoint: Checkpoint;
  readonly seconds: number;
}

/** The last few seconds of a run, oldest first. */
export class History {
  readonly #world: World;
  readonly #moments: Moment[] = [];
  #stepsBack = 0;

  constructor(world: World) {
    this.#world = world;
  }

  /** How many moments the world is behind the latest. */
  get stepsBack(): number {
    return this.#stepsBack;
  }

  get secondsBack(): number {
    const latest = this.#moments.at(-1);
    return latest && this.#stepsBack > 0 ? latest.seconds - this.#seconds() : 0;
  }

  /** The most that `stepsBack` can be. */
  get reach(): number {
    return Math.max(this.#moments.length - 1, 0);
  }

  /** The `stepsBack` that comes nearest to so many seconds before now. Moments are unevenly apart. */
  stepsFor(seconds: number): number {
    const times = this.#moments.map((moment) => moment.seconds);
    // Seeking keeps the present too.
    if (this.#stepsBack === 0 && this.#sinceLatest() > 0) times.push(this.#seconds());
    const misses = times.map((time) => Math.abs(this.#seconds() - seconds - time)).reverse();
    return misses.indexOf(Math.min(...misses));
  }

  /** Call it before each tick. Playing on from an earlier moment forgets the later ones. */
  record(): void {
    this.#forget(this.#moments.length - this.#stepsBack);
    this.#stepsBack = 0;
    if (this.#sinceLatest() >= SECONDS_APART) this.#keep();
  }

  /** Goes to a moment, counted back from the latest. Nothing is lost until play goes on. */
  seek(stepsBack: number): void {
    if (this.#stepsBack === 0 && this.#sinceLatest() > 0) this.#keep();
    this.#stepsBack = Math.min(stepsBack, this.reach);
    this.#world.restore(this.#moments[this.reach - this.#stepsBack].checkpoint);
  }

  clear(): void {
    this.#forget(0);
    this.#stepsBack = 0;
  }

  #seconds(): number {
    return this.#world.get(Run)?.seconds ?? 0;
  }

  #sinceLatest(): number {
    return this.#seconds() - (this.#moments.at(-1)?.seconds ?? -Infinity);
  }

  #keep(): void {
    if (this.#moments.length === MOST_MOMENTS) this.#moments.shift()?.checkpoint.release();
    this.#moments.push({ checkpoint: this.#world.checkpoint(), seconds: this.#seconds() });
  }

  #forget(from: number): void {
    for (const { checkpoint } of this.#moments.splice(from)) checkpoint.release();
  }
}
