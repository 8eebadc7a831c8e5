import { createBoids } from '../../scenes/boids.ts';
import { EXACT_MODES, inModes, type Scene } from '../contest.ts';
import { bodiesOf } from './bodies.ts';
import { boidsByHand } from './boids-by-hand.ts';

export const boids: Scene = {
  sizes: [20_000],
  workPerRound: 400_000,
  contestants: {
    'by hand': boidsByHand,
    ...inModes(EXACT_MODES, async (size, mode) => bodiesOf(await createBoids(size, mode), mode)),
  },
};
