/** Plain objects, in queries made once. Indexing a query's array is quicker than its iterator. */

import { World } from 'miniplex';
import { inRunsBackwards, type Loop, walk } from '../runs.ts';
import type { Open } from './drive.ts';
import type { Calls, Values } from './workload.ts';

type Entity = Record<string, Values>;

export const open: Open<Entity> = (workload, { shapeOf }) => {
  const world = new World<Entity>();

  function restructure(cycle: boolean) {
    const [withA, withB] = [world.with('a').connect(), world.with('b').connect()];
    const doomed = withB.entities;
    const clear = (first: number, last: number) => {
      for (let i = last - 1; i >= first; i--) {
        if (cycle) world.remove(doomed[i]);
        else world.removeComponent(doomed[i], 'b');
      }
    };
    const make: Loop<Entity[]> = (list, first, last) => {
      for (let i = first; i < last; i++) {
        const b = { value: list[i].a.value };
        if (cycle) world.add({ b });
        else world.addComponent(list[i], 'b', b);
      }
    };
    return () => {
      inRunsBackwards(doomed.length, clear);
      walk(make, withA.entities, 0, withA.size);
    };
  }

  const systems = workload.systems.map(({ needs, miniplex }) => ({
    query: world.with(...needs).connect(),
    loop: miniplex,
  }));

  return {
    spawn: (indices) =>
      Array.from(indices, (index) => {
        const entity: Entity = {};
        for (const part of shapeOf(index)) entity[part] = workload.parts[part].of(index);
        return world.add(entity);
      }),
    add: (entity, part, values) => world.addComponent(entity, part, values),
    destroy: (entity) => world.remove(entity),
    start() {
      if (workload.structural) return restructure(workload.structural === 'cycle');
      return () => {
        for (const { query, loop } of systems) walk(loop, query.entities, 0, query.size);
      };
    },
    read: (entity, part) => entity[part],
    made: () => world.with('b').entities.map(({ b }) => b.value),
  };
};

export function calls(): Calls<Entity> {
  const world = new World<Entity>();
  return {
    spawn: (x, y) => world.add({ pos: { x, y } }),
    get: ({ pos }) => pos.x + pos.y,
    set({ pos }, x, y) {
      pos.x = x;
      pos.y = y;
    },
    destroy: (entity) => world.remove(entity),
    count: () => world.size,
  };
}
