/** Gravity, a speed limit, movement, and a bounce off the four walls. */

import { read, rule, Time, write } from 'precept-ecr';
import { Position, Velocity } from '../../scenes/motion.ts';
import { againstBitecs, bitecsBodies, SIZE } from './bodies.ts';

const GRAVITY = 98;
const MAX_SPEED = 300;

const particlesRule = rule('particles', {
  query: { pos: write(Position), vel: write(Velocity), time: read(Time) },
  uses: { GRAVITY, MAX_SPEED, SIZE },
  body: ({ pos, vel, time }, { GRAVITY, MAX_SPEED, SIZE }) => {
    let vx = vel.x;
    let vy = vel.y - GRAVITY * time.dt;
    const squared = vx * vx + vy * vy;
    if (squared > MAX_SPEED * MAX_SPEED) {
      const scale = MAX_SPEED / Math.sqrt(squared);
      vx *= scale;
      vy *= scale;
    }
    const x = pos.x + vx * time.dt;
    const y = pos.y + vy * time.dt;
    if (x < 0 || x > SIZE) vx = -vx;
    if (y < 0 || y > SIZE) vy = -vy;
    return {
      pos: { x: Math.min(Math.max(x, 0), SIZE), y: Math.min(Math.max(y, 0), SIZE) },
      vel: { x: vx, y: vy },
    };
  },
});

export const particles = againstBitecs(particlesRule, (entities) => {
  const { pos, vel, contestant } = bitecsBodies(entities);
  const { x: xs, y: ys } = pos;
  const { x: vxs, y: vys } = vel;
  const [gravity, maxSpeed, size] = [GRAVITY, MAX_SPEED, SIZE];
  const system = (ids: readonly number[], dt: number): void => {
    for (let i = 0, count = ids.length; i < count; i++) {
      const id = ids[i];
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
  return contestant(system);
});
