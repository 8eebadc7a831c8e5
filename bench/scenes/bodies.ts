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

export interface BitBodies {
  pos: Pair;
  vel: Pair;
  /** Runs the query. Its plain array is quicker to walk than the one that `asBuffer` gives. */
  matches: () => readonly number[];
  result: Contestant['result'];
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
  return {
    pos,
    vel,
    matches: () => query(world, terms) as readonly number[],
    result: () => [pos.x, pos.y, vel.x, vel.y].map((column) => column.subarray(1)),
  };
}
