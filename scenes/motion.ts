import { component, f32, read, rule, Time, write } from 'precept-ecr';

export const Position = component('Position', { x: f32, y: f32 });
/** In units a second. */
export const Velocity = component('Velocity', { x: f32, y: f32 });

export interface Point {
  readonly x: number;
  readonly y: number;
}

export const move = rule('move', {
  query: { pos: write(Position), vel: read(Velocity), time: read(Time) },
  body: ({ pos, vel, time }) => ({
    pos: { x: pos.x + vel.x * time.dt, y: pos.y + vel.y * time.dt },
  }),
});

export const clamp = (value: number, low: number, high: number) =>
  Math.min(Math.max(value, low), high);

export const squaredDistance = (a: Point, b: Point) =>
  (b.x - a.x) * (b.x - a.x) + (b.y - a.y) * (b.y - a.y);

/** The velocity that leads from one point to another, or none if they coincide. */
export function towards(from: Point, to: Point, speed: number): Point {
  const x = to.x - from.x;
  const y = to.y - from.y;
  const distance = Math.sqrt(x * x + y * y);
  const scale = distance > 0 ? speed / distance : 0;
  return { x: x * scale, y: y * scale };
}
