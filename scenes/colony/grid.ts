/** Algorithms on the map. Each takes its constants and helpers as its last argument, so it compiles without the plugin. */

import { MAP } from './data.ts';

export type Tiles = ArrayLike<number>;

export function heapPush(heap: number[], key: number): void {
  let at = heap.length;
  heap.push(key);
  while (at > 0 && heap[(at - 1) >> 1] > key) {
    heap[at] = heap[(at - 1) >> 1];
    at = (at - 1) >> 1;
  }
  heap[at] = key;
}

/** Takes the least key from a heap that has one. */
export function heapPop(heap: number[]): number {
  const least = heap[0];
  const key = heap[heap.length - 1];
  heap.pop();
  if (heap.length === 0) return least;
  let at = 0;
  for (let child = 1; child < heap.length; child = 2 * at + 1) {
    if (child + 1 < heap.length && heap[child + 1] < heap[child]) child++;
    if (heap[child] >= key) break;
    heap[at] = heap[child];
    at = child;
  }
  heap[at] = key;
  return least;
}

export const PATHFINDING = { ...MAP, heapPush, heapPop };

/** A*: the cells of a shortest way over floor, after `from` and up to `goal`, which may be solid. */
export function findPath(
  tiles: Tiles,
  from: number,
  goal: number,
  { SIDE, CELLS, FLOOR, heapPush, heapPop }: typeof PATHFINDING,
): number[] | undefined {
  // A cost is the steps from `from` plus 1, and 0 where the search has not been.
  const costs = new Uint16Array(CELLS);
  const previous = new Uint16Array(CELLS);
  const [goalX, goalY] = [goal % SIDE, Math.floor(goal / SIDE)];
  // A key orders cells by their whole estimate, and then by the part of it that is left.
  const open = [from];
  costs[from] = 1;
  while (open.length > 0) {
    const cell = heapPop(open) & (CELLS - 1);
    if (cell === goal) {
      const path: number[] = [];
      for (let at = goal; at !== from; at = previous[at]) path.push(at);
      return path.reverse();
    }
    const cost = costs[cell] + 1;
    for (const next of [cell - 1, cell + 1, cell - SIDE, cell + SIDE]) {
      if (tiles[next] !== FLOOR && next !== goal) continue;
      if (costs[next] !== 0 && costs[next] <= cost) continue;
      costs[next] = cost;
      previous[next] = cell;
      const left = Math.abs((next % SIDE) - goalX) + Math.abs(Math.floor(next / SIDE) - goalY);
      heapPush(open, ((cost + left) * 2 * SIDE + left) * CELLS + next);
    }
  }
  return undefined;
}

/** A flood fill: the steps over floor from each tile to the nearest of `sources`. */
export function distancesTo(
  tiles: Tiles,
  sources: readonly number[],
  { SIDE, CELLS, FLOOR, CUT_OFF }: typeof MAP,
): Uint16Array {
  const distances = new Uint16Array(CELLS).fill(CUT_OFF);
  const queue = new Uint16Array(CELLS);
  let end = 0;
  for (const source of sources) {
    distances[source] = 0;
    queue[end++] = source;
  }
  for (let first = 0; first < end; first++) {
    const cell = queue[first];
    const distance = distances[cell] + 1;
    for (const next of [cell - 1, cell + 1, cell - SIDE, cell + SIDE]) {
      if (tiles[next] !== FLOOR || distances[next] !== CUT_OFF) continue;
      distances[next] = distance;
      queue[end++] = next;
    }
  }
  return distances;
}

/** Whether Bresenham's line between two cells has only floor between its ends. */
export function canSee(tiles: Tiles, from: number, to: number, { SIDE, FLOOR }: typeof MAP) {
  const dx = (to % SIDE) - (from % SIDE);
  const dy = Math.floor(to / SIDE) - Math.floor(from / SIDE);
  const [across, down] = [Math.abs(dx), Math.abs(dy)];
  let error = across - down;
  for (let at = from; at !== to;) {
    if (at !== from && tiles[at] !== FLOOR) return false;
    const twice = 2 * error;
    if (twice >= -down) {
      error -= down;
      at += dx < 0 ? -1 : 1;
    }
    if (twice <= across) {
      error += across;
      at += dy < 0 ? -SIDE : SIDE;
    }
  }
  return true;
}

/** The tiles that a unit sees along one ray. */
export const SIGHT = 6;
const RAY_COUNT = 40;

/** Rays all around a unit, one after another, as what to add to its cell. */
export const RAYS = Int16Array.from({ length: RAY_COUNT * SIGHT }, (_, i) => {
  // A ray points at a tile on the rim of a square, so the table needs no sine.
  const ray = Math.floor(i / SIGHT);
  const along = (ray % (RAY_COUNT / 4)) - RAY_COUNT / 8;
  const out = RAY_COUNT / 8;
  const sides = [
    [along, -out],
    [out, along],
    [-along, out],
    [-out, -along],
  ];
  const [x, y] = sides[Math.floor(ray / (RAY_COUNT / 4))];
  const scale = ((i % SIGHT) + 1) / Math.sqrt(x * x + y * y);
  return Math.round(y * scale) * MAP.SIDE + Math.round(x * scale);
});

/** Where the members of a group stand, nearest first, as what to add to the group's cell. */
export const FORMATION = Int16Array.from(
  Array.from({ length: 15 * 15 }, (_, i) => ({ x: (i % 15) - 7, y: Math.floor(i / 15) - 7 })).sort(
    (a, b) => a.x * a.x + a.y * a.y - b.x * b.x - b.y * b.y,
  ),
  ({ x, y }) => y * MAP.SIDE + x,
);
