import { each, emits, Entity, follow, has, maybe, near, read, rule } from 'precept-ecr';
import { spawns, Time, write } from 'precept-ecr';
import { Position, squaredDistance, towards, Velocity } from '../motion.ts';
import { Blast, Bullet, Burning, Enemy, Health, Homing, Lifetime, Payload } from './data.ts';
import { Slowed, TUNING, Weapon } from './data.ts';

export const reload = rule('reload', {
  query: { weapon: write(Weapon), time: read(Time) },
  body: ({ weapon, time }) => ({ weapon: { cooldown: Math.max(weapon.cooldown - time.dt, 0) } }),
});

export const fire = rule('fire', {
  query: {
    gun: each(
      { weapon: write(Weapon), pos: read(Position), payload: read(Payload) },
      { when: ({ weapon }) => weapon.cooldown === 0 },
    ),
    enemy: each({ enemy: has(Enemy), self: read(Entity), pos: read(Position) }),
    bullet: spawns(Bullet),
  },
  combine: near('gun.pos', 'enemy.pos', 'gun.weapon.range', { nearest: 1 }),
  body: ({ gun, enemy }) => ({
    gun: { weapon: { cooldown: gun.weapon.reload } },
    bullet: { pos: gun.pos, payload: gun.payload, homing: { target: enemy.self } },
  }),
});

/** A bullet explodes on its target. If the target goes first, the bullet flies straight on. */
export const home = rule('home', {
  query: {
    self: write(Entity),
    pos: read(Position),
    vel: write(Velocity),
    payload: read(Payload),
    homing: read(Homing),
    target: follow('homing.target', { pos: read(Position) }),
    time: read(Time),
    blast: emits(Blast),
  },
  uses: { ...TUNING, squaredDistance, towards },
  body: ({ pos, payload, target, time }, { BULLET_SPEED, squaredDistance, towards }) => {
    if (!target) return;
    const step = BULLET_SPEED * time.dt;
    return squaredDistance(pos, target.pos) <= step * step
      ? { self: null, blast: { ...target.pos, ...payload } }
      : { vel: towards(pos, target.pos, BULLET_SPEED) };
  },
});

export const splash = rule('splash', {
  query: {
    blast: each(Blast),
    enemy: has(Enemy),
    pos: read(Position),
    health: write(Health),
    slowed: maybe(write(Slowed)),
    burning: maybe(write(Burning)),
  },
  combine: near('blast', 'pos', TUNING.BLAST_RADIUS),
  uses: TUNING,
  body: ({ blast, health }, { EFFECT_SECONDS }) => ({
    health: { value: health.value - blast.damage },
    slowed: blast.effect === 'slow' && { seconds: EFFECT_SECONDS },
    burning: blast.effect === 'burn' && { seconds: EFFECT_SECONDS },
  }),
});

export const expire = rule('expire', {
  query: { self: write(Entity), life: write(Lifetime), time: read(Time) },
  body: ({ life, time }) =>
    life.seconds > time.dt ? { life: { seconds: life.seconds - time.dt } } : { self: null },
});
