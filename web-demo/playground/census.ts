/** Finds the dots that cannot be seen. */

import type { Points } from '../glow/renderer.ts';

export interface Census {
  readonly dots: number;
  /** The field in which most are NaN or infinite, and how many are. */
  readonly field: string;
  readonly broken: number;
  readonly inView: number;
}

function countBroken(column: Float32Array): number {
  let broken = 0;
  for (let i = 0; i < column.length; i++) if (!Number.isFinite(column[i])) broken++;
  return broken;
}

export function censusOf(points: Points, view: { right: number; top: number }): Census {
  const { x, y } = points;
  let inView = 0;
  for (let i = 0; i < x.length; i++) {
    if (Math.abs(x[i]) <= view.right && Math.abs(y[i]) <= view.top) inView++;
  }
  const fields = Object.keys(points).map((field) => ({
    field,
    broken: countBroken(points[field]),
  }));
  const worst = fields.reduce((most, it) => (it.broken > most.broken ? it : most));
  return { dots: x.length, inView, ...worst };
}

/** Whether most dots have a NaN or infinite field, which no later edit would mend. */
export const isRuined = ({ dots, broken }: Census) => broken > dots / 2;

/** What is amiss on the stage, or nothing. */
export function warningOf({ dots, field, broken, inView }: Census): string {
  if (broken > 0) return `Dot.${field} is NaN or infinite in some dots. Restart to mend them.`;
  return dots > 0 && inView === 0 ? 'Every dot is off the stage. Restart to bring them back.' : '';
}
