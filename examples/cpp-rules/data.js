// These match the structs of rules.hpp by name.
import { component, event, f32, resource, u32 } from 'precept-ecr';

export const Position = component('Position', { x: f32, y: f32 });
export const Velocity = component('Velocity', { x: f32, y: f32 });
export const Drain = component('Drain', { radius: f32(1), swallowed: u32 });
export const Gravity = resource('Gravity', { strength: f32(10) });
export const Splash = event('Splash', { x: f32 });
