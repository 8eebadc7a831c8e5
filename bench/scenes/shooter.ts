import type { Component, Field } from 'precept-ecr';
import { Position } from '../../scenes/motion.ts';
import { Burning, Enemy, Health, Homing, Loot, Player } from '../../scenes/shooter/data.ts';
import { Score, Slowed } from '../../scenes/shooter/data.ts';
import { createShooter, playOneTick } from '../../scenes/shooter/index.ts';
import { checkThreads, EXACT_MODES, inModes } from '../contest.ts';
import type { Contestant, Mode, Scene } from '../contest.ts';
import { BY_HAND } from '../roster.ts';
import { shooterByHand } from './shooter-by-hand.ts';

async function shooterInRules(enemies: number, mode: Mode): Promise<Contestant> {
  const world = await createShooter(enemies, mode);
  checkThreads(world, mode);
  const sorted = <Name extends string>(
    holder: Component,
    part: Component<Record<Name, Field<number, Float32Array>>>,
    field: Name,
  ) => world.query(holder, part).columns(part)[field].sort();
  let tick = 0;
  return {
    tick: () => playOneTick(world, tick++),
    result() {
      const players = world.query(Player, Health);
      const { points, deaths } = players.columns(Player);
      return [
        sorted(Enemy, Position, 'x'),
        sorted(Enemy, Position, 'y'),
        sorted(Enemy, Health, 'value'),
        sorted(Enemy, Slowed, 'seconds'),
        sorted(Enemy, Burning, 'seconds'),
        sorted(Homing, Position, 'x'),
        sorted(Loot, Position, 'x'),
        [world.get(Score)?.kills ?? NaN, points[0], deaths[0], players.columns(Health).value[0]],
      ];
    },
  };
}

export const shooter: Scene = {
  about:
    'A whole game of 16 rules. The entities counted are its enemies; towers, bullets and shards come on top. The rival is the same game written by hand, with no ECS to pay for.',
  sources: [
    'scenes/shooter/enemies.ts',
    'scenes/shooter/weapons.ts',
    'scenes/shooter/players.ts',
    'bench/scenes/shooter-by-hand.ts',
  ],
  sizes: [1000, 50_000],
  workPerRound: 2_000_000,
  contestants: { [BY_HAND]: shooterByHand, ...inModes(EXACT_MODES, shooterInRules) },
};
