// Rules spawn and destroy entities by what they return.
import { archetype, component, Entity, f32, Random } from 'precept-ecr';
import { read, rule, spawns, Time, write } from 'precept-ecr';
import { Dot, Pointer } from '../stage.ts';

const GRAVITY = 0.25;
const DRAG = 2;

const Velocity = component('Velocity', { x: f32, y: f32 });
const Ember = archetype('Ember', { dot: Dot, vel: Velocity });

const burst = rule('burst', {
  query: {
    embers: spawns(Ember),
    pointer: read(Pointer),
    random: read(Random),
    time: read(Time),
  },
  when: ({ random, time }) =>
    time.tick === 1 || random.next() < 3 * time.dt,
  body: ({ pointer, random }) => {
    const count = 1500; // Try 20000.
    const petals = 0; // Try 5.

    const x = pointer.active ? pointer.x : 1.4 * random.next() - 0.7;
    const y = pointer.active ? pointer.y : 1.1 * random.next() - 0.4;
    const hue = random.next();
    const embers = [];
    for (let i = 0; i < count; i++) {
      const angle = (2 * Math.PI * i) / count;
      const reach = Math.sqrt(1 - random.next() ** 2);
      const speed = reach * (0.7 + 0.3 * Math.cos(petals * angle));
      embers.push({
        dot: { x, y, hue: hue + reach / 5, glow: 2 + 5 * random.next() },
        vel: { x: speed * Math.cos(angle), y: speed * Math.sin(angle) },
      });
    }
    return { embers };
  },
});

const fly = rule('fly', {
  query: { dot: write(Dot), vel: write(Velocity), time: read(Time) },
  body: ({ dot, vel, time: { dt } }) => ({
    dot: { x: dot.x + vel.x * dt, y: dot.y + vel.y * dt },
    vel: {
      x: vel.x - DRAG * vel.x * dt,
      y: vel.y - (DRAG * vel.y + GRAVITY) * dt,
    },
  }),
});

const fade = rule('fade', {
  query: { self: write(Entity), dot: write(Dot), time: read(Time) },
  body: ({ dot, time }) =>
    dot.glow > 0.05
      ? { dot: { glow: dot.glow * (1 - 1.3 * time.dt) } }
      : { self: null },
});

export const rules = [burst, fly, fade];
