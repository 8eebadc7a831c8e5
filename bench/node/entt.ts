/** Native EnTT, as the addon that scripts/bench.js builds from bench/entt. A tick is one call. */

import { createRequire } from 'node:module';
import { type Scene, SitsOut } from '../contest.ts';
import { drive, type Open } from '../engines/drive.ts';
import { fieldsOf, mapParts } from '../engines/workload.ts';
import { ENTT } from '../contestant-names.ts';

interface Addon {
  /** Chooses the systems by the names of the rules, joined with spaces. */
  setUp(rules: string, grouped: number): void;
  /** The number of a part. */
  find(part: string): number;
  spawn(): number;
  add(entity: number, part: number, ...values: number[]): void;
  destroy(entity: number): void;
  read(entity: number, part: number): number[] | undefined;
  made(): number[];
  tick(): void;
}

function openWith(grouped: boolean): Open<number> {
  return (workload, { shapeOf }) => {
    const path = process.env.PRECEPT_ENTT;
    if (!path) throw new SitsOut('it was not built');
    const addon = createRequire(import.meta.url)(path) as Addon;
    addon.setUp(workload.rules.map(({ name }) => name).join(' '), Number(grouped));
    const numbers = mapParts(workload, (_, name) => addon.find(name));
    const fields = mapParts(workload, fieldsOf);
    const add = (entity: number, part: string, values: Record<string, number>) =>
      addon.add(entity, numbers[part], ...Object.values(values));
    return {
      spawn: (indices) =>
        indices.map((index) => {
          const entity = addon.spawn();
          for (const part of shapeOf(index)) add(entity, part, workload.parts[part].of(index));
          return entity;
        }),
      add,
      destroy: addon.destroy,
      start: () => addon.tick,
      read(entity, part) {
        const values = addon.read(entity, numbers[part]);
        return values && Object.fromEntries(fields[part].map((field, i) => [field, values[i]]));
      },
      made: addon.made,
    };
  };
}

/** A scene's contestants in Node. An owning group, EnTT's quickest loop, holds the moving bodies. */
export function contestantsOf({ contestants, workload }: Scene): Scene['contestants'] {
  if (!workload) return contestants;
  return {
    ...contestants,
    [ENTT.view]: drive(workload, openWith(false)),
    ...('vel' in workload.parts && { [ENTT.group]: drive(workload, openWith(true)) }),
  };
}
