// The game: a hero runs and jumps along ledges, and scores for each crate that falls off them.
import RAPIER from '@dimforge/rapier2d-deterministic-compat';
import { bool, component, createWorld, emits, Entity, f32, has, i32 } from 'precept-ecr';
import { read, resource, rule, write, type World } from 'precept-ecr';
import { Body, BodyGone, Physics, Pose, spaceOf, spawnBody } from './physics.ts';

const { ColliderDesc, RigidBodyDesc } = RAPIER;

export const Hero = component('Hero', { speed: f32(8), leap: f32(10) });
export const Crate = component('Crate');
/** `run` is from -1, for left, to 1. */
export const Controls = resource('Controls', { run: f32, jump: bool });
export const Score = resource('Score', { crates: i32 });

const HERO_RADIUS = 0.6;
/** A crate below this height has left its ledge for good. */
const PIT = -2;
const LEDGE = { width: 24, gap: 3, stacks: 10, crates: 5 };

/** A JS rule can reach Rapier. What it asks for happens in the next step. */
const drive = rule('drive', {
  query: { hero: read(Hero), body: read(Body), controls: read(Controls), physics: read(Physics) },
  run: 'js',
  body({ hero, body: { handle }, controls, physics }) {
    const space = physics.space!;
    const body = space.getRigidBody(handle);
    const down = new RAPIER.Ray(body.translation(), { x: 0, y: -1 });
    const ground = space.castRay(
      down,
      HERO_RADIUS + 0.05,
      true,
      undefined,
      undefined,
      undefined,
      body,
    );
    const y = controls.jump && ground ? hero.leap : body.linvel().y;
    body.setLinvel({ x: controls.run * hero.speed, y }, true);
    return false;
  },
});

/** A compiled rule sees the poses. */
const score = rule('score', {
  query: {
    self: write(Entity),
    crate: has(Crate),
    pose: read(Pose),
    body: read(Body),
    score: write(Score),
    gone: emits(BodyGone),
  },
  when: ({ pose }) => pose.y < PIT,
  body: ({ body, score }) => ({
    self: null,
    score: { crates: score.crates + 1 },
    gone: { handle: body.handle },
  }),
});

/** A world with nothing in it, for `buildLevel` or a save to fill. */
export async function createPlatformer(): Promise<World> {
  const world = await createWorld({ rules: [drive, score] });
  world.set(Physics, { space: new RAPIER.World({ x: 0, y: -20 }) });
  return world;
}

/** Stacks the crates on as many ledges as they need, and gives the hero, beside the first stack. */
export function buildLevel(world: World, crates: number): number {
  const { width, gap, stacks, crates: height } = LEDGE;
  const leftOf = (ledge: number) => ledge * (width + gap);
  for (let crate = 0; crate < crates; crate++) {
    const stack = Math.floor(crate / height);
    const left = leftOf(Math.floor(stack / stacks));
    if (crate % (stacks * height) === 0) {
      const ledge = ColliderDesc.cuboid(width / 2, 0.5).setTranslation(left + width / 2, -0.5);
      spaceOf(world).createCollider(ledge);
    }
    const x = left + 0.6 + 2.5 * (stack % stacks);
    const body = RigidBodyDesc.dynamic().setTranslation(x, 0.5 + (crate % height));
    world.set(spawnBody(world, body, ColliderDesc.cuboid(0.5, 0.5).setDensity(0.2)), Crate);
  }

  const body = RigidBodyDesc.dynamic().setTranslation(1.85, HERO_RADIUS).lockRotations();
  const hero = spawnBody(world, body, ColliderDesc.ball(HERO_RADIUS).setDensity(20).setFriction(0));
  world.set(hero, Hero);
  return hero;
}
