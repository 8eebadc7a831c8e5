import { createBoids } from '../../scenes/boids.ts';
import { Position, Velocity } from '../../scenes/motion.ts';
import { DT } from '../../scenes/scene.ts';
import { checkThreads, EXACT_MODES, inModes } from '../contest.ts';
import type { Contestant, Mode, Scene } from '../contest.ts';
import { BY_HAND } from '../contestant-names.ts';
import { boidsByHand } from './boids-by-hand.ts';

async function boidsInRules(count: number, mode: Mode): Promise<Contestant> {
  const world = await createBoids(count, mode);
  checkThreads(world, mode);
  const flock = world.query(Position, Velocity);
  return {
    tick: () => world.tick(DT),
    result: () => [Position, Velocity].flatMap((part) => Object.values(flock.columns(part))),
  };
}

export const boids: Scene = {
  about:
    'Each boid steers by its neighbours. No peer has a spatial index, so the rival is a grid written by hand, with no ECS to pay for.',
  sources: ['scenes/boids.ts', 'bench/scenes/boids-by-hand.ts'],
  sizes: [1000, 20_000],
  workPerRound: 120_000,
  contestants: { [BY_HAND]: boidsByHand, ...inModes(EXACT_MODES, boidsInRules) },
};
