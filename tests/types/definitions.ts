import { archetype, array, bool, component, entity, event, f32, i32, object } from 'precept-ecr';
import { oneOf, resource, string } from 'precept-ecr';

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
export const Target = component('Target', { id: entity, range: f32 });
export const Owner = component('Owner', { name: string('nobody') });
export const Bag = component('Bag', { weights: array(f32, 4), items: array(entity, 2) });
export const Mesh = component('Mesh', { ref: object<{ vertices: number }>() });
export const Hit = event('Hit', { target: entity, kind: oneOf('graze', 'wound'), x: f32, y: f32 });
export const Steer = event('Steer', { turn: f32 }, { input: true });
