import { createWorld } from 'precept-ecr';
import { Position } from '../../scenes/motion.ts';
import { DT } from '../../scenes/scene.ts';
import { checkThreads, type Mode } from '../contest.ts';
import type { Open } from './drive.ts';
import { createColumns, store } from './id-columns.ts';
import type { Calls, Values } from './workload.ts';

export function openIn(mode: Mode): Open<number> {
  return async (workload, { shapeOf }) => {
    const { parts, rules } = workload;
    const world = await createWorld({ rules, ...mode });
    checkThreads(world, mode);

    function spawnAlike(shape: readonly string[], indices: readonly number[]) {
      const held = Object.fromEntries(shape.map((part) => [part, parts[part]]));
      const columns = createColumns({ ...workload, parts: held }, indices.length);
      for (const part of shape) {
        indices.forEach((index, row) => store(columns[part], row, parts[part].of(index)));
      }
      const values = shape.map((part) => parts[part].component(columns[part]));
      return world.spawnMany(indices.length, ...values);
    }

    return {
      // Single spawns would lay them out in the same way: a block is filled with one shape.
      spawn(indices) {
        const places = new Map<readonly string[], number[]>();
        indices.forEach((index, place) => {
          const shape = shapeOf(index);
          if (!places.has(shape)) places.set(shape, []);
          places.get(shape)?.push(place);
        });
        const spawned = new Float64Array(indices.length);
        for (const [shape, alike] of places) {
          const chosen = alike.map((place) => indices[place]);
          spawnAlike(shape, chosen).forEach((id, row) => (spawned[alike[row]] = id));
        }
        return spawned;
      },
      add: (id, part, values) => world.set(id, parts[part].component, values),
      destroy: (id) => world.destroy(id),
      start: () => () => world.tick(DT),
      read: (id, part) => world.get(id, parts[part].component) as Values | undefined,
      made: () => world.query(parts.b.component).columns(parts.b.component).value as Int32Array,
    };
  };
}

export async function calls(): Promise<Calls<number>> {
  const world = await createWorld();
  return {
    spawn: (x, y) => world.spawn(Position({ x, y })),
    get(id) {
      const pos = world.get(id, Position);
      return pos ? pos.x + pos.y : NaN;
    },
    set: (id, x, y) => world.set(id, Position, { x, y }),
    destroy: (id) => world.destroy(id),
    count: () => world.query(Position).count,
  };
}
