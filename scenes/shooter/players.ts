import { each, Entity, has, near, read, rule, same, write } from 'precept-ecr';
import { clamp, Position, towards, Velocity } from '../motion.ts';
import { Arena, Health, Loot, Player, TUNING, Walk } from './data.ts';

export const walk = rule('walk', {
  query: { walk: each(Walk), player: read(Player), vel: write(Velocity) },
  combine: same('walk.sender', 'player.name'),
  uses: { ...TUNING, towards },
  body: ({ walk }, { PLAYER_SPEED, towards }) => ({
    vel: towards({ x: 0, y: 0 }, walk, PLAYER_SPEED),
  }),
});

export const fence = rule('fence', {
  query: { player: has(Player), pos: write(Position), arena: read(Arena) },
  uses: { clamp },
  body: ({ pos, arena }, { clamp }) => ({
    pos: { x: clamp(pos.x, 0, arena.size), y: clamp(pos.y, 0, arena.size) },
  }),
});

export const collect = rule('collect', {
  query: {
    player: write(Player),
    pos: read(Position),
    shard: each({ self: write(Entity), pos: read(Position), loot: read(Loot) }),
  },
  combine: near('pos', 'shard.pos', TUNING.PICKUP_RADIUS),
  body: ({ player, shard }) => ({
    player: { points: player.points + shard.loot.worth },
    shard: { self: null },
  }),
});

export const revive = rule('revive', {
  query: { player: write(Player), health: write(Health), pos: write(Position), arena: read(Arena) },
  uses: TUNING,
  when: ({ health }) => health.value <= 0,
  body: ({ player, arena }, { PLAYER_HEALTH }) => ({
    player: { deaths: player.deaths + 1 },
    health: { value: PLAYER_HEALTH },
    pos: { x: arena.size / 2, y: arena.size / 2 },
  }),
});
