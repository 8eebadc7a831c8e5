import { once } from 'node:events';
import { createWorld } from 'precept-ecr';
import { createClient, webSocket } from 'precept-ecr/net';
import { afterEach, expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { Position } from '../../scenes/motion.ts';
import { Ball, Bounced, Paddle, Score, Steer } from '../../scenes/pong.ts';
import { played } from '../js/scenes/playing.ts';
import { eventually, Programs } from './programs.ts';

const programs = new Programs();
afterEach(() => programs.killAll());

test('the Pong example: two play, one drops, comes back and leaves', async () => {
  const server = await programs.script('examples/multiplayer/pong-server.ts');
  const address = await server.prints(/ws:\S+/);
  const bot = await programs.script('examples/multiplayer/pong-player.ts', address);

  const sockets: WebSocket[] = [];
  async function join() {
    const world = await played(
      createWorld({ components: [Ball, Paddle, Position, Score, Bounced] }),
    );
    const connect = () => webSocket(sockets[sockets.push(new WebSocket(address)) - 1]);
    const client = createClient(world, { connect });
    onTestFinished(() => client.close());
    return { client, paddles: world.query(Paddle, Position) };
  }
  const { client, paddles } = await join();
  await eventually(() => expect(paddles.count).toBe(2));
  await bot.prints(/bounced off a|score (1:0|0:1)/);

  // Neither text nor too many bytes harm the server.
  for (const data of ['hello', new Uint8Array(5000)]) {
    const stranger = new WebSocket(address);
    await once(stranger, 'open');
    stranger.send(data);
    await once(stranger, 'close');
  }

  const { sender } = client;
  sockets[0].terminate();
  client.send(Steer, { direction: 'up' });
  await eventually(() => {
    client.update();
    const mine = paddles.columns(Paddle).owner.indexOf(sender as string);
    expect(paddles.columns(Position).y[mine]).toBeGreaterThan(5);
  });
  expect([sockets.length, client.sender]).toEqual([2, sender]);

  const onlooker = await join();
  await eventually(() => expect(onlooker.paddles.count).toBe(2));
  client.close();
  await eventually(() => expect(onlooker.paddles.count).toBe(1));
});
