/** Entities with a position and a velocity, for each engine. */

import { addComponent, addEntity, createWorld as createBitWorld, query } from 'bitecs';
import { component, createWorld, f32, type Rule } from 'precept-ecr';
import { type Contestant, DT, type Mode } from '../contest.ts';

export const Position = component('Position', { x: f32, y: f32 });
export const Velocity = component('Velocity', { x: f32, y: f32 });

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

export async function preceptBodies(rule: Rule, entities: number, mode: Mode): Promise<Contestant> {
  const world = await createWorld({ rules: [rule], ...mode });
  if (world.info.threads !== mode.threads) throw new Error(world.info.reason);
  const { pos, vel } = startingState(entities);
  world.spawnMany(entities, Position(pos), Velocity(vel));
  const bodies = world.query(Position, Velocity);
  return {
    tick: () => world.tick(DT),
    result: () => [Position, Velocity].flatMap((part) => Object.values(bodies.columns(part))),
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
