/** Takes one measurement in a fresh process, and prints it. */

import assert from 'node:assert/strict';
import { getHeapStatistics } from 'node:v8';
import { createWorld } from 'precept-ecr';
import { boidRules } from '../../scenes/boids.ts';
import { move, Position, Velocity } from '../../scenes/motion.ts';
import { DT } from '../../scenes/scene.ts';
import { shooterRules } from '../../scenes/shooter/index.ts';
import { particles } from '../rules/particles.ts';
import { pipelineRules } from '../rules/pipeline.ts';
import { addRemoveRules, cycleRules, double, LETTERS, simpleRules } from '../rules/public-cases.ts';
import { inRuns } from '../runs.ts';
import { SCENES } from '../scenes/index.ts';
import { median } from '../standings.ts';
import { CLIFFS } from './cliffs.ts';
import type { Group } from './figures.ts';

async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The suite's own rules, with enough of the smallest to make 50. The core is loaded beforehand. */
async function compile(): Promise<number> {
  const structural = [...cycleRules, ...addRemoveRules];
  const small = [...pipelineRules.filter((rule) => rule !== move), ...simpleRules, ...structural];
  const filling = LETTERS.slice(0, 15).map(double);
  const rules = [...shooterRules, ...boidRules, particles, ...small, ...filling];
  await createWorld();
  const start = performance.now();
  const world = await createWorld({ rules });
  const spent = performance.now() - start;
  assert.equal(world.stats().rules.length, 50);
  return spent;
}

async function spawnInBitecs(): Promise<number> {
  const bitecs = await import('bitecs');
  const count = 100_000;
  const pair = () => ({ x: new Float32Array(count + 1), y: new Float32Array(count + 1) });
  const [world, pos, vel] = [bitecs.createWorld(), pair(), pair()];
  const spawn = (first: number, last: number) => {
    for (let i = first; i < last; i++) {
      const id = bitecs.addEntity(world);
      bitecs.addComponent(world, id, pos);
      bitecs.addComponent(world, id, vel);
      pos.x[id] = pos.y[id] = vel.x[id] = vel.y[id] = i;
    }
  };
  return timed(() => inRuns(count, spawn));
}

async function bytesPerEntity(): Promise<number> {
  const count = 1_000_000;
  const world = await createWorld({ rules: [move] });
  world.spawnMany(count, Position, Velocity({ x: 1 }));
  world.tick(DT);
  return (world.stats().bytes ?? NaN) / count;
}

/** The growth of the JS heap in a tick. A window with a collection in it shrinks, and is left out. */
async function allocation(scene: string, name: string): Promise<number> {
  const { tick } = await SCENES[scene].contestants[name](200);
  const growthOver = (ticks: number) => {
    const before = getHeapStatistics().used_heap_size;
    for (let done = 0; done < ticks; done++) tick();
    return getHeapStatistics().used_heap_size - before;
  };
  const typical = (ticks: number) =>
    median(Array.from({ length: 15 }, () => growthOver(ticks)).filter((bytes) => bytes >= 0));
  const ticks = 1000;
  typical(ticks);
  // Reading the heap's size allocates too.
  return Math.max(typical(ticks) - typical(0), 0) / ticks;
}

const PROBES = {
  load: () => timed(createWorld),
  compile,
  spawnInBitecs,
  bytesPerEntity,
  allocation,
  cliff: (name: string) => CLIFFS[name].ratio((count) => count),
  figure: async (group: string, name: string) =>
    (await import('./figures.ts')).FIGURES[group as Group][name].measure((count) => count),
};
export type Probe = keyof typeof PROBES;

const [probe, scene, name] = process.argv.slice(2);
console.log(await PROBES[probe as Probe](scene, name));
