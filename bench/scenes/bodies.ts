/** Entities with a position and a velocity, for each engine. */

import { addComponent, addEntity, createWorld as createBitWorld, query } from 'bitecs';
import { createWorld, type Rule, type World } from 'precept-ecr';
import { Position, Velocity } from '../../scenes/motion.ts';
import { DT } from '../../scenes/scene.ts';
import {
  checkThreads,
  type Contestant,
  inModes,
  type Mode,
  MODES,
  type Scene,
} from '../contest.ts';

/** The side of the square in which bodies start. */
export const SIZE = 1000;

interface Pair {
  x: Float32Array;
  y: Float32Array;
}

function startingState(entities: number): { pos: Pair; vel: Pair } {
  let state = 1;
  const column = (low: number, high: number): Float32Array =>
    Float32Array.from({ length: entities }, () => {
      state = (state * 48271) % 0x7fffffff;
      return low + ((high - low) * state) / 0x7fffffff;
    });
  return {
    pos: { x: column(0, SIZE), y: column(0, SIZE) },
    vel: { x: column(-200, 200), y: column(-200, 200) },
  };
}

/** Ticks a world, and gives the positions and velocities in it. */
export function bodiesOf(world: World, mode: Mode): Contestant {
  checkThreads(world, mode);
  const bodies = world.query(Position, Velocity);
  return {
    tick: () => world.tick(DT),
    result: () => [Position, Velocity].flatMap((part) => Object.values(bodies.columns(part))),
  };
}

async function preceptBodies(rule: Rule, entities: number, mode: Mode): Promise<Contestant> {
  const world = await createWorld({ rules: [rule], ...mode });
  const { pos, vel } = startingState(entities);
  world.spawnMany(entities, Position(pos), Velocity(vel));
  return bodiesOf(world, mode);
}

/** One rule in every mode, against the same as a bitECS system. */
export function againstBitecs(rule: Rule, bitECS: (entities: number) => Contestant): Scene {
  const precept = inModes(Object.keys(MODES), (size, mode) => preceptBodies(rule, size, mode));
  return {
    sizes: [100_000, 1_000_000],
    workPerRound: 20_000_000,
    contestants: { bitECS, ...precept },
  };
}

/** A bitECS system. A query's plain array is quicker to walk than the one that `asBuffer` gives. */
type System = (ids: readonly number[], dt: number) => void;

export interface BitBodies {
  pos: Pair;
  vel: Pair;
  contestant: (system: System) => Contestant;
}

/**
 * If a function's first call is a long loop, V8 may leave it in code that is three times slower. So
 * a system is first called many times for the unused id 0, with values that take every branch.
 */
function warmUp(system: System, columns: readonly Float32Array[]): void {
  for (let call = 0; call < 20_000; call++) {
    for (const column of columns) column[0] = [0.5, -2 * SIZE, 2 * SIZE][call % 3];
    system([0, 0, 0, 0], DT);
  }
}

export function bitecsBodies(entities: number): BitBodies {
  const world = createBitWorld();
  const start = startingState(entities);
  // bitECS numbers entities from 1.
  const byId = (values: Float32Array): Float32Array => {
    const column = new Float32Array(entities + 1);
    column.set(values, 1);
    return column;
  };
  const pos = { x: byId(start.pos.x), y: byId(start.pos.y) };
  const vel = { x: byId(start.vel.x), y: byId(start.vel.y) };
  for (let i = 0; i < entities; i++) {
    const id = addEntity(world);
    addComponent(world, id, pos);
    addComponent(world, id, vel);
  }
  const terms = [pos, vel];
  const columns = [pos.x, pos.y, vel.x, vel.y];
  return {
    pos,
    vel,
    contestant(system) {
      warmUp(system, columns);
      return {
        tick: () => system(query(world, terms) as readonly number[], DT),
        result: () => columns.map((column) => column.subarray(1)),
      };
    },
  };
}
