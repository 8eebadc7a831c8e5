// Pong over WebSockets: node examples/multiplayer/pong-server.ts [port]
import type { AddressInfo } from 'node:net';
import { createServer, webSocket } from 'precept-ecr/net';
import { WebSocketServer } from 'ws';
import { Position } from '../../scenes/motion.ts';
import { Ball, Bounced, createPong, Join, Leave, Paddle } from '../../scenes/pong.ts';
import { Rematch, Score, Steer } from '../../scenes/pong.ts';

const server = createServer(await createPong(), {
  watch: [Ball, Paddle, Position, Score, Bounced],
  inputs: [Steer, Rematch],
  join: Join,
  leave: Leave,
});

const port = Number(process.argv[2] ?? 0);
const sockets = new WebSocketServer({ host: '127.0.0.1', port, maxPayload: 4096 });
sockets.on('connection', (socket) => server.accept(webSocket(socket)));
sockets.on('listening', () => {
  console.log(`ws://127.0.0.1:${(sockets.address() as AddressInfo).port}`);
});
await server.run();
