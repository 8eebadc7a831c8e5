/** Pong for two players, who act only through input events. The court's centre is the origin. */

import { archetype, component, createWorld, each, emits, Entity, event, f32 } from 'precept-ecr';
import { has, maybe, oneOf, Random, read, resource, rule, ruleSet, same } from 'precept-ecr';
import { spawns, string, Time, u8, write, type World } from 'precept-ecr';
import { clamp, move, Position, Velocity } from './motion.ts';
import type { SceneOptions } from './scene.ts';

export const COURT = {
  /** From the centre to a goal line, a wall and a paddle. */
  GOAL: 80,
  WALL: 45,
  PADDLE: 74,
  /** From a paddle's middle to its end. */
  REACH: 8,
  PADDLE_SPEED: 70,
  SERVE_SPEED: 60,
  /** Each return multiplies the ball's speed along the court by this, up to the top speed. */
  SPEED_UP: 1.1,
  TOP_SPEED: 240,
  SERVE_SECONDS: 1,
  WINNING_SCORE: 5,
  /** The sign of x in each half. */
  SIGN: { left: -1, right: 1 },
} as const;

const side = oneOf('left', 'right');

export const Paddle = component('Paddle', { side, owner: string });
export const Ball = component('Ball');
/** On a ball that waits at the centre. */
export const Serve = component('Serve', { to: side, seconds: f32(COURT.SERVE_SECONDS) });

/** Who plays on each side, or `''`. */
export const Seats = resource('Seats', { left: string, right: string });
export const Score = resource('Score', { left: u8, right: u8 });

export const Join = event('Join', {}, { input: true });
export const Leave = event('Leave', {}, { input: true });
/** The sender's paddle keeps this direction until the next one. */
export const Steer = event('Steer', { direction: oneOf('stop', 'up', 'down') }, { input: true });
/** From either player once the match is won. */
export const Rematch = event('Rematch', {}, { input: true });

export const Bounced = event('Bounced', { off: oneOf('wall', 'paddle') });
export const Scored = event('Scored', { by: side });
const Reset = event('Reset');

const NewPaddle = archetype('NewPaddle', { paddle: Paddle, pos: Position, vel: Velocity });

const isWon = (score: { left: number; right: number }, winningScore: number) =>
  Math.max(score.left, score.right) >= winningScore;

/** A ball, and the commands that put it back on the centre spot. */
const ballToServe = {
  ball: has(Ball),
  pos: write(Position),
  vel: write(Velocity),
  serve: maybe(write(Serve)),
};
const centred = (to: 'left' | 'right', seconds: number) => ({
  pos: { x: 0, y: 0 },
  vel: { x: 0, y: 0 },
  serve: { to, seconds },
});

const join = rule('join', {
  query: { join: each(Join), seats: write(Seats), paddle: spawns(NewPaddle) },
  uses: COURT,
  when: ({ join, seats }) => join.sender !== seats.left && join.sender !== seats.right,
  body: ({ join, seats }, { PADDLE, SIGN }) => {
    const side = seats.left === '' ? 'left' : 'right';
    if (seats[side] !== '') return;
    return {
      seats: { [side]: join.sender },
      paddle: { paddle: { side, owner: join.sender }, pos: { x: SIGN[side] * PADDLE } },
    };
  },
});

const leave = rule('leave', {
  query: {
    leave: each(Leave),
    self: write(Entity),
    paddle: read(Paddle),
    seats: write(Seats),
    reset: emits(Reset),
  },
  combine: same('leave.sender', 'paddle.owner'),
  body: ({ paddle }) => ({ self: null, seats: { [paddle.side]: '' }, reset: {} }),
});

const rematch = rule('rematch', {
  query: { rematch: each(Rematch), paddle: read(Paddle), score: read(Score), reset: emits(Reset) },
  combine: same('rematch.sender', 'paddle.owner'),
  uses: { ...COURT, isWon },
  when: ({ score }, { WINNING_SCORE, isWon }) => isWon(score, WINNING_SCORE),
  body: () => ({ reset: {} }),
});

const reset = rule('reset', {
  query: { reset: each(Reset), ...ballToServe, score: write(Score) },
  uses: { ...COURT, centred },
  body: (_, { SERVE_SECONDS, centred }) => ({
    ...centred('left', SERVE_SECONDS),
    score: { left: 0, right: 0 },
  }),
});

export const steer = rule('steer', {
  query: { steer: each(Steer), paddle: read(Paddle), vel: write(Velocity) },
  combine: same('steer.sender', 'paddle.owner'),
  uses: { SPEEDS: { stop: 0, up: COURT.PADDLE_SPEED, down: -COURT.PADDLE_SPEED } },
  body: ({ steer }, { SPEEDS }) => ({ vel: { y: SPEEDS[steer.direction] } }),
});

const serve = rule('serve', {
  query: { serve: write(Serve), vel: write(Velocity), time: read(Time), random: read(Random) },
  uses: COURT,
  body: ({ serve, time, random }, { SERVE_SPEED, SIGN }) =>
    serve.seconds > time.dt
      ? { serve: { seconds: serve.seconds - time.dt } }
      : {
          serve: null,
          vel: { x: SIGN[serve.to] * SERVE_SPEED, y: (random.next() - 0.5) * SERVE_SPEED },
        },
});

const stopPaddles = rule('stop paddles', {
  query: { paddle: has(Paddle), pos: write(Position) },
  uses: { LIMIT: COURT.WALL - COURT.REACH, clamp },
  body: ({ pos }, { LIMIT, clamp }) => ({ pos: { y: clamp(pos.y, -LIMIT, LIMIT) } }),
});

const bounce = rule('bounce', {
  query: { ball: has(Ball), pos: write(Position), vel: write(Velocity), bounced: emits(Bounced) },
  uses: COURT,
  when: ({ pos }, { WALL }) => Math.abs(pos.y) > WALL,
  body: ({ pos, vel }, { WALL }) => ({
    pos: { y: Math.sign(pos.y) * 2 * WALL - pos.y },
    vel: { y: -vel.y },
    bounced: { off: 'wall' },
  }),
});

const hitBack = rule('hit back', {
  query: {
    ball: each({ ball: has(Ball), pos: write(Position), vel: write(Velocity) }),
    paddle: each({ paddle: has(Paddle), pos: read(Position) }),
    time: read(Time),
    bounced: emits(Bounced),
  },
  uses: { ...COURT, ROUNDING: 0.001, clamp },
  // Whether it crossed the paddle's line outwards in this tick, so that no speed gets it through.
  when: ({ ball, paddle, time }, { REACH, ROUNDING }) => {
    const outwards = Math.sign(paddle.pos.x);
    const past = (ball.pos.x - paddle.pos.x) * outwards;
    const crossed = past > 0 && past <= ball.vel.x * outwards * time.dt + ROUNDING;
    return crossed && Math.abs(ball.pos.y - paddle.pos.y) <= REACH;
  },
  body: ({ ball, paddle }, { REACH, SPEED_UP, TOP_SPEED, clamp }) => {
    const x = clamp(-ball.vel.x * SPEED_UP, -TOP_SPEED, TOP_SPEED);
    const slope = (ball.pos.y - paddle.pos.y) / REACH;
    return {
      ball: { pos: { x: 2 * paddle.pos.x - ball.pos.x }, vel: { x, y: slope * Math.abs(x) } },
      bounced: { off: 'paddle' },
    };
  },
});

export const goal = rule('goal', {
  query: { ...ballToServe, score: write(Score), scored: emits(Scored) },
  uses: { ...COURT, centred },
  when: ({ pos }, { GOAL }) => Math.abs(pos.x) > GOAL,
  body: ({ pos, score }, { SERVE_SECONDS, centred }) => {
    const by = pos.x > 0 ? 'left' : 'right';
    return {
      ...centred(pos.x > 0 ? 'right' : 'left', SERVE_SECONDS),
      score: { [by]: score[by] + 1 },
      scored: { by },
    };
  },
});

/** Runs while both seats are taken and nobody has won. */
export const play = ruleSet('play', [serve, move, stopPaddles, bounce, hitBack, goal], {
  when: {
    query: { seats: read(Seats), score: read(Score) },
    uses: { ...COURT, isWon },
    test: ({ seats, score }, { WINNING_SCORE, isWon }) =>
      seats.left !== '' && seats.right !== '' && !isWon(score, WINNING_SCORE),
  },
});

export const inputRules = [join, leave, rematch, reset, steer];

const pongRules = [...inputRules, play];

/** A court with a ball, waiting for two players to send `Join`. */
export async function createPong(options: SceneOptions = {}): Promise<World> {
  const world = await createWorld({ ...options, rules: pongRules });
  world.spawn(Ball, Position, Velocity, Serve);
  return world;
}
