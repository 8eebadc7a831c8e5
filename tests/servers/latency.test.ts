import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { archetype, component, createWorld, each, emits, event, rule, spawns } from 'precept-ecr';
import type { ValueOf } from 'precept-ecr';
import { createClient, createServer, webSocket, type Transport } from 'precept-ecr/net';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { Position } from '../../scenes/motion.ts';
import { Judged, Shoot, shootAt, targetRange } from '../js/net/target-range.ts';
import { played } from '../js/scenes/playing.ts';
import { eventually } from './programs.ts';

const Mark = component('Mark');
const Bang = event('Bang');
const mark = rule('mark', {
  query: {
    shot: each(Shoot),
    mark: spawns(archetype('NewMark', { mark: Mark, pos: Position })),
    bang: emits(Bang),
  },
  body: ({ shot }) => ({ mark: { pos: { x: shot.x } }, bang: {} }),
});

/** Holds what it sends for 75 ms. */
const slowed = (transport: Transport): Transport => ({
  listen: (receiver) => transport.listen(receiver),
  send: (bytes) => void setTimeout(() => transport.send(bytes), 75),
  close: () => transport.close(),
});

test('over sockets at 150 ms, a shot lands within a unit, and is seen and heard once', async () => {
  // The history is long, as a busy machine adds any delay.
  const { rules, target, service } = targetRange(1023);
  const world = await played(createWorld({ rules: [mark, ...rules] }));
  const id = world.spawn(...target);
  const server = createServer(world, { ...service, watch: [...service.watch, Mark, Bang] });
  const sockets = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  sockets.on('connection', (socket) => server.accept(slowed(webSocket(socket))));
  await once(sockets, 'listening');
  const address = `ws://127.0.0.1:${String((sockets.address() as AddressInfo).port)}`;

  const replica = await played(createWorld({ components: [Position, Mark, Judged, Bang] }));
  const ahead = await played(createWorld({ rules: [mark] }));
  const running = server.run();
  const client = createClient(replica, {
    connect: () => slowed(webSocket(new WebSocket(address))),
  });
  client.predict(ahead, [Position, Mark]);
  const targets = client.interpolate(Position);
  const marks = client.interpolate(Position, { where: [Mark], predicted: () => false });
  const verdicts: ValueOf<typeof Judged>[] = [];
  const keys = new Set<number>();
  let bangs = 0;
  client.on(Judged, (verdict) => verdicts.push(verdict));
  client.on(Bang, () => bangs++);
  const frames = setInterval(() => {
    client.update();
    for (const key of marks.sample().keys) keys.add(key);
  }, 7);
  onTestFinished(async () => {
    clearInterval(frames);
    client.close();
    server.close();
    sockets.close();
    await running;
  });

  await eventually(() => expect(targets.sample().tick).toBeGreaterThan(60));
  for (let shots = 1; shots <= 3; shots++) {
    expect(targets.sample().entities[0]).toBe(id);
    shootAt(client, targets.sample());
    await eventually(() => expect(verdicts).toHaveLength(shots));
  }
  for (const { then, now } of verdicts) {
    expect(Math.abs(then)).toBeLessThan(1);
    expect(now).toBeGreaterThan(1);
  }
  expect([bangs, keys.size]).toEqual([3, 3]);
});
