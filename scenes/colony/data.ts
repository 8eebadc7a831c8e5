import { archetype, bool, buffer, component, entity, event, f32, i16, list } from 'precept-ecr';
import { oneOf, resource, string, u16, u32, u8 } from 'precept-ecr';
import { Position } from '../motion.ts';

/** A cell is a tile's number, `y * SIDE + x`. The map's rim is bedrock, so no step leaves it. */
export const MAP = {
  SIDE: 256,
  CELLS: 256 * 256,
  FLOOR: 0,
  ROCK: 1,
  ORE: 2,
  WALL: 3,
  BEDROCK: 4,
  /** The distance of a tile from which no depot can be reached. */
  CUT_OFF: 65_535,
} as const;

export const TEAMS = 4;

export const TUNING = {
  /** To mine one load, or to build one wall. */
  WORK_SECONDS: 1,
  /** The loads that a worker carries. */
  CAPACITY: 3,
  /** Each unit looks around once in so many ticks, and the flow field is made again as often. */
  SWEEP_TICKS: 15,
  /** A squad moves on to its next post once in so many ticks. */
  PATROL_TICKS: 1800,
  /** How long a unit that was given an order takes no job and no squad's order. */
  HOLD_SECONDS: 30,
  /** The units of one order whose ways are searched in each tick. A search may take a millisecond. */
  SEARCHES_PER_TICK: 3,
  RANGE: 7,
  DAMAGE: 4,
  HEALTH: 100,
  /** A job's rank, if a player asked for it. Others are below 1,024. */
  URGENT: 2000,
} as const;

/** `loads` is what is left to mine of a tile, and `marked` is 1 where it has a job. */
export const Level = resource('Level', {
  tiles: buffer(u8, MAP.CELLS),
  loads: buffer(u8, MAP.CELLS),
  marked: buffer(u8, MAP.CELLS),
});
/** The steps from each tile to the nearest depot. */
export const Flow = resource('Flow', { distance: buffer(u16(MAP.CUT_OFF), MAP.CELLS) });
/** The tick at which a team last saw a tile, at `team * CELLS + cell`, or 0. */
export const Fog = resource('Fog', { seenAt: buffer(u32, TEAMS * MAP.CELLS) });

/** `name` is the sender whose orders it takes. */
export const Team = component('Team', {
  name: string,
  index: u8,
  depot: u16,
  allies: list(entity),
});
export const Stock = component('Stock', { stone: u32, ore: u32 });

/** `number` counts the units from 0, and decides ties and the tick on which one looks around. */
export const Unit = component('Unit', { team: entity, number: u16 });
/** The tile that a unit is on or walking to. The speed is in tiles a second. */
export const Step = component('Step', { cell: u16, arrived: bool(true), speed: f32 });
/**
 * The way to `goal`, or with `beside` to a tile next to it. `next` is an index of `steps`. Until it is
 * planned, `wait` counts the ticks before its turn.
 */
export const Route = component('Route', {
  goal: u16,
  beside: bool,
  planned: bool(true),
  steps: list(u16),
  next: u16,
  wait: u16,
});
export const Held = component('Held', { seconds: f32 });

export const Worker = component('Worker', { job: entity, seconds: f32 });
/** Each item is the kind of tile that it was mined from. */
export const Inventory = component('Inventory', { items: list(u8) });
export const Hauling = component('Hauling');

export const JOB_KINDS = ['mine', 'build'] as const;
export const Job = component('Job', {
  kind: oneOf(...JOB_KINDS),
  cell: u16,
  /** `rank * CELLS + cell`, so no two are equal. */
  priority: u32,
  team: entity,
  worker: entity,
});

export const Health = component('Health', { value: i16(TUNING.HEALTH) });
/** It moves on whenever the tick, modulo `PATROL_TICKS`, is `due`. */
export const Squad = component('Squad', {
  members: list(entity),
  posts: list(u16),
  post: u8,
  due: u16,
});

/** Sends the sender's units to a tile. */
export const Order = event('Order', { units: list(entity), cell: u16 }, { input: true });
/** Asks the sender's workers to mine a tile that can be reached, or to build a wall on floor. */
export const Designate = event(
  'Designate',
  { kind: oneOf(...JOB_KINDS), cell: u16 },
  { input: true },
);
/** Makes or ends an alliance between the sender's team and another. */
export const Treaty = event('Treaty', { team: entity, allied: bool }, { input: true });

/** A unit found no way to its goal. */
export const Lost = event('Lost', { unit: entity });
export const Shot = event('Shot', { from: entity, target: entity });

const Walker = archetype('Walker', { unit: Unit, pos: Position, step: Step, route: Route });
export const Miner = archetype('Miner', Walker, { worker: Worker, inventory: Inventory });
export const Soldier = archetype('Soldier', Walker, { health: Health });
export const Task = archetype('Task', { job: Job });
