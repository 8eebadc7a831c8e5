import { component, createWorld, entity, f32, i32, type Rule } from 'precept-ecr';
import { objectStore } from 'precept-ecr/object-store';

export const Position = component('Position', { x: f32, y: f32 });
export const Node = component('Node', { parent: entity({ cascade: true }), depth: i32 });

export const onObjects = (...rules: Rule[]) => createWorld({ store: objectStore(), rules });
