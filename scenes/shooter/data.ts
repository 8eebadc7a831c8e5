import { archetype, component, entity, event, f32, f64, i8, oneOf, resource } from 'precept-ecr';
import { string, u32 } from 'precept-ecr';
import { Position, Velocity } from '../motion.ts';

export const TUNING = {
  PLAYER_SPEED: 30,
  PLAYER_HEALTH: 100,
  /** An enemy this close to a player bites, and is spent. */
  BITE_RADIUS: 2,
  BITE_DAMAGE: 5,
  /** No enemy is made this close to a player. */
  SAFE_RADIUS: 20,
  BULLET_SPEED: 60,
  BULLET_SECONDS: 1,
  BLAST_RADIUS: 8,
  /** How long a blast's effect lasts. */
  EFFECT_SECONDS: 2,
  /** A slowed enemy's share of its speed. */
  SLOWED_PACE: 0.4,
  /** Each second. */
  BURN_DAMAGE: 8,
  SHARD_SECONDS: 3,
  PICKUP_RADIUS: 10,
} as const;

/** Enemies come in this rotation. */
export const BREEDS = [
  { speed: 8, health: 50, worth: 1 },
  { speed: 14, health: 30, worth: 2 },
  { speed: 8, health: 50, worth: 1 },
  { speed: 5, health: 120, worth: 5 },
] as const;

export const EFFECTS = ['none', 'slow', 'burn'] as const;
const payload = { damage: f32, effect: oneOf(...EFFECTS) };

export const Player = component('Player', { name: string, points: u32, deaths: u32 });
export const Enemy = component('Enemy', { speed: f32, worth: u32 });
export const Health = component('Health', { value: f32 });
export const Slowed = component('Slowed', { seconds: f32 });
export const Burning = component('Burning', { seconds: f32 });
/** Fires at the nearest enemy in range, at most once in `reload` seconds. */
export const Weapon = component('Weapon', { range: f32, reload: f32, cooldown: f32 });
/** What a weapon's bullets do, and then what each bullet does. */
export const Payload = component('Payload', payload);
export const Homing = component('Homing', { target: entity });
export const Loot = component('Loot', { worth: u32 });
export const Lifetime = component('Lifetime', { seconds: f32 });

/** A square from 0 to `size`. */
export const Arena = resource('Arena', { size: f32 });
/** The number of the next enemy, which decides its breed and its place. */
export const Horde = resource('Horde', { next: f64 });
export const Score = resource('Score', { kills: u32 });

/** The sender's player keeps this heading until the next one; (0, 0) stops it. */
export const Walk = event('Walk', { x: i8, y: i8 }, { input: true });
export const Blast = event('Blast', { x: f32, y: f32, ...payload });

export const HERO_ARMS = {
  weapon: { range: 25, reload: 0.25, cooldown: 0 },
  payload: { damage: 25, effect: 'none' },
} as const;

export const Hero = archetype('Hero', {
  player: Player,
  pos: Position,
  vel: Velocity,
  health: Health({ value: TUNING.PLAYER_HEALTH }),
  weapon: Weapon(HERO_ARMS.weapon),
  payload: Payload(HERO_ARMS.payload),
});

export const Tower = archetype('Tower', { pos: Position, weapon: Weapon, payload: Payload });

export const Monster = archetype('Monster', {
  enemy: Enemy,
  pos: Position,
  vel: Velocity,
  health: Health,
});

export const Bullet = archetype('Bullet', {
  pos: Position,
  vel: Velocity,
  homing: Homing,
  payload: Payload,
  life: Lifetime({ seconds: TUNING.BULLET_SECONDS }),
});

export const Shard = archetype('Shard', {
  pos: Position,
  loot: Loot,
  life: Lifetime({ seconds: TUNING.SHARD_SECONDS }),
});
