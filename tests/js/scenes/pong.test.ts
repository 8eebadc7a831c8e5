import { describe, expect, test } from 'vitest';
import { Position, Velocity } from '../../../scenes/motion.ts';
import { Ball, Bounced, COURT, createPong, Join, Leave, Paddle } from '../../../scenes/pong.ts';
import { Rematch, Score, Scored, Seats, Serve, Steer } from '../../../scenes/pong.ts';
import { followBall, idsOf, part, play, played } from './playing.ts';

async function court(...senders: string[]) {
  const world = await played(createPong());
  for (const sender of senders) world.emit(Join, { sender });
  play(world, 1);
  const [ball] = idsOf(world, Ball);
  const [left, right] = idsOf(world, Paddle);
  const hit = (pos: { x: number; y: number }, vel: { x: number; y: number }) => {
    world.remove(ball, Serve);
    world.set(ball, Position, pos);
    world.set(ball, Velocity, vel);
  };
  return { world, ball, left, right, hit };
}

describe('players', () => {
  test('take one seat each, in the order of joining, while there is one', async () => {
    const { world } = await court('ann', 'ann', 'bob', 'eve');
    expect(world.get(Seats)).toEqual({ left: 'ann', right: 'bob' });
    expect(idsOf(world, Paddle).map((id) => part(world, id, Paddle))).toEqual([
      { side: 'left', owner: 'ann' },
      { side: 'right', owner: 'bob' },
    ]);
  });

  test('steer only their own paddles, which stop at the wall', async () => {
    const { world, left, right } = await court('ann', 'bob');
    world.emit(Steer, { sender: 'ann', direction: 'up' });
    world.emit(Steer, { sender: 'eve', direction: 'down' });
    play(world, 50);
    expect(part(world, left, Position)).toEqual({ x: -COURT.PADDLE, y: COURT.WALL - COURT.REACH });
    expect(part(world, right, Position)).toEqual({ x: COURT.PADDLE, y: 0 });
  });

  test('free their seats when they leave, which starts the match again', async () => {
    const { world, ball, left } = await court('ann', 'bob');
    world.set(Score, { right: 3 });
    play(world, 80);
    world.emit(Leave, { sender: 'ann' });
    play(world, 1);
    expect(world.alive(left)).toBe(false);
    expect(world.get(Score)).toEqual({ left: 0, right: 0 });
    expect(part(world, ball, Position)).toEqual({ x: 0, y: 0 });
    world.emit(Join, { sender: 'eve' });
    play(world, 1);
    expect(world.get(Seats)).toEqual({ left: 'eve', right: 'bob' });
  });
});

describe('the ball', () => {
  test('is served a second after the second player joins', async () => {
    const { world, ball } = await court('ann');
    play(world, 100);
    world.emit(Join, { sender: 'bob' });
    play(world, 58);
    expect(part(world, ball, Position)).toEqual({ x: 0, y: 0 });
    play(world, 4);
    expect(part(world, ball, Velocity).x).toBe(-COURT.SERVE_SPEED);
  });

  test('bounces off a wall', async () => {
    const { world, ball, hit } = await court('ann', 'bob');
    hit({ x: 0, y: COURT.WALL - 0.25 }, { x: 0, y: 60 });
    play(world, 1);
    expect(part(world, ball, Position).y).toBe(COURT.WALL - 0.75);
    expect(part(world, ball, Velocity).y).toBe(-60);
    expect(world.events(Bounced)).toEqual([{ off: 'wall' }]);
  });

  test('comes back from a paddle at an angle, however long the tick', async () => {
    const { world, ball, hit } = await court('ann', 'bob');
    hit({ x: 70, y: COURT.REACH / 2 }, { x: 100, y: 0 });
    world.tick(0.25);
    expect(part(world, ball, Position).x).toBe(53);
    expect(part(world, ball, Velocity)).toEqual({ x: -110, y: 55 });
    expect(world.events(Bounced)).toEqual([{ off: 'paddle' }]);
  });

  test('scores when it is missed, and waits to be served to the loser', async () => {
    const { world, ball, hit } = await court('ann', 'bob');
    hit({ x: 70, y: COURT.REACH + 1 }, { x: 100, y: 0 });
    world.tick(0.25);
    expect(world.get(Score)).toEqual({ left: 1, right: 0 });
    expect(world.events(Scored)).toEqual([{ by: 'left' }]);
    expect(part(world, ball, Serve).to).toBe('right');
  });
});

test('a match is played to five, and only then can a player ask for another', async () => {
  const { world, ball } = await court('ann', 'bob');
  const rematch = (sender: string) => {
    world.emit(Rematch, { sender });
    play(world, 1);
    return world.get(Score);
  };
  world.set(Score, { left: 1 });
  expect(rematch('bob')).toEqual({ left: 1, right: 0 });

  world.emit(Steer, { sender: 'bob', direction: 'up' });
  play(world, 3000, () => followBall(world, 'ann'));
  const won = { left: COURT.WINNING_SCORE, right: 0 };
  expect(world.get(Score)).toEqual(won);
  expect(part(world, ball, Serve).seconds).toBe(COURT.SERVE_SECONDS);
  expect(rematch('eve')).toEqual(won);
  expect(rematch('bob')).toEqual({ left: 0, right: 0 });
});
