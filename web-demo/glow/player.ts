import { watchContext } from '../shell/attention.ts';
import { find } from '../shell/elements.ts';
import { clearProblem, type Remedy, showProblem } from '../shell/readouts.ts';
import { Meter } from './meter.ts';
import { type Pointing, watchPointer } from './pointer.ts';
import { type Look, type Points, Renderer } from './renderer.ts';

/** A slow frame slows the scene rather than making it jump. */
const LONGEST_STEP = 1 / 30;
const SHORTEST_STEP = 1 / 1000;

export interface Scene {
  tick(dt: number, pointing: Pointing): void;
  /** All that there is to draw, valid until the next call. */
  take(): readonly Points[];
}

/** Ticks and draws a scene on the page's canvas, and shows in `#problem` whatever stops that. */
export class Player {
  readonly #canvas = find<HTMLCanvasElement>('canvas');
  readonly #isContextLost = watchContext(this.#canvas, () => this.#startRenderer());
  readonly #pointing = watchPointer(this.#canvas);
  readonly #look: Look;
  #renderer: Renderer | undefined;
  #scene: Scene | undefined;
  #meter = new Meter();
  #inView = true;
  #lastFrame = 0;

  /** Offered with the message when a scene fails. */
  remedy: Remedy | undefined;

  constructor(look: Look) {
    this.#look = look;
    new IntersectionObserver((entries) => {
      for (const entry of entries) this.#inView = entry.isIntersecting;
    }).observe(this.#canvas);
    this.#startRenderer();
    requestAnimationFrame(this.#frame);
  }

  /** With no scene, the last frame stays. */
  play(scene?: Scene): void {
    this.#scene = scene;
    this.#meter = new Meter();
    if (this.#renderer && !this.#isContextLost()) clearProblem();
  }

  readonly fail = (error: unknown): void => {
    this.#scene = undefined;
    this.#meter.clear();
    showProblem(error, this.remedy);
  };

  #startRenderer(): void {
    try {
      this.#renderer = new Renderer(this.#canvas, this.#look);
    } catch (error) {
      this.#renderer = undefined;
      showProblem(error);
    }
  }

  readonly #frame = (now: number): void => {
    requestAnimationFrame(this.#frame);
    const dt = Math.min(LONGEST_STEP, Math.max(SHORTEST_STEP, (now - this.#lastFrame) / 1000));
    this.#lastFrame = now;
    const scene = this.#scene;
    if (!scene || !this.#renderer || this.#isContextLost()) return;
    const pointing = this.#pointing();
    try {
      const began = performance.now();
      scene.tick(dt, pointing);
      const ticked = performance.now();
      const lists = scene.take();
      const count = lists.reduce((sum, list) => sum + list.x.length, 0);
      this.#meter.record(count, ticked - began, performance.now() - ticked);
      if (this.#inView) this.#renderer.draw(lists, count, dt);
    } catch (error) {
      this.fail(error);
    }
  };
}
