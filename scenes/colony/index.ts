/**
 * A colony game on a map of 256 by 256 tiles. Four teams in two alliances mine ore, haul it to a
 * depot and build walls, while their squads patrol the middle of the cave and fight over it.
 */

import { createWorld, ruleSet, type World } from 'precept-ecr';
import type { SceneOptions } from '../scene.ts';
import { Level, Miner, Soldier, Squad, Stock, Task, Team } from './data.ts';
import { abandon, deliver, finish, hire, work } from './jobs.ts';
import { columnOf, rowOf, SQUAD_SIZE, startingLayout } from './layout.ts';
import { advance, chart, haul, plan, walk } from './movement.ts';
import { command, designate, release, treat } from './orders.ts';
import { aim, look, patrol, revive, wound } from './war.ts';

export const colonyRules = [
  // The costliest rules only read the map and the units' places, so they run side by side.
  ruleSet('thought', [chart, plan, look, aim]),
  ruleSet('outcomes', [abandon, wound, revive]),
  ruleSet('orders', [command, designate, treat, release, patrol, hire]),
  ruleSet('movement', [advance, haul, walk]),
  ruleSet('labour', [work, finish, deliver]),
];

/** The senders whose inputs the teams take. The first two start as allies, as do the last two. */
export const TEAM_NAMES = ['amber', 'jade', 'rose', 'azure'] as const;

/** Fills an empty world with the map, the teams, their units and their first jobs. */
export function populate(world: World, count: number, seed?: number): void {
  const { tiles, loads, marked, depots, jobs, units, workers, squads } = startingLayout(
    count,
    seed,
  );
  world.set(Level, { tiles, loads, marked });

  const teams = depots.map((depot, index) =>
    world.spawn(Team({ name: TEAM_NAMES[index], index, depot }), Stock),
  );
  teams.forEach((team, index) => world.set(team, Team, { allies: [teams[index ^ 1]] }));
  for (const job of jobs) world.spawn(Task({ job: { ...job, team: teams[job.team] } }));

  const ids = units.map(({ team, cell, speed }, number) => {
    const parts = {
      unit: { team: teams[team], number },
      pos: { x: columnOf(cell) + 0.5, y: rowOf(cell) + 0.5 },
      step: { cell, speed },
      route: { goal: cell },
    };
    return world.spawn(number < workers ? Miner(parts) : Soldier(parts));
  });
  squads.forEach((squad, i) => {
    const first = workers + i * SQUAD_SIZE;
    world.spawn(Squad({ ...squad, members: ids.slice(first, first + SQUAD_SIZE) }));
  });
}

export async function createColony(units: number, options: SceneOptions = {}): Promise<World> {
  const world = await createWorld({ ...options, rules: colonyRules });
  populate(world, units, options.seed);
  return world;
}
