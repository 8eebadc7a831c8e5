import { component, f32 } from 'precept-ecr';
import { expect, test } from 'vitest';
import { Fire, gameWorld, Rock, Ship, Steer } from './game.ts';
import { expectInStep, Table } from './table.ts';

const messages = ({ errors }: { errors: Error[] }) => errors.map(({ message }) => message);

async function rocks(count: number) {
  const world = await gameWorld();
  world.spawnMany(count, Rock({ x: Float32Array.from({ length: count }, (_, i) => Math.sqrt(i)) }));
  return world;
}

test('a late player and a late spectator go on from a confirmed state, and hear what follows', async () => {
  const table = new Table({ players: 3, minPlayers: 1 });
  const first = await table.join({ world: await rocks(60_000), delay: () => 60 });
  first.session.send(Fire, { number: 1 });
  table.play(300, (frame) => first.session.send(Steer, { speed: frame % 100 }));
  const [late, watcher] = [await table.join(), await table.join({ spectator: true })];
  late.session.send(Fire, { number: 2 });
  expect(watcher.session.send(Fire)).toBe(false);
  table.play(180, (frame) => first.session.send(Steer, { speed: frame % 100 }));

  expectInStep(first, late, watcher);
  expect([late.world.query(Rock).count, watcher.world.query(Ship).count]).toEqual([60_000, 2]);
  expect([first.fired, late.fired, watcher.fired]).toEqual([['0 1', '1 2'], ['1 2'], ['1 2']]);
  expect([watcher.session.sender, first.session.spectators]).toEqual([undefined, 1]);
  expect(watcher.session.tick).toBe(watcher.session.confirmed.tick);
  // One save has served both.
  expect(first.session.stats.bytesSent).toBeLessThan(1.2 * first.world.save().length);
  expect(table.relay.stats().heldBytes).toBeLessThan(10_000);
});

test('a spectator that comes first waits for a game', async () => {
  const table = new Table({ players: 1 });
  const watcher = await table.join({ spectator: true });
  table.play(20);
  expect(watcher.session.error?.message).toBe('there is no game to watch yet');
  const player = await table.join();
  table.play(120);
  expectInStep(player, watcher);
});

test('if the player that sends a state is lost, another sends it', async () => {
  const table = new Table();
  const one = await table.join({ world: await rocks(200_000), delay: () => 10 });
  const two = await table.join({ delay: () => 60 });
  table.play(240);
  const watcher = await table.join({ spectator: true });
  const sent = one.session.stats.bytesSent;
  while (one.session.stats.bytesSent < sent + 10_000) table.play(1);
  one.offline = true;
  one.connection.cut();
  table.play(240);
  expectInStep(two, watcher);
});

test('a dropped player keeps its seat, and after the history it comes back from a state', async () => {
  const table = new Table({}, { reconnectSeconds: 60 });
  const [one, two] = [await table.join(), await table.join()];
  table.play(60);
  two.offline = true;
  two.connection.cut();
  two.session.send(Fire, { number: 5 });
  table.play(32 * 60);
  expect(one.session.players[1]).toEqual({ sender: '1', connected: false });
  expect(two.session.status).toBe('connecting');
  two.offline = false;
  table.play(7 * 60);
  expectInStep(one, two);
  expect([one.told.slice(2), one.fired]).toEqual([['1 drop', '1 resume'], ['1 5']]);
});

test('one that stays away leaves, is told so, and its seat goes to another', async () => {
  const table = new Table({}, { reconnectSeconds: 1 });
  const [one, two] = [await table.join(), await table.join()];
  table.play(60);
  const third = await table.join();
  two.offline = true;
  two.connection.cut();
  table.play(120);
  two.offline = false;
  const fourth = await table.join();
  table.play(300);
  expect(messages(third)).toEqual(['every seat is taken']);
  expect(messages(two)).toEqual(["this player's seat has been given up"]);
  expect(one.told.slice(2)).toEqual(['1 drop', '1 leave', '1 join']);
  expectInStep(one, fourth);
});

test('the clock stops while every player is away', async () => {
  const table = new Table({ players: 1 });
  const only = await table.join();
  table.play(60);
  only.offline = true;
  only.connection.cut();
  const { tick } = table.relay.stats();
  table.play(300);
  expect(table.relay.stats().tick).toBe(tick);
  only.offline = false;
  table.play(420);
  expect([only.session.status, only.errors]).toEqual(['playing', []]);
});

test('a reloaded page gets its seat by its key, and the old one is closed', async () => {
  const table = new Table();
  const [one, old] = [await table.join(), await table.join({ key: 'secret' })];
  table.play(200, (frame) => frame === 100 && old.session.send(Fire, { number: 1 }));
  const reloaded = await table.join({ key: 'secret' });
  reloaded.session.send(Fire, { number: 2 });
  table.play(60);
  expect(messages(old)).toEqual(['another connection with the same key has taken its place']);
  expect([reloaded.session.sender, one.fired]).toEqual(['1', ['1 1', '1 2']]);
  expect(reloaded.session.stats.waitingInputs).toBe(0);
  expectInStep(one, reloaded);
});

test("a leaver's last inputs take effect, and with the last player the game ends", async () => {
  const table = new Table();
  const [one, two] = [await table.join(), await table.join()];
  const watcher = await table.join({ spectator: true });
  table.play(60);
  two.session.send(Fire, { number: 1 });
  two.session.close();
  table.play(30);
  expect([one.fired, one.told.at(-1)]).toEqual([['1 1'], '1 leave']);
  expect([table.relay.kick('1'), table.relay.kick('0', 'bedtime')]).toEqual([false, true]);
  table.play(30);
  expect([one, watcher].map(messages)).toEqual([['bedtime'], ['every player has left the game']]);

  const next = await table.join({ players: 1 });
  table.play(30);
  expect(next.session).toMatchObject({ status: 'playing', sender: '0' });
  table.relay.close('good night');
  table.play(5);
  expect(messages(next)).toEqual(['good night']);
});

test('a peer with other terms, or that cannot take the state, is refused with the cause', async () => {
  const table = new Table({ minPlayers: 1, players: 4 });
  const world = await gameWorld();
  world.spawn(component('Secret', { x: f32 }));
  const first = await table.join({ world });
  const others = [
    await table.join({ players: 3 }),
    await table.join({ inputs: [Fire] }),
    await table.join({ drop: undefined }),
    await table.join(),
  ];
  table.play(120);
  expect(others.flatMap(messages)).toEqual([
    'this peer differs from the game in its `players`',
    'this peer differs from the game in its `inputs`',
    'this peer differs from the game in its `inputs`, `join`, `leave`, `drop` or `resume`',
    expect.stringMatching(/^the game's state is of no use: .*Secret/),
  ]);
  expect([first.told, table.relay.senders]).toEqual([['0 join'], ['0']]);
  expectInStep(first);
});

test('a state over `maxStateBytes` ends only the one that needs it', async () => {
  const table = new Table({ minPlayers: 1 }, { maxStateBytes: 10_000, maxSpectators: 0 });
  const first = await table.join({ world: await rocks(10_000) });
  const [late, watcher] = [await table.join(), await table.join({ spectator: true })];
  table.play(90);
  expect(messages(late)[0]).toContain('`maxStateBytes`');
  expect(messages(watcher)).toEqual(['the game has no room to watch']);
  expectInStep(first);
});
