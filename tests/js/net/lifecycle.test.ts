import { component, createWorld, f64, rule, Time, write } from 'precept-ecr';
import { createClient, createServer, type Receiver, type Transport } from 'precept-ecr/net';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Position, Velocity } from '../../../scenes/motion.ts';
import { played } from '../scenes/playing.ts';
import { contents, createGame, dotOf, GAME, Join, Leave, listen, names } from './game.ts';
import { openTable, Owner, Push, Red, Said, Say, upTo } from './game.ts';

describe('the loop', () => {
  test('ticks at a fixed step, and sends at its own rate', async () => {
    const table = await openTable({ tickRate: 30, sendRate: 10 });
    const { world } = await table.seat();
    const seen = new Set<number | undefined>();
    table.play(60, () => seen.add(world.get(Time)?.tick));
    expect(table.world.get(Time)).toMatchObject({ tick: 30, dt: 1 / 30 });
    expect([...seen]).toEqual(upTo(11).map((send) => send * 3));
  });

  test('lets the time of a long hitch go', async () => {
    const table = await openTable();
    table.network.time += 60_000;
    table.play(3);
    expect(table.world.get(Time)?.tick).toBe(8 + 2);
  });

  test('runs on timers until it is closed', async () => {
    const world = await createGame();
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    const server = createServer(world, { ...GAME, tickRate: 50 });
    const running = server.run();
    await vi.advanceTimersByTimeAsync(1010);
    server.close();
    await vi.runAllTimersAsync();
    await running;
    expect(world.get(Time)?.tick).toBe(50);
  });

  test('a failing rule closes the server, and clients learn no more than that', async () => {
    const table = await openTable();
    const { client, errors } = await table.seat();
    table.play(6);
    const body = () => {
      throw new Error('a secret');
    };
    table.world.setRules([rule('fail', { query: { owner: write(Owner) }, run: 'js', body })]);
    expect(() => table.play(1)).toThrow(/rule "fail"/);
    table.play(1);
    expect(client.status).toBe('closed');
    expect(errors).toMatchObject([{ code: 'disconnected', message: 'the server has failed' }]);
  });
});

describe('joining and leaving', () => {
  test('a late client, even after the server was empty, equals one that was there', async () => {
    const table = await openTable();
    table.world.spawn(Position, Velocity({ y: 3 }));
    const first = await table.seat();
    table.play(30);
    first.client.close();
    table.play(30);
    const early = await table.seat({ sender: 'ann', join: { colour: 'red' } });
    early.client.send(Push, { x: 5 });
    table.play(30);
    const late = await table.seat();
    table.play(30);
    expect(table.server.senders).toEqual(['ann', late.client.sender]);
    expect(late.world.get(dotOf(table.world, 'ann'), Owner)?.colour).toBe('red');
    expect(late.world.get(dotOf(table.world, 'ann'), Velocity)?.x).toBe(5);
    for (const { world } of [early, late]) expect(contents(world)).toEqual(contents(table.world));
  });

  test('a client that comes and goes within a tick leaves nothing behind', async () => {
    const table = await openTable();
    const feed = table.world.watch([Join, Leave]);
    (await table.seat()).client.close();
    table.play(3);
    const batch = feed.take();
    expect([batch.of(Join).length, batch.of(Leave).length]).toEqual([1, 1]);
    expect(names(table.world)).toEqual([]);
  });

  test('a full server says so, and has room again after a leave', async () => {
    const table = await openTable({ maxClients: 1 });
    const [first, second] = [await table.seat(), await table.seat()];
    table.play(3);
    expect(second.errors).toMatchObject([{ code: 'disconnected', message: 'the server is full' }]);
    first.client.close();
    table.play(3);
    const third = await table.seat();
    table.play(3);
    expect(third.client.status).toBe('connected');
  });

  test.each([false, true])('a kicked client stays out (away at the time: %s)', async (away) => {
    const table = await openTable();
    const guest = await table.seat({ sender: 'ann' });
    table.play(3);
    if (away) guest.connection.cut();
    expect([table.server.kick('ann', 'rude'), table.server.kick('bob')]).toEqual([true, false]);
    table.play(60);
    expect(guest.errors).toMatchObject([{ code: 'disconnected', message: 'rude' }]);
    expect(names(table.world)).toEqual([]);
  });

  test('a second client of one sender takes the place of the first', async () => {
    const table = await openTable();
    const heard = listen(table.world);
    const first = await table.seat({ sender: 'ann' });
    first.client.send(Say, { number: 0 });
    table.play(3);
    const second = await table.seat({ sender: 'ann' });
    second.client.send(Say, { number: 1 });
    table.play(60);
    expect([first.client.status, second.client.status]).toEqual(['closed', 'connected']);
    expect([names(table.world), heard()]).toEqual([['ann'], [0, 1]]);
  });

  test('a closed server ends its clients, and those that come later', async () => {
    const table = await openTable();
    await table.seat();
    table.play(3);
    table.server.close('goodnight');
    await table.seat();
    table.play(3);
    expect(table.guests.map(({ client }) => client.error?.message)).toEqual([
      'goodnight',
      'goodnight',
    ]);
  });

  test('other definitions close the client, and update throws if nobody listens', async () => {
    const table = await openTable();
    const components = [Owner, component('Position', { x: f64, y: f64 }), Velocity, Red, Said];
    const { client } = await table.seat({ components, onError: undefined });
    expect(() => table.play(3)).toThrow(/Position/);
    table.play(3);
    expect(client).toMatchObject({ status: 'closed', error: { code: 'schema-mismatch' } });
  });
});

describe('reconnecting', () => {
  test.each([
    { byClient: true, byServer: true },
    { byClient: true, byServer: false },
    { byClient: false, byServer: true },
    { byClient: false, byServer: false },
  ])('keeps the player and each input, once, after a cut noticed %o', async (noticed) => {
    const table = await openTable({ timeoutSeconds: 1 });
    const guest = await table.seat({ delay: 60, timeoutSeconds: 1 });
    const heard = listen(table.world);
    let number = 0;
    const say = () => guest.client.send(Say, { number: number++ });
    table.play(30, say);
    const before = contents(table.world);
    guest.connection.cut(noticed);
    table.play(120, say);
    table.play(30);
    expect(guest.connections).toHaveLength(2);
    expect(heard()).toEqual(upTo(150));
    expect([contents(table.world), contents(guest.world)]).toEqual([before, before]);
  });

  test('a client that stays away leaves, tries ever less often, and joins anew', async () => {
    const table = await openTable({ reconnectSeconds: 1 });
    const guest = await table.seat();
    table.play(3);
    const { sender } = guest.client;
    guest.offline = true;
    guest.connection.cut();
    const tries = new Set<Error | undefined>();
    table.play(59, () => tries.add(guest.client.error));
    expect(names(table.world)).toEqual([sender]);
    table.play(540, () => tries.add(guest.client.error));
    expect(names(table.world)).toEqual([]);
    expect(guest.client).toMatchObject({ status: 'connecting', error: { message: 'no route' } });
    expect(tries.size).toBeLessThan(10);
    guest.offline = false;
    table.play(310);
    expect(names(guest.world)).toEqual([guest.client.sender]);
  });

  test('damaged bytes lead to a new connection', async () => {
    const table = await openTable();
    const guest = await table.seat();
    table.play(6);
    guest.connection.down.onSend = (bytes) => (bytes[bytes.length - 1] ^= 1);
    table.play(60);
    expect([guest.connections.length, guest.client.status]).toEqual([2, 'connected']);
    expect(contents(guest.world)).toEqual(contents(table.world));
  });

  test('a new server goes on from a save: clients come back as themselves, or leave', async () => {
    const table = await openTable({ reconnectSeconds: 1 });
    const [back, gone] = [await table.seat(), await table.seat()];
    table.play(6);
    const { sender } = back.client;
    const save = table.server.save();
    table.play(60);
    gone.offline = true;
    for (const { connection } of table.guests) connection.cut();
    back.client.send(Push, { x: 7 });

    table.serve(await createGame());
    expect(() => table.server.load(table.world.save())).toThrow("not from a server's save()");
    expect(() => table.server.load(save.subarray(0, -1))).toThrow();
    table.server.load(save);
    expect(() => table.server.load(save)).toThrow('only while it has no clients');
    table.play(90);
    expect([names(table.world), back.client.sender]).toEqual([[sender], sender]);
    expect(back.world.query(Velocity).columns(Velocity).x[0]).toBe(7);
    expect(contents(back.world)).toEqual(contents(table.world));
  });
});

describe('transports', () => {
  test('bytes may arrive one at a time', async () => {
    const table = await openTable();
    const guest = await table.seat({
      onConnect: ({ up, down }) => (up.piece = down.piece = () => 1),
    });
    guest.client.send(Push, { x: 1 });
    table.play(9);
    expect(guest.world.query(Position).columns(Position).x[0]).toBeGreaterThan(0);
    expect(contents(guest.world)).toEqual(contents(table.world));
  });

  test('one may deliver at once, and be opened by a promise', async () => {
    const table = await openTable();
    const receivers: Receiver[] = [];
    const end = (side: number): Transport => ({
      listen: (receiver) => (receivers[side] = receiver),
      send: (bytes) => receivers[1 - side].data(bytes),
      close: () => receivers[1 - side].end(),
    });
    table.server.accept(end(0));
    const world = await played(createWorld({ components: GAME.watch }));
    const client = createClient(world, { connect: async () => end(1) });
    onTestFinished(() => client.close());
    client.send(Push, { x: 1 });
    await Promise.resolve();
    table.play(9);
    expect(world.query(Velocity).columns(Velocity).x[0]).toBe(1);
    expect(contents(world)).toEqual(contents(table.world));
  });

  test('one that throws costs only its own connection', async () => {
    const table = await openTable();
    const [broken, sound] = [await table.seat(), await table.seat()];
    table.play(3);
    broken.connection.down.onSend = () => {
      throw new Error('broken pipe');
    };
    table.play(60);
    expect([broken.connections.length, sound.connections.length]).toEqual([2, 1]);
    expect(contents(broken.world)).toEqual(contents(table.world));
  });

  test('a connection that never speaks is closed', async () => {
    const table = await openTable({ timeoutSeconds: 1 });
    const { clientEnd, serverEnd } = table.network.connect();
    const receiver = { data: vi.fn(), end: vi.fn() };
    clientEnd.listen(receiver);
    table.server.accept(serverEnd);
    table.play(66);
    expect([receiver.data.mock.calls.length, receiver.end.mock.calls.length]).toEqual([0, 1]);
  });
});
