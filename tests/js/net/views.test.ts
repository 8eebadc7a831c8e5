import { not, type Region, type Selection } from 'precept-ecr';
import { describe, expect, test, vi } from 'vitest';
import { Position, Velocity } from '../../../scenes/motion.ts';
import { contents, listen, openTable, Red, Say, upTo } from './game.ts';
import type { Guest } from './table.ts';

/** The updates sent to a guest from now on. */
function updatesTo({ connection }: Guest): Uint8Array[] {
  const updates: Uint8Array[] = [];
  connection.down.onSend = (bytes) => bytes[4] === 0 && updates.push(bytes);
  return updates;
}

describe('views', () => {
  test('each client sees its own, and equal ones share their bytes', async () => {
    const table = await openTable({ view: (name) => (name === 'red' ? [Red] : [not(Red)]) });
    const red = table.world.spawn(Red, Position, Velocity({ x: 1 }));
    table.world.spawn(Position, Velocity({ x: 2 }));
    for (const sender of ['red', 'blue', 'green']) await table.seat({ sender });
    const [toRed, toBlue, toGreen] = table.guests.map(updatesTo);
    table.play(9);

    const [reds, blues] = table.guests.map(({ world }) => contents(world));
    expect(reds).toEqual(contents(table.world, undefined, (id) => id === red));
    expect(blues).toEqual(contents(table.world, undefined, (id) => id !== red));
    expect(toBlue.map((bytes, i) => bytes === toGreen[i])).toEqual([true, true, true]);
    expect(toBlue.filter((bytes) => toRed.includes(bytes))).toEqual([]);
  });

  test('a region that moves keeps its feed, also when one object serves for all', async () => {
    const center = { x: 0 };
    let shift = 0;
    const table = await openTable({
      view(sender) {
        center.x = Number(sender) + shift;
        return { within: Position, center, radius: 1 };
      },
    });
    table.world.spawnMany(100, Position({ x: upTo(100) }));
    for (const sender of ['10', '50']) await table.seat({ sender });
    const watch = vi.spyOn(table.world, 'watch');
    table.play(30, () => shift++);
    const seen = table.guests.map(({ world }) => [...world.query(Position).columns(Position).x]);
    expect(seen).toEqual([
      [38, 39, 40],
      [78, 79, 80],
    ]);
    expect(watch).toHaveBeenCalledTimes(2);
  });

  test('clients that part, meet and change views stay right, and get each record once', async () => {
    const around = (x: number): Region => ({ within: Position, center: { x }, radius: 1 });
    const scenes: [Selection | Region | undefined, Selection | Region | undefined, number[][]][] = [
      [
        around(2),
        around(2),
        [
          [1, 2, 3],
          [1, 2, 3],
        ],
      ],
      [
        around(3),
        around(5),
        [
          [2, 3, 4],
          [4, 5],
        ],
      ],
      [
        around(5),
        around(3),
        [
          [4, 5],
          [2, 3, 4],
        ],
      ],
      [around(3), { ...around(3), query: [Red] }, [[2, 3, 4], [4]]],
      [[Red], [Red], [[4], [4]]],
      [undefined, { within: Position, min: { x: 5 }, max: { x: 9 } }, [[1, 2, 3, 4, 5], [5]]],
    ];
    let [scene] = scenes;
    const view = (sender: string) => scene[sender === '0' ? 0 : 1];
    const table = await openTable({ view, join: undefined });
    table.world.set(table.world.spawnMany(5, Position({ x: [1, 2, 3, 4, 5] }))[3], Red);
    for (const sender of ['0', '1']) await table.seat({ sender });
    const heard = table.guests.map(({ world }) => listen(world));
    let number = 0;
    for (scene of scenes) {
      for (let i = 0; i < 3; i++) {
        table.guests[0].client.send(Say, { number: number++ });
        table.play(1);
      }
      const seen = table.guests.map(({ world }) => [...world.query(Position).columns(Position).x]);
      expect(seen).toEqual(scene[2]);
    }
    expect(heard.map((soFar) => soFar())).toEqual([upTo(number), upTo(number)]);
  });
});

describe('a slow client', () => {
  const LIMIT = 20_000;
  /** Somewhat more than an update of the crowd. */
  const UPDATE = 2500;

  async function crowdedTable(maxQueuedBytes = LIMIT) {
    const table = await openTable({ maxQueuedBytes });
    table.world.spawnMany(200, Position, Velocity({ x: upTo(200), y: 1 }));
    return table;
  }

  test('has a bounded queue, delays nobody, and catches up from a full state', async () => {
    const table = await crowdedTable();
    const [slow, quick] = [await table.seat(), await table.seat()];
    table.play(6);
    const { down } = slow.connection;
    down.stalledUntil = Infinity;
    table.play(300, () => table.world.destroy(table.world.spawn(Position)));
    table.world.destroy(table.world.query(Position).entities()[0]);
    table.play(3);
    expect(down.queuedBytes).toBeGreaterThan(LIMIT);
    expect(down.queuedBytes).toBeLessThan(LIMIT + UPDATE);
    expect(contents(quick.world)).toEqual(contents(table.world));

    down.stalledUntil = 0;
    table.play(6);
    expect(slow.connections).toHaveLength(1);
    expect(contents(slow.world)).toEqual(contents(table.world));
  });

  test('cannot lengthen its queue by acknowledging what it has not read', async () => {
    const table = await crowdedTable();
    const { connection } = await table.seat();
    let ack: Uint8Array | undefined;
    connection.up.onSend = (bytes) => (ack = bytes);
    table.play(6);
    connection.down.stalledUntil = Infinity;
    connection.down.onSend = (bytes) => bytes[4] === 0 && connection.up.send(ack);
    table.play(300);
    expect(table.refusals).toEqual([]);
    expect(connection.down.queuedBytes).toBeLessThan(LIMIT + 5 * UPDATE);
  });

  test('follows a state that is larger than its queue', async () => {
    const table = await openTable({ maxQueuedBytes: 2000 });
    table.world.spawnMany(2000, Position({ x: upTo(2000) }));
    const guest = await table.seat({ delay: 100 });
    const updates = updatesTo(guest);
    table.play(120);
    expect(updates.length).toBeGreaterThan(35);
    expect(updates.filter(({ length }) => length > 2000)).toHaveLength(1);
  });
});
