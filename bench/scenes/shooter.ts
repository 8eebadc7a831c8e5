import type { Component, Field } from 'precept-ecr';
import { Position } from '../../scenes/motion.ts';
import { Burning, Enemy, Health, Homing, Loot, Player } from '../../scenes/shooter/data.ts';
import { Arena, Hero, Score, Slowed, Walk } from '../../scenes/shooter/data.ts';
import { createShooter, playOneTick } from '../../scenes/shooter/index.ts';
import { checkThreads, EXACT_MODES, inModes } from '../contest.ts';
import type { Contestant, Mode, Scene } from '../contest.ts';
import { BY_HAND } from '../contestant-names.ts';
import { shooterByHand } from './shooter-by-hand.ts';
import { headingOf, postOf } from './shooter-players.ts';

const nameOf = (player: number) => `player ${player}`;

async function shooterInRules(enemies: number, players: number, mode: Mode): Promise<Contestant> {
  const world = await createShooter(enemies, mode);
  checkThreads(world, mode);
  const size = world.get(Arena)?.size ?? NaN;
  // The scene has player 0, and sends its input.
  for (let p = 1; p < players; p++) {
    world.spawn(Hero({ player: { name: nameOf(p) }, pos: postOf(p, size) }));
  }
  const sorted = <Name extends string>(
    holder: Component,
    part: Component<Record<Name, Field<number, Float32Array>>>,
    field: Name,
  ) => world.query(holder, part).columns(part)[field].sort();
  let tick = 0;
  return {
    tick() {
      for (let p = 1; p < players; p++) {
        const heading = headingOf(p, tick);
        if (heading !== undefined) world.emit(Walk, { ...heading, sender: nameOf(p) });
      }
      playOneTick(world, tick++);
    },
    result() {
      const heroes = world.query(Player, Health);
      const { points, deaths } = heroes.columns(Player);
      return [
        sorted(Enemy, Position, 'x'),
        sorted(Enemy, Position, 'y'),
        sorted(Enemy, Health, 'value'),
        sorted(Enemy, Slowed, 'seconds'),
        sorted(Enemy, Burning, 'seconds'),
        sorted(Homing, Position, 'x'),
        sorted(Loot, Position, 'x'),
        [world.get(Score)?.kills ?? NaN, ...points, ...deaths, ...heroes.columns(Health).value],
      ];
    },
  };
}

/** @param players up to eight. */
export const shooterWith = (players: number): Scene => ({
  about: `A whole game of 16 rules, with ${players === 1 ? 'one player' : `${players} players`}. The entities counted are its enemies; towers, bullets and shards come on top. The rival is the same game written by hand, with no ECS to pay for.`,
  sources: [
    'scenes/shooter/enemies.ts',
    'scenes/shooter/weapons.ts',
    'scenes/shooter/players.ts',
    'bench/scenes/shooter-by-hand.ts',
  ],
  sizes: [1000, 50_000],
  workPerRound: 2_000_000,
  contestants: {
    [BY_HAND]: (enemies) => shooterByHand(enemies, players),
    ...inModes(EXACT_MODES, (enemies, mode) => shooterInRules(enemies, players, mode)),
  },
});
