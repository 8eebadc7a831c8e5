/** Makes and reads the page's saves in Node. */

import { Position, type Point } from '../../../scenes/motion.ts';
import { createPong } from '../../../scenes/pong.ts';
import { Monster } from '../../../scenes/shooter/data.ts';
import { Game } from '../../../web-demo/shooter/game.ts';
import { Run } from '../../../web-demo/shooter/rules.ts';

const game = await Game.create(500, 1);
const { world } = game;
const hero = game.hero as number;

export const ofPong = (await createPong()).save();

const pos = world.get(hero, Position) as Point;
const unstoppable = {
  pos: { ...pos, x: pos.x + 12 },
  enemy: { speed: 10 },
  health: { value: 1e6 },
};
world.spawnMany(50, Monster(unstoppable));
world.set(Run, { phase: 'playing' });
/** A run that ends within about a second. */
export const doomed = world.save();

export function heroIn(save: Uint8Array) {
  game.load(save);
  return { ...(world.get(game.hero as number, Position) as Point), ...game.run };
}
