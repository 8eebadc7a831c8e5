import { once } from 'node:events';
import { connect, createServer as createListener, type AddressInfo, type Socket } from 'node:net';
import { createWorld } from 'precept-ecr';
import { createClient, createServer, type Transport } from 'precept-ecr/net';
import { expect, onTestFinished, test } from 'vitest';
import { Position } from '../../scenes/motion.ts';
import { played } from '../js/scenes/playing.ts';
import { eventually, HOST } from './programs.ts';

/** As the manual has it. */
const tcp = (socket: Socket): Transport => ({
  listen(receiver) {
    socket.on('data', receiver.data).on('close', receiver.end);
    socket.on('error', () => {});
  },
  send: (bytes) => void socket.write(bytes),
  close: () => void socket.end(),
  get queuedBytes() {
    return socket.writableLength;
  },
});

test('a state of many packets crosses a TCP stream', async () => {
  const [world, replica] = await Promise.all(
    [0, 1].map(() => played(createWorld({ components: [Position] }))),
  );
  const x = Float32Array.from({ length: 200_000 }, (_, i) => i);
  world.spawnMany(x.length, Position({ x }));
  const server = createServer(world, { watch: [Position] });
  const running = server.run();
  const listener = createListener((socket) => server.accept(tcp(socket))).listen(0, HOST);
  onTestFinished(() => {
    server.close();
    listener.close();
    return running;
  });
  await once(listener, 'listening');

  const { port } = listener.address() as AddressInfo;
  const client = createClient(replica, { connect: () => tcp(connect(port, HOST)) });
  await eventually(() => expect(client.status).toBe('connected'));
  const received = replica.query(Position).columns(Position).x;
  expect([received.length, received.every((value, i) => value === x[i])]).toEqual([x.length, true]);
  client.close();
  await eventually(() => expect(server.senders).toEqual([]));
});
