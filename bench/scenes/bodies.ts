/** Move and particles: one rule over entities with a position and a velocity, in four layouts. */

import type { Rule } from 'precept-ecr';
import { move, Position, Velocity } from '../../scenes/motion.ts';
import type { Scene } from '../contest.ts';
import { onEveryEngine } from '../engines/index.ts';
import type { System, Workload } from '../engines/workload.ts';
import { moveSystem } from '../loops/move.ts';
import { particlesSystem } from '../loops/particles.ts';
import { particles, SIZE } from '../rules/particles.ts';
import { churned, fresh, gaining, scattered } from './populations.ts';

const [x, y] = [0, 1].map((stream) => scattered(stream, 0, SIZE));
const [vx, vy] = [2, 3].map((stream) => scattered(stream, -200, 200));

export const BODY_PARTS: Workload['parts'] = {
  pos: { component: Position, type: 'f32', of: (index) => ({ x: x(index), y: y(index) }) },
  vel: { component: Velocity, type: 'f32', of: (index) => ({ x: vx(index), y: vy(index) }) },
};

const BODY = ['pos', 'vel'];

const LAYOUTS: Record<string, { about: string; populate: Workload['populate'] }> = {
  '': {
    about: 'The entities are freshly spawned.',
    populate: (entities) => fresh(entities, () => BODY),
  },
  '-churned': {
    about: 'Beforehand, most entities were destroyed and replaced at random, which left gaps.',
    populate: (entities) => churned(entities, BODY),
  },
  '-half': {
    about: 'Only a random half of the entities were given a velocity, after they were spawned.',
    populate: (entities) => gaining(entities, ['pos'], 'vel', 0.5),
  },
  '-sparse': {
    about: 'Only a random 1% of the entities were given a velocity, after they were spawned.',
    populate: (entities) => gaining(entities, ['pos'], 'vel', 0.01),
  },
};

interface Work extends Pick<Scene, 'about' | 'sources' | 'workPerRound'> {
  readonly rule: Rule;
  readonly system: System;
  /** By layout, where they are not just 100,000. */
  readonly sizes: Record<string, number[]>;
}

function inEveryLayout({ rule, system, about, sizes, ...rest }: Work): Record<string, Scene> {
  const scenes = Object.entries(LAYOUTS).map(([suffix, { populate, about: layout }]) => [
    rule.name + suffix,
    {
      about: `${about} ${layout}`,
      ...rest,
      sizes: sizes[suffix] ?? [100_000],
      ...onEveryEngine({ parts: BODY_PARTS, populate, rules: [rule], systems: [system] }),
    },
  ]);
  return Object.fromEntries(scenes);
}

export const bodies = {
  ...inEveryLayout({
    rule: move,
    system: moveSystem,
    about: 'One rule adds velocity to position.',
    sources: ['scenes/motion.ts', 'bench/loops/move.ts'],
    sizes: { '': [1000, 10_000, 100_000, 1_000_000], '-churned': [100_000, 1_000_000] },
  }),
  ...inEveryLayout({
    rule: particles,
    system: particlesSystem,
    about: 'One rule applies gravity and a speed limit, moves, and bounces off four walls.',
    sources: ['bench/rules/particles.ts', 'bench/loops/particles.ts'],
    sizes: { '': [1000, 100_000, 1_000_000] },
    // How many are at the speed limit changes as they fall, and with it every engine's cost.
    workPerRound: 5_000_000,
  }),
};
