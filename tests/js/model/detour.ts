import type { Checkpoint, World } from 'precept-ecr';
import { expect } from 'vitest';
import type { Dice } from './dice.ts';
import { Host } from './host.ts';
import type { Scenario } from './player.ts';
import { Look } from './schema.ts';

const looksOf = (world: World) =>
  new Map([...world.query(Look)].map((id) => [id, world.get(id, Look)]));

const looksAt = new WeakMap<Checkpoint, ReturnType<typeof looksOf>>();

/** Makes one that a detour can restore. */
export function checkpoint(world: World): Checkpoint {
  const made = world.checkpoint();
  looksAt.set(made, looksOf(world));
  return made;
}

/** Those whom it brings back must look as they did then, and the rest as they do now. */
function restore(world: World, target: Checkpoint): void {
  const wanted = looksOf(world);
  const stop = world.query().subscribe({
    exit: (id) => wanted.delete(id),
    enter(id) {
      const look = looksAt.get(target)?.get(id);
      if (look) wanted.set(id, look);
    },
  });
  world.restore(target);
  stop();
  expect(looksOf(world)).toEqual(wanted);
}

/** Wanders through the past and through futures that never happen, and comes back. */
export function detour(world: World, dice: Dice, scenario: Scenario, past: Checkpoint[]): void {
  const hash = world.hash();
  const comeBack = dice.either<() => void>(
    () => restore.bind(undefined, world, past[past.push(checkpoint(world)) - 1]),
    () => restore.bind(undefined, world, past[past.push(checkpoint(world)) - 1]),
    () => world.load.bind(world, world.save(), undefined),
    () => world.load.bind(world, JSON.stringify(world), undefined),
  );
  for (let steps = dice.below(4); steps > 0; steps--) {
    if (past.length > 0 && dice.percent(30)) restore(world, dice.pick(past));
    const host = new Host(world, dice, scenario.population);
    for (let calls = dice.below(8); calls > 0; calls--) host.act();
    if (world.query().count < 20_000 && dice.percent(60) && steps < 3) world.tick(0.5);
    if (dice.percent(25)) past.push(checkpoint(world));
  }
  comeBack();
  expect(world.hash()).toBe(hash);
  if (past.length > 4) past.splice(dice.below(past.length), 1)[0].release();
}
