import { Client as Sdk, type Room } from '@colyseus/sdk';
import { createWorld, Time } from 'precept-ecr';
import { joinRoom } from 'precept-ecr/colyseus/client';
import { createClient } from 'precept-ecr/net';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { Velocity } from '../../scenes/motion.ts';
import { Player, TUNING, Walk } from '../../scenes/shooter/data.ts';
import { SHARED } from '../../scenes/shooter/online.ts';
import { played } from '../js/scenes/playing.ts';
import { eventually, freePort, HOST, Programs, type Program } from './programs.ts';

const programs = new Programs();
/** The processes that are alive, by port. */
const processes = new Map<string, Program>();

let valkey: string;

async function startProcess(): Promise<void> {
  const port = await freePort();
  const program = await programs.script('tests/servers/colyseus-process.ts', port, valkey);
  await program.prints(/all rooms are defined/);
  processes.set(port, program);
}

const portOf = (room: Room) => new URL(room.connection.url as string).port;
const processOf = (room: Room) => processes.get(portOf(room)) as Program;

async function stopProcessOf(room: Room, signal: NodeJS.Signals): Promise<void> {
  const program = processOf(room);
  processes.delete(portOf(room));
  await program.kill(signal);
}

const firstTickOf = async (room: Room) =>
  Number(
    await processOf(room).prints(new RegExp(`(?<=${room.roomId} starts at tick )\\d+(?=\\.)`)),
  );

beforeAll(async () => {
  valkey = await programs.valkey();
  await startProcess();
  await startProcess();
});

afterAll(() => programs.killAll());

/** As a load balancer would give it: that of the nth process, among those alive. */
function addressOf(nth: number): string {
  if (processes.size === 0) throw new Error('no process is alive');
  return `http://${HOST}:${[...processes.keys()][nth % processes.size]}`;
}

async function play(nth: number, join: (sdk: Sdk) => Promise<Room>) {
  const world = await played(createWorld({ components: SHARED }));
  const rooms: Room[] = [];
  const remember = (room: Room) => rooms[rooms.push(room) - 1];
  const client = createClient(world, {
    connect: () => joinRoom(() => join(new Sdk(addressOf(nth))).then(remember)),
    onError() {},
  });
  const frames = setInterval(() => client.update(), 20);
  onTestFinished(() => {
    clearInterval(frames);
    client.close();
  });
  await eventually(() => expect(client).toMatchObject({ status: 'connected' }));
  const players = world.query(Player, Velocity);
  return {
    client,
    rooms,
    tick: () => world.get(Time)?.tick ?? 0,
    /** Each player's entity, name and speed along x. */
    players: () => [[...players], players.columns(Player).name, [...players.columns(Velocity).x]],
  };
}

const arena = (name: string) => (sdk: Sdk) => sdk.joinOrCreate('shooter', { arena: name });
const faulty = (key: string) => (sdk: Sdk) => sdk.create('faulty', { key });
const { PLAYER_SPEED } = TUNING;

test(
  'a room resumes in the other process after its own is killed',
  { timeout: 120_000 },
  async () => {
    const ann = await play(0, arena('first'));
    const bob = await play(1, arena('first'));
    expect(bob.rooms[0].roomId).toBe(ann.rooms[0].roomId);
    ann.client.send(Walk, { x: 1 });
    const senders = [ann.client.sender, bob.client.sender];
    await eventually(() => expect(bob.players().slice(1)).toEqual([senders, [PLAYER_SPEED, 0]]));
    const [ids] = bob.players();
    const walking = bob.tick();
    // The room saves each second.
    await eventually(() => expect(bob.tick()).toBeGreaterThan(walking + 150));

    await stopProcessOf(ann.rooms[0], 'SIGKILL');
    await eventually(() => expect(bob.client.status).toBe('connecting'));
    bob.client.send(Walk, { x: -1 });

    for (const { players, client } of [bob, ann]) {
      await eventually(() =>
        expect(players()).toEqual([ids, senders, [PLAYER_SPEED, -PLAYER_SPEED]]),
      );
      expect(client.status).toBe('connected');
    }
    expect(bob.tick()).toBeGreaterThan(walking);
    expect([ann.client.sender, bob.client.sender]).toEqual(senders);
    expect(bob.rooms.at(-1)?.roomId).toBe(ann.rooms.at(-1)?.roomId);
    expect(bob.rooms.at(-1)?.roomId).not.toBe(bob.rooms[0].roomId);
  },
);

test('a rule that fails closes its room, unsaved, and no other', async () => {
  const bystander = await play(0, arena('second'));
  const { client, rooms } = await play(0, faulty('failing'));
  expect(client.sender).toBe(`session ${rooms[0].sessionId}`);
  client.send(Walk, { x: 1 });
  await eventually(() => expect(client.error?.message).toBe('the server has failed'));
  await processOf(rooms[0]).prints(/rule "trip"[^]*the faulty room is disposed of/);

  const before = bystander.tick();
  await eventually(() => expect(bystander.tick()).toBeGreaterThan(before + 10));
  expect(bystander.rooms).toHaveLength(1);
  const next = await play(0, faulty('failing'));
  expect(await firstTickOf(next.rooms[0])).toBe(0);
});

test('a room waits for its last client to come back, and gives way to a newer room', async () => {
  const ann = await play(0, arena('third'));
  const { sender } = ann.client;
  await eventually(() => expect(ann.tick()).toBeGreaterThan(90));
  ann.rooms[0].connection.close();
  await eventually(() => expect([ann.rooms.length, ann.client.status]).toEqual([2, 'connected']));
  expect(ann.rooms[1].roomId).toBe(ann.rooms[0].roomId);

  const bob = await play(0, (sdk) => sdk.create('shooter', { arena: 'third' }));
  await eventually(() => expect(ann.rooms.at(-1)?.roomId).toBe(bob.rooms[0].roomId));
  await eventually(() => expect(ann.players()[1]).toEqual([sender, bob.client.sender]));
});

test("the example's player plays", async () => {
  const script = 'examples/multiplayer/shooter-player.ts';
  const player = await programs.script(script, addressOf(0), 'fourth');
  expect(await player.prints(/at \d+, \d+ with [1-9]\d* enemies/)).toContain('enemies');
});

test('a process that shuts down saves its rooms, and their clients move', async () => {
  const { client, rooms, tick } = await play(0, faulty('moving'));
  const before = tick();
  await stopProcessOf(rooms[0], 'SIGTERM');
  await startProcess();
  await eventually(() => expect([rooms.length, client.status]).toEqual([2, 'connected']));
  expect(before).toBeGreaterThan(0);
  expect(await firstTickOf(rooms[1])).toBeGreaterThanOrEqual(before);
});
