/** Queries made once, and loops over the stores themselves, which skip change detection. */

import { createQuery, createWorld, type Entity, getStore, trait } from 'koota';
import { SitsOut } from '../contest.ts';
import { type Loop, walk } from '../runs.ts';
import type { Open } from './drive.ts';
import { type Calls, fieldsOf, mapParts, peakOf } from './workload.ts';

/** An id has 20 bits, and the world takes one. */
const MOST_ENTITIES = 2 ** 20 - 1;

function worldFor(entities: number) {
  if (entities > MOST_ENTITIES) throw new SitsOut('it holds at most 1,048,575 entities');
  return createWorld();
}

export const open: Open<Entity> = (workload, population) => {
  const world = worldFor(peakOf(workload, population));
  const traits = mapParts(workload, (part) =>
    trait(Object.fromEntries(fieldsOf(part).map((field) => [field, 0]))),
  );
  // A trait has a store once an entity has had it.
  world.spawn(...Object.values(traits)).destroy();
  const stores = mapParts(workload, (_, name) => getStore(world, traits[name]));
  const { b } = traits;
  const queries: ReturnType<typeof createQuery>[] = [];

  function system(needs: readonly string[], loop: Loop<readonly Entity[]>) {
    const query = createQuery(...needs.map((part) => traits[part]));
    queries.push(query);
    const visit = (_: unknown, list: readonly Entity[]) => walk(loop, list, 0, list.length);
    return () => world.query(query).useStores(visit);
  }

  function restructure(cycle: boolean) {
    const [from, to] = [stores.a.value, stores.b.value];
    return [
      system(['b'], (list, first, last) => {
        for (let i = first; i < last; i++) {
          if (cycle) list[i].destroy();
          else list[i].remove(b);
        }
      }),
      system(['a'], (list, first, last) => {
        for (let i = first; i < last; i++) {
          const entity = cycle ? world.spawn(b) : list[i];
          if (!cycle) entity.add(b);
          to[entity.id()] = from[list[i].id()];
        }
      }),
    ];
  }

  const systems = workload.structural
    ? restructure(workload.structural === 'cycle')
    : workload.systems.map(({ needs, columns }) =>
        system(
          needs,
          columns(stores, (list, place) => (list[place] as Entity).id()),
        ),
      );

  return {
    spawn(indices) {
      // As in a running game, queries live through the history, and are asked between its steps.
      for (const query of queries) world.query(query);
      return Array.from(indices, (index) =>
        world.spawn(
          ...population.shapeOf(index).map((part) => traits[part](workload.parts[part].of(index))),
        ),
      );
    },
    add: (entity, part, values) => entity.add(traits[part](values)),
    destroy: (entity) => entity.destroy(),
    start: () => () => {
      for (const run of systems) run();
    },
    read: (entity, part) => entity.get(traits[part]),
    made: () => world.query(b).map((entity) => stores.b.value[entity.id()]),
  };
};

export function calls(most: number): Calls<Entity> {
  const world = worldFor(most);
  const Position = trait({ x: 0, y: 0 });
  return {
    spawn: (x, y) => world.spawn(Position({ x, y })),
    get(entity) {
      const pos = entity.get(Position);
      return pos ? pos.x + pos.y : NaN;
    },
    set: (entity, x, y) => entity.set(Position, { x, y }),
    destroy: (entity) => entity.destroy(),
    count: () => world.entities.filter((entity) => entity.has(Position)).length,
  };
}
