/** The colony, and each of its two searches alone, against the same algorithms on typed arrays. */

import { component, createWorld, list, read, rule, u16, write } from 'precept-ecr';
import { Flow, Fog, Health, Level, MAP, Stock, TUNING, Unit } from '../../scenes/colony/data.ts';
import { distancesTo, findPath, PATHFINDING } from '../../scenes/colony/grid.ts';
import { createColony } from '../../scenes/colony/index.ts';
import { startingLayout } from '../../scenes/colony/layout.ts';
import { Position } from '../../scenes/motion.ts';
import { DT } from '../../scenes/scene.ts';
import { checkThreads, inModes, type Contestant, type Mode, type Scene } from '../contest.ts';
import { BY_HAND } from '../contestant-names.ts';
import { colonyByHand } from './colony-by-hand.ts';
import * as byHand from './search-by-hand.ts';

const UNITS = 2000;

async function colonyInRules(units: number, mode: Mode): Promise<Contestant> {
  const world = await createColony(units, mode);
  checkThreads(world, mode);
  return {
    tick: () => world.tick(DT),
    result() {
      const { ore, stone } = world.query(Stock).columns(Stock);
      const inOrder = world.query(Unit, Position).sortedBy(Unit, 'number');
      return [
        ...Object.values(inOrder.columns(Position)),
        world.query(Health).columns(Health).value,
        [...ore, ...stone],
        world.getRange(Level, 'tiles') ?? [],
        world.getRange(Level, 'loads') ?? [],
        world.getRange(Fog, 'seenAt') ?? [],
      ];
    },
  };
}

/** A median of single ticks would leave out the ticks that make the flow field. */
const bySweeps = (game: Contestant): Contestant => ({
  ...game,
  tick() {
    for (let tick = 0; tick < TUNING.SWEEP_TICKS; tick++) game.tick();
  },
});

/** Each starts where a unit does, and ends where another does. */
function trips(count: number) {
  const { tiles, units } = startingLayout(UNITS);
  const cellOf = (unit: number) => units[unit % UNITS].cell;
  const from = Uint16Array.from({ length: count }, (_, i) => cellOf(i));
  return { tiles, from, goal: from.map((_, i) => cellOf(7 * i + 501)) };
}

function fillByHand(count: number): Contestant {
  const { tiles, from } = trips(count);
  const distances = new Uint16Array(MAP.CELLS);
  return {
    tick() {
      for (const source of from) byHand.floodFill(tiles, [source], distances);
    },
    result: () => [distances],
  };
}

const Trip = component('Trip', { from: u16, goal: u16, steps: list(u16) });

const fill = rule('fill', {
  query: { trip: read(Trip), level: read(Level), flow: write(Flow) },
  uses: { MAP, distancesTo },
  body: ({ trip, level }, { MAP, distancesTo }) => ({
    flow: { distance: distancesTo(level.tiles, [trip.from], MAP) },
  }),
});

const search = rule('search', {
  query: { trip: write(Trip), level: read(Level) },
  uses: { PATHFINDING, findPath },
  body: ({ trip, level }, { PATHFINDING, findPath }) => ({
    trip: { steps: findPath(level.tiles, trip.from, trip.goal, PATHFINDING) ?? [] },
  }),
});

async function worldOfTrips(only: typeof fill | typeof search, count: number, mode: Mode) {
  const { tiles, from, goal } = trips(count);
  const world = await createWorld({ ...mode, rules: [only] });
  checkThreads(world, mode);
  world.set(Level, { tiles });
  world.spawnMany(count, Trip({ from, goal }));
  return world;
}

async function fillByRule(count: number, mode: Mode): Promise<Contestant> {
  const world = await worldOfTrips(fill, count, mode);
  return { tick: () => world.tick(DT), result: () => [world.getRange(Flow, 'distance') ?? []] };
}

function searchByHand(count: number): Contestant {
  const { tiles, from, goal } = trips(count);
  const paths: number[][] = [];
  return {
    tick() {
      for (let i = 0; i < count; i++) paths[i] = byHand.findPath(tiles, from[i], goal[i]) ?? [];
    },
    result: () => [paths.flat()],
  };
}

async function searchByRule(count: number, mode: Mode): Promise<Contestant> {
  const world = await worldOfTrips(search, count, mode);
  return {
    tick: () => world.tick(DT),
    result: () => [world.query(Trip).columns(Trip).steps.flat()],
  };
}

const MODES = ['exact', 'exact, 2 threads'];
const SEARCHES = ['scenes/colony/grid.ts', 'bench/scenes/search-by-hand.ts'];

export const colony: Readonly<Record<string, Scene>> = {
  colony: {
    about: `A whole game of 19 rules on a map of 256 by 256 tiles, for ${TUNING.SWEEP_TICKS} ticks. The entities counted are its units. The rival is the same game written by hand, with no ECS to pay for.`,
    sources: [
      'scenes/colony/movement.ts',
      'scenes/colony/jobs.ts',
      'scenes/colony/war.ts',
      'bench/scenes/colony-by-hand.ts',
    ],
    sizes: [UNITS],
    fixed: true,
    workPerRound: 12 * UNITS,
    contestants: {
      [BY_HAND]: (units) => bySweeps(colonyByHand(units)),
      ...inModes(MODES, async (units, mode) => bySweeps(await colonyInRules(units, mode))),
    },
  },
  'flood-fill': {
    about: "Each entity finds the distance to every tile of the colony's map.",
    sources: SEARCHES,
    sizes: [4],
    fixed: true,
    contestants: { [BY_HAND]: fillByHand, ...inModes(['exact'], fillByRule) },
  },
  'a-star': {
    about: "Each entity finds a shortest path across the colony's map, with A* on a binary heap.",
    sources: SEARCHES,
    sizes: [16],
    fixed: true,
    contestants: { [BY_HAND]: searchByHand, ...inModes(['exact'], searchByRule) },
  },
};
