import { move as moveRule } from '../../scenes/motion.ts';
import { againstBitecs, bitecsBodies } from './bodies.ts';

export const move = againstBitecs(moveRule, (entities) => {
  const { pos, vel, contestant } = bitecsBodies(entities);
  const { x, y } = pos;
  const { x: vx, y: vy } = vel;
  const system = (ids: readonly number[], dt: number): void => {
    for (let i = 0, count = ids.length; i < count; i++) {
      const id = ids[i];
      x[id] += vx[id] * dt;
      y[id] += vy[id] * dt;
    }
  };
  return contestant(system);
});
