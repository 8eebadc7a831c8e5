/** One call from JavaScript for each entity. Becsy takes no part: it is used from inside systems. */

import type { Contestant, Scene } from '../contest.ts';
import { LIBRARIES } from '../engines/index.ts';
import * as precept from '../engines/precept.ts';
import type { Calls } from '../engines/workload.ts';
import { inRuns } from '../runs.ts';

function callLoops<Handle>(calls: Calls<Handle>, count: number) {
  const entities: Handle[] = [];
  const sums = new Float64Array(count);
  let turn = 0;
  // The coordinates are small multiples of a half, which every engine stores exactly.
  const spawn = (first: number, last: number) => {
    for (let i = first; i < last; i++) entities[i] = calls.spawn((i & 1023) + 0.5, 0.5);
  };
  const get = (first: number, last: number) => {
    for (let i = first; i < last; i++) sums[i] = calls.get(entities[i]);
  };
  const set = (first: number, last: number) => {
    const y = turn + 0.5;
    for (let i = first; i < last; i++) calls.set(entities[i], (i & 511) + y, y);
  };
  const destroy = (first: number, last: number) => {
    for (let i = first; i < last; i++) calls.destroy(entities[i]);
  };
  return {
    spawn: () => inRuns(count, spawn),
    get: () => inRuns(count, get),
    set() {
      turn = (turn + 1) & 1023;
      inRuns(count, set);
    },
    destroy: () => inRuns(count, destroy),
    result() {
      const alive = calls.count();
      if (alive > 0) inRuns(count, get);
      return [[alive], sums];
    },
  };
}

type Call = 'spawn' | 'get' | 'set' | 'destroy';

function contestant(call: Call, calls: Calls<unknown>, count: number): Contestant {
  const all = callLoops(calls, count);
  if (call !== 'destroy') all.spawn();
  const prepare = { spawn: all.destroy, destroy: all.spawn, get: undefined, set: undefined }[call];
  return { prepare, tick: all[call], result: all.result };
}

function callScene(call: Call, about: string): Scene {
  const peers = (['Koota', 'bitECS', 'piecs', 'Miniplex'] as const).map((name) => [
    name,
    async (count: number) => contestant(call, (await LIBRARIES[name]()).calls(count), count),
  ]);
  return {
    about,
    sources: ['bench/engines/precept.ts', 'bench/engines/koota.ts'],
    sizes: [10_000],
    contestants: {
      ...Object.fromEntries(peers),
      exact: async (count) => contestant(call, await precept.calls(), count),
    },
  };
}

const UNCHECKED = 'In bitECS, piecs and Miniplex that is a bare access, with no call or check.';

export const calls = {
  spawn: callScene('spawn', 'JavaScript spawns entities with a position, one call for each.'),
  get: callScene('get', `JavaScript reads the position of each entity. ${UNCHECKED}`),
  set: callScene('set', `JavaScript writes the position of each entity. ${UNCHECKED}`),
  destroy: callScene('destroy', 'JavaScript destroys entities, one call for each.'),
};
