// Edit anything. The rules recompile into the running world.
import { component, f32, read, rule, Time, write } from 'precept-ecr';
import type { World } from 'precept-ecr';
import { Dot, Pointer } from '../stage.ts';

const ARMS = 2; // Try 3, or 5.
const TWIST = 6; // Try 0, or -14.

const ease = (from: number, to: number, dt: number) =>
  from + (to - from) * 3 * dt;

const Orbit = component('Orbit', { radius: f32, angle: f32 });

const shape = rule('shape', {
  query: { dot: write(Dot), orbit: read(Orbit), time: read(Time) },
  body: ({ dot, orbit: { radius, angle }, time }) => {
    const wave = ARMS * (angle + TWIST * radius - time.elapsed / 9);
    const bent = angle - (0.75 * Math.sin(wave)) / ARMS;
    const x = ease(dot.x, radius * Math.cos(bent), time.dt);
    const y = ease(dot.y, radius * Math.sin(bent), time.dt);
    return { dot: { x, y, hue: 1 - radius + Math.cos(wave) / 9 } };
  },
});

const spin = rule('spin', {
  query: { orbit: write(Orbit), time: read(Time) },
  body: ({ orbit, time }) => ({
    orbit: { angle: orbit.angle + time.dt / (1 + 5 * orbit.radius) },
  }),
});

const scatter = rule('scatter', {
  query: { dot: write(Dot), pointer: read(Pointer), time: read(Time) },
  when: ({ pointer }) => pointer.active,
  body: ({ dot, pointer, time }) => {
    const dx = dot.x - pointer.x;
    const dy = dot.y - pointer.y;
    const push = (0.15 * time.dt) / (dx * dx + dy * dy + 0.005);
    return { dot: { x: dot.x + dx * push, y: dot.y + dy * push } };
  },
});

export const rules = [shape, spin, scatter];

// This runs once. Press Restart to run it again.
export function setup(world: World) {
  for (let i = 0; i < 40_000; i++) {
    const radius = 0.48 * (Math.random() + Math.random() ** 2);
    const angle = 2 * Math.PI * Math.random();
    const x = radius * Math.cos(angle);
    const y = radius * Math.sin(angle);
    const size = 0.7 + 1.6 * Math.random() ** 30;
    world.spawn(Dot({ x, y, size }), Orbit({ radius, angle }));
  }
}
