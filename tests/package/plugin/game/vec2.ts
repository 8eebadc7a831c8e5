export interface Vec {
  x: number;
  y: number;
}

const EPSILON = 1e-6;

export const dot = (a: Vec, b: Vec): number => a.x * b.x + a.y * b.y;

export function len(v: Vec): number {
  return Math.sqrt(dot(v, v));
}

export const scale = (v: Vec, by: number): Vec => ({ ...v, x: v.x * by, y: v.y * by });

export function norm(v: Vec): Vec {
  return scale(v, 1 / Math.max(len(v), EPSILON));
}

export const unusedArrow = (v: Vec): string => `unused arrow ${len(v)}`;

export function unusedDeclaration(v: Vec): string {
  return `unused declaration ${len(v)}`;
}

export function jitter(v: Vec): Vec {
  const by: number = Date.now();
  return scale(v, by);
}

export function fail(): never {
  throw new Error('thrown in vec2');
}
