import { vec2 } from 'gl-matrix';
import { component, f32, read, rule, u8, write } from 'precept-ecr';
import { SPEED, Stance, wind } from './tuning.ts';
import { REACH } from './limits.ts';
import * as V from './vec2.ts';
import { norm, scale } from './vec2.ts';

export const Position = component('Position', { x: f32, y: f32 });
export const Velocity = component('Velocity', { x: f32, y: f32 });
export const Unit = component('Unit', { stance: u8 });
export const Goal = component('Goal', { x: f32, y: f32 });

export const chase = rule('chase', {
  query: { vel: write(Velocity), unit: read(Unit), goal: read(Goal) },
  body: ({ unit, goal }) => unit.stance === Stance.Charge && { vel: scale(norm(goal), SPEED) },
});

/** It has the syntax that transpilers turn into calls. */
export function mover(dt: number, ease: (value: number) => number) {
  return rule('move', {
    query: { pos: write(Position), vel: read(Velocity) },
    when: ({ pos }) => V.len(pos) < REACH,
    body: ({ pos, vel }) => {
      const { x, ...others } = { ...pos, z: vel.x > 1 ? { by: 2 } : undefined };
      const steps = [vel.x, vel.y].map((it) => it * 0.5);
      const [nextX, nextY] = vec2.scaleAndAdd([0, 0], [x, others.y], [steps[0], steps[1]], dt);
      return { pos: { x: ease(nextX) + wind, y: nextY * (others.z?.by ?? 1) } };
    },
  });
}

const shake = (v: V.Vec) => V.jitter(v);

export const refused = rule('refused', {
  query: { pos: write(Position) },
  body: ({ pos }) => ({ pos: shake(pos) }),
});
