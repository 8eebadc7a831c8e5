import { doubled } from './limits.ts';

export { half } from './half.ts';

export enum Stance {
  Hold,
  Charge,
}

export const SPEED = doubled(1.5);

export let wind = 0.25;

export function blow(): void {
  wind++;
}

/** limits.ts calls this before this module has run. */
export function bounded(limit: number): number {
  return Math.min(limit, 50);
}
