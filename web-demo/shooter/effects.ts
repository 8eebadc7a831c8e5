import type { ParticleContainer } from 'pixi.js';
import type { Point } from '../../scenes/motion.ts';
import type { Art, Shape } from './art.ts';
import { glowingParticles, Sprite } from './layer.ts';

/** With the whole arena in sight, thousands start every second. */
const MOST_EFFECTS = 2500;
/** So that slow frames still show them. */
const LONGEST_STEP_SECONDS = 0.1;

interface Motion {
  readonly seconds: number;
  /** The radius, as it starts and as it ends. */
  readonly from: number;
  readonly to: number;
  readonly alpha: number;
  /** How far it flies. */
  readonly reach?: number;
}

class Effect extends Sprite {
  age = 0;
  readonly #origin: Point;
  readonly #motion: Motion;

  constructor(texture: Art[Shape], { x, y }: Point, tint: number, motion: Motion) {
    super(texture, motion.from, tint);
    this.rotation = Math.random() * 2 * Math.PI;
    this.#origin = { x, y };
    this.#motion = motion;
  }

  /** Returns whether it lasts. */
  advance(elapsed: number): boolean {
    const { seconds, from, to, alpha, reach = 0 } = this.#motion;
    const left = 1 - this.age / seconds;
    const eased = 1 - left ** 3;
    this.x = this.#origin.x + Math.cos(this.rotation) * reach * eased;
    this.y = this.#origin.y + Math.sin(this.rotation) * reach * eased;
    this.scaleX = this.scaleY = from + (to - from) * eased;
    this.alpha = alpha * left;
    this.age += elapsed;
    return left > 0;
  }
}

/** Sparks and flashes. They are no part of the world, so saves and rewinds leave them out. */
export class Effects {
  readonly container: ParticleContainer;
  readonly #art: Art;

  constructor(art: Art) {
    this.container = glowingParticles(art.glow);
    this.#art = art;
  }

  burst(at: Point, tint: number, sparks: number): void {
    for (let i = 0; i < sparks; i++) {
      const reach = (1 + 2 * Math.random()) * 1.5 * Math.sqrt(sparks);
      this.#add('streak', at, tint, { seconds: 0.6, from: 2.2, to: 1, alpha: 1, reach });
    }
  }

  ring(at: Point, tint: number, radius: number): void {
    const shape = radius > 20 ? 'wave' : 'ring';
    this.#add(shape, at, tint, { seconds: radius / 25, from: radius / 4, to: radius, alpha: 0.6 });
  }

  exhaust(at: Point, tint: number): void {
    this.#add('glow', at, tint, { seconds: 0.45, from: 2.6, to: 1, alpha: 0.7, reach: 0.8 });
  }

  clear(): void {
    this.container.particleChildren = [];
  }

  /** Returns whether there were any. */
  advance(seconds: number): boolean {
    const effects = this.container.particleChildren as Effect[];
    const step = Math.min(seconds, LONGEST_STEP_SECONDS);
    this.container.particleChildren = effects.filter((effect) => effect.advance(step));
    return effects.length > 0;
  }

  #add(shape: Shape, at: Point, tint: number, motion: Motion): void {
    const effects = this.container.particleChildren;
    if (effects.length < MOST_EFFECTS) effects.push(new Effect(this.#art[shape], at, tint, motion));
  }
}
