import { event, f32, Time } from 'precept-ecr';
import { createRelay, createSession } from 'precept-ecr/net';
import { objectStore } from 'precept-ecr/object-store';
import { expect, test } from 'vitest';
import { seededNumbers } from '../../../../scenes/seeded-numbers.ts';
import { Fire, Fired, gameWorld, Log, Note, Rock, Ship, Steer, TERMS } from './game.ts';
import { expectInStep, Table, type Peer } from './table.ts';

const speedOf = ({ world }: Peer, name: string) => {
  const { name: names, speed } = world.query(Ship).columns(Ship);
  return speed[names.indexOf(name)];
};

test('the game starts once every seat is taken, and an input sent before that is kept', async () => {
  const table = new Table({ players: ['red', 'blue'] });
  const red = await table.join();
  expect([red.session.status, red.session.send(Fire, { number: 7 })]).toEqual(['connecting', true]);
  table.play(60);
  expect(red.session).toMatchObject({ status: 'waiting', sender: 'red', tick: 0 });
  expect(red.session.players).toEqual([{ sender: 'red', connected: true }]);

  const blue = await table.join();
  table.play(60);
  expectInStep(red, blue);
  expect([blue.told, blue.fired]).toEqual([['red join', 'blue join'], ['red 7']]);
  expect(blue.session.tick).toBe(blue.world.get(Time)?.tick);
  expect(table.relay.senders).toEqual(['red', 'blue']);
});

test.each([0, 2, 5])(
  'with an `inputDelay` of %i, an own input shows then, and stays',
  async (inputDelay) => {
    const table = new Table({ inputDelay });
    const [near, far] = [
      await table.join({ delay: () => 45 }),
      await table.join({ delay: () => 45 }),
    ];
    table.play(180);
    const { tick, stats } = near.session;
    near.session.send(Steer, { speed: 9 });
    const seen: number[] = [];
    table.play(30, () => speedOf(near, '0') === 9 && seen.push(near.session.tick));
    expect([seen[0], seen.length]).toEqual([tick + 1 + inputDelay, 30 - inputDelay]);
    expect(near.session.stats.rollbacks).toBe(stats.rollbacks);
    expect(speedOf(far, '0')).toBe(9);
    expectInStep(near, far);
  },
);

test('a wrong guess is rolled back, and with no inputs nothing runs twice', async () => {
  const table = new Table();
  const [one, two] = [await table.join({ delay: () => 50 }), await table.join({ delay: () => 50 })];
  table.play(120);
  const { rollbacks, roundTripMilliseconds } = two.session.stats;
  expect(roundTripMilliseconds).toBeCloseTo(104, -1);
  table.play(120);
  expect(two.session.stats.rollbacks).toBe(rollbacks);
  one.session.send(Steer, { speed: 3 });
  table.play(30);
  expect(two.session.stats.rollbacks).toBe(rollbacks + 1);
  expect(two.session.tick - two.session.confirmed.tick).toBeGreaterThan(3);
});

test.each([0, 8])(
  'past a `maxRollback` of %i, the game keeps its speed and inputs wait longer',
  async (maxRollback) => {
    const table = new Table({ maxRollback });
    const [slow, quick] = [await table.join({ delay: () => 200 }), await table.join()];
    table.play(240);
    const { tick, stats } = slow.session;
    table.play(120, (frame) => {
      slow.session.send(Fire, { number: frame });
      expect(slow.session.tick - slow.session.confirmed.tick).toBe(maxRollback);
    });
    expect([slow.session.tick - tick, slow.session.stats.rollbacks]).toEqual([
      120,
      stats.rollbacks,
    ]);
    expectInStep(slow, quick);
  },
);

test("peers on unlike links are at the relay's time, to within their own delay", async () => {
  const table = new Table({ players: 3, inputDelay: 0 });
  const delays = [0, 25, 50];
  for (const delay of delays) await table.join({ delay: () => delay });
  table.play(300);
  const leads = table.peers.map(({ session }) => session.tick - table.relay.stats().tick);
  leads.forEach((lead, i) => expect(Math.abs(lead - 1 - delays[i] * 0.06)).toBeLessThanOrEqual(1));
});

test.each([1, 2])('jitter, stalls and drops lose and repeat nothing: seed %i', async (seed) => {
  const random = seededNumbers(seed);
  const below = (limit: number) => Math.floor(random() * limit);
  const table = new Table({ players: 3 });
  const peers: Peer[] = [];
  for (const base of [10, 40, 90]) peers.push(await table.join({ delay: () => base + below(50) }));
  const watcher = await table.join({ spectator: true, delay: () => 30 + below(30) });
  table.play(90);
  const sent = peers.map((): string[] => []);
  table.play(1200, () => {
    for (const [index, { session, connection }] of [...peers, watcher].entries()) {
      if (below(6) === 0) session.send(Steer, { speed: below(200) - 100 });
      if (below(20) === 0) session.send(Note, { bytes: Array<number>(below(300)).fill(1) });
      const number = sent[index]?.length;
      if (below(10) === 0 && session.send(Fire, { number })) {
        sent[index].push(`${String(session.sender)} ${String(number)}`);
      }
      connection.down.piece = connection.up.piece = () => 1 + below(200);
      const pipe = below(2) ? connection.up : connection.down;
      if (below(200) === 0) pipe.stalledUntil = table.network.time + below(1200);
      if (below(300) === 0) connection.cut({ byServer: below(2) === 0 });
      expect(session.tick - session.confirmed.tick).toBeLessThanOrEqual(8);
    }
  });
  table.play(420);

  expectInStep(...table.peers);
  expect(table.problems).toEqual([]);
  for (const [index, { session }] of peers.entries()) {
    const own = peers[0].fired.filter((shot) => shot.startsWith(`${String(session.sender)} `));
    expect(own).toEqual(sent[index]);
  }
  for (const { fired, told } of peers)
    expect([fired, told]).toEqual([peers[0].fired, peers[0].told]);
  expect(watcher.fired).toEqual(peers[0].fired);
  expect(watcher.session.stats.rollbacks).toBe(0);
  expect(peers[2].session.stats.rollbacks).toBeGreaterThan(50);
  expect(peers[0].told.filter((news) => news.endsWith('resume')).length).toBeGreaterThan(1);
});

test('one player that stalls holds up no other, and says that it waits', async () => {
  const table = new Table();
  const [one, two] = [await table.join(), await table.join()];
  table.play(60);
  two.connection.up.stalledUntil = two.connection.down.stalledUntil = table.network.time + 4000;
  const { tick } = one.session;
  table.play(200);
  expect([one.session.tick - tick, two.session.status]).toEqual([200, 'waiting']);
  table.play(120);
  expectInStep(one, two);
});

test('a hidden tab, which has no frames, goes on and hears its records', async () => {
  const table = new Table();
  const [one, two] = [await table.join(), await table.join()];
  one.hidden = two.hidden = true;
  table.play(30 * 60, (frame) => frame === 900 && one.session.send(Fire, { number: 1 }));
  expectInStep(one, two);
  expect([two.fired, two.session.stats.reconnections]).toEqual([['0 1'], 0]);
  expect(two.session.tick).toBeGreaterThan(29 * 60);
});

test('a listener that throws is not told again, and one that is ended hears no more', async () => {
  const table = new Table({ players: 1 });
  const { session } = await table.join();
  const heard: number[] = [];
  const end = session.on(Fired, ({ number }) => {
    heard.push(number);
    if (number === 0) throw new Error('no sound');
    if (number === 1) end();
  });
  for (const number of [0, 1, 2]) session.send(Fire, { number });
  expect(() => table.play(30)).toThrow('no sound');
  table.play(30);
  expect([heard, session.status]).toEqual([[0, 1], 'playing']);
});

test('closing leaves the world at the confirmed tick, even from a subscriber', async () => {
  const table = new Table({ players: 1 });
  const { session, world } = await table.join({ delay: () => 60 });
  world.query(Ship).subscribe({ enter: () => session.close() });
  table.play(60);
  expect([session.status, session.error]).toEqual(['closed', undefined]);
  expect([world.hash(), session.tick]).toEqual([session.confirmed.hash, session.confirmed.tick]);
  expect([session.send(Fire), table.relay.senders]).toEqual([false, []]);
});

test('it plays on the object store, and from a state that is not at tick 0', async () => {
  const table = new Table();
  const world = await gameWorld({ store: objectStore() });
  world.spawn(Rock({ x: 4 }));
  for (let tick = 0; tick < 5; tick++) world.tick(1);
  const one = await table.join({ world });
  const two = await table.join({ world: await gameWorld({ store: objectStore() }) });
  one.session.send(Note);
  table.play(60);
  expectInStep(one, two);
  expect([two.world.query(Rock).count, two.world.get(Log)?.notes]).toEqual([1, 1]);
  expect(two.session.tick).toBe(two.world.get(Time)?.tick);
});

test('bad options and inputs are refused by name', async () => {
  const world = await gameWorld();
  const connect = () => new Promise<never>(() => {});
  const make = (options: object) => () =>
    createSession(world, { ...TERMS, players: 2, connect, ...options });
  for (const players of [0, 33, 1.5, ['a', 'a'], [''], undefined]) {
    expect(make({ players })).toThrow('`players`');
  }
  expect(make({ minPlayers: 3 })).toThrow('`minPlayers`');
  expect(make({ inputDelay: 0.5 })).toThrow('a whole number as `inputDelay`');
  expect(make({ maxRollback: -1 })).toThrow('`maxRollback`');
  expect(make({ inputs: [Fired] })).toThrow('lacks { input: true }');
  expect(make({ key: '' })).toThrow('`key`');
  expect(make({ connect: undefined })).toThrow('`connect`');
  expect(make({ player: 2 })).toThrow('player');
  expect(() => createRelay({ maxSpectators: -1 })).toThrow('`maxSpectators`');

  const session = make({})();
  const Other = event('Other', { x: f32 }, { input: true });
  expect(() => session.send(Other)).toThrow("not among the session's `inputs`");
  expect(() => session.send(Steer, { speed: 300 })).toThrow('Steer.speed');
  expect(() => session.send(Note, { bytes: new Uint8Array(5000) })).toThrow('send it as several');
  expect(session.stats.waitingInputs).toBe(0);
  session.close();
});

test('a listener that throws in a hidden tab closes nothing, and the next frame has its error', async () => {
  const table = new Table({ players: 1 });
  const peer = await table.join();
  peer.session.on(Fired, ({ number }) => {
    if (number === 0) throw new Error('no sound');
  });
  peer.hidden = true;
  table.play(
    90,
    (frame) => frame >= 30 && frame < 32 && peer.session.send(Fire, { number: frame - 30 }),
  );
  expectInStep(peer);
  expect(peer.fired).toEqual(['0 0', '0 1']);
  expect(() => peer.session.update()).toThrow('no sound');
  peer.session.update();
});
