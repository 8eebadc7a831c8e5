import { Container, Graphics, WebGLRenderer } from 'pixi.js';
import type { Feed } from 'precept-ecr';
import { Position, Velocity, type Point } from '../../scenes/motion.ts';
import { Arena, Blast, EFFECTS, TUNING } from '../../scenes/shooter/data.ts';
import { COLOURS, magnify, paintArt } from './art.ts';
import { Effects } from './effects.ts';
import type { Game } from './game.ts';
import { Layer } from './layer.ts';
import { EFFECT_COLOURS, looks } from './looks.ts';
import { Promoted } from './rules.ts';

const GRID_SPACING = 25;
/** The inspector can make the arena any size. */
const MOST_GRID_LINES = 200;
/** The side of the square with the area that the player sees. */
const SIGHT = 190;
const TITLE_SIGHT = 400;
/** With fewer pixels to a unit, sprites stop shrinking. */
const LEAST_SCALE = 0.65;
/** An entity this far outside the screen may still reach into it. */
const MARGIN = 10;
/** The camera has about a third of its way left after this long. */
const CAMERA_SECONDS = 0.22;

/** Draws a game with PixiJS, through a camera that follows the player or shows the whole arena. */
export class View {
  wholeArena = false;
  readonly #game: Game;
  readonly #renderer: WebGLRenderer;
  readonly #scene = new Container();
  readonly #floor = new Graphics();
  readonly #grid = new Graphics();
  readonly #art = paintArt();
  readonly #effects: Effects;
  readonly #layers: readonly Layer[];
  readonly #feed: Feed;
  /** `zoom` is the logarithm of the pixels in a unit, so that zooming looks even. */
  #camera: { x: number; y: number; zoom: number } | undefined;
  #jumps = 0;
  #stale = true;

  static async create(game: Game, canvas: HTMLCanvasElement): Promise<View> {
    const renderer = new WebGLRenderer();
    await renderer.init({ canvas, background: 0x05060c, antialias: false });
    // The page handles all input, and Pixi's own listeners would cancel it.
    renderer.events.destroy();
    return new View(game, renderer);
  }

  private constructor(game: Game, renderer: WebGLRenderer) {
    const art = this.#art;
    this.#game = game;
    this.#renderer = renderer;
    this.#effects = new Effects(art);
    this.#layers = looks(art, this.#effects).map((look) => new Layer(game.world, look));
    this.#feed = game.world.watch([Arena, Blast, Promoted], { encode: false });
    const layers = this.#layers.map(({ container }) => container);
    this.#scene.addChild(this.#floor, this.#grid, this.#effects.container, ...layers);

    const { canvas } = renderer;
    const resize = () => {
      renderer.resize(canvas.clientWidth, canvas.clientHeight, Math.min(devicePixelRatio, 2));
      this.#stale = true;
    };
    resize();
    new ResizeObserver(resize).observe(canvas);
    canvas.addEventListener('webglcontextrestored', resize);
  }

  /** How many particles stand for entities. */
  get sprites(): number {
    return this.#layers.reduce((sum, { container }) => sum + container.particleChildren.length, 0);
  }

  /** Draws a frame, unless it would be the same as the last. */
  draw(seconds: number): void {
    const { world, hero, jumps, phase } = this.#game;
    const batch = this.#feed.take();
    const arena = batch.of(Arena);
    if (arena) this.#layFloor(arena.size);

    const at = (hero && world.get(hero, Position)) || { x: 0, y: 0 };
    const { min, max } = this.#moveCamera(at, seconds);
    let changed = this.#stale;
    for (const layer of this.#layers) changed = layer.update({ min, max }) || changed;

    for (const blast of batch.of(Blast)) {
      if (blast.x < min.x || blast.x > max.x || blast.y < min.y || blast.y > max.y) continue;
      this.#effects.ring(blast, EFFECT_COLOURS[EFFECTS.indexOf(blast.effect)], TUNING.BLAST_RADIUS);
    }
    if (batch.of(Promoted).length > 0) {
      this.#effects.ring(at, COLOURS.shard, 28);
      this.#effects.burst(at, COLOURS.shard, 40);
    }
    const velocity = hero && phase === 'playing' && world.get(hero, Velocity);
    if (velocity && (velocity.x !== 0 || velocity.y !== 0))
      this.#effects.exhaust(at, COLOURS.friend);
    // Those that a rewind or a load takes away have not died.
    if (jumps !== this.#jumps) this.#effects.clear();
    this.#jumps = jumps;

    if (this.#effects.advance(seconds) || changed) this.#renderer.render(this.#scene);
    this.#stale = false;
  }

  /** Gives the bounds of what is then in sight. */
  #moveCamera(hero: Point, seconds: number) {
    const { width, height } = this.#renderer.screen;
    const size = this.#game.world.get(Arena)?.size || 1;
    const zoomTo = (sight: number) => Math.log(Math.sqrt(width * height) / sight);
    const goal =
      this.#game.phase === 'title'
        ? { ...hero, zoom: zoomTo(Math.min(TITLE_SIGHT, size * 0.8)) }
        : this.wholeArena
          ? { x: size / 2, y: size / 2, zoom: Math.log((0.95 * Math.min(width, height)) / size) }
          : { ...hero, zoom: zoomTo(SIGHT) };

    const camera = (this.#camera ??= goal);
    const share = 1 - Math.exp(-seconds / CAMERA_SECONDS);
    for (const key of ['x', 'y', 'zoom'] as const) {
      const gap = goal[key] - camera[key];
      camera[key] += gap * share;
      if (Math.abs(gap) > 0.002) this.#stale = true;
    }

    const scale = Math.exp(camera.zoom);
    magnify(this.#art, Math.max(LEAST_SCALE / scale, 1));
    this.#grid.alpha = Math.min(scale / 2, 1);
    this.#scene.scale.set(scale);
    this.#scene.position.set(width / 2 - camera.x * scale, height / 2 - camera.y * scale);
    const [x, y] = [width, height].map((pixels) => pixels / 2 / scale + MARGIN);
    return { min: { x: camera.x - x, y: camera.y - y }, max: { x: camera.x + x, y: camera.y + y } };
  }

  #layFloor(size: number): void {
    const fence = { color: COLOURS.fence, width: 1.5, alignment: 0 };
    this.#floor.clear().rect(0, 0, size, size).fill(COLOURS.floor).stroke(fence);
    const grid = this.#grid.clear();
    const lines = Math.min(Math.round(size / GRID_SPACING), MOST_GRID_LINES);
    for (let i = 1; i < lines; i++) {
      const at = (i * size) / lines;
      grid.moveTo(at, 0).lineTo(at, size).moveTo(0, at).lineTo(size, at);
    }
    grid.stroke({ color: COLOURS.grid, pixelLine: true });
  }
}
