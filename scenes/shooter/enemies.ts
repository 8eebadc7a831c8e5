import { all, check, each, Entity, has, maybe, near, read, removed, rule } from 'precept-ecr';
import { spawns, Time, write } from 'precept-ecr';
import { Position, squaredDistance, towards, Velocity, type Point } from '../motion.ts';
import { Arena, BREEDS, Burning, Enemy, Health, Horde, Monster, Player } from './data.ts';
import { Score, Shard, Slowed, TUNING } from './data.ts';

const players = all({ player: has(Player), pos: read(Position) });

export const chase = rule('chase', {
  query: {
    enemy: read(Enemy),
    pos: read(Position),
    vel: write(Velocity),
    slowed: maybe(read(Slowed)),
    players,
  },
  uses: { ...TUNING, squaredDistance, towards },
  body: ({ enemy, pos, slowed, players }, { SLOWED_PACE, squaredDistance, towards }) => {
    let { x, y } = pos;
    let nearest = Infinity;
    for (const player of players) {
      const squared = squaredDistance(pos, player.pos);
      if (squared >= nearest) continue;
      nearest = squared;
      ({ x, y } = player.pos);
    }
    return { vel: towards(pos, { x, y }, slowed ? enemy.speed * SLOWED_PACE : enemy.speed) };
  },
});

export const bite = rule('bite', {
  query: {
    player: each({ player: has(Player), pos: read(Position), health: write(Health) }),
    enemy: each({ enemy: has(Enemy), self: write(Entity), pos: read(Position) }),
  },
  combine: near('player.pos', 'enemy.pos', TUNING.BITE_RADIUS),
  uses: TUNING,
  body: ({ player }, { BITE_DAMAGE }) => ({
    player: { health: { value: player.health.value - BITE_DAMAGE } },
    enemy: { self: null },
  }),
});

export const burn = rule('burn', {
  query: { burning: write(Burning), health: write(Health), time: read(Time) },
  uses: TUNING,
  body: ({ burning, health, time }, { BURN_DAMAGE }) => ({
    health: { value: health.value - BURN_DAMAGE * time.dt },
    burning: burning.seconds > time.dt ? { seconds: burning.seconds - time.dt } : null,
  }),
});

export const thaw = rule('thaw', {
  query: { slowed: write(Slowed), time: read(Time) },
  body: ({ slowed, time }) => ({
    slowed: slowed.seconds > time.dt ? { seconds: slowed.seconds - time.dt } : null,
  }),
});

export const die = rule('die', {
  query: {
    self: write(Entity),
    enemy: read(Enemy),
    pos: read(Position),
    health: check(Health),
    shard: spawns(Shard),
    score: write(Score),
  },
  when: ({ health }) => health.value <= 0,
  body: ({ enemy, pos, score }) => ({
    self: null,
    shard: { pos, loot: { worth: enemy.worth } },
    score: { kills: score.kills + 1 },
  }),
});

/** Where the enemy with this number starts. Any run of numbers covers the arena evenly. */
export function entryPoint(number: number, size: number): Point {
  // Steps of 1 / p and 1 / p², for the plastic ratio p.
  const x = number * 0.7548776662466927;
  const y = number * 0.5698402909980532;
  return { x: (x - Math.floor(x)) * size, y: (y - Math.floor(y)) * size };
}

/** Replaces each enemy, however it went, so the population never changes. */
export const reinforce = rule('reinforce', {
  query: {
    fallen: each(removed(Enemy)),
    horde: write(Horde),
    arena: read(Arena),
    players,
    monster: spawns(Monster),
  },
  uses: { ...TUNING, BREEDS, entryPoint, squaredDistance },
  body: ({ horde, arena, players }, { SAFE_RADIUS, BREEDS, entryPoint, squaredDistance }) => {
    const { speed, worth, health } = BREEDS[horde.next % BREEDS.length];
    const at = entryPoint(horde.next, arena.size);
    const watched = players.some(({ pos }) => squaredDistance(pos, at) < SAFE_RADIUS * SAFE_RADIUS);
    const x = watched ? (at.x + arena.size / 2) % arena.size : at.x;
    return {
      monster: { enemy: { speed, worth }, pos: { x, y: at.y }, health: { value: health } },
      horde: { next: horde.next + 1 },
    };
  },
});
