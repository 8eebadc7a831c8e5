import { archetype, createWorld, each, Random, read, rule, spawns } from 'precept-ecr';
import { Time, write, type Rule } from 'precept-ecr';
import { describe, expect, test } from 'vitest';
import { move, Position, Velocity } from '../../../scenes/motion.ts';
import { seededNumbers } from '../../../scenes/seeded-numbers.ts';
import { part, played } from '../scenes/playing.ts';
import { createGame, dotOf, GAME, openTable, Owner, Push, push, Red, Said, Say } from './game.ts';
import { Table } from './table.ts';

describe('prediction', () => {
  async function predicting(delay: number, ...more: Rule[]) {
    const table = await openTable();
    const guest = await table.seat({ sender: 'ann', delay });
    const ahead = await played(createWorld({ rules: [push, move, ...more], origin: 1 }));
    const stop = guest.client.predict(ahead, [Owner, Position, Velocity]);
    table.play(90);
    return { table, guest, ahead, stop, dot: dotOf(table.world, 'ann') };
  }

  test.each([0, 40, 150])('is exact at a steady delay of %i ms', async (delay) => {
    const { table, guest, ahead, dot } = await predicting(delay);
    const random = seededNumbers(delay);
    const predicted = new Map<unknown, number>();
    let compared = 0;
    table.play(200, () => {
      const tick = ahead.get(Time)?.tick;
      if (!predicted.has(tick)) predicted.set(tick, part(ahead, dot, Position).x);
      const expected = predicted.get(table.world.get(Time)?.tick);
      if (expected !== undefined) {
        expect(part(table.world, dot, Position).x).toBe(expected);
        compared++;
      }
      if (random() < 0.3) guest.client.send(Push, { x: Math.floor(random() * 100) });
    });
    expect(compared).toBeGreaterThan(180);
    expect(part(table.world, dot, Position).x).toBeGreaterThan(50);
  });

  test('shows an input in the next frame, and gives way to the server', async () => {
    const { table, guest, ahead, dot } = await predicting(100);
    guest.client.send(Push, { x: 60 });
    table.play(1);
    expect([ahead, guest.world].map((world) => part(world, dot, Position).x)).toEqual([1, 0]);
    table.world.enable(push, false);
    table.play(30);
    expect(part(ahead, dot, Position).x).toBe(0);
  });

  test('ends equal to the server after inputs that a stall made late', async () => {
    const { table, guest, ahead, dot } = await predicting(50);
    const { up, down } = guest.connection;
    guest.client.send(Push, { x: 60 });
    table.play(10);
    up.stalledUntil = down.stalledUntil = table.network.time + 3000;
    guest.client.send(Push, { x: 0 });
    table.play(170);
    expect(Number(ahead.get(Time)?.tick) - Number(guest.world.get(Time)?.tick)).toBe(60);
    table.play(120);
    expect(part(table.world, dot, Position).x).toBeGreaterThan(150);
    expect(part(ahead, dot, Position)).toEqual(part(table.world, dot, Position));
  });

  test("takes back its own spawns, sees none of the server's records, and holds flat memory", async () => {
    const Spark = archetype('Spark', { red: Red });
    const sparks = Object.entries({ Say, Said }).map(([name, event]) =>
      rule(name, {
        query: { cause: each(event as typeof Say), spark: spawns(Spark) },
        body: () => ({ spark: {} }),
      }),
    );
    const { table, guest, ahead, stop } = await predicting(50, ...sparks);
    guest.client.send(Say);
    const counts = new Set<number>();
    table.play(60, () => counts.add(ahead.query(Red).count));
    expect([[...counts], ahead.query(Red).count]).toEqual([[1, 0], 0]);

    const { bytes } = ahead.stats();
    table.play(300);
    expect(ahead.stats().bytes).toBeLessThan(Number(bytes) + 1000);
    stop();
    const hash = ahead.hash();
    table.play(6);
    expect(ahead.hash()).toBe(hash);
  });
});

describe('a prediction that could not agree with its server', () => {
  const drift = rule('drift', {
    query: { pos: write(Position), random: read(Random) },
    body: ({ pos, random }) => ({ pos: { x: pos.x + random.next() } }),
  });
  const jolt = rule('jolt', {
    query: { push: each(Push), vel: write(Velocity), random: read(Random) },
    body: ({ random }) => ({ vel: { x: random.next() } }),
  });
  const spawnOnSay = (name: string, spark: Parameters<typeof spawns>[0]) =>
    rule(name, { query: { say: each(Say), spark: spawns(spark) }, body: () => ({ spark: {} }) });
  const litter = spawnOnSay('litter', archetype('Crumb', { pos: Position }));
  const worldOf = (...rules: Rule[]) => played(createWorld({ rules, run: 'js' }));

  test('is refused for a component that is not sent, on connecting or at once', async () => {
    const table = await openTable({ watch: [Position] });
    const [early, late] = [await table.seat(), await table.seat()];
    early.client.predict(await worldOf(move), [Position, Velocity]);
    table.play(10);
    const message = 'predict() has Velocity, which the server does not send';
    expect(early.errors).toMatchObject([{ message: expect.stringContaining(message) }]);
    const ahead = await worldOf(move);
    expect(() => late.client.predict(ahead, [Position, Velocity])).toThrow(message);
    expect([early.client.status, late.client.status]).toEqual(['closed', 'connected']);
  });

  test('makes the client outdated if a new server has stopped sending one', async () => {
    const table = await openTable();
    const guest = await table.seat();
    guest.client.predict(await worldOf(move), [Position, Velocity]);
    table.play(10);
    table.restart(await createGame(), { ...GAME, watch: [Position] });
    table.play(60);
    expect(guest.errors).toMatchObject([{ code: 'schema-mismatch' }]);
  });

  test.each([
    [false, [drift], /"drift" reads Random.*shareSeed/],
    [true, [jolt], /"jolt" reads Random.*each record or combination/],
    [true, [litter, drift], /"drift" reads Random.*a predicted Crumb has another id/],
  ])('is refused for Random that would differ (seed shared: %s)', async (shareSeed, rules, why) => {
    const table = await openTable({ shareSeed });
    const { client } = await table.seat();
    table.play(10);
    const ahead = await worldOf(...rules);
    expect(() => client.predict(ahead, [Position, Velocity])).toThrow(why);
  });

  test.each([false, true])('the seed is sent only if asked for: %s', async (shareSeed) => {
    const seed = -123_456_789_012;
    const world = await played(createWorld({ rules: [drift], seed }));
    const id = world.spawn(Position);
    const table = new Table(world, { watch: [Position], shareSeed });
    const { client, connection } = await table.seat({ delay: 50 });
    let sent = '';
    connection.down.onSend = (bytes) => (sent += new TextDecoder().decode(bytes));
    table.play(30);
    expect(sent.includes('seed')).toBe(shareSeed);
    if (!shareSeed) return;

    const ahead = await worldOf(drift);
    client.predict(ahead, [Position]);
    table.play(60);
    const predicted = part(ahead, id, Position);
    table.play(Number(ahead.get(Time)?.tick) - Number(world.get(Time)?.tick));
    expect(part(world, id, Position)).toEqual(predicted);
  });

  test('is refused for a used world that would spawn real ids', async () => {
    const table = await openTable();
    const { client } = await table.seat();
    table.play(10);
    const ahead = await worldOf(litter);
    ahead.destroy(ahead.spawn());
    expect(() => client.predict(ahead, [Position])).toThrow(/"litter".*`origin: 15`/);
  });
});
