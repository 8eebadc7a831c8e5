/** Whole programs as the manual gives them, with no annotation added. */

import { expectTypeOf } from 'vitest';
import { archetype, component, createWorld, each, emits, Entity, event, f32 } from 'precept-ecr';
import { i32, LoadGame, near, not, read, resource, rule, SaveGame, Time } from 'precept-ecr';
import { write, type ValueOf } from 'precept-ecr';

const Position = component('Position', { x: f32, y: f32 });
const Velocity = component('Velocity', { x: f32, y: f32 });
const Frozen = component('Frozen');

const move = rule('move', {
  query: { pos: write(Position), vel: read(Velocity), time: read(Time), frozen: not(Frozen) },
  body: ({ pos, vel, time }) => ({
    pos: { x: pos.x + vel.x * time.dt, y: pos.y + vel.y * time.dt },
  }),
});

const world = await createWorld({ rules: [move] });
const ship = world.spawn(Position, Velocity({ x: 2 }));
world.tick(0.5);
expectTypeOf(world.get(ship, Position)).toEqualTypeOf<{ x: number; y: number } | undefined>();

const Bullet = archetype('Bullet', { pos: Position, vel: Velocity({ x: 1 }) });
world.spawn(Bullet({ pos: { x: 1 } }));

const Damage = component('Damage', { value: i32 });
const Health = component('Health', { value: i32(100) });
const Score = resource('Score', { points: i32 });

export const hit = rule('hit', {
  query: {
    bullet: each({ self: write(Entity), pos: read(Position), damage: read(Damage) }),
    enemy: each({ pos: read(Position), health: write(Health) }),
    score: write(Score),
  },
  combine: near('bullet.pos', 'enemy.pos', 8),
  uses: { BOUNTY: 10 },
  when: ({ enemy }) => enemy.health.value > 0,
  body: ({ bullet, enemy, score }, { BOUNTY }) => ({
    bullet: { self: null },
    enemy: { health: { value: enemy.health.value - bullet.damage.value } },
    score: { points: score.points + BOUNTY },
  }),
});

const Sprite = component('Sprite', { frame: i32 });
const Bounced = event('Bounced', { speed: f32 });

const feed = world.watch([Position, Sprite, Score, Bounced]);
const batch = feed.take();
export const { added, changed, removed } = batch.of(Position);
expectTypeOf(changed.entities).toExtend<Float64Array>();
expectTypeOf(changed.fields.x).toExtend<Float32Array>();
expectTypeOf(batch.of(Score)?.points).toEqualTypeOf<number | undefined>();
expectTypeOf(batch.of(Bounced)[0].speed).toBeNumber();
expectTypeOf(batch.tick).toBeNumber();
expectTypeOf(batch.destroyed).toExtend<Float64Array>();

expectTypeOf<ValueOf<typeof LoadGame>>().toEqualTypeOf<{ slot: string }>();
rule('autosave', { query: { save: emits(SaveGame) }, body: () => ({ save: { slot: 'auto' } }) });
