import { JOB_KINDS, MAP } from '../../scenes/colony/data.ts';
import { Camera } from './camera.ts';
import { boxOf } from './cells.ts';
import { UnitLayer } from './unit-layer.ts';
import type { Game } from './game.ts';
import { drawDepots, drawJobs, drawPaths, drawSelection, jobsOf } from './marks.ts';
import { circle, COLOURS, fill, penOf, stroke, type Pen } from './paint.ts';
import { FogOfWar } from './fog-of-war.ts';
import { Terrain } from './terrain.ts';
import { TILE_PIXELS } from './tile-art.ts';
import { Tools } from './tools.ts';

const { SIDE, FLOOR } = MAP;
const PING_MILLISECONDS = 600;
/** A paused game can still change, in the inspector. */
const IDLE_MILLISECONDS = 250;

/** Draws a game on a 2D canvas, layer by layer. */
export class View {
  readonly camera = new Camera();
  readonly fog: FogOfWar;
  readonly tools: Tools;
  readonly #game: Game;
  readonly #pen: Pen;
  readonly #terrain: Terrain;
  readonly #unitLayer: UnitLayer;
  #last = { jumps: -1, state: [] as unknown[], at: 0 };

  constructor(game: Game, canvas: HTMLCanvasElement) {
    this.#game = game;
    this.#pen = penOf(canvas);
    this.fog = new FogOfWar(game);
    this.tools = new Tools(game, this.camera);
    this.#terrain = new Terrain(game.world);
    this.#unitLayer = new UnitLayer(game, this.fog);

    const resize = () => {
      const density = Math.min(devicePixelRatio, 2);
      this.camera.width = Math.max(canvas.clientWidth, 1);
      this.camera.height = Math.max(canvas.clientHeight, 1);
      canvas.width = Math.ceil(this.camera.width * density);
      canvas.height = Math.ceil(this.camera.height * density);
      // That has cleared the canvas, which would show for a frame.
      this.#last.state = [];
      this.draw();
    };
    resize();
    new ResizeObserver(resize).observe(canvas);
  }

  /** How many units the last frame had. */
  get units(): number {
    return this.#unitLayer.drawn;
  }

  /** Draws a frame, unless it would be the same as the last. */
  draw(): void {
    const { camera, fog, tools } = this;
    const { ticks, jumps, selection } = this.#game;
    const now = performance.now();
    const ping = tools.ping ? Math.min((now - tools.ping.at) / PING_MILLISECONDS, 1) : 1;
    const { x, y, scale } = camera;
    const state = [ticks, jumps, selection, x, y, scale, tools.drag, tools.aiming, ping];
    const same = state.every((value, i) => value === this.#last.state[i]);
    if (same && now - this.#last.at < IDLE_MILLISECONDS) return;

    // A save does not hold what the map looked like when it was last seen.
    const jumped = jumps !== this.#last.jumps;
    this.#last = { jumps, state, at: now };
    if (fog.update()) this.#terrain.update((cell) => jumped || fog.sees(cell));
    this.#unitLayer.update(jumped);
    this.#drawMap();
    this.#drawTools(ping);
  }

  #drawMap(): void {
    const [pen, game] = [this.#pen, this.#game];
    const { bounds, scale, width } = this.camera;
    const pixels = (scale * pen.canvas.width) / width;
    pen.resetTransform();
    [pen.fillStyle, pen.globalAlpha] = [COLOURS.night, 1];
    pen.fillRect(0, 0, pen.canvas.width, pen.canvas.height);
    pen.setTransform(pixels, 0, 0, pixels, -bounds.min.x * pixels, -bounds.min.y * pixels);

    pen.imageSmoothingEnabled = pixels < 2 * TILE_PIXELS;
    pen.drawImage(this.#terrain.canvas, 0, 0, SIDE, SIDE);
    drawDepots(pen, game);
    const jobs = JOB_KINDS.map((kind) => ({ kind, ...jobsOf(game, kind) }));
    for (const { kind, routine } of jobs)
      drawJobs(pen, kind, routine, kind === 'build' ? 0.35 : 0.18);
    [pen.imageSmoothingEnabled, pen.globalAlpha] = [true, 1];
    if (!this.fog.revealed) pen.drawImage(this.fog.canvas, 0, 0, SIDE, SIDE);
    pen.beginPath();
    pen.rect(0, 0, SIDE, SIDE);
    stroke(pen, COLOURS.edge, 2 / scale);

    for (const { kind, asked } of jobs) drawJobs(pen, kind, asked, 1);
    drawPaths(pen, game, scale);
    this.#unitLayer.draw(pen, bounds, scale);
    drawSelection(pen, game, scale);
  }

  /** @param ping How far the ring of the last order has got, from 0 to 1. */
  #drawTools(ping: number): void {
    const pen = this.#pen;
    const { camera, fog, tools } = this;
    const { tool, drag } = tools;
    const pixel = 1 / camera.scale;
    if (drag && tool === 'select') {
      const { min, max } = boxOf(drag.from, drag.to);
      pen.beginPath();
      pen.rect(min.x, min.y, max.x - min.x, max.y - min.y);
      fill(pen, COLOURS.chosen, 0.08);
      stroke(pen, COLOURS.chosen, pixel, 0.9);
    } else if (tool === 'build' || tool === 'mine') {
      const { cells } = tools;
      const suits = (cell: number) =>
        !fog.explored(cell) || (this.#terrain.tiles[cell] === FLOOR) === (tool === 'build');
      drawJobs(pen, tool, cells, 0.2);
      drawJobs(pen, tool, cells.filter(suits), 1);
    }

    if (tools.ping && ping < 1) {
      const { x, y, reachable } = tools.ping;
      pen.beginPath();
      circle(pen, x, y, (6 + 22 * Math.sqrt(ping)) * pixel);
      stroke(pen, reachable ? COLOURS.chosen : COLOURS.refused, 2.5 * pixel, 1 - ping);
    }
    if (tools.aiming) {
      pen.beginPath();
      pen.rect(camera.x - 9 * pixel, camera.y - pixel, 18 * pixel, 2 * pixel);
      pen.rect(camera.x - pixel, camera.y - 9 * pixel, 2 * pixel, 18 * pixel);
      fill(pen, COLOURS.chosen, 0.9);
    }
  }
}
