import type { Feed, World } from 'precept-ecr';
import { Level, MAP } from '../../scenes/colony/data.ts';
import { columnOf, rowOf } from '../../scenes/colony/layout.ts';
import { sidesOf } from './cells.ts';
import { offscreenPen } from './paint.ts';
import { paintTile, TILE_PIXELS } from './tile-art.ts';

const { SIDE, CELLS } = MAP;
const PIXELS = SIDE * TILE_PIXELS;
/** With more tiles to repaint than this, one copy of the whole picture is quicker. */
const MOST_PATCHES = 2000;
/** No kind of tile, so that the first batch paints them all. */
const UNPAINTED = 255;

/** A picture of the map as the player last saw it. It repaints only the tiles that a feed reports. */
export class Terrain {
  readonly canvas: HTMLCanvasElement;
  /** The kinds of tile in the picture. */
  readonly tiles = new Uint8Array(CELLS).fill(UNPAINTED);
  readonly #feed: Feed;
  readonly #pen = offscreenPen(PIXELS);
  readonly #image = new ImageData(PIXELS, PIXELS);
  /** The kind of each tile that has changed out of sight, by its cell. */
  readonly #unseen = new Map<number, number>();

  constructor(world: World) {
    this.canvas = this.#pen.canvas;
    this.#feed = world.watch([Level], { encode: false });
    this.canvas.addEventListener('contextrestored', () => this.#copyAll());
  }

  /** Paints the changes that the player `sees`, and keeps the others until then. */
  update(sees: (cell: number) => boolean): void {
    const changes = this.#feed.take().of(Level)?.tiles;
    changes?.indices.forEach((cell, i) => this.#unseen.set(cell, changes.values[i]));

    const stale = new Set<number>();
    for (const [cell, tile] of this.#unseen) {
      if (!sees(cell)) continue;
      this.#unseen.delete(cell);
      if (this.tiles[cell] === tile) continue;
      this.tiles[cell] = tile;
      // A tile shades those beside it.
      for (const near of [cell, ...sidesOf(cell)]) if (near >= 0 && near < CELLS) stale.add(near);
    }
    for (const cell of stale) paintTile(this.#image.data, this.tiles, cell);
    if (stale.size > MOST_PATCHES) return this.#copyAll();
    for (const cell of stale) {
      const [x, y] = [columnOf(cell) * TILE_PIXELS, rowOf(cell) * TILE_PIXELS];
      this.#pen.putImageData(this.#image, 0, 0, x, y, TILE_PIXELS, TILE_PIXELS);
    }
  }

  #copyAll(): void {
    this.#pen.putImageData(this.#image, 0, 0);
  }
}
