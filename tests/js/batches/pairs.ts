import {
  array,
  component,
  entity,
  event,
  f32,
  object,
  string,
  type World,
  type WorldOptions,
} from 'precept-ecr';
import { objectStore } from 'precept-ecr/object-store';
import {
  ChildOf,
  Frozen,
  Mood,
  Name,
  Position,
  Score,
  Target,
  testWorld,
} from '../world/fixtures.ts';

export const Bag = component('Bag', { slots: array(f32, 3), mesh: object() });
export const Hit = event('Hit', { victim: entity, sound: string });

export const COMPONENTS = [Position, Frozen, Mood, Name, Target, ChildOf, Bag];
export const DEFINITIONS = [...COMPONENTS, Score, Hit];

export const STORES = ['wasm', 'objects'] as const;

export function worldOn(store: (typeof STORES)[number], options?: WorldOptions): Promise<World> {
  return testWorld({
    components: DEFINITIONS,
    ...(store === 'objects' && { store: objectStore() }),
    ...options,
  });
}

/** What the entities that are `inView` have, and the score. */
export function contents(world: World, inView: (id: number) => boolean = () => true): unknown {
  return {
    score: world.get(Score),
    components: COMPONENTS.map((definition) =>
      [...world.query(definition)]
        .filter(inView)
        .map((id) => [id, world.get(id, definition as never)]),
    ),
  };
}
