import { read, rule, Time, write } from 'precept-ecr';
import { Position, Velocity } from '../../scenes/motion.ts';

export const GRAVITY = 98;
export const MAX_SPEED = 300;
/** The side of the square in which bodies start. */
export const SIZE = 1000;

export const particles = rule('particles', {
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
