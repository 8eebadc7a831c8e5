import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join as joinPath } from 'node:path';
import { createWorld } from 'precept-ecr';
import { createClient, webSocket } from 'precept-ecr/net';
import { afterEach, expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { Position } from '../../scenes/motion.ts';
import { Ball, Bounced, Paddle, Score, Steer } from '../../scenes/pong.ts';
import { played } from '../js/scenes/playing.ts';
import { freePort } from '../free-port.ts';
import { eventually, Programs } from './programs.ts';

const programs = new Programs();
afterEach(() => programs.killAll());

async function join(address: string, sockets: WebSocket[] = []) {
  const world = await played(createWorld({ components: [Ball, Paddle, Position, Score, Bounced] }));
  const connect = () => webSocket(sockets[sockets.push(new WebSocket(address)) - 1]);
  const client = createClient(world, { connect });
  onTestFinished(() => client.close());
  return { client, paddles: world.query(Paddle, Position) };
}

test('the Pong example: two play, one drops, comes back and leaves', async () => {
  const server = await programs.script('examples/multiplayer/pong-server.ts');
  const address = await server.prints(/ws:\S+/);
  const bot = await programs.script('examples/multiplayer/pong-player.ts', address);

  const sockets: WebSocket[] = [];
  const { client, paddles } = await join(address, sockets);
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
    const mine = paddles.columns(Paddle).owner.indexOf(sender as string);
    expect(paddles.columns(Position).y[mine]).toBeGreaterThan(5);
  });
  expect([sockets.length, client.sender]).toEqual([2, sender]);

  const onlooker = await join(address, sockets);
  await eventually(() => expect(onlooker.paddles.count).toBe(2));
  client.close();
  await eventually(() => expect(onlooker.paddles.count).toBe(1));
});

test('the Pong example: a player keeps its paddle while the server is replaced', async () => {
  const folder = mkdtempSync(joinPath(tmpdir(), 'precept-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const port = await freePort();
  const start = () =>
    programs.script('examples/multiplayer/pong-server.ts', port, joinPath(folder, 'save'));
  const first = await start();
  const address = await first.prints(/ws:\S+/);
  const [{ client, paddles }] = [await join(address), await join(address)];
  await eventually(() => expect(paddles.count).toBe(2));
  const { owner } = paddles.columns(Paddle);
  const mine = owner.indexOf(client.sender as string);

  await first.kill('SIGTERM');
  await eventually(() => expect(client.status).toBe('connecting'));
  client.send(Steer, { direction: 'up' });
  await start();
  await eventually(() => expect(paddles.columns(Position).y[mine]).toBeGreaterThan(5));
  expect([client.sender, paddles.columns(Paddle).owner]).toEqual([owner[mine], owner]);
});
