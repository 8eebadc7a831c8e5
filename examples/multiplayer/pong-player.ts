// Follows the ball; start two: node examples/multiplayer/pong-player.ts <the server's address>
import { createWorld } from 'precept-ecr';
import { createClient, webSocket } from 'precept-ecr/net';
import { WebSocket } from 'ws'; // A browser has its own.
import { Position } from '../../scenes/motion.ts';
import { Ball, Bounced, Paddle, Score, Steer } from '../../scenes/pong.ts';
import { directionOf, SHARED } from './pong-service.ts';

const world = await createWorld({ components: SHARED });
const client = createClient(world, { connect: () => webSocket(new WebSocket(process.argv[2])) });
const balls = client.interpolate(Position, { where: [Ball], snap: 20 });
const paddles = world.query(Paddle, Position);
const feed = world.watch([Score, Bounced]);
let heading = 'stop';

function frame(): void {
  client.update();
  const batch = feed.take();
  const score = batch.of(Score);
  if (score) console.log(`score ${score.left}:${score.right}`);
  for (const { off } of batch.of(Bounced)) console.log(`bounced off a ${off}`);

  const mine = paddles.columns(Paddle).owner.indexOf(client.sender ?? '');
  if (mine < 0) return;
  const gap = balls.sample().fields.y[0] - paddles.columns(Position).y[mine];
  const direction = directionOf(gap);
  if (direction !== heading) client.send(Steer, { direction });
  heading = direction;
}

setInterval(frame, 1000 / 60);
