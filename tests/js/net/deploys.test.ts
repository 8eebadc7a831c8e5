import { component, createWorld, event, f32, i32, oneOf, string } from 'precept-ecr';
import type { EventDefinition } from 'precept-ecr';
import type { SenderEvent } from 'precept-ecr/net';
import { describe, expect, test } from 'vitest';
import { jsonFrame, sizeAt, tryJson } from '../../../js/net/frames.ts';
import { played } from '../scenes/playing.ts';
import { contents, createGame, names, openTable, upTo } from './game.ts';
import { Table } from './table.ts';

const OUTDATED = { code: 'schema-mismatch', message: expect.stringContaining('is outdated') };
const emptyWorld = () => played(createWorld());

test('a server that is restarting keeps its clients trying, and the next takes them', async () => {
  const table = await openTable();
  const guest = await table.seat();
  table.play(6);
  const { sender } = guest.client;
  table.server.close({ restarting: true, reason: 'back soon' });
  table.play(120);
  expect(guest.client).toMatchObject({ status: 'connecting', error: { message: 'back soon' } });
  expect(guest.connections.length).toBeGreaterThan(2);
  table.restart(await createGame());
  table.play(320);
  expect([guest.client.status, names(table.world), guest.errors]).toEqual([
    'connected',
    [sender],
    [],
  ]);
  expect(contents(guest.world)).toEqual(contents(table.world));
});

test('entities stay through a drop, and go and come when another server gives out their ids', async () => {
  const Kind = component('Kind', { name: string });
  const table = new Table(await emptyWorld(), { watch: [Kind] });
  table.world.spawn(Kind({ name: 'dragon' }));
  const guest = await table.seat();
  const seen: unknown[] = [];
  guest.world.query(Kind).subscribe({
    enter: (id) => void seen.push(guest.world.get(id, Kind)?.name),
    exit: () => void seen.push('gone'),
  });
  table.play(6);
  guest.connection.cut();
  table.play(30);
  table.crash(await emptyWorld());
  table.world.spawn(Kind({ name: 'coin' }));
  table.play(30);
  expect(seen).toEqual(['dragon', 'gone', 'coin']);
});

describe('an input of an older client', () => {
  const input = (fields: Parameters<typeof event>[1], name = 'Buy') =>
    event(name, fields ?? {}, { input: true }) as EventDefinition;
  const OldBuy = input({ item: oneOf('hat', 'cape'), count: f32 });

  async function buyAfterDeploy(Buy: EventDefinition) {
    const table = new Table(await emptyWorld(), { watch: [], inputs: [OldBuy as SenderEvent] });
    const guest = await table.seat({ sender: 'ann' });
    table.play(6);
    table.restart(await emptyWorld(), { watch: [], inputs: [Buy as SenderEvent] });
    const feed = table.world.watch([Buy]);
    guest.client.send(OldBuy, { item: 'cape', count: 2 });
    table.play(60);
    return { table, guest, bought: feed.take().of(Buy) };
  }

  test('is matched by name, and gets the default of a new field', async () => {
    const Buy = input({ gift: string('no'), count: i32, item: oneOf('boot', 'cape', 'hat') });
    const { guest, bought } = await buyAfterDeploy(Buy);
    expect(bought).toEqual([{ gift: 'no', count: 2, item: 'cape', sender: 'ann' }]);
    expect(guest.client.status).toBe('connected');
  });

  test.each([
    ['"Buy" is not among', input({}, 'Order')],
    ['has no field "count"', input({ item: oneOf('hat', 'cape') })],
    ['Buy.item takes one of', input({ item: oneOf('hat', 'boot'), count: f32 })],
    ['Buy.count takes a string', input({ item: oneOf('hat', 'cape'), count: string })],
  ])('that does not fit shows it to be outdated: %s', async (problem, Buy) => {
    const { table, guest, bought } = await buyAfterDeploy(Buy);
    expect(guest.errors).toMatchObject([OUTDATED]);
    expect(guest.errors[0].message).toContain(problem);
    expect(table.refusals).toMatchObject([{ sender: 'ann', error: OUTDATED }]);
    expect([bought, guest.lost('item')]).toEqual([[], { refused: ['cape'] }]);
    expect([guest.client.status, table.server.senders]).toEqual(['closed', ['ann']]);
  });
});

test('a client that cannot follow keeps its seat and its records for a reload', async () => {
  const [Old, New] = [component('Hero', { rank: i32 }), component('Hero', { rank: string })];
  const Gift = event('Gift', { gold: i32 });
  const table = new Table(await emptyWorld(), { watch: [New, Gift] });
  const hero = table.world.spawn(New({ rank: 'first' }));
  const old = await table.seat({ sender: 'ann', components: [Old, Gift] });
  table.play(9);
  expect(old.errors).toMatchObject([OUTDATED]);
  expect(table.refusals).toMatchObject([{ sender: 'ann', error: OUTDATED }]);
  table.world.emit(Gift, { gold: 5 });
  table.play(600);
  expect([old.connections.length, table.server.senders]).toEqual([1, ['ann']]);

  const { world } = await table.seat({ sender: 'ann' });
  const gifts = world.watch([Gift]);
  table.play(9);
  expect([world.get(hero, New), gifts.take().of(Gift)]).toEqual([{ rank: 'first' }, [{ gold: 5 }]]);
});

test('saved records that a new client cannot read are missed, and do not close it', async () => {
  const [Old, New] = [event('Gift', { gold: i32 }), event('Gift', { gold: string })];
  const table = new Table(await emptyWorld(), { watch: [Old] });
  const old = await table.seat({ sender: 'ann' });
  table.play(6);
  old.offline = true;
  old.connection.cut();
  table.world.emit(Old, { gold: 5 });
  table.play(6);
  table.restart(await emptyWorld(), { watch: [New] });
  const guest = await table.seat({ sender: 'ann' });
  const gifts = guest.world.watch([New]);
  table.world.emit(New, { gold: 'much' });
  table.play(9);
  expect([guest.gaps, guest.errors, gifts.take().of(New)]).toEqual([1, [], [{ gold: 'much' }]]);
});

test('a client of the first protocol is told so, in words that it can read', async () => {
  const table = await openTable();
  const { clientEnd, serverEnd } = table.network.connect();
  const answers: unknown[] = [];
  clientEnd.listen({ data: (bytes) => answers.push(tryJson(bytes.subarray(4))), end() {} });
  table.server.accept(serverEnd);
  clientEnd.send(jsonFrame({ type: 'hello', version: 1, key: 'k', inputs: 0 }));
  table.play(2);
  expect(answers).toMatchObject([{ type: 'bye', reason: OUTDATED.message }]);
});

describe("a server's save", () => {
  async function saved() {
    const table = await openTable();
    await table.seat({ sender: 'ann' });
    table.play(6);
    const save = table.server.save();
    return { table, save, headBytes: 4 + sizeAt(save) };
  }

  test('of version 1 keeps the seats', async () => {
    const { table } = await saved();
    const head = jsonFrame({ version: 1, clients: [{ sender: 'ann', key: 'k' }] });
    table.guests[0].offline = true;
    table.crash(await createGame(), Uint8Array.of(...head, ...table.world.save()));
    const { world } = await table.seat({ sender: 'ann' });
    table.play(9);
    expect(names(world)).toEqual(['ann']);
  });

  test('that is cut short, malformed or newer is refused, and changes nothing', async () => {
    const { table, save, headBytes } = await saved();
    const head = tryJson(save.subarray(4, headBytes));
    const withHead = (changes: object) =>
      Uint8Array.of(...jsonFrame({ ...head, ...changes }), ...save.subarray(headBytes));
    table.serve(await createGame());
    const bad = [
      ...upTo(headBytes + 8).map((length) => save.subarray(0, length)),
      ...[{ sessions: [{}] }, { former: [null] }, { sizes: [-1] }].map(withHead),
    ];
    for (const bytes of bad) {
      expect(() => table.server.load(bytes)).toThrow(
        expect.objectContaining({ code: 'damaged-bytes' }),
      );
    }
    expect(() => table.server.load(withHead({ version: 3 }))).toThrow('has version 3');
    expect([table.server.senders, names(table.world)]).toEqual([[], []]);
  });
});
