import { read, rule, Time, write } from 'precept-ecr';
import type { Scene } from '../contest.ts';
import { bitecsBodies, Position, preceptBodies, Velocity } from './bodies.ts';

const moveRule = rule('move', {
  query: { pos: write(Position), vel: read(Velocity), time: read(Time) },
  body: ({ pos, vel, time }) => ({
    pos: { x: pos.x + vel.x * time.dt, y: pos.y + vel.y * time.dt },
  }),
});

export const move: Scene = {
  precept: (entities, mode) => preceptBodies(moveRule, entities, mode),

  bitecs(entities) {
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
  },
};
