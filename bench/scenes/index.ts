import type { Scene } from '../contest.ts';
import { move } from './move.ts';
import { particles } from './particles.ts';

export const SCENES: Readonly<Record<string, Scene>> = { move, particles };
