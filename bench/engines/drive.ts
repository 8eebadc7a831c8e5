/** Makes a contestant of a workload and an engine. */

import type { Contestant, Start } from '../contest.ts';
import { type Driver, fieldsOf, type Population, type Workload } from './workload.ts';

export type Open<Handle> = (
  workload: Workload,
  population: Population,
) => Driver<Handle> | Promise<Driver<Handle>>;

/** In a larger world, the result has this many entities, evenly spaced. */
const MOST_CHECKED = 20_000;

function replay<Handle>(driver: Driver<Handle>, workload: Workload, population: Population) {
  const handles = new Array<Handle | undefined>(population.count).fill(undefined);
  for (const step of population.history) {
    if ('spawn' in step) {
      const spawned = driver.spawn(step.spawn);
      step.spawn.forEach((index, place) => (handles[index] = spawned[place]));
    } else if ('add' in step) {
      const { of } = workload.parts[step.part];
      for (const index of step.add) driver.add(handles[index] as Handle, step.part, of(index));
    } else {
      for (const index of step.destroy) {
        driver.destroy(handles[index] as Handle);
        handles[index] = undefined;
      }
    }
  }
  const stride = Math.ceil(population.count / MOST_CHECKED);
  return handles.filter(
    (handle, index) => index % stride === 0 && handle !== undefined,
  ) as Handle[];
}

export function drive<Handle>(workload: Workload, open: Open<Handle>): Start {
  return async (entities): Promise<Contestant> => {
    const population = workload.populate(entities);
    const driver = await open(workload, population);
    const checked = replay(driver, workload, population);
    return {
      tick: driver.start(),
      result() {
        const columns = Object.entries(workload.parts).flatMap(([name, part]) => {
          const fields = fieldsOf(part);
          const values = fields.map(() => new Float64Array(checked.length));
          checked.forEach((entity, place) => {
            const held = driver.read(entity, name);
            fields.forEach((field, column) => (values[column][place] = held?.[field] ?? NaN));
          });
          return values;
        });
        if (!workload.structural) return columns;
        return [...columns, Int32Array.from(driver.made?.() ?? []).sort()];
      },
    };
  };
}
