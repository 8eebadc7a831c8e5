import { createWorld } from 'precept-ecr';
import { expect, test } from 'vitest';
import { fall, Paddle, Position, rules, Score, Star } from './game.ts';

test('a star falls by its speed', () => {
  const time = { dt: 0.5, elapsed: 0.5, tick: 1 };
  const commands = fall.body({ pos: { x: 0, y: 10 }, falling: { speed: 100 }, time });
  expect(commands).toEqual({ pos: { y: 60 } });
});

test('the paddle catches the star above it, and misses the other', async () => {
  using world = await createWorld({ rules });
  world.spawn(Paddle, Position({ x: 200, y: 370 }));
  world.spawn(Star({ pos: { x: 200, y: 300 }, falling: { speed: 200 } }));
  world.spawn(Star({ pos: { x: 20, y: 300 }, falling: { speed: 200 } }));
  for (let tick = 0; tick < 60; tick++) world.tick(1 / 60);
  expect(world.get(Score)).toEqual({ caught: 1, missed: 1 });
});
