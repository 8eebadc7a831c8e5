import { DesyncError, entity, event, list, read, rule, Time, write } from 'precept-ecr';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { SIZE_BYTES, tryJson } from '../../../../js/net/frames.ts';
import { begin, frameOf, type Hello } from '../../../../js/net/session/protocol.ts';
import { TickHistory } from '../../../../js/net/session/tick-history.ts';
import { seededNumbers } from '../../../../scenes/seeded-numbers.ts';
import { Fire, gameWorld, Log, Note, Rock, RULES, sail, Ship, Steer } from './game.ts';
import { expectInStep, Table } from './table.ts';

/** A world whose rock moves at tick 100, to where it is told from outside. */
async function drifting(x: number) {
  const drift = rule('drift', {
    query: { rock: write(Rock), time: read(Time) },
    run: 'js',
    body: ({ time }) => time.tick === 100 && { rock: { x } },
  });
  const world = await gameWorld({ rules: [...RULES, drift] });
  world.spawn(Rock);
  return world;
}

describe('a desync', () => {
  test.each([
    ['the later of two', [1, 2], 1],
    ['the first of three, against the others', [2, 1, 1], 0],
  ])('ends %s, with the first tick, entity and field that differ', async (_, places, odd) => {
    const table = new Table({ players: places.length });
    for (const x of places) await table.join({ world: await drifting(x), delay: () => 40 });
    table.play(240);
    const [peer] = table.peers.splice(odd, 1);
    const [error] = peer.errors as DesyncError[];
    expect(error).toBeInstanceOf(DesyncError);
    expect(error).toMatchObject({ code: 'desync', tick: 100, entity: 1, component: 'Rock' });
    expect(error.message).toContain('from tick 100: Rock.x of entity 1 is 2 here, and 1 there.');
    expect(peer.session.status).toBe('closed');
    expect(peer.world.get(1, Rock)).toEqual({ x: 2 });
    const tie = '. No majority decided this, so either side may be at fault';
    expect(error.message.includes(tie)).toBe(places.length === 2);
    expect(table.problems).toEqual([
      `${String(odd)}: a peer's game differs from the others' from tick 100${places.length === 2 ? tie : ''}`,
    ]);
    expectInStep(...table.peers);
    expect(table.peers[0].told.at(-1)).toBe(`${String(odd)} leave`);
  });

  test('ends spectators and never a player, however many they are', async () => {
    const table = new Table({ players: 1 });
    const player = await table.join({ world: await drifting(1), delay: () => 80 });
    for (let i = 0; i < 2; i++) await table.join({ world: await drifting(2), spectator: true });
    table.play(300);
    expectInStep(player);
    for (const { errors } of table.peers.slice(1)) {
      expect(errors).toMatchObject([{ tick: 100, component: 'Rock' }]);
    }
  });

  test('is still named when the peer hears of it long after', async () => {
    const table = new Table();
    const one = await table.join({ world: await drifting(1) });
    const two = await table.join({ world: await drifting(2) });
    table.play(90);
    two.connection.down.stalledUntil = table.network.time + 5000;
    table.play(420);
    expect(two.errors).toMatchObject([{ tick: 100, entity: 1, component: 'Rock' }]);
    expect(two.errors[0].message).toMatch(/from tick 100: at tick \d+, Rock.x/);
    expectInStep(one);
  });

  test("shows other rules, and a host's own write", async () => {
    const table = new Table({ players: 4, maxRollback: 0 });
    const [one, two, meddler] = [await table.join(), await table.join(), await table.join()];
    const faster = await table.join({ world: await gameWorld({ rules: [...RULES, sail(2)] }) });
    table.play(60);
    one.session.send(Steer, { speed: 1 });
    table.play(60);
    meddler.world.set(Log, { notes: 9 });
    table.play(60);
    expect(faster.errors[0].message).toMatch(/Ship.x of entity \d+ is 0.03\d+ here, and 0.01/);
    expect(meddler.errors[0].message).toContain('resources.Log.notes is 9 here, and 0 there');
    expectInStep(one, two);
  });
});

test('a rule that fails closes the session, with the world at the confirmed tick', async () => {
  const fail = rule('fail', {
    query: { ship: write(Ship) },
    run: 'js',
    body: ({ ship }) => {
      if (ship.speed > 0) throw new Error('too fast');
    },
  });
  const table = new Table({ players: 1 });
  const { session, world, errors } = await table.join({
    world: await gameWorld({ rules: [...RULES, fail] }),
  });
  table.play(30, (frame) => frame === 20 && session.send(Steer, { speed: 1 }));
  expect(errors).toMatchObject([{ code: 'rule-failed', rule: 'fail' }]);
  expect([session.status, world.hash()]).toEqual(['closed', session.confirmed.hash]);
});

/** Events are numbered by name: Fire, Note, Steer. */
const input = (event: number) => begin('input').count(0).number('u8', event);
const steer = input(2).number('i8', 1).toFrame();
const longNote = input(1).count(3900).bytes(new Uint8Array(3900)).number('f32', 0).toFrame();
const report = (first: number) => begin('report').number('f64', 0).count(first);

test.each<[string, Uint8Array[], string]>([
  ['an unknown event', [input(3).toFrame()], 'no known event'],
  ['a record that is too short', [input(0).number('u8', 1).toFrame()], 'ends too soon'],
  ['a record that is too long', [input(2).number('u16', 1).toFrame()], 'past its end'],
  ['NaN', [input(1).count(0).number('f32', NaN).toFrame()], 'NaN'],
  [
    'a list that claims to be huge',
    [
      input(1)
        .count(2 ** 50)
        .toFrame(),
    ],
    'ends too soon',
  ],
  ['an empty message', [new Uint8Array(4)], 'ends too soon'],
  ['a huge message', [Uint8Array.of(0, 0, 0, 64)], 'the most is 4000'],
  ['a hash of a tick to come', [report(9999).number('u32', 1).toFrame()], 'have not been sent'],
  ['a state that nobody wants', [begin('part').count(1).toFrame()], 'not asked for'],
  ['a refusal of no state', [frameOf({ type: 'unfit', reason: '' })], 'was not sent'],
  ['a flood of inputs', Array(2000).fill(steer), '1024 inputs'],
  ['a flood of bytes', Array(100).fill(longNote), '262144 bytes'],
  ['a flood of reports', Array(1000).fill(report(0).toFrame()), 'floods'],
])('%s ends that peer alone', async (_, frames, problem) => {
  const table = new Table();
  const [bad, good] = [await table.join(), await table.join()];
  table.play(30);
  for (const frame of frames) bad.connection.up.send(frame);
  table.play(30);
  expect([table.problems, bad.errors[0].message]).toEqual([
    [expect.stringContaining(problem)],
    expect.stringContaining(problem),
  ]);
  expect([good.told.at(-1), good.world.get(Log)?.notes]).toEqual(['0 leave', 0]);
  expectInStep(good);
});

test('no damage to a hello or to later messages ends another peer', async () => {
  const random = seededNumbers(1);
  const table = new Table({ players: 32, minPlayers: 2 }, { reconnectSeconds: 0 });
  const [one, two] = [await table.join(), await table.join()];
  table.play(30);
  const stream: number[] = [];
  const model = await table.join();
  model.connection.cut();
  table.play(1);
  const { connect } = table.network;
  table.network.connect = (delay) => {
    const connection = connect.call(table.network, delay);
    connection.up.onSend = (bytes) => stream.push(...bytes);
    return connection;
  };
  table.play(50, (frame) => frame % 5 === 0 && model.session.send(Note, { bytes: [1, 2, 3] }));
  model.session.close();
  table.network.connect = connect;
  expect(stream.length).toBeGreaterThan(400);

  table.play(600, () => {
    const bytes = Uint8Array.from(stream);
    bytes[Math.floor(random() * bytes.length)] = random() * 256;
    const connection = table.network.connect();
    table.relay.accept(connection.serverEnd);
    connection.up.send(bytes);
    connection.up.send();
  });
  expect(table.problems.length).toBeGreaterThan(100);
  expectInStep(one, two);
});

test('an honest player that sends too much is slowed, and `send` says when to stop', async () => {
  const table = new Table();
  const [one, two] = [await table.join(), await table.join()];
  table.play(30);
  let taken = 0;
  while (one.session.send(Fire, { number: taken })) taken++;
  table.play(300);
  expect([taken, two.fired.length]).toEqual([1024, 1024]);
  expectInStep(one, two);
});

test("a relay's memory stays bounded under the most that players may send", async () => {
  const table = new Table({ players: 1, maxRollback: 0, tickRate: 20 });
  const peers = [await table.join()];
  const bytes = new Uint8Array(3900);
  const held: number[] = [];
  for (let second = 0; second < 40; second++) {
    table.play(60, (frame) => {
      if (frame % 5 === 0) for (const { session } of peers) session.send(Note, { bytes });
    });
    held.push(table.relay.stats().heldBytes);
  }
  expectInStep(...peers);
  expect(Math.max(...held)).toBeLessThan(31 * 2 ** 15 + 2 ** 18);
  expect(held[39]).toBeLessThan(1.02 * held[33]);
});

test('connections that say nothing are dropped, and only so many are kept', async () => {
  const table = new Table({ players: 1 }, { maxSpectators: 0 });
  const player = await table.join();
  let open = 0;
  for (let i = 0; i < 400; i++) {
    open++;
    table.relay.accept({ listen() {}, send() {}, close: () => open-- });
  }
  expect(open).toBeLessThan(300);
  table.play(16 * 60);
  expect(open).toBe(0);
  expectInStep(player);
});

test('spectators with false hashes neither keep a player saving nor a latecomer waiting', async () => {
  const table = new Table({ players: 1 });
  const player = await table.join();
  let hello = {} as Hello;
  player.connection.cut();
  const { connect } = table.network;
  table.network.connect = (delay) => {
    const connection = connect.call(table.network, delay);
    connection.up.onSend = (bytes) => {
      const message = tryJson(bytes.subarray(SIZE_BYTES));
      if (message?.type === 'hello') hello = message as unknown as Hello;
    };
    return connection;
  };
  table.play(90);
  table.network.connect = connect;
  const save = vi.spyOn(TickHistory.prototype, 'readAt');
  onTestFinished(() => save.mockRestore());
  const lie = (frame: number) => {
    if (frame % 3 !== 0) return;
    const { tick } = player.session.confirmed;
    const connection = table.network.connect();
    table.relay.accept(connection.serverEnd);
    const key = String(tick);
    connection.up.send(frameOf({ ...hello, key, spectator: true, started: true, tick }));
    connection.up.send(report(tick).number('u32', 1).toFrame());
  };
  table.play(60, lie);
  const latecomer = await table.join({ spectator: true });
  table.play(120, lie);
  expectInStep(player, latecomer);
  expect(save.mock.calls.length).toBeLessThan(10);
});

test('no id in an input fails for the others', async () => {
  const Aim = event('Aim', { at: entity, others: list(entity) }, { input: true });
  const table = new Table({ inputs: [Aim] });
  const [bad, good] = [await table.join(), await table.join()];
  table.play(30);
  for (const id of [1, 99, 2 ** 24, 2 ** 32, 2 ** 48, 2 ** 52, 2 ** 53 - 1]) {
    bad.connection.up.send(input(0).count(id).count(2).count(id).count(id).toFrame());
  }
  table.play(60);
  expectInStep(good);
});
