import type { World } from 'precept-ecr';
import { openReplay, type Replay } from 'precept-ecr/net';
import type { Driver } from './game.ts';

/** A replay that the page is playing. */
export class Showing implements Driver {
  readonly pausable = true;
  readonly sender = undefined;
  readonly replay: Replay;
  /** Why it has stopped short of its end. */
  failure: Error | undefined;
  #wanted: number | undefined;

  /** If it throws, the world is as it was. */
  constructor(world: World, file: Uint8Array) {
    this.replay = openReplay(world, file);
    this.#wanted = this.replay.tick;
  }

  get hasEnded(): boolean {
    return this.replay.tick === this.replay.lastTick && !this.failure;
  }

  get trouble(): string | undefined {
    if (this.failure) return 'The replay has stopped: this game does not repeat it.';
    return this.hasEnded ? 'The replay has ended.' : undefined;
  }

  /** Takes effect in the next frame. */
  seek(tick: number): void {
    this.#wanted = tick;
  }

  send = () => false;

  advance(due: number) {
    const wanted = this.#wanted;
    this.#wanted = undefined;
    let ticks = 0;
    try {
      if (wanted !== undefined) {
        this.failure = undefined;
        this.replay.seek(wanted);
        return 'jumped';
      }
      while (ticks < due && !this.failure && this.replay.step()) ticks++;
    } catch (error) {
      this.failure = error as Error;
    }
    return ticks;
  }

  close(): void {
    this.replay.close();
  }
}
