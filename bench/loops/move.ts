import { DT } from '../../scenes/scene.ts';
import type { System, Values } from '../engines/workload.ts';

function move(pos: Values, vel: Values): void {
  pos.x += vel.x * DT;
  pos.y += vel.y * DT;
}

export const moveSystem: System = {
  needs: ['pos', 'vel'],
  columns({ pos, vel }, at) {
    const { x: xs, y: ys } = pos;
    const { x: vxs, y: vys } = vel;
    // V8 folds a closure's constants into the loop, but not a bundled module's.
    const dt = DT;
    return (list, first, last) => {
      for (let i = first; i < last; i++) {
        const id = at(list, i);
        xs[id] += vxs[id] * dt;
        ys[id] += vys[id] * dt;
      }
    };
  },
  miniplex(list, first, last) {
    for (let i = first; i < last; i++) move(list[i].pos, list[i].vel);
  },
  becsy:
    ({ pos, vel }) =>
    (list, first, last) => {
      for (let i = first; i < last; i++) move(list[i].write(pos), list[i].read(vel));
    },
};
