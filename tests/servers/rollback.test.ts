/** Rollback sessions over real sockets: through a relay of `ws`, and through a Colyseus room. */

import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { Room, Server } from '@colyseus/core';
import { Client } from '@colyseus/sdk';
import { WebSocketTransport } from '@colyseus/ws-transport';
import { hostRelay } from 'precept-ecr/colyseus';
import { joinRoom } from 'precept-ecr/colyseus/client';
import { createRelay, createSession, openReplay, recordReplay, webSocket } from 'precept-ecr/net';
import type { SessionOptions } from 'precept-ecr/net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { Fire, Fired, gameWorld, Rock, TERMS } from '../js/net/session/game.ts';
import { freePort } from '../free-port.ts';
import { eventually } from './programs.ts';

async function enter(connect: SessionOptions['connect'], rocks: number, spectator = false) {
  const world = await gameWorld();
  world.spawnMany(rocks, Rock({ x: Float32Array.from({ length: rocks }, (_, i) => Math.sqrt(i)) }));
  const [errors, fired]: [Error[], number[]] = [[], []];
  const onError = (error: Error) => errors.push(error);
  const session = createSession(world, { ...TERMS, players: 2, spectator, connect, onError });
  session.on(Fired, ({ number }) => fired.push(number));
  const timer = setInterval(() => session.update(), 16);
  onTestFinished(() => {
    clearInterval(timer);
    session.close();
  });
  await eventually(() => expect(session.players.length).toBeGreaterThan(0));
  return { world, session, errors, fired, recording: recordReplay(session) };
}

/** Two play, `drop` cuts their sockets, and a spectator comes late. Gives all three. */
async function play(connect: SessionOptions['connect'], drop: () => void) {
  const [one, two] = [await enter(connect, 50_000), await enter(connect, 0)];
  one.session.send(Fire, { number: 1 });
  await eventually(() => expect([one.fired, two.fired]).toEqual([[1], [1]]));
  two.session.send(Fire, { number: 2 });
  drop();
  two.session.send(Fire, { number: 3 });
  await eventually(() => expect([one.fired, two.fired]).toEqual(Array(2).fill([1, 2, 3])));
  expect([two.session.sender, two.session.stats.reconnections]).toEqual(['1', 1]);

  const watcher = await enter(connect, 0, true);
  await eventually(() => expect(watcher.session.status).toBe('playing'));
  one.session.send(Fire, { number: 4 });
  const peers = [one, two, watcher];
  await eventually(() => expect(peers.map(({ fired }) => fired.at(-1))).toEqual([4, 4, 4]));

  const tick = Math.min(...peers.map(({ session }) => session.confirmed.tick));
  const world = await gameWorld();
  const hashes = peers.map(({ recording }) => {
    openReplay(world, recording.bytes()).seek(tick);
    return world.hash();
  });
  expect([new Set(hashes).size, watcher.world.query(Rock).count]).toEqual([1, 50_000]);
  expect(peers.flatMap(({ errors }) => errors)).toEqual([]);
  return peers;
}

test('through a relay of WebSockets', async () => {
  const relay = createRelay();
  const sockets = new WebSocketServer({ host: '127.0.0.1', port: 0, maxPayload: 4096 });
  sockets.on('connection', (socket) => relay.accept(webSocket(socket)));
  await once(sockets, 'listening');
  const running = relay.run();
  onTestFinished(() => {
    relay.close();
    sockets.close();
  });
  const address = `ws://127.0.0.1:${String((sockets.address() as AddressInfo).port)}`;
  const [one] = await play(
    () => webSocket(new WebSocket(address)),
    () => sockets.clients.forEach((socket) => socket.terminate()),
  );
  relay.close('good night');
  await running;
  await eventually(() => expect(one.errors).toMatchObject([{ message: 'good night' }]));
});

test('through a Colyseus room, which holds seats while it is locked', async () => {
  // Colyseus needs this of Node 22.
  vi.stubGlobal('WebSocket', WebSocket);
  const rooms: Room[] = [];
  class Table extends Room {
    override maxMessagesPerSecond = 8;
    override onCreate() {
      rooms.push(this);
      hostRelay(this);
    }
    override onReconnect() {
      if (this.clients.length === 2) void this.unlock();
    }
  }
  const transport = new WebSocketTransport();
  const server = new Server({ transport, greet: false, gracefullyShutdown: false });
  server.define('table', Table);
  const port = await freePort();
  await server.listen(port, '127.0.0.1');
  onTestFinished(() => server.gracefullyShutdown(false));

  const sdk = new Client(`http://127.0.0.1:${String(port)}`);
  const peers = await play(
    () => joinRoom(() => sdk.joinOrCreate('table')),
    () => {
      void rooms[0].lock();
      for (const { ref } of rooms[0].clients) (ref as WebSocket).terminate();
    },
  );
  expect(rooms).toHaveLength(1);
  await rooms[0].disconnect();
  await eventually(() => {
    expect(peers.map(({ session }) => session.status)).toEqual(['closed', 'closed', 'closed']);
  });
});
