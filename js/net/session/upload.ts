import type { Frame } from '../frames.ts';
import { begin, PART_BYTES } from './protocol.ts';
import type { TickHistory } from './tick-history.ts';

/**
 * Sends a confirmed state to the relay for another peer. It goes a few parts at a time, so that this
 * player's inputs do not queue behind all of it. One belongs to one connection.
 */
export class Upload {
  /** How many parts the relay will take. */
  credit = 0;
  wanted: { readonly transfer: number; readonly tick: number | undefined } | undefined;
  #state: { transfer: number; tick: number; save: Uint8Array; sent: number } | undefined;

  /** The frames that may go now. */
  take(history: TickHistory): Frame[] {
    const { wanted } = this;
    const latest = history.confirmed.tick;
    if (wanted && (wanted.tick ?? latest) <= latest) {
      const tick = Math.max(wanted.tick ?? latest, history.oldestTick);
      const save = history.readAt(tick, (world) => world.save());
      this.#state = { transfer: wanted.transfer, tick, save, sent: 0 };
      this.wanted = undefined;
    }
    const frames: Frame[] = [];
    for (; this.#state && this.credit > 0; this.credit--) {
      const { transfer, tick, save, sent } = this.#state;
      const part = save.subarray(sent, (this.#state.sent += PART_BYTES));
      frames.push(
        begin('part').count(transfer).count(tick).count(save.length).bytes(part).toFrame(),
      );
      if (this.#state.sent >= save.length) this.#state = undefined;
    }
    return frames;
  }
}
