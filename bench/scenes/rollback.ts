/**
 * Rollbacks of 8 ticks in the shooter, against 10 ticks in a world without checkpoints. Each turn
 * takes the game 10 ticks on; what comes before the rollback is outside the timer.
 */

import type { World } from 'precept-ecr';
import { createShooter, playOneTick } from '../../scenes/shooter/index.ts';
import { Position } from '../../scenes/motion.ts';
import type { Contestant, Scene } from '../contest.ts';

const TICKS_PER_TURN = 10;
const TICKS_ROLLED_BACK = 8;

export const ROLLBACK_FRAME = 'restore and 8 ticks, with a checkpoint and a hash each';

/** Not the hash, after which a world tracks its changes for a while. */
function resultOf(world: World): ArrayLike<number>[] {
  const { x, y } = world.query(Position).columns(Position);
  return [x, y];
}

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

/** What a game does beside each tick that it plays. */
type Keeping = 'nothing' | 'a checkpoint' | 'a checkpoint and a hash';

async function rollingBack(enemies: number, keeping: Keeping): Promise<Contestant> {
  const world = await createShooter(enemies);
  const ring = Array.from({ length: TICKS_PER_TURN }, () => world.checkpoint());
  const back = TICKS_PER_TURN - TICKS_ROLLED_BACK;
  let start = 0;
  const keep = (step: number) => {
    ring[step].release();
    ring[step] = world.checkpoint();
  };
  const playFrom = (first: number) => {
    for (let step = first; step < TICKS_PER_TURN; step++) {
      if (keeping === 'nothing' && first === 0 && step === back) keep(step);
      playOneTick(world, start + step);
      if (keeping !== 'nothing') keep((step + 1) % TICKS_PER_TURN);
      if (keeping === 'a checkpoint and a hash') world.hash();
    }
  };
  return {
    prepare: () => playFrom(0),
    tick() {
      world.restore(ring[back]);
      playFrom(back);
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
    'restore and 8 ticks': (enemies) => rollingBack(enemies, 'nothing'),
    'restore and 8 ticks, with a checkpoint each': (enemies) =>
      rollingBack(enemies, 'a checkpoint'),
    [ROLLBACK_FRAME]: (enemies) => rollingBack(enemies, 'a checkpoint and a hash'),
  },
};
