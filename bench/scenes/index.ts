import type { Scene } from '../contest.ts';
import { boids } from './boids.ts';
import { condition } from './condition.ts';
import { move } from './move.ts';
import { particles } from './particles.ts';
import { rollback } from './rollback.ts';
import { shooter } from './shooter.ts';
import { wireAll, wireFew } from './wire.ts';

export const SCENES: Readonly<Record<string, Scene>> = {
  move,
  particles,
  boids,
  shooter,
  condition,
  rollback,
  'wire-1%': wireFew,
  'wire-all': wireAll,
};
