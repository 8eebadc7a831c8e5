/** Typed arrays by id. A query's plain array is quicker to walk than the one that `asBuffer` gives. */

import { addComponent, addEntity, createWorld, hasComponent, query } from 'bitecs';
import { getAllEntities, removeComponent, removeEntity } from 'bitecs';
import { inRunsBackwards, type Loop, walk } from '../runs.ts';
import type { Open } from './drive.ts';
import { createColumns, load, store } from './id-columns.ts';
import { type Calls, type IdList, peakOf } from './workload.ts';

export const open: Open<number> = (workload, population) => {
  const world = createWorld();
  // Ids start at 1.
  const columns = createColumns(workload, peakOf(workload, population) + 1);
  const { a, b } = columns;
  const add = (id: number, part: string, values: Record<string, number>) => {
    addComponent(world, id, columns[part]);
    store(columns[part], id, values);
  };

  function restructure(cycle: boolean) {
    const [from, to] = [a.value, b.value];
    const [withA, withB] = [[a], [b]];
    let doomed: IdList;
    const clear = (first: number, last: number) => {
      for (let i = last - 1; i >= first; i--) {
        if (cycle) removeEntity(world, doomed[i]);
        else removeComponent(world, doomed[i], b);
      }
    };
    const make: Loop<IdList> = (list, first, last) => {
      for (let i = first; i < last; i++) {
        const id = cycle ? addEntity(world) : list[i];
        addComponent(world, id, b);
        to[id] = from[list[i]];
      }
    };
    return () => {
      doomed = query(world, withB);
      inRunsBackwards(doomed.length, clear);
      const sources = query(world, withA);
      walk(make, sources, 0, sources.length);
    };
  }

  const systems = workload.systems.map((system) => ({
    terms: system.needs.map((part) => columns[part]),
    loop: system.columns(columns, (list, place) => list[place]),
  }));
  /** As in a running game, queries live through the history, and are asked between its steps. */
  const settle = () => systems.forEach(({ terms }) => query(world, terms));

  return {
    spawn(indices) {
      settle();
      return indices.map((index) => {
        const id = addEntity(world);
        for (const part of population.shapeOf(index)) add(id, part, workload.parts[part].of(index));
        return id;
      });
    },
    add,
    destroy: (id) => removeEntity(world, id),
    start() {
      if (workload.structural) return restructure(workload.structural === 'cycle');
      return () => {
        for (const { terms, loop } of systems) {
          const list = query(world, terms);
          walk(loop, list, 0, list.length);
        }
      };
    },
    read: (id, part) =>
      hasComponent(world, id, columns[part]) ? load(columns[part], id) : undefined,
    made: () => Array.from(query(world, [b]), (id) => b.value[id]),
  };
};

export function calls(most: number): Calls<number> {
  const world = createWorld();
  const [xs, ys] = [new Float32Array(most + 1), new Float32Array(most + 1)];
  const Position = { x: xs, y: ys };
  return {
    spawn(x, y) {
      const id = addEntity(world);
      addComponent(world, id, Position);
      xs[id] = x;
      ys[id] = y;
      return id;
    },
    get: (id) => xs[id] + ys[id],
    set(id, x, y) {
      xs[id] = x;
      ys[id] = y;
    },
    destroy(id) {
      removeEntity(world, id);
    },
    count: () => getAllEntities(world).length,
  };
}
