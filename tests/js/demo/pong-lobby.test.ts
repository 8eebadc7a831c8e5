import { expect, test } from 'vitest';
import { Position } from '../../../scenes/motion.ts';
import { Ball, createPong, Leave, Score, Seats } from '../../../scenes/pong.ts';
import { Arrive, courtRules, Depart, Drop, Queue, Resume } from '../../../web-demo/pong/lobby.ts';
import { Forfeit } from '../../../web-demo/pong/lobby.ts';
import { idsOf, part, play, played } from '../scenes/playing.ts';

async function courtOf(...visitors: string[]) {
  const world = await played(createPong());
  world.setRules(courtRules);
  for (const sender of visitors) {
    world.emit(Arrive, { sender });
    play(world, 1);
  }
  const seats = () => {
    play(world, 3);
    return Object.values(world.get(Seats) ?? {});
  };
  return { world, seats };
}

test('seats go in order of waiting, and only to those who want one and are there', async () => {
  const { world, seats } = await courtOf('ann', 'bob', 'cat', 'dan', 'eve');
  expect(seats()).toEqual(['ann', 'bob']);
  world.emit(Leave, { sender: 'ann' });
  expect(seats()).toEqual(['cat', 'bob']);

  world.emit(Queue, { sender: 'ann' });
  world.emit(Drop, { sender: 'dan' });
  world.emit(Depart, { sender: 'bob' });
  expect(seats()).toEqual(['cat', 'eve']);

  world.emit(Resume, { sender: 'dan' });
  for (const sender of ['cat', 'eve']) world.emit(Leave, { sender });
  expect(seats()).toEqual(['dan', 'ann']);
  world.emit(Depart, { sender: 'dan' });
  expect(seats()).toEqual(['', 'ann']);
});

test('the ball waits for a player who is away and for a countdown, but not for a watcher', async () => {
  const { world } = await courtOf('ann', 'bob', 'cat');
  const [ball] = idsOf(world, Ball);
  play(world, 250);
  const movesAfter = (sender: string, away: boolean) => {
    const { x } = part(world, ball, Position);
    world.emit(away ? Drop : Resume, { sender });
    play(world, 5);
    return part(world, ball, Position).x !== x;
  };
  expect(movesAfter('cat', true)).toBe(true);
  expect(movesAfter('bob', true)).toBe(false);
  expect(movesAfter('bob', false)).toBe(false);
  const { x } = part(world, ball, Position);
  play(world, 170);
  expect(part(world, ball, Position).x).toBe(x);
  play(world, 10);
  expect(part(world, ball, Position).x).not.toBe(x);
});

test('the score at which a player left is kept until the next match starts', async () => {
  const { world } = await courtOf('ann', 'bob', 'cat');
  play(world, 200);
  world.set(Score, { left: 3, right: 2 });
  world.emit(Depart, { sender: 'bob' });
  play(world, 170);
  expect(world.get(Score)).toEqual({ left: 0, right: 0 });
  expect(world.get(Forfeit)).toEqual({ by: 'right', left: 3, right: 2 });
  play(world, 20);
  expect(world.get(Forfeit)?.by).toBe('nobody');
});
