import { expectTypeOf } from 'vitest';
import { archetype, bool, component, f32, oneOf, resource, Time, u8 } from 'precept-ecr';
import { Entity, has, maybe, Random, read, spawns, write } from 'precept-ecr';
import type { Archetype, BulkSpawnable, Columns, Component, Definition } from 'precept-ecr';
import type { Resource, Spawnable, ValueOf } from 'precept-ecr';
import { Bullet, Frozen, Health, Mode, Position, Score } from './definitions.ts';

expectTypeOf<ValueOf<typeof Health>>().toEqualTypeOf<{ value: number; shielded: boolean }>();
expectTypeOf<ValueOf<typeof Mode>>().toEqualTypeOf<{ state: 'idle' | 'run' }>();
expectTypeOf<ValueOf<typeof Time>>().toEqualTypeOf<{ dt: number; elapsed: number; tick: number }>();
expectTypeOf<Columns<{ x: typeof f32; on: typeof bool }>>().toEqualTypeOf<{
  readonly x: Float32Array;
  readonly on: Uint8Array;
}>();

export const Defaults = component('Defaults', { state: oneOf('a', 'b')('b'), on: bool(true) });
expectTypeOf<ValueOf<typeof Defaults>>().toEqualTypeOf<{ state: 'a' | 'b'; on: boolean }>();

export const Glow = component('Glow', { level: f32 }, { presentation: true });
expectTypeOf<ValueOf<typeof Glow>>().toEqualTypeOf<{ level: number }>();
// @ts-expect-error: it is a boolean.
component('Glow', {}, { presentation: 'yes' });

export const components: Component[] = [Position, Mode, Frozen];
export const definitions: Definition[] = [Position, Score, Time];
export const archetypes: Archetype[] = [Bullet];
export const spawnables: Spawnable[] = [
  Position,
  Position(),
  Position({ x: 1, y: undefined }),
  Frozen({}),
  Bullet,
  Bullet({ pos: { x: 1 }, vel: null, mode: false, frozen: {} }),
];
export const bulk: BulkSpawnable[] = [
  ...spawnables,
  Position({ x: new Float64Array(2), y: [1, 2] }),
  Health({ value: 1, shielded: [true, false] }),
  Mode({ state: new Uint8Array(2) }),
  Bullet({ mode: { state: ['idle', 'run'] } }),
];

// @ts-expect-error -- a column is only for spawnMany
export const column: Spawnable = Position({ x: [1, 2] });
// @ts-expect-error -- a resource is not spawned
export const score: Spawnable = Score;
// @ts-expect-error -- Time is read-only
export const time: Resource = Time;
// @ts-expect-error -- other fields
export const position: typeof Position = Health;

// @ts-expect-error -- not a field type
component('Bad', { x: 1 });
// @ts-expect-error -- not a field type
resource('Bad', { x: Number });
// @ts-expect-error -- a default of another type
u8(true);
// @ts-expect-error -- not one of the strings
oneOf('a', 'b')('c');
// @ts-expect-error -- a misspelt field
Position({ x: 1, z: 1 });
// @ts-expect-error -- a tag has no fields
Frozen({ x: 1 });
// @ts-expect-error -- not one of the strings
Mode({ state: 'walk' });
// @ts-expect-error -- a misspelt part
Bullet({ pos: { x: 1 }, velocity: { x: 1 } });
// @ts-expect-error -- a misspelt field of a part
Bullet({ pos: { x: 1, z: 1 } });
// @ts-expect-error -- a resource is no part
archetype('Bad', { score: Score });
// @ts-expect-error -- a template holds no columns
archetype('Bad', { pos: Position({ x: [1] }) });

// @ts-expect-error -- Time is read-only
write(Time);
// @ts-expect-error -- Random is read-only
write(Random);
// @ts-expect-error -- every match has an entity
has(Entity);
// @ts-expect-error -- a filter gives no value
maybe(has(Frozen));
// @ts-expect-error -- every match has an entity
maybe(read(Entity));
// @ts-expect-error -- already optional
maybe(maybe(read(Position)));
// @ts-expect-error -- an initial value is no definition
read(Position({ x: 1 }));
// @ts-expect-error -- a component is no archetype
spawns(Position);
