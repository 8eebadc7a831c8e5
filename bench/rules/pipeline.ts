import { component, f32, read, rule, Time, write } from 'precept-ecr';
import { move, Position, Velocity } from '../../scenes/motion.ts';

export const Thrust = component('Thrust', { x: f32, y: f32 });
export const Weight = component('Weight', { value: f32 });
export const Drag = component('Drag', { value: f32 });
export const Spin = component('Spin', { angle: f32, rate: f32 });
export const Heat = component('Heat', { value: f32 });
export const Hull = component('Hull', { value: f32, repair: f32 });
export const Timer = component('Timer', { left: f32, period: f32 });

const time = read(Time);

export const pipelineRules = [
  rule('push', {
    query: { vel: write(Velocity), thrust: read(Thrust), time },
    body: ({ vel, thrust, time }) => ({
      vel: { x: vel.x + thrust.x * time.dt, y: vel.y + thrust.y * time.dt },
    }),
  }),
  rule('fall', {
    query: { vel: write(Velocity), weight: read(Weight), time },
    body: ({ vel, weight, time }) => ({
      vel: { y: Math.max(vel.y - weight.value * time.dt, -300) },
    }),
  }),
  rule('brake', {
    query: { vel: write(Velocity), drag: read(Drag), time },
    body: ({ vel, drag, time }) => {
      const kept = 1 - drag.value * time.dt;
      return { vel: { x: vel.x * kept, y: vel.y * kept } };
    },
  }),
  move,
  rule('wrap', {
    query: { pos: write(Position) },
    body: ({ pos: { x, y } }) => ({
      pos: {
        x: x < 0 ? x + 1000 : x >= 1000 ? x - 1000 : x,
        y: y < 0 ? y + 1000 : y >= 1000 ? y - 1000 : y,
      },
    }),
  }),
  rule('turn', {
    query: { spin: write(Spin), time },
    body: ({ spin, time }) => {
      const angle = spin.angle + spin.rate * time.dt;
      return { spin: { angle: angle >= 360 ? angle - 360 : angle } };
    },
  }),
  rule('cool', {
    query: { heat: write(Heat), time },
    body: ({ heat, time }) => ({ heat: { value: heat.value + (20 - heat.value) * time.dt } }),
  }),
  rule('scorch', {
    query: { hull: write(Hull), heat: read(Heat), time },
    body: ({ hull, heat, time }) => ({ hull: { value: hull.value - heat.value * time.dt } }),
  }),
  rule('mend', {
    query: { hull: write(Hull), time },
    body: ({ hull, time }) => ({
      hull: { value: Math.min(hull.value + hull.repair * time.dt, 100) },
    }),
  }),
  rule('countDown', {
    query: { timer: write(Timer), time },
    body: ({ timer, time }) => {
      const left = timer.left - time.dt;
      return { timer: { left: left <= 0 ? left + timer.period : left } };
    },
  }),
];
