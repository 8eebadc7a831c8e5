/** The `perf` build, which has no checks, with sparse storage. One system runs all the queries. */

import { type Entity, type Query, System, Type, World } from '@lastolivegames/becsy/lib/perf.js';
import { SitsOut } from '../contest.ts';
import { type Loop, walk } from '../runs.ts';
import type { Open } from './drive.ts';
import { type BecsyTypes, fieldsOf, mapParts, type Workload } from './workload.ts';

const MOST_ENTITIES = 2 ** 22;

interface Pass {
  readonly needs: readonly string[];
  readonly loop: Loop<readonly Entity[]>;
}

function defineTypes(workload: Workload): BecsyTypes {
  return mapParts(workload, (part, name) => {
    const type = part.type === 'f32' ? Type.float32 : Type.int32;
    const schema = Object.fromEntries(fieldsOf(part).map((field) => [field, type]));
    const Component = class {
      [field: string]: number;
      static schema = schema;
    };
    return Object.defineProperty(Component, 'name', { value: name });
  });
}

function restructure(system: System, { a, b }: BecsyTypes, cycle: boolean): Pass[] {
  const clear: Pass['loop'] = (list, first, last) => {
    for (let i = first; i < last; i++) {
      if (cycle) list[i].delete();
      else list[i].remove(b);
    }
  };
  const make: Pass['loop'] = (list, first, last) => {
    for (let i = first; i < last; i++) {
      const { value } = list[i].read(a);
      if (cycle) system.createEntity(b, { value });
      else list[i].add(b, { value });
    }
  };
  return [
    { needs: ['b'], loop: clear },
    { needs: ['a'], loop: make },
  ];
}

export const open: Open<Entity> = async (workload, { count, shapeOf, history }) => {
  const types = defineTypes(workload);
  // The id of a deleted entity is free again two frames later.
  const room = (workload.structural === 'cycle' ? 4 : history.length > 2 ? 3 : 1) * count + 64;
  if (room > MOST_ENTITIES) throw new SitsOut('it holds at most 4,194,304 entities');
  let queries: Query[] = [];

  class Everything extends System {
    readonly #passes = workload.structural
      ? restructure(this, types, workload.structural === 'cycle')
      : workload.systems.map(({ needs, becsy }) => ({ needs, loop: becsy(types) }));

    constructor() {
      super();
      queries = this.#passes.map(({ needs }) =>
        this.query((q) => q.current.with(...needs.map((part) => types[part])).usingAll.write),
      );
    }

    override execute(): void {
      this.#passes.forEach(({ loop }, pass) => {
        const list = queries[pass].current;
        walk(loop, list, 0, list.length);
      });
    }
  }

  const changes = room * 2 * (Math.min(Object.keys(types).length, 8) + 1);
  const world = await World.create({
    defs: [Object.values(types), Everything],
    defaultComponentStorage: 'sparse',
    maxEntities: room,
    maxLimboComponents: changes,
    maxShapeChangesPerFrame: changes,
  });

  /** Each `build` is a frame, so changes wait here and share one. */
  const waiting: (() => void)[] = [];
  const build = (then?: (system: System) => void) =>
    world.build((system) => {
      for (const change of waiting.splice(0)) change();
      then?.(system);
    });

  return {
    spawn(indices) {
      const spawned: Entity[] = [];
      build();
      build((system) => {
        for (const index of indices) {
          const entity = system.createEntity();
          for (const part of shapeOf(index)) {
            entity.add(types[part], workload.parts[part].of(index));
          }
          spawned.push(entity.hold());
        }
      });
      return spawned;
    },
    add: (entity, part, values) => waiting.push(() => entity.add(types[part], values)),
    destroy: (entity) => waiting.push(() => entity.delete()),
    start() {
      build();
      return () => world.execute();
    },
    read: (entity, part) => (entity.has(types[part]) ? entity.read(types[part]) : undefined),
    // The query lags a tick behind, but the deleted can still be read, and every tick makes the same.
    made: () => queries[0].current.map((entity) => entity.read(types.b).value),
  };
};
