/** The boids scene on typed arrays. It sums neighbours in the engine's order, so the bits agree. */

import { FLOCKING, startingFlock } from '../../scenes/boids.ts';
import { DT } from '../../scenes/scene.ts';
import type { Contestant } from '../contest.ts';
import { inRuns } from '../runs.ts';
import { createGrid } from './grid.ts';

export function boidsByHand(count: number): Contestant {
  const { SIGHT, PERSONAL_SPACE, SEPARATION, ALIGNMENT, COHESION, MIN_SPEED, MAX_SPEED } = FLOCKING;
  const dt = DT;
  const { size, pos, vel } = startingFlock(count);
  const { x: xs, y: ys } = pos;
  const { x: vxs, y: vys } = vel;
  const grid = createGrid(xs, ys, size, SIGHT);
  const { across, starts, order } = grid;
  // The flock as the tick starts, in the grid's order, so that a row of cells is one run of memory.
  const [seenX, seenY, seenVx, seenVy] = [0, 1, 2, 3].map(() => new Float64Array(count));
  // These are filled without a branch on the distance, which could not be predicted.
  const neighbours = new Int32Array(count + 1);
  const tooClose = new Int32Array(count + 1);

  const copy = (first: number, last: number) => {
    for (let place = first; place < last; place++) {
      const i = order[place];
      seenX[place] = xs[i];
      seenY[place] = ys[i];
      seenVx[place] = vxs[i];
      seenVy[place] = vys[i];
    }
  };

  const look = (place: number) => {
    const x = seenX[place];
    const y = seenY[place];
    const column = (x / SIGHT) | 0;
    const row = (y / SIGHT) | 0;
    const left = Math.max(column - 1, 0);
    const right = Math.min(column + 2, across);
    let found = 0;
    for (let r = Math.max(row - 1, 0), rows = Math.min(row + 2, across); r < rows; r++) {
      for (let j = starts[r * across + left], end = starts[r * across + right]; j < end; j++) {
        const dx = seenX[j] - x;
        const dy = seenY[j] - y;
        neighbours[found] = j;
        found += +(dx * dx + dy * dy <= SIGHT * SIGHT) & +(j !== place);
      }
    }
    return found;
  };

  const steer = (place: number, found: number) => {
    const x = seenX[place];
    const y = seenY[place];
    let towardsX = 0;
    let towardsY = 0;
    let headingX = 0;
    let headingY = 0;
    let crowding = 0;
    for (let n = 0; n < found; n++) {
      const j = neighbours[n];
      const dx = seenX[j] - x;
      const dy = seenY[j] - y;
      towardsX += dx;
      towardsY += dy;
      headingX += seenVx[j];
      headingY += seenVy[j];
      const squared = dx * dx + dy * dy;
      tooClose[crowding] = j;
      crowding += +(squared > 0) & +(squared < PERSONAL_SPACE * PERSONAL_SPACE);
    }
    let awayX = 0;
    let awayY = 0;
    for (let n = 0; n < crowding; n++) {
      const dx = seenX[tooClose[n]] - x;
      const dy = seenY[tooClose[n]] - y;
      const squared = dx * dx + dy * dy;
      awayX -= dx / squared;
      awayY -= dy / squared;
    }
    let vx = seenVx[place];
    let vy = seenVy[place];
    vx +=
      (awayX * SEPARATION + (headingX / found - vx) * ALIGNMENT + (towardsX / found) * COHESION) *
      dt;
    vy +=
      (awayY * SEPARATION + (headingY / found - vy) * ALIGNMENT + (towardsY / found) * COHESION) *
      dt;
    const speed = Math.sqrt(vx * vx + vy * vy);
    if (speed === 0) return;
    const scale = speed < MIN_SPEED ? MIN_SPEED / speed : speed > MAX_SPEED ? MAX_SPEED / speed : 1;
    vxs[order[place]] = vx * scale;
    vys[order[place]] = vy * scale;
  };

  const flock = (first: number, last: number) => {
    for (let place = first; place < last; place++) {
      const found = look(place);
      if (found > 0) steer(place, found);
    }
  };

  const fly = (first: number, last: number) => {
    for (let i = first; i < last; i++) {
      const x = xs[i] + vxs[i] * dt;
      const y = ys[i] + vys[i] * dt;
      xs[i] = x < 0 ? x + size : x >= size ? x - size : x;
      ys[i] = y < 0 ? y + size : y >= size ? y - size : y;
    }
  };

  return {
    tick() {
      grid.build();
      inRuns(count, copy);
      inRuns(count, flock);
      inRuns(count, fly);
    },
    result: () => [xs, ys, vxs, vys],
  };
}
