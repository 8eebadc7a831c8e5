// One of any number of processes: node examples/multiplayer/shooter-server.ts <port> <Valkey's URL>
import { Server } from '@colyseus/core';
import { RedisDriver } from '@colyseus/redis-driver';
import { RedisPresence } from '@colyseus/redis-presence';
import { WebSocketTransport } from '@colyseus/ws-transport';
import { ShooterRoom } from './shooter-room.ts';

const [port, valkey] = process.argv.slice(2);
if (!valkey) throw new Error("give a port, and Valkey's URL");

export const server = new Server({
  transport: new WebSocketTransport(),
  presence: new RedisPresence(valkey),
  driver: new RedisDriver(valkey),
  publicAddress: `127.0.0.1:${port}`,
  greet: false,
});
server.define('shooter', ShooterRoom).filterBy(['arena']);
await server.listen(Number(port), '127.0.0.1');
console.log(`http://127.0.0.1:${port}`);
