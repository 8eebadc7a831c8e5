import type { World } from 'precept-ecr';
import { expect, test } from 'vitest';
import { Boid, createBoids, FLOCKING, Sky } from '../../../scenes/boids.ts';
import { Position, Velocity } from '../../../scenes/motion.ts';
import { part, play, played } from './playing.ts';

/** The mean cosine of the angle between the headings of boids that see each other. */
function alignment(world: World): number {
  const flock = world.query(Position, Velocity);
  const [pos, vel] = [flock.columns(Position), flock.columns(Velocity)];
  let [sum, pairs] = [0, 0];
  for (let a = 0; a < pos.x.length; a++) {
    for (let b = 0; b < a; b++) {
      if (Math.hypot(pos.x[a] - pos.x[b], pos.y[a] - pos.y[b]) > FLOCKING.SIGHT) continue;
      sum += Math.cos(Math.atan2(vel.y[a], vel.x[a]) - Math.atan2(vel.y[b], vel.x[b]));
      pairs++;
    }
  }
  return sum / pairs;
}

test('boids fall into line, within the sky and the speed limits', async () => {
  const world = await played(createBoids(400));
  expect(Math.abs(alignment(world))).toBeLessThan(0.1);
  play(world, 600);
  expect(alignment(world)).toBeGreaterThan(0.6);

  const size = world.get(Sky)?.size;
  const flock = world.query(Position, Velocity);
  const [pos, vel] = [flock.columns(Position), flock.columns(Velocity)];
  const speeds = Array.from(vel.x, (x, i) => Math.hypot(x, vel.y[i]));
  expect(Math.min(...pos.x, ...pos.y)).toBeGreaterThanOrEqual(0);
  expect(Math.max(...pos.x, ...pos.y)).toBeLessThanOrEqual(size ?? NaN);
  expect(Math.min(...speeds)).toBeGreaterThan(FLOCKING.MIN_SPEED - 0.001);
  expect(Math.max(...speeds)).toBeLessThan(FLOCKING.MAX_SPEED + 0.001);
});

test.each([
  ['part when too close', 2, -1],
  ['draw together when in sight', 9, 1],
  ['ignore each other when out of sight', 11, 0],
])('two boids side by side %s', async (_, gap, turn) => {
  const world = await played(createBoids(0));
  world.set(Sky, { size: 100 });
  const [left, right] = [50, 50 + gap].map((x) =>
    world.spawn(Boid({ pos: { x }, vel: { y: 15 } })),
  );
  play(world, 1);
  expect(Math.sign(part(world, left, Velocity).x)).toBe(turn);
  expect(part(world, left, Velocity).x + part(world, right, Velocity).x).toBe(0);
});
