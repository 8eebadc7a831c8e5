/** What is drawn on the map besides its tiles and units: depots, jobs, and the player's plans. */

import type { World } from 'precept-ecr';
import { Flow, Hauling, Held, Job, JOB_KINDS, MAP, Route } from '../../scenes/colony/data.ts';
import { Step, TUNING } from '../../scenes/colony/data.ts';
import { columnOf, rowOf } from '../../scenes/colony/layout.ts';
import { Position } from '../../scenes/motion.ts';
import { centreOf, sidesOf } from './cells.ts';
import { drawnAt } from './unit-layer.ts';
import type { Game } from './game.ts';
import { circle, COLOURS, diamond, fill, stroke, TEAM_COLOURS, type Pen } from './paint.ts';

type Kind = (typeof JOB_KINDS)[number];

/** The cells of the player's jobs of one kind: those that the player asked for, and the others. */
export function jobsOf({ world, own, digs }: Game, wanted: Kind) {
  const { kind, cell, priority, team } = world.query(Job).columns(Job);
  const jobs = { asked: [] as number[], routine: [] as number[] };
  for (let i = 0; i < cell.length; i++) {
    if (team[i] !== own?.id || JOB_KINDS[kind[i]] !== wanted) continue;
    jobs[priority[i] >= TUNING.URGENT * MAP.CELLS ? 'asked' : 'routine'].push(cell[i]);
  }
  if (wanted === 'mine') jobs.asked = jobs.asked.concat(digs);
  return jobs;
}

export function drawJobs(pen: Pen, kind: Kind, cells: readonly number[], alpha: number): void {
  pen.beginPath();
  for (const cell of cells) pen.rect(columnOf(cell) + 0.1, rowOf(cell) + 0.1, 0.8, 0.8);
  fill(pen, COLOURS[kind], 0.22 * alpha);
  stroke(pen, COLOURS[kind], 0.08, alpha);
}

export function drawDepots(pen: Pen, { teams }: Game): void {
  for (const { depot, index } of teams) {
    const { x, y } = centreOf(depot);
    const colour = TEAM_COLOURS[index];
    const glow = pen.createRadialGradient(x, y, 0, x, y, 7);
    glow.addColorStop(0, `${colour}50`);
    glow.addColorStop(1, `${colour}00`);
    [pen.fillStyle, pen.globalAlpha] = [glow, 1];
    pen.fillRect(x - 7, y - 7, 14, 14);
    pen.beginPath();
    pen.roundRect(x - 1.4, y - 1.4, 2.8, 2.8, 0.5);
    fill(pen, COLOURS.night, 0.75);
    diamond(pen, x, y, 0.85);
    stroke(pen, colour, 0.14);
  }
}

/** The cells that a unit is yet to walk to, or none if it has no way to go. */
function wayOf(world: World, id: number, distances: ArrayLike<number>): number[] {
  const [step, route] = [world.get(id, Step), world.get(id, Route)];
  if (!step || !route) return [];
  if (!world.has(id, Hauling) || world.has(id, Held)) {
    return route.next < route.steps.length ? [step.cell, ...route.steps.slice(route.next)] : [];
  }
  // A hauler has no route: it goes down the flow field.
  const way = [];
  for (let at: number | undefined = step.cell; at !== undefined;) {
    const here: number = distances[at];
    way.push(at);
    at = sidesOf(at).find((next) => distances[next] < here);
  }
  return way;
}

export function drawPaths(pen: Pen, { world, selection, own }: Game, scale: number): void {
  if (selection.length === 0) return;
  const colour = TEAM_COLOURS[own?.index ?? 0];
  const distances = world.getRange(Flow, 'distance') ?? [];
  const ends = new Set<number>();
  pen.beginPath();
  for (const id of selection) {
    const [pos, way] = [world.get(id, Position), wayOf(world, id, distances)];
    if (!pos || way.length === 0) continue;
    pen.moveTo(pos.x, pos.y);
    way.forEach((cell, i) => {
      const straight = cell - way[i - 1] === way[i + 1] - cell;
      if (!straight) pen.lineTo(columnOf(cell) + 0.5, rowOf(cell) + 0.5);
    });
    ends.add(way[way.length - 1]);
  }
  // A hairline costs little, however many there are.
  stroke(pen, colour, 1 / scale, 0.7);
  pen.beginPath();
  for (const cell of ends) pen.rect(columnOf(cell) + 0.36, rowOf(cell) + 0.36, 0.28, 0.28);
  fill(pen, colour, 0.9);
}

export function drawSelection(pen: Pen, { world, selection }: Game, scale: number): void {
  for (const id of selection) {
    const pos = world.get(id, Position);
    if (!pos) continue;
    const { x, y } = drawnAt(id, pos.x, pos.y);
    pen.beginPath();
    circle(pen, x, y, Math.max(0.58, 2 / scale));
    stroke(pen, COLOURS.chosen, Math.max(0.08, 1 / scale), 0.9);
  }
}
