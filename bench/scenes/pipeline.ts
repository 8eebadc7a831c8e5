import type { Scene } from '../contest.ts';
import { onEveryEngine } from '../engines/index.ts';
import { pipelineSystems } from '../loops/pipeline.ts';
import { Drag, Heat, Hull, pipelineRules, Spin, Thrust, Timer, Weight } from '../rules/pipeline.ts';
import { BODY_PARTS } from './bodies.ts';
import { fresh, scattered } from './populations.ts';

const SHAPES = [
  ['pos', 'vel', 'thrust', 'drag', 'spin', 'heat', 'hull', 'timer'],
  ['pos', 'vel', 'thrust', 'drag', 'hull'],
  ['pos', 'vel', 'weight', 'spin'],
  ['pos', 'vel', 'weight', 'timer'],
  ['pos', 'heat', 'hull', 'timer'],
];

const shape = scattered(4, 0, 2 ** 20);
const [thrustX, thrustY] = [5, 6].map((stream) => scattered(stream, -100, 100));
const weight = scattered(7, 50, 150);
const drag = scattered(8, 0.5, 1);
const [angle, rate] = [9, 10].map((stream) => scattered(stream, 0, 360));
const [heat, hull] = [11, 12].map((stream) => scattered(stream, 0, 100));
const repair = scattered(13, 21, 40);
const [left, period] = [14, 15].map((stream) => scattered(stream, 0.1, 2));
const type = 'f32';

export const pipeline: Scene = {
  about: 'Ten small rules over five kinds of entity, which were spawned in a random order.',
  sources: ['bench/rules/pipeline.ts', 'bench/loops/pipeline.ts'],
  sizes: [1000, 100_000, 1_000_000],
  ...onEveryEngine({
    parts: {
      ...BODY_PARTS,
      thrust: { component: Thrust, type, of: (i) => ({ x: thrustX(i), y: thrustY(i) }) },
      weight: { component: Weight, type, of: (i) => ({ value: weight(i) }) },
      drag: { component: Drag, type, of: (i) => ({ value: drag(i) }) },
      spin: { component: Spin, type, of: (i) => ({ angle: angle(i), rate: rate(i) }) },
      heat: { component: Heat, type, of: (i) => ({ value: heat(i) }) },
      hull: { component: Hull, type, of: (i) => ({ value: hull(i), repair: repair(i) }) },
      timer: { component: Timer, type, of: (i) => ({ left: left(i), period: period(i) }) },
    },
    populate: (entities) => fresh(entities, (i) => SHAPES[Math.floor(shape(i)) % SHAPES.length]),
    rules: pipelineRules,
    systems: pipelineSystems,
  }),
};
