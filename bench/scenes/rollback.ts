/**
 * A rollback of 8 ticks in the shooter, against 10 ticks in a world without checkpoints. Each turn
 * takes the game 10 ticks on; what comes before the rollback is outside the timer.
 */

import type { World } from 'precept-ecr';
import { createShooter, playOneTick } from '../../scenes/shooter/index.ts';
import type { Contestant, Scene } from '../contest.ts';

const TICKS_PER_TURN = 10;
const TICKS_ROLLED_BACK = 8;

const resultOf = (world: World) => [Array.from(world.hash(), (digit) => parseInt(digit, 16))];

async function plainTicks(enemies: number): Promise<Contestant> {
  const world = await createShooter(enemies);
  let tick = 0;
  return {
    tick() {
      for (let count = 0; count < TICKS_PER_TURN; count++) playOneTick(world, tick++);
    },
    result: () => resultOf(world),
  };
}

/** With `everyTick` it keeps a ring of checkpoints, as a game that may roll back to any tick does. */
async function rollingBack(enemies: number, everyTick: boolean): Promise<Contestant> {
  const world = await createShooter(enemies);
  const ring = Array.from({ length: TICKS_PER_TURN }, () => world.checkpoint());
  const back = TICKS_PER_TURN - TICKS_ROLLED_BACK;
  let start = 0;
  const playFrom = (first: number, keeps: (step: number) => boolean) => {
    for (let step = first; step < TICKS_PER_TURN; step++) {
      if (keeps(step)) {
        ring[step].release();
        ring[step] = world.checkpoint();
      }
      playOneTick(world, start + step);
    }
  };
  return {
    prepare: () => playFrom(0, (step) => everyTick || step === back),
    tick() {
      world.restore(ring[back]);
      playFrom(back, (step) => everyTick && step > back);
      start += TICKS_PER_TURN;
    },
    result: () => resultOf(world),
  };
}

export const rollback: Scene = {
  about: 'Precept rolls the shooter back 8 ticks and plays them again, against 10 plain ticks.',
  sources: ['bench/scenes/rollback.ts'],
  sizes: [10_000],
  workPerRound: 50_000,
  contestants: {
    '10 ticks': plainTicks,
    'restore and 8 ticks': (enemies) => rollingBack(enemies, false),
    'restore and 8 ticks, with a checkpoint each': (enemies) => rollingBack(enemies, true),
  },
};
