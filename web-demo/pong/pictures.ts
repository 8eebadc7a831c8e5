import { createWorld, type World } from 'precept-ecr';
import type { Client } from 'precept-ecr/net';
import { Position } from '../../scenes/motion.ts';
import { Ball, goal, Paddle } from '../../scenes/pong.ts';
import { JUMP, type Picture } from './court.ts';
import { predictedRules } from './lobby.ts';
import { PREDICTED } from './service.ts';

/** A world that plays the rally by itself. Goals are left to the server, so none is taken back. */
export async function createPrediction(): Promise<World> {
  const ahead = await createWorld({ rules: predictedRules });
  ahead.enable(goal, false);
  return ahead;
}

export interface Pictures {
  next(): Picture;
  close(): void;
}

/**
 * Gives the places of the ball and the paddles in each frame. A watcher sees the server's, a moment
 * late. A player sees all three predicted in `ahead`, so that the ball is where the paddle meets it.
 */
export function openPictures(world: World, client: Client, ahead?: World): Pictures {
  const stop = ahead && client.predict(ahead, PREDICTED);
  const predicted = ahead && (() => true);
  const balls = client.interpolate(Position, { where: [Ball], snap: JUMP, predicted });
  const paddles = client.interpolate(Position, { where: [Paddle], predicted });
  return {
    next() {
      const { x, y } = balls.sample().fields;
      const { entities, fields } = paddles.sample();
      const heights = Array.from(entities, (id, i) => [world.get(id, Paddle)?.side, fields.y[i]]);
      return {
        ball: x.length > 0 ? { x: x[0], y: y[0] } : undefined,
        paddles: Object.fromEntries(heights),
      };
    },
    close() {
      balls.close();
      paddles.close();
      stop?.();
    },
  };
}
