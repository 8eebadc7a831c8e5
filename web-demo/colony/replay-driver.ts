import type { World } from 'precept-ecr';
import { openReplay, type Replay } from 'precept-ecr/net';
import type { Driver } from './game.ts';

const SEEK_TICKS_PER_FRAME = 60;

/** A replay that the page is playing. */
export class ReplayDriver implements Driver {
  readonly pausable = true;
  readonly sender = undefined;
  readonly replay: Replay;
  /** Why it has stopped short of its end. */
  failure: Error | undefined;
  /** The tick that it is on its way to. */
  wanted: number | undefined;

  /** If it throws, the world is as it was. */
  constructor(world: World, file: Uint8Array) {
    this.replay = openReplay(world, file);
  }

  get hasEnded(): boolean {
    return this.replay.tick === this.replay.lastTick && !this.failure;
  }

  get trouble(): string | undefined {
    if (this.failure) return 'The replay has stopped: this game does not repeat it.';
    if (this.wanted !== undefined) return 'Finding that place…';
    return this.hasEnded ? 'The replay has ended.' : undefined;
  }

  send = () => false;

  advance(due: number) {
    const { wanted } = this;
    this.wanted = undefined;
    let ticks = 0;
    try {
      if (wanted !== undefined) {
        this.failure = undefined;
        if (!this.replay.seek(wanted, SEEK_TICKS_PER_FRAME)) this.wanted = wanted;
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
