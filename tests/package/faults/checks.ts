/** What must hold after any fault. */

import { createWorld, type World, type WorldOptions } from 'precept-ecr';
import { expect, onTestFinished } from 'vitest';
import { populate, rules } from './game.ts';

export { refusal } from '../../js/world/fixtures.ts';

export const THREADS = [1, 2];

/** A world that has all its threads, and is disposed of when the test ends. */
export async function testWorld(options: WorldOptions & { threads: number }): Promise<World> {
  const world = await createWorld(options);
  onTestFinished(() => world.dispose());
  expect(world.info).toEqual({ threads: options.threads });
  return world;
}

/** Checks that the world ticks, and that a save and a checkpoint both give back an exact state. */
export function expectUsable(world: World): void {
  const [hash, save, checkpoint] = [world.hash(), world.save(), world.checkpoint()];
  const tickedHash = () => (world.tick(1), world.hash());
  const ticked = tickedHash();
  expect(ticked).not.toBe(hash);
  world.load(save);
  expect([world.hash(), tickedHash()]).toEqual([hash, ticked]);
  world.restore(checkpoint);
  expect([world.hash(), tickedHash()]).toEqual([hash, ticked]);
  checkpoint.release();
}

const BYSTANDER_TICKS = 4;

async function playedHash(threads: number, midway: () => unknown): Promise<string> {
  const world = await testWorld({ rules, threads });
  populate(world, 1000);
  for (let tick = 0; tick < BYSTANDER_TICKS; tick++) {
    if (tick === BYSTANDER_TICKS / 2) await midway();
    world.tick(1);
  }
  return world.hash();
}

let undisturbed: string | undefined;

/** Runs `faults` in the middle of another world's game, on the same core, which must not show. */
export async function withBystander(threads: number, faults: () => unknown): Promise<void> {
  undisturbed ??= await playedHash(1, () => undefined);
  expect(await playedHash(threads, faults), "the bystander's hash").toBe(undisturbed);
}
