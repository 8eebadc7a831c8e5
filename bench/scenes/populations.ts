/** Starting values and histories, the same on every engine. */

import { seededNumbers } from '../../scenes/seeded-numbers.ts';
import type { Population, Step } from '../engines/workload.ts';

/** Gives each entity a value in a range. Different streams, from 0 to 31, are independent. */
export function scattered(stream: number, low: number, high: number): (index: number) => number {
  return (index) => Math.fround(low + (high - low) * seededNumbers(index * 32 + stream)());
}

const upTo = (count: number) => new Uint32Array(count).map((_, index) => index);

/** That many of the indices below `count`, in a random order. */
function draw(count: number, wanted: number, random: () => number): Uint32Array {
  const indices = upTo(count);
  for (let place = 0; place < wanted; place++) {
    const other = place + Math.floor(random() * (count - place));
    [indices[place], indices[other]] = [indices[other], indices[place]];
  }
  return indices.subarray(0, wanted);
}

export function fresh(count: number, shapeOf: Population['shapeOf']): Population {
  return { count, shapeOf, history: [{ spawn: upTo(count) }] };
}

const WAVES = 3;
const SURPLUS = 0.1;

/**
 * What long play leaves: lists in no order, and gaps. A tenth too many are spawned. In each wave a
 * random half are destroyed and replaced. Then the surplus is destroyed, at random.
 */
export function churned(entities: number, shape: readonly string[]): Population {
  const random = seededNumbers(1);
  const count = entities + Math.floor(entities * SURPLUS);
  const history: Step[] = [{ spawn: upTo(count) }];
  for (let wave = 0; wave < WAVES; wave++) {
    const destroy = draw(count, count >> 1, random);
    history.push({ destroy }, { spawn: destroy.toSorted() });
  }
  history.push({ destroy: draw(count, count - entities, random) });
  return { count, shapeOf: () => shape, history };
}

/** All are spawned alike, and then a random share of them gain one more part. */
export function gaining(count: number, shape: string[], part: string, share: number): Population {
  const add = draw(count, Math.ceil(count * share), seededNumbers(1)).sort();
  return { count, shapeOf: () => shape, history: [{ spawn: upTo(count) }, { add, part }] };
}
