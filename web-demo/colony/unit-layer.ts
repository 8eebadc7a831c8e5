import type { Feed, World } from 'precept-ecr';
import { Health, Inventory, MAP, Shot, TUNING, Unit } from '../../scenes/colony/data.ts';
import { Position, squaredDistance, type Point } from '../../scenes/motion.ts';
import { cellAt, type Box } from './cells.ts';
import type { Game } from './game.ts';
import { circle, COLOURS, diamond, fill, stroke, TEAM_COLOURS, type Pen } from './paint.ts';
import type { FogOfWar } from './fog-of-war.ts';

/** With fewer pixels to a tile, a unit is a dot. */
const DETAIL_SCALE = 6;
const SHOT_SECONDS = 0.16;
const WORKER_RADIUS = 0.36;

interface DrawnUnit extends Point {
  readonly id: number;
}

/** Units may share a tile, so each is drawn a little off its place, always in the same way. */
export const drawnAt = (id: number, x: number, y: number): DrawnUnit => ({
  id,
  x: x + ((id % 5) - 2) * 0.06,
  y: y + ((id % 7) - 3) * 0.04,
});

/** Draws the units that the player can see, what they carry, and their shots. */
export class UnitLayer {
  /** How many the last frame had. */
  drawn = 0;
  readonly #game: Game;
  readonly #world: World;
  readonly #fog: FogOfWar;
  readonly #feed: Feed;
  readonly #loads = new Map<number, readonly number[]>();
  #shots: { from: Point; to: Point; team: number | null; until: number }[] = [];

  constructor(game: Game, fog: FogOfWar) {
    this.#game = game;
    this.#world = game.world;
    this.#fog = fog;
    this.#feed = game.world.watch([Inventory, Shot], { encode: false });
  }

  update(jumped: boolean): void {
    const world = this.#world;
    const batch = this.#feed.take();
    const { added, changed, removed } = batch.of(Inventory);
    for (const id of removed) this.#loads.delete(id);
    for (const { entities, fields } of [added, changed]) {
      entities.forEach((id, i) => this.#loads.set(id, fields.items[i]));
    }

    const now = this.#game.seconds;
    this.#shots = jumped ? [] : this.#shots.filter(({ until }) => until > now);
    for (const shot of batch.of(Shot)) {
      if (shot.from === null || shot.target === null) continue;
      const [from, to] = [world.get(shot.from, Position), world.get(shot.target, Position)];
      // One that has fallen is back at its depot already.
      if (!from || !to || squaredDistance(from, to) > (2 * TUNING.RANGE) ** 2) continue;
      if (![from, to].some(({ x, y }) => this.#fog.sees(cellAt(x, y)))) continue;
      const team = world.get(shot.from, Unit)?.team ?? null;
      this.#shots.push({ from, to, team, until: now + SHOT_SECONDS });
    }
  }

  draw(pen: Pen, bounds: Box, scale: number): void {
    const { teams, own } = this.#game;
    const soldiers = this.#world.query(Health);
    const healths = soldiers.columns(Health).value;
    const healthOf = new Map(Array.from(soldiers.entities(), (id, i) => [id, healths[i]]));
    const byTeam = this.#unitsIn(bounds, own ? [own.id, ...own.allies] : []);

    for (const { id: team, index } of teams) {
      const colour = TEAM_COLOURS[index];
      pen.beginPath();
      for (const shot of this.#shots.filter((shot) => shot.team === team)) {
        pen.moveTo(shot.from.x, shot.from.y);
        pen.lineTo(shot.to.x, shot.to.y);
      }
      stroke(pen, colour, Math.max(0.09, 1 / scale), 0.75);

      for (const { id, x, y } of byTeam.get(team) ?? []) {
        const health = healthOf.get(id);
        if (scale < DETAIL_SCALE) drawDot(pen, x, y, colour, Math.max(0.9, 2 / scale));
        else if (health === undefined) drawWorker(pen, x, y, colour, this.#loads.get(id) ?? []);
        else drawSoldier(pen, x, y, colour, health / TUNING.HEALTH);
      }
    }
  }

  /** By team. Those of other teams than `friends` are left out unless they are in sight. */
  #unitsIn({ min, max }: Box, friends: readonly number[]): Map<number, DrawnUnit[]> {
    const units = this.#world.query(Unit, Position);
    const { x, y } = units.columns(Position);
    const { team } = units.columns(Unit);
    const byTeam = new Map<number, DrawnUnit[]>();
    this.drawn = 0;
    units.entities().forEach((id, i) => {
      if (x[i] < min.x - 1 || x[i] > max.x + 1 || y[i] < min.y - 1 || y[i] > max.y + 1) return;
      if (!friends.includes(team[i]) && !this.#fog.sees(cellAt(x[i], y[i]))) return;
      if (!byTeam.has(team[i])) byTeam.set(team[i], []);
      byTeam.get(team[i])?.push(drawnAt(id, x[i], y[i]));
      this.drawn++;
    });
    return byTeam;
  }
}

function drawDot(pen: Pen, x: number, y: number, colour: string, size: number): void {
  [pen.fillStyle, pen.globalAlpha] = [colour, 1];
  pen.fillRect(x - size / 2, y - size / 2, size, size);
}

/** Its load is a lump on its back, which grows with each item. */
function drawWorker(pen: Pen, x: number, y: number, colour: string, items: readonly number[]) {
  pen.beginPath();
  circle(pen, x, y, WORKER_RADIUS);
  fill(pen, colour);
  stroke(pen, COLOURS.night, 0.08);
  if (items.length === 0) return;
  pen.beginPath();
  diamond(pen, x + 0.2, y - 0.24, 0.2 + (0.16 * items.length) / TUNING.CAPACITY);
  fill(pen, items.includes(MAP.ORE) ? COLOURS.ore : COLOURS.stone);
  stroke(pen, COLOURS.night, 0.07);
}

/** Its core shrinks with its health. */
function drawSoldier(pen: Pen, x: number, y: number, colour: string, health: number): void {
  pen.beginPath();
  diamond(pen, x, y, 0.52);
  fill(pen, COLOURS.night);
  stroke(pen, colour, 0.12);
  pen.beginPath();
  diamond(pen, x, y, 0.32 * Math.max(health, 0));
  fill(pen, colour);
}
