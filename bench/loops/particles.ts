import { DT } from '../../scenes/scene.ts';
import type { System, Values } from '../engines/workload.ts';
import { GRAVITY, MAX_SPEED, SIZE } from '../rules/particles.ts';

function fly(pos: Values, vel: Values): void {
  let vx = vel.x;
  let vy = vel.y - GRAVITY * DT;
  const squared = vx * vx + vy * vy;
  if (squared > MAX_SPEED * MAX_SPEED) {
    const scale = MAX_SPEED / Math.sqrt(squared);
    vx *= scale;
    vy *= scale;
  }
  let x = pos.x + vx * DT;
  let y = pos.y + vy * DT;
  if (x < 0 || x > SIZE) {
    vx = -vx;
    x = x < 0 ? 0 : SIZE;
  }
  if (y < 0 || y > SIZE) {
    vy = -vy;
    y = y < 0 ? 0 : SIZE;
  }
  pos.x = x;
  pos.y = y;
  vel.x = vx;
  vel.y = vy;
}

export const particlesSystem: System = {
  needs: ['pos', 'vel'],
  columns({ pos, vel }, at) {
    const { x: xs, y: ys } = pos;
    const { x: vxs, y: vys } = vel;
    const [dt, gravity, maxSpeed, size] = [DT, GRAVITY, MAX_SPEED, SIZE];
    return (list, first, last) => {
      for (let i = first; i < last; i++) {
        const id = at(list, i);
        let vx = vxs[id];
        let vy = vys[id] - gravity * dt;
        const squared = vx * vx + vy * vy;
        if (squared > maxSpeed * maxSpeed) {
          const scale = maxSpeed / Math.sqrt(squared);
          vx *= scale;
          vy *= scale;
        }
        let x = xs[id] + vx * dt;
        let y = ys[id] + vy * dt;
        // Branches are quicker here than Math.min and Math.max.
        if (x < 0 || x > size) {
          vx = -vx;
          x = x < 0 ? 0 : size;
        }
        if (y < 0 || y > size) {
          vy = -vy;
          y = y < 0 ? 0 : size;
        }
        xs[id] = x;
        ys[id] = y;
        vxs[id] = vx;
        vys[id] = vy;
      }
    };
  },
  miniplex(list, first, last) {
    for (let i = first; i < last; i++) fly(list[i].pos, list[i].vel);
  },
  becsy:
    ({ pos, vel }) =>
    (list, first, last) => {
      for (let i = first; i < last; i++) fly(list[i].write(pos), list[i].write(vel));
    },
};
