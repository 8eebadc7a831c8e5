/** Units on a map of 256 by 256 tiles, against the same algorithms on typed arrays. */

import {
  buffer,
  component,
  createWorld,
  f32,
  list,
  read,
  resource,
  rule,
  Time,
  u16,
  u8,
  write,
} from 'precept-ecr';
import { Position } from '../../scenes/motion.ts';
import { DT } from '../../scenes/scene.ts';
import { seededNumbers } from '../../scenes/seeded-numbers.ts';
import { inModes, type Contestant, type Mode, type Scene } from '../contest.ts';
import { BY_HAND } from '../contestant-names.ts';
import { inRuns } from '../runs.ts';

const SIDE = 256;
const CELLS = SIDE * SIDE;
/** A unit sees a square of this side. */
const SIGHT = 10;
const PATH_STEPS = 24;

const Flow = resource('Flow', { x: buffer(f32, CELLS), y: buffer(f32, CELLS) });
const Fog = resource('Fog', { lastSeen: buffer(u8, CELLS) });
const Route = component('Route', { steps: list(u16) });

function scatter(units: number) {
  const random = seededNumbers(1);
  const places = () => Float32Array.from({ length: units }, () => random() * (SIDE - SIGHT));
  return { x: places(), y: places() };
}

function flowField() {
  const random = seededNumbers(2);
  const speeds = () => Float32Array.from({ length: CELLS }, () => random() * 8 - 2);
  return { x: speeds(), y: speeds() };
}

function driftByHand(units: number): Contestant {
  const { x, y } = scatter(units);
  const { x: flowX, y: flowY } = flowField();
  const drift = (first: number, last: number) => {
    for (let i = first; i < last; i++) {
      const cell = (y[i] & 255) * 256 + (x[i] & 255);
      x[i] += flowX[cell] * DT;
      y[i] += flowY[cell] * DT;
    }
  };
  return { tick: () => inRuns(units, drift), result: () => [x, y] };
}

async function driftByRule(units: number, mode: Mode): Promise<Contestant> {
  const drift = rule('drift', {
    query: { pos: write(Position), flow: read(Flow), time: read(Time) },
    body: ({ pos, flow, time }) => {
      const cell = (pos.y & 255) * 256 + (pos.x & 255);
      return { pos: { x: pos.x + flow.x[cell] * time.dt, y: pos.y + flow.y[cell] * time.dt } };
    },
  });
  const world = await createWorld({ ...mode, rules: [drift] });
  world.set(Flow, flowField());
  world.spawnMany(units, Position(scatter(units)));
  return {
    tick: () => world.tick(DT),
    result: () => Object.values(world.query(Position).columns(Position)),
  };
}

function revealByHand(units: number): Contestant {
  const { x, y } = scatter(units);
  const lastSeen = new Uint8Array(CELLS);
  let ticks = 0;
  const reveal = (first: number, last: number) => {
    const tick = ticks;
    for (let i = first; i < last; i++) {
      const corner = (y[i] | 0) * 256 + (x[i] | 0);
      for (let dy = 0; dy < SIGHT; dy++) {
        for (let dx = 0; dx < SIGHT; dx++) lastSeen[corner + dy * 256 + dx] = tick;
      }
    }
  };
  return {
    tick() {
      ticks++;
      inRuns(units, reveal);
    },
    result: () => [lastSeen],
  };
}

async function revealByRule(units: number, mode: Mode): Promise<Contestant> {
  const reveal = rule('reveal', {
    query: { pos: read(Position), fog: write(Fog), time: read(Time) },
    uses: { SIGHT },
    body: ({ pos, time }, { SIGHT }) => {
      const corner = (pos.y | 0) * 256 + (pos.x | 0);
      const lastSeen: Record<number, number> = {};
      for (let dy = 0; dy < SIGHT; dy++) {
        for (let dx = 0; dx < SIGHT; dx++) lastSeen[corner + dy * 256 + dx] = time.tick;
      }
      return { fog: { lastSeen } };
    },
  });
  const world = await createWorld({ ...mode, rules: [reveal] });
  world.spawnMany(units, Position(scatter(units)));
  return { tick: () => world.tick(DT), result: () => [world.getRange(Fog, 'lastSeen') ?? []] };
}

function startingPaths(units: number): number[][] {
  const random = seededNumbers(3);
  const path = () => Array.from({ length: PATH_STEPS }, () => Math.floor(random() * CELLS));
  return Array.from({ length: units }, path);
}

function replanByHand(units: number): Contestant {
  const paths = startingPaths(units);
  const replan = (first: number, last: number) => {
    for (let i = first; i < last; i++) paths[i] = paths[i].map((cell) => (cell + 257) & 0xffff);
  };
  return { tick: () => inRuns(units, replan), result: () => [paths.flat()] };
}

async function replanByRule(units: number, mode: Mode): Promise<Contestant> {
  const replan = rule('replan', {
    query: { route: write(Route) },
    body: ({ route }) => ({ route: { steps: route.steps.map((cell) => (cell + 257) & 0xffff) } }),
  });
  const world = await createWorld({ ...mode, rules: [replan] });
  world.spawnMany(units, Route({ steps: startingPaths(units) }));
  return {
    tick: () => world.tick(DT),
    result: () => [world.query(Route).columns(Route).steps.flat()],
  };
}

const common = { sources: ['bench/scenes/tiles.ts'], sizes: [2000], fixed: true };

export const tiles: Readonly<Record<string, Scene>> = {
  'flow-field': {
    ...common,
    about: 'Each unit moves as the flow field says at its tile.',
    contestants: { [BY_HAND]: driftByHand, ...inModes(['exact'], driftByRule) },
  },
  fog: {
    ...common,
    about: 'Each unit writes the tick into the 100 tiles that it sees.',
    contestants: { [BY_HAND]: revealByHand, ...inModes(['exact'], revealByRule) },
  },
  paths: {
    ...common,
    about: 'Each unit replaces its list of 24 tiles with another.',
    contestants: {
      [BY_HAND]: replanByHand,
      ...inModes(['exact', 'exact, 2 threads'], replanByRule),
    },
  },
};
