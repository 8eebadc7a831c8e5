/** Typed arrays by id, with prefabricated archetypes for spawning and for changing shape. */

import { type Archetype, buildQuery, createEntitySystem, World } from 'piecs';
import { inRunsBackwards, type Loop, walk } from '../runs.ts';
import type { Open } from './drive.ts';
import { createColumns, load, store } from './id-columns.ts';
import { type Calls, type IdList, mapParts, peakOf } from './workload.ts';

export const open: Open<number> = (workload, population) => {
  const world = new World();
  const columns = createColumns(workload, peakOf(workload, population));
  const ids = mapParts(workload, () => world.createComponentId());
  const prefabs = new Map<readonly string[], Archetype>();
  const prefab = (parts: readonly string[]) => {
    const archetype = prefabs.get(parts) ?? world.prefabricate(parts.map((part) => ids[part]));
    prefabs.set(parts, archetype);
    return archetype;
  };
  const register = (needs: readonly string[], execute: (list: IdList) => void) => {
    const query = buildQuery((builder) => builder.every(...needs.map((part) => ids[part])));
    world.registerSystem(createEntitySystem(execute, query));
  };

  function restructure(cycle: boolean) {
    const [from, to] = [columns.a.value, columns.b.value];
    const [onlyA, made] = [prefab(['a']), prefab(cycle ? ['b'] : ['a', 'b'])];
    // A list shrinks as its entities leave the archetype, so it is walked from the end.
    let list: IdList;
    const clear = (first: number, last: number) => {
      for (let i = last - 1; i >= first; i--) {
        if (cycle) world.deleteEntity(list[i]);
        else world.transformEntity(list[i], onlyA);
      }
    };
    const make = (first: number, last: number) => {
      for (let i = last - 1; i >= first; i--) {
        const id = list[i];
        if (!cycle) world.transformEntity(id, made);
        to[cycle ? world.createEntity(made) : id] = from[id];
      }
    };
    register(['b'], (entities) => inRunsBackwards((list = entities).length, clear));
    register(['a'], (entities) => inRunsBackwards((list = entities).length, make));
    return made;
  }

  const made = workload.structural && restructure(workload.structural === 'cycle');
  for (const system of workload.systems) {
    const loop: Loop<IdList> = system.columns(columns, (list, place) => list[place]);
    register(system.needs, (list) => walk(loop, list, 0, list.length));
  }

  return {
    spawn: (indices) =>
      indices.map((index) => {
        const parts = population.shapeOf(index);
        const id = world.createEntity(prefab(parts));
        for (const part of parts) store(columns[part], id, workload.parts[part].of(index));
        return id;
      }),
    add(id, part, values) {
      world.addComponent(id, ids[part]);
      store(columns[part], id, values);
    },
    destroy: (id) => world.deleteEntity(id),
    start() {
      world.initialize();
      return () => world.update();
    },
    read: (id, part) => (world.hasComponent(id, ids[part]) ? load(columns[part], id) : undefined),
    made: () => Array.from(made?.entities ?? [], (id) => columns.b.value[id]),
  };
};

export function calls(most: number): Calls<number> {
  const world = new World();
  const [xs, ys] = [new Float32Array(most), new Float32Array(most)];
  const positioned = world.prefabricate([world.createComponentId()]);
  world.initialize();
  return {
    spawn(x, y) {
      const id = world.createEntity(positioned);
      xs[id] = x;
      ys[id] = y;
      return id;
    },
    get: (id) => xs[id] + ys[id],
    set(id, x, y) {
      xs[id] = x;
      ys[id] = y;
    },
    destroy: (id) => world.deleteEntity(id),
    count: () => positioned.entities.length,
  };
}
