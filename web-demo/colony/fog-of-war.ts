import { Time } from 'precept-ecr';
import { Fog, MAP, TUNING } from '../../scenes/colony/data.ts';
import { clamp } from '../../scenes/motion.ts';
import type { Game } from './game.ts';
import { offscreenPen } from './paint.ts';

const { SIDE, CELLS } = MAP;
/** Each unit looks once in a sweep, so what was seen within two is in sight. */
const IN_SIGHT_TICKS = 2 * TUNING.SWEEP_TICKS;
/** What goes out of sight dims over so many ticks, to this opacity of fog. */
const [FADE_TICKS, REMEMBERED] = [45, 130];
const TICKS_BETWEEN_LOOKS = 5;

/** What the player's team and its allies see, and have seen. */
export class FogOfWar {
  enabled = true;
  /** The fog, with a pixel for each tile. */
  readonly canvas: HTMLCanvasElement;
  readonly #game: Game;
  readonly #pen = offscreenPen(SIDE);
  readonly #image = new ImageData(SIDE, SIDE);
  /** The last tick at which any of those teams saw each tile, or 0. */
  readonly #seenAt = new Uint32Array(CELLS);
  #tick = 0;
  #source = '';

  constructor(game: Game) {
    this.#game = game;
    this.canvas = this.#pen.canvas;
    for (let at = 0; at < 4 * CELLS; at += 4) this.#image.data.set([5, 6, 12], at);
  }

  /** Whether everything shows, as it does to a spectator. */
  get revealed(): boolean {
    return !this.enabled || this.#game.player === undefined;
  }

  explored(cell: number): boolean {
    return this.revealed || this.#seenAt[cell] > 0;
  }

  sees(cell: number): boolean {
    const seenAt = this.#seenAt[cell];
    return this.revealed || (seenAt > 0 && this.#tick - seenAt < IN_SIGHT_TICKS);
  }

  /** Returns whether it looked again, which it does every few ticks and after a treaty or a load. */
  update(): boolean {
    const { world, teams, own, jumps } = this.#game;
    const tick = world.get(Time)?.tick ?? 0;
    const friends = teams.filter(({ id }) => id === own?.id || own?.allies.includes(id));
    const indices = friends.map(({ index }) => index);
    const source = String([Math.floor(tick / TICKS_BETWEEN_LOOKS), jumps, this.revealed, indices]);
    if (source === this.#source) return false;
    [this.#source, this.#tick] = [source, tick];

    const latest = this.#seenAt.fill(0);
    for (const index of indices) {
      const seenAt = world.getRange(Fog, 'seenAt', index * CELLS, (index + 1) * CELLS) ?? [];
      for (let cell = 0; cell < CELLS; cell++) {
        if (seenAt[cell] > latest[cell]) latest[cell] = seenAt[cell];
      }
    }
    const { data } = this.#image;
    for (let cell = 0; cell < CELLS; cell++) {
      const faded = clamp((tick - latest[cell] - IN_SIGHT_TICKS) / FADE_TICKS, 0, 1);
      data[4 * cell + 3] = latest[cell] === 0 ? 255 : faded * REMEMBERED;
    }
    this.#pen.putImageData(this.#image, 0, 0);
    return true;
  }
}
