import { createWorld } from 'precept-ecr';
import { afterAll, beforeEach, expect, test } from 'vitest';
import {
  Held,
  Job,
  JOB_KINDS,
  Level,
  MAP,
  Route,
  TUNING,
  Unit,
} from '../../../scenes/colony/data.ts';
import { DT } from '../../../scenes/scene.ts';
import { Camera } from '../../../web-demo/colony/camera.ts';
import { cellAt, cellsAlong, centreOf } from '../../../web-demo/colony/cells.ts';
import { Game } from '../../../web-demo/colony/game.ts';
import { jobsOf } from '../../../web-demo/colony/marks.ts';
import { Dig } from '../../../web-demo/colony/rules.ts';
import { part, played } from '../scenes/playing.ts';

const WHOLE_MAP = { min: { x: 0, y: 0 }, max: { x: MAP.SIDE, y: MAP.SIDE } };

const game = await Game.create();
const { world } = game;
const start = world.save();
beforeEach(() => game.load(start));
afterAll(() => world.dispose());

test('while paused, the whole team is sent across the map, and no time passes', () => {
  const { seconds } = game;
  game.selectWithin(WHOLE_MAP);
  expect(new Set(game.selection.map((id) => part(world, id, Unit).team))).toEqual(
    new Set([game.own?.id]),
  );
  expect(game.order({ x: -5, y: 3 })).toBe(false);
  expect(world.query(Held).count).toBe(0);

  expect(game.order({ x: 192, y: 192 })).toBe(true);
  const unplanned = () =>
    world
      .query(Route, Held)
      .columns(Route)
      .planned.filter((is) => !is).length;
  // No frame searches all the ways.
  expect(unplanned()).toBeGreaterThan(game.selection.length - 20);
  for (let frame = 0; frame < 50; frame++) game.advance(DT);
  expect([world.query(Held).count, unplanned(), game.seconds]).toEqual([
    game.selection.length,
    0,
    seconds,
  ]);
  expect(part(world, game.selection[0], Route).steps.at(-1)).toBe(cellAt(192, 192));
});

test('a tunnel is marked at once, and dug from its mouth', () => {
  const tiles = world.getRange(Level, 'tiles') ?? new Uint8Array();
  const around = cellsAlong({ x: 60, y: 70 }, { x: 64, y: 70 }).flatMap((cell) =>
    [-1, 0, 1].map((row) => cell + row * MAP.SIDE),
  );
  for (const cell of around) {
    world.set(Level, { tiles: { [cell]: MAP.ROCK }, loads: { [cell]: 1 } });
    tiles[cell] = MAP.ROCK;
  }
  game.paused = false;
  for (let frame = 0; frame < 3; frame++) game.advance(0.1);

  const tunnel = cellsAlong({ x: 59, y: 70 }, { x: 62, y: 70 });
  game.pause();
  game.mine(tunnel);
  game.mine(tunnel);
  expect([...world.query(Dig).columns(Dig).cell].sort()).toEqual(tunnel.slice(2));
  expect(world.query(Job).columns(Job).cell).toContain(tunnel[1]);

  game.paused = false;
  const dug = () => world.getRange(Level, 'tiles', tunnel[3], tunnel[3] + 1)?.[0] === MAP.FLOOR;
  while (!dug() && game.seconds < 120) game.advance(0.1);
  for (const cell of tunnel) tiles[cell] = MAP.FLOOR;
  const after = world.getRange(Level, 'tiles') ?? [];
  expect(around.map((cell) => after[cell])).toEqual(around.map((cell) => tiles[cell]));
});

test("a routine job that the player marks becomes urgent, unless it is another team's", () => {
  const { cell, kind, team } = world.query(Job).columns(Job);
  const [ours, theirs] = game.teams.map(
    ({ id }) => cell.find((_, i) => team[i] === id && JOB_KINDS[kind[i]] === 'mine') ?? 0,
  );
  game.build([ours]);
  expect(jobsOf(game, 'mine').asked).toEqual([]);
  game.mine([ours, theirs]);
  expect(jobsOf(game, 'mine').asked).toEqual([ours]);
  const urgent = world
    .query(Job)
    .columns(Job)
    .priority.filter((rank) => rank >= TUNING.URGENT * MAP.CELLS);
  expect(urgent).toHaveLength(1);
});

test('a save with no colony in it is refused, and the game is as it was', async () => {
  const hash = world.hash();
  const empty = await played(createWorld());
  expect(() => game.load(empty.save())).toThrow('no run of this game');
  expect(world.hash()).toBe(hash);
});

test('the camera zooms about a pixel, and no further out than the whole map', () => {
  const camera = Object.assign(new Camera(), { width: 800, height: 512 });
  camera.closeInOn(centreOf(cellAt(64, 64)));
  const pixel = { x: 80, y: 416 };
  const place = camera.placeAt(pixel);
  camera.zoom(2, pixel);
  expect([camera.scale, camera.placeAt(pixel)]).toEqual([32, place]);
  camera.zoom(0.001);
  expect([camera.scale, camera.showsWholeMap]).toEqual([2, true]);
});
