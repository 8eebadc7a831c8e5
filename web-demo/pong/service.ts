/** The example's service, with the lobby in front of it. */

import type { ServerOptions } from 'precept-ecr/net';
import { PONG_SERVICE } from '../../examples/multiplayer/pong-service.ts';
import { Position, Velocity } from '../../scenes/motion.ts';
import { Ball, Bounced, Leave, Paddle, Score, Scored, Seats, Serve } from '../../scenes/pong.ts';
import { Arrive, Countdown, Depart, Drop, Forfeit, Queue, Resume, Visitor } from './lobby.ts';

/** What a player's tab needs to run the rally ahead of the server. */
export const PREDICTED = [Ball, Paddle, Position, Velocity, Serve, Score, Seats, Countdown];

export const COURT_SERVICE = {
  watch: [...PREDICTED, Visitor, Forfeit, Bounced, Scored],
  inputs: [...PONG_SERVICE.inputs, Leave, Queue],
  join: Arrive,
  leave: Depart,
  drop: Drop,
  resume: Resume,
  // Only the serve is random, and a tab must know it to predict the ball.
  shareSeed: true,
  // Shorter than a point, so that the match waits for a player who has gone silent.
  timeoutSeconds: 1.5,
  reconnectSeconds: 30,
  maxClients: 100,
} satisfies ServerOptions;
