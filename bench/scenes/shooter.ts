import type { Component, Field } from 'precept-ecr';
import { Position } from '../../scenes/motion.ts';
import { Burning, Enemy, Health, Homing, Loot, Player } from '../../scenes/shooter/data.ts';
import { Score, Slowed } from '../../scenes/shooter/data.ts';
import { createShooter, playOneTick } from '../../scenes/shooter/index.ts';
import { checkThreads, EXACT_MODES, inModes } from '../contest.ts';
import type { Contestant, Mode, Scene } from '../contest.ts';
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

/** Its entities are the enemies. Towers, bullets and shards come on top. */
export const shooter: Scene = {
  sizes: [50_000],
  workPerRound: 5_000_000,
  contestants: { 'by hand': shooterByHand, ...inModes(EXACT_MODES, shooterInRules) },
};
