/** Where the shooter's players start and how they walk, the same in rules and by hand. */

import type { Point } from '../../scenes/motion.ts';
import { patrol } from '../../scenes/shooter/index.ts';

/** In quarters of the arena. The first is the centre, where the scene puts its own player. */
const POSTS = [
  [2, 2],
  [1, 1],
  [3, 3],
  [1, 3],
  [3, 1],
  [2, 1],
  [1, 2],
  [3, 2],
] as const;

/** The length of a leg of the patrol, so that all set off at once, in different directions. */
const HEAD_START_TICKS = 45;

export const postOf = (player: number, size: number): Point => ({
  x: (POSTS[player][0] * size) / 4,
  y: (POSTS[player][1] * size) / 4,
});

/** The `Walk` that a player sends before a tick, if any. */
export const headingOf = (player: number, tick: number) => patrol(tick + player * HEAD_START_TICKS);
