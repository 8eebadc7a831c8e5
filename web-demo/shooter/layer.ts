import { Particle, ParticleContainer, type Texture } from 'pixi.js';
import type { Batch, Bounds, Definition, Feed, QueryTerm, World } from 'precept-ecr';
import { Position } from '../../scenes/motion.ts';

/** Particles that glow, and may change in every way on every frame. */
export const glowingParticles = (texture: Texture) =>
  new ParticleContainer({
    texture,
    blendMode: 'add',
    dynamicProperties: { vertex: true, rotation: true, uvs: true, color: true },
  });

/** A centred particle that knows its place in its container. */
export class Sprite extends Particle {
  index = 0;

  constructor(texture: Texture, radius: number, tint: number) {
    super(texture);
    this.anchorX = this.anchorY = 0.5;
    this.scaleX = this.scaleY = radius;
    this.tint = tint;
  }
}

/** Which entities a layer draws, and how. */
export interface Look {
  readonly select: readonly QueryTerm[];
  readonly texture: Texture;
  readonly radius: number;
  readonly tint: number;
  readonly details?: readonly Detail[];
  /** Hears of an entity that was destroyed in sight. */
  readonly destroyed?: (sprite: Sprite) => void;
}

/** Shows the changes of one more component. */
export interface Detail {
  readonly watch: Definition;
  show(batch: Batch, sprites: ReadonlyMap<number, Sprite>): void;
}

const NOWHERE = { center: { x: 0, y: 0 }, radius: 0 };

/**
 * Keeps a particle for each entity in sight, from a feed of changes alone. The feed also reports the
 * difference that a load or a rewind makes, so those need no code here.
 */
export class Layer {
  readonly container: ParticleContainer;
  readonly #look: Look;
  readonly #feed: Feed;
  readonly #sprites = new Map<number, Sprite>();

  constructor(world: World, look: Look) {
    const details = (look.details ?? []).map(({ watch }) => watch);
    this.container = glowingParticles(look.texture);
    this.#look = look;
    this.#feed = world.watch([Position, ...details], {
      where: { within: Position, query: look.select, ...NOWHERE },
      encode: false,
    });
  }

  /** Returns whether anything moved, came or went. */
  update(sight: Bounds): boolean {
    const sprites = this.#sprites;
    this.#feed.move(sight);
    const batch = this.#feed.take();
    const { added, changed, removed } = batch.of(Position);

    for (const id of batch.destroyed) {
      const sprite = sprites.get(id);
      if (sprite) this.#look.destroyed?.(sprite);
    }
    for (const id of removed) this.#remove(id);
    for (const id of added.entities) this.#add(id);
    for (const { entities, fields } of [added, changed]) {
      for (let i = 0; i < entities.length; i++) {
        const sprite = sprites.get(entities[i]) as Sprite;
        sprite.x = fields.x[i];
        sprite.y = fields.y[i];
      }
    }
    for (const detail of this.#look.details ?? []) detail.show(batch, sprites);
    return added.entities.length + changed.entities.length + removed.length > 0;
  }

  #add(id: number): void {
    const { texture, radius, tint } = this.#look;
    const sprite = new Sprite(texture, radius, tint);
    sprite.index = this.container.particleChildren.push(sprite) - 1;
    this.#sprites.set(id, sprite);
  }

  /** `removeParticle` would search the whole list. Added light looks the same in any order. */
  #remove(id: number): void {
    const particles = this.container.particleChildren as Sprite[];
    const { index } = this.#sprites.get(id) as Sprite;
    particles[index] = particles[particles.length - 1];
    particles[index].index = index;
    particles.pop();
    this.#sprites.delete(id);
  }
}
