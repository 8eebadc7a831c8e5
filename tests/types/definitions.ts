import { archetype, bool, component, f32, i32, oneOf, resource } from 'precept-ecr';

export const Position = component('Position', { x: f32, y: f32 });
export const Velocity = component('Velocity', { x: f32, y: f32 });
export const Health = component('Health', { value: i32(100), shielded: bool });
export const Mode = component('Mode', { state: oneOf('idle', 'run') });
export const Frozen = component('Frozen');
export const Score = resource('Score', { points: i32 });
export const Bullet = archetype('Bullet', {
  pos: Position,
  vel: Velocity({ x: 1 }),
  mode: Mode,
  frozen: Frozen,
});
