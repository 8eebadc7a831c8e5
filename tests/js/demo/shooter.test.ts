import { Texture } from 'pixi.js';
import { createWorld } from 'precept-ecr';
import { expect, onTestFinished, test, vi } from 'vitest';
import { move, Position, type Point } from '../../../scenes/motion.ts';
import { createPong } from '../../../scenes/pong.ts';
import { DT } from '../../../scenes/scene.ts';
import { Enemy, Health, Player } from '../../../scenes/shooter/data.ts';
import { createShooter } from '../../../scenes/shooter/index.ts';
import { Game } from '../../../web-demo/shooter/game.ts';
import { MOST_MOMENTS } from '../../../web-demo/shooter/history.ts';
import { Layer } from '../../../web-demo/shooter/layer.ts';
import { BALANCE, Drone, pointsFor, Wave } from '../../../web-demo/shooter/rules.ts';
import { part, played } from '../scenes/playing.ts';

// PixiJS reads this as it loads, and Node 20 has none.
vi.hoisted(() => vi.stubGlobal('navigator', { userAgent: '' }));

const STILL = { x: 0, y: 0 };
const EAST = { x: 1, y: 0 };

async function started() {
  const game = await Game.create(500, 1);
  onTestFinished(() => game.world.dispose());
  game.play();
  return { game, world: game.world, hero: game.hero as number };
}

function play(game: Game, seconds: number, heading: Point = STILL): void {
  for (let frame = 0; frame < seconds / DT; frame++) game.advance(DT, heading);
}

test('a player who stands still falls, and the world then stops', async () => {
  const { game, world, hero } = await started();
  play(game, 60);
  expect(game.phase).toBe('over');
  expect(part(world, hero, Health).value).toBeLessThanOrEqual(0);
  const hash = world.hash();
  game.play();
  play(game, 1, EAST);
  expect(world.hash()).toBe(hash);
});

test('a nova needs a full charge', async () => {
  const { game, world } = await started();
  play(game, 1);
  const waves = [0, 1].map(() => {
    game.nova();
    game.advance(DT, STILL);
    return world.query(Wave).count;
  });
  expect(waves).toEqual([1, 1]);
  expect(game.run.charge).toBeLessThan(0.01);
});

test('each level adds a drone, up to the most', async () => {
  const { game, world, hero } = await started();
  world.set(hero, Player, { points: pointsFor(3) });
  play(game, 0.1);
  expect([game.run.level, world.query(Drone).count]).toEqual([3, 2]);
  world.set(hero, Player, { points: pointsFor(12) });
  play(game, 0.5);
  expect([game.run.level, world.query(Drone).count]).toEqual([12, BALANCE.MOST_DRONES]);
});

test('a rewind loses nothing until play goes on, with the heading that is then held', async () => {
  const { game, world, hero } = await started();
  play(game, 1);
  play(game, 2, EAST);
  const now = world.hash();
  game.rewind(Infinity);
  expect([game.phase, game.run.seconds]).toEqual(['paused', 0]);
  game.rewind(0);
  expect(world.hash()).toBe(now);

  game.rewind(game.history.reach - 2);
  const { x } = part(world, hero, Position);
  game.play();
  play(game, 0.1, EAST);
  expect(part(world, hero, Position).x).toBeCloseTo(x + 3);
  expect([game.history.stepsBack, game.history.reach]).toEqual([0, 2]);
});

test('a rewind by seconds goes back that far, however long the frames were', async () => {
  const { game, world, hero } = await started();
  world.set(hero, Health, { value: 1e6 });
  while (game.seconds < 7) game.advance(0.09, STILL);
  const before = game.seconds;
  game.rewind(game.history.stepsFor(5));
  expect(Math.abs(before - game.seconds - 5)).toBeLessThan(0.14);
});

test('the memory for rewinding stops growing, and a new run frees it', async () => {
  const { game, world, hero } = await started();
  const bytesAfter = (seconds: number) => {
    for (let i = 0; i < seconds; i++) {
      world.set(hero, Health, { value: 1e9 });
      play(game, 1, { x: i % 2 ? 1 : -1, y: 0 });
    }
    return Number(world.stats().bytes);
  };
  const full = bytesAfter(15);
  expect(bytesAfter(30)).toBeLessThan(full * 1.25);
  expect([game.phase, game.history.reach]).toEqual(['playing', MOST_MOMENTS - 1]);
  game.reset(500, 2);
  expect(world.stats().bytes).toBeLessThan(full / 2);
});

test('a refused save leaves the run and its history as they were', async () => {
  const { game, world } = await started();
  play(game, 1, EAST);
  const others = [createPong(), createShooter(100), createWorld({ rules: [move] })];
  const foreign = await Promise.all(others.map(async (other) => (await played(other)).save()));
  const before = [world.hash(), game.phase, game.history.reach];
  const codes = [world.save().slice(0, -1), new Uint8Array(), ...foreign].map((save) => {
    try {
      return game.load(save);
    } catch (error) {
      expect([world.hash(), game.phase, game.history.reach]).toEqual(before);
      return (error as { code: string }).code;
    }
  });
  expect(codes).toEqual([...Array(2).fill('damaged-bytes'), ...Array(3).fill('schema-mismatch')]);
});

test('a layer has a particle for each entity in sight, through rewinds, loads and new runs', async () => {
  const { game, world } = await started();
  const layer = new Layer(world, { select: [Enemy], texture: Texture.EMPTY, radius: 1, tint: 0 });
  const save = world.save();
  let left = 0;
  for (const change of [
    () => play(game, 2, EAST),
    () => game.rewind(5),
    () => (game.play(), play(game, 1)),
    () => game.reset(300, 2),
    () => game.load(save),
  ]) {
    change();
    left += 10;
    layer.update({ min: { x: left }, max: { x: left + 100 } });
    const { x, y } = world.query(Enemy, Position).columns(Position);
    const inSight = [...x.keys()].filter((i) => x[i] >= left && x[i] <= left + 100);
    const drawn = layer.container.particleChildren.map((mark) => String([mark.x, mark.y]));
    expect(drawn.length).toBeGreaterThan(50);
    expect(drawn.sort()).toEqual(inSight.map((i) => String([x[i], y[i]])).sort());
  }
});
