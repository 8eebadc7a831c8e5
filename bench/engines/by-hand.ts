/** No ECS: entities of one shape lie side by side in typed arrays, and a loop needs no ids. */

import { walk } from '../runs.ts';
import type { Open } from './drive.ts';
import { createColumns, load, store } from './id-columns.ts';

export const open: Open<number> = (workload, { count, shapeOf }) => {
  const columns = createColumns(workload, count);
  /** By index: the names of its parts, joined. */
  const shapes = new Array<string | undefined>(count).fill(undefined);
  const rows = new Int32Array(count);

  function pack() {
    const groups = new Map<string, number[]>();
    shapes.forEach((shape, index) => {
      if (shape === undefined) return;
      if (!groups.has(shape)) groups.set(shape, []);
      groups.get(shape)?.push(index);
    });
    let row = 0;
    return [...groups].map(([shape, indices]) => {
      const parts = shape.split(',');
      const first = row;
      for (const index of indices) {
        for (const part of parts) store(columns[part], row, workload.parts[part].of(index));
        rows[index] = row++;
      }
      return { parts, first, last: row };
    });
  }

  return {
    spawn(indices) {
      for (const index of indices) shapes[index] = shapeOf(index).join();
      return indices;
    },
    add: (index, part) => (shapes[index] += `,${part}`),
    destroy: (index) => (shapes[index] = undefined),
    start() {
      const groups = pack();
      const stretches = workload.systems.flatMap((system) => {
        const loop = system.columns(columns, (_, row) => row);
        const found: { loop: typeof loop; first: number; last: number }[] = [];
        for (const { parts, first, last } of groups) {
          if (!system.needs.every((part) => parts.includes(part))) continue;
          const previous = found.at(-1);
          if (previous?.last === first) previous.last = last;
          else found.push({ loop, first, last });
        }
        return found;
      });
      return () => {
        for (const { loop, first, last } of stretches) walk(loop, rows, first, last);
      };
    },
    read: (index, part) =>
      shapes[index]?.split(',').includes(part) ? load(columns[part], rows[index]) : undefined,
  };
};
