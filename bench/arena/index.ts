/** A server with hundreds of moving views, against @colyseus/schema's `StateView`. */

import { setTimeout } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import type { Measurement, Scale } from '../measurement.ts';
import { median } from '../standings.ts';
import type { ArenaServer, Load } from './layout.ts';
import { record, replay } from './precept.ts';
import { stateViewArena } from './state-view.ts';

const ENTITIES = 20_000;
/** Whole sends, so that each round has the same work. */
const TICKS_PER_ROUND = 18;
const WARM_UP_ROUNDS = 8;
const ROUNDS = 16;
const CHECKED_TICKS = 30;

const loadOf = (scale: Scale, clients: number, entities = ENTITIES): Load => ({
  entities: scale(entities),
  clients: scale(clients),
  ticks: TICKS_PER_ROUND * (WARM_UP_ROUNDS + ROUNDS),
});

const sum = (values: readonly number[]) => values.reduce((a, b) => a + b);

const precept = async (load: Load) => replay(load, await record(load));

/** For each server and round, the milliseconds of each tick. */
async function timeInTurns(...servers: ArenaServer[]): Promise<number[][][]> {
  const times = servers.map((): number[][] => []);
  for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
    servers.forEach((server, index) => {
      const ticks = Array.from({ length: TICKS_PER_ROUND }, () => {
        const start = performance.now();
        server.tick();
        return performance.now() - start;
      });
      if (round >= 0) times[index].push(ticks);
    });
    // V8's compilers finish meanwhile.
    await setTimeout(5);
  }
  for (const server of servers) server.close();
  return times;
}

async function costRatio(one: ArenaServer, other: ArenaServer): Promise<number> {
  const [ones, others] = await timeInTurns(one, other);
  return median(ones.map((ticks, round) => sum(ticks) / sum(others[round])));
}

async function speedUp(load: Load): Promise<number> {
  const checked = stateViewArena(load, true);
  for (let tick = 0; tick < CHECKED_TICKS; tick++) checked.tick();
  checked.close();
  return costRatio(stateViewArena(load), await precept(load));
}

async function unevenness(load: Load): Promise<number> {
  const ticks = (await timeInTurns(await precept(load)))[0].flat().sort((a, b) => a - b);
  return ticks[Math.floor(ticks.length * 0.9)] / (sum(ticks) / ticks.length);
}

/** In the core and in JavaScript together, with a share of what all views have in common. */
async function kilobytesPerClient(load: Load): Promise<number> {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc') as () => void;
  const recording = await record(load);
  let used = () => NaN;
  let before = NaN;
  const server = await replay(load, recording, (inCore) => {
    used = () => {
      collect();
      collect();
      const { heapUsed, arrayBuffers } = process.memoryUsage();
      return inCore() + heapUsed + arrayBuffers;
    };
    before = used();
  });
  for (let tick = 0; tick < load.ticks; tick++) server.tick();
  const bytes = used() - before;
  server.close();
  return bytes / load.clients / 1000;
}

const againstStateView = (clients: number): Measurement => ({
  unit: 'x',
  bound: 'at least',
  target: 6,
  measure: (scale) => speedUp(loadOf(scale, clients)),
});

export const ARENA: Readonly<Record<string, Measurement>> = {
  '100 clients, against StateView': againstStateView(100),
  '300 clients, against StateView': againstStateView(300),
  '300 clients: the 90th percentile tick over the mean': {
    unit: 'x',
    bound: 'at most',
    target: 1.5,
    measure: (scale) => unevenness(loadOf(scale, 300)),
  },
  '300 clients: the cost in ten times the world': {
    unit: 'x',
    bound: 'at most',
    target: 2,
    measure: async (scale) =>
      costRatio(
        await precept(loadOf(scale, 300, 10 * ENTITIES)),
        await precept(loadOf(scale, 300)),
      ),
  },
  '300 clients: memory for each': {
    unit: ' KB',
    bound: 'at most',
    target: 50,
    measure: (scale) => kilobytesPerClient(loadOf(scale, 300)),
  },
};
