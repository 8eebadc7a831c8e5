// The game: rocks that circle a planet. It knows nothing of three.js.
import { array, component, createWorld, f32, read, rule, Time, write } from 'precept-ecr';
import type { World } from 'precept-ecr';
import { turnedAboutY } from './matrix.ts';

export const Orbit = component('Orbit', { radius: f32, angle: f32, height: f32, size: f32 });
/** A 4 × 4 matrix, column by column, as WebGL takes it. */
export const Transform = component('Transform', { matrix: array(f32, 16) });
export const Tint = component('Tint', { rgb: array(f32, 3) });

const TURN = 2 * Math.PI;

/** In radians a second, by Kepler's third law. */
const speedAt = (radius: number) => 4 / radius ** 1.5;

const circle = rule('circle', {
  query: { orbit: write(Orbit), time: read(Time) },
  body: ({ orbit, time }) => ({
    orbit: { angle: (orbit.angle + speedAt(orbit.radius) * time.dt) % TURN },
  }),
});

const place = rule('place', {
  query: { orbit: read(Orbit), transform: write(Transform) },
  body: ({ orbit: { radius, angle, height, size } }) => {
    const at = { x: radius * Math.cos(angle), y: height, z: -radius * Math.sin(angle) };
    return { transform: { matrix: turnedAboutY(angle, size, at) } };
  },
});

export async function createRings(count: number): Promise<World> {
  const world = await createWorld({ rules: [circle, place] });
  for (let rock = 0; rock < count; rock++) {
    const outwards = Math.random();
    const orbit = Orbit({
      radius: 3 + 4 * outwards + (outwards > 0.6 ? 0.5 : 0),
      angle: TURN * Math.random(),
      height: 0.2 * (Math.random() - Math.random()),
      size: 0.015 + 0.06 * Math.random() ** 4,
    });
    world.spawn(orbit, Transform, Tint({ rgb: [1 - 0.7 * outwards, 0.5, 0.2 + 0.8 * outwards] }));
  }
  return world;
}
