import { array, component, createWorld, emits, Entity, event, f32, f64 } from 'precept-ecr';
import { read, rule, Time, u8, write } from 'precept-ecr';
import { describe, expect, test } from 'vitest';
import { move, Position, Velocity } from '../../../scenes/motion.ts';
import { seededNumbers } from '../../../scenes/seeded-numbers.ts';
import { played } from '../scenes/playing.ts';
import { openTable, Red, Said, upTo } from './game.ts';
import { Table } from './table.ts';

describe('interpolation', () => {
  test('moves evenly, a little behind, although updates come unevenly', async () => {
    const table = await openTable({ join: undefined });
    table.world.spawn(Position, Velocity({ x: 60 }));
    const random = seededNumbers(1);
    const { client, connection } = await table.seat();
    connection.down.delay = () => 20 + random() * 30;
    const positions = client.interpolate(Position);
    expect(positions.sample().entities).toHaveLength(0);
    table.play(60);
    let last = positions.sample().fields.x[0];
    table.play(120, () => {
      const x = positions.sample().fields.x[0];
      expect(Math.abs(x - last - 1)).toBeLessThan(0.11);
      last = x;
    });
    const behind = table.world.query(Position).columns(Position).x[0] - last;
    expect(behind).toBeGreaterThan(6);
    expect(behind).toBeLessThan(10);
  });

  test('follows each entity as others come and go, which they do on the same timeline', async () => {
    const table = await openTable({ join: undefined });
    const { world } = table;
    const { client } = await table.seat();
    const positions = client.interpolate(Position, { where: [Red] });
    const spawn = (y: number) => world.spawn(Red, Position({ y }), Velocity({ x: 60 }));
    const [first, second, third] = [1, 2, 3].map(spawn);
    world.spawn(Position);
    table.play(30);
    world.destroy(first);
    world.destroy(second);
    const fourth = spawn(4);
    table.play(4);
    expect([...positions.sample().entities]).toEqual([first, second, third]);
    table.play(4);
    const { entities, fields } = positions.sample();
    expect([[...entities], [...fields.y]]).toEqual([
      [fourth, third],
      [4, 3],
    ]);
    expect([...fields.x].map(Math.round)).toEqual([4, 34]);
  });

  test('does not blend an entity with another that had its id', async () => {
    const table = await openTable({ join: undefined });
    const { world } = table;
    const empty = world.checkpoint();
    const first = world.spawn(Position({ x: 100 }));
    const positions = (await table.seat()).client.interpolate(Position);
    table.play(30);
    world.restore(empty);
    expect(world.spawn(Position({ x: -100 }))).toBe(first);
    const drawn = new Set<number>();
    table.play(30, () => drawn.add(positions.sample().fields.x[0]));
    expect([...drawn]).toEqual([100, -100]);
  });

  test('blends arrays, but not integers, jumps or infinities, and holds still in a stall', async () => {
    const Pose = component('Pose', { at: array(f64, 2), frame: u8, far: f64(Infinity) });
    const table = await openTable({ watch: [Pose] });
    const [walker, jumper] = table.world.spawnMany(2, Pose);
    const { client, connection } = await table.seat();
    const poses = client.interpolate(Pose, { snap: 10, delaySeconds: 0.05 });
    table.play(30);
    table.world.set(walker, Pose, { at: [3, 6], frame: 9 });
    table.world.set(jumper, Pose, { at: [3, 600] });
    table.play(4);
    const { at, frame, far } = poses.sample().fields;
    expect([...at]).toEqual([1, 2, 0, 0].map((value) => expect.closeTo(value)));
    expect([frame[0], far[0]]).toEqual([0, Infinity]);
    connection.down.stalledUntil = Infinity;
    table.play(30);
    expect([...poses.sample().fields.at]).toEqual([3, 6, 3, 600]);
    expect(poses.sample().fields.frame[0]).toBe(9);
  });
});

describe('the delayed timeline', () => {
  const Boom = event('Boom', { x: f32 });
  const explode = rule('explode', {
    query: { self: write(Entity), pos: read(Position), boom: emits(Boom) },
    when: ({ pos }) => pos.x >= 300,
    body: ({ pos }) => ({ self: null, boom: { x: pos.x } }),
  });

  test.each([0, 1, 2])(
    'a bullet fired %i ticks after an update never hangs, and ends with its sound',
    async (phase) => {
      const world = await played(createWorld({ rules: [move, explode] }));
      const table = new Table(world, { watch: [Position, Boom] });
      const { client } = await table.seat({ delay: 75 });
      const bullets = client.interpolate(Position);
      const xs: number[] = [];
      const inSightAtBoom: number[] = [];
      client.on(Boom, () => inSightAtBoom.push(xs.length, bullets.sample().entities.length));
      table.play(60 + phase);
      world.spawn(Position, Velocity({ x: 600 }));
      table.play(60, () => xs.push(...bullets.sample().fields.x));

      expect(xs[0]).toBeLessThanOrEqual(40);
      expect(Math.abs(xs[xs.length - 1] - 295)).toBeLessThanOrEqual(15);
      for (let i = 1; i < xs.length; i++) expect(xs[i] - xs[i - 1]).toBeGreaterThan(4.9);
      expect(inSightAtBoom).toEqual([xs.length, 0]);
    },
  );

  test('a sample tells its tick, which is the same for all samples of a frame', async () => {
    const table = await openTable({ join: undefined });
    table.world.tick(0);
    table.world.spawn(Position, Velocity({ x: 60 }));
    const { client } = await table.seat({ delay: 40 });
    const [positions, speeds] = [Position, Velocity].map((part) => client.interpolate(part));
    expect(positions.sample().tick).toBe(0);
    table.play(60);
    const check = () => {
      const { tick, fields } = positions.sample();
      expect(fields.x[0]).toBeCloseTo(tick - 1, 3);
      expect(tick).toBeLessThan(Number(table.world.get(Time)?.tick) - 5);
      table.network.time += 3;
      expect(speeds.sample().tick).toBe(tick);
    };
    table.play(50, check, 4);
  });

  test('angles go the short way round, in any unit', async () => {
    const Facing = component('Facing', { yaw: f32(350), roll: f64(-3), height: f32(350) });
    const table = await openTable({ watch: [Facing] });
    const id = table.world.spawn(Facing);
    const { client } = await table.seat();
    const angles = { yaw: 360, roll: 2 * Math.PI };
    const facings = client.interpolate(Facing, { angles, delaySeconds: 0.05 });
    table.play(30);
    table.world.set(id, Facing, { yaw: 5, roll: 3, height: 5 });
    table.play(4);
    const { yaw, roll, height } = facings.sample().fields;
    const wanted = [355, -3 - (2 * Math.PI - 6) / 3, 235];
    expect([yaw[0], roll[0], height[0]]).toEqual(wanted.map((value) => expect.closeTo(value)));
  });

  test('follows the entities of a sorted query as they change places', async () => {
    const table = await openTable({ join: undefined });
    table.world.spawnMany(2, Position({ x: [0, 100], y: [1, 2] }), Velocity({ x: [60, -60] }));
    const { client, world } = await table.seat();
    const where = world.query(Position).sortedBy(Position, 'x');
    const positions = client.interpolate(Position, { where });
    table.play(20);
    const orders = new Set<string>();
    table.play(60, () => orders.add(positions.sample().fields.y.join()));
    expect([...orders]).toEqual(['1,2', '2,1']);
  });

  test('the delay grows with jitter, shrinks after it, and ignores one stall', async () => {
    const table = await openTable({ join: undefined });
    table.world.spawn(Position, Velocity({ x: 60 }));
    const { client, connection } = await table.seat({ delay: 20 });
    const positions = client.interpolate(Position);
    /** Gives the ticks behind the server at the end, and the frames that stood still. */
    const watch = (frames: number) => {
      let [last, still] = [positions.sample().tick, 0];
      table.play(frames, () => {
        const { tick } = positions.sample();
        expect(tick).toBeGreaterThanOrEqual(last);
        if (tick === last) still++;
        last = tick;
      });
      return { behind: Number(table.world.get(Time)?.tick) - last, still };
    };
    const calm = watch(120).behind;
    expect(calm).toBeLessThan(7);

    const random = seededNumbers(3);
    connection.down.delay = () => 20 + random() * 200;
    watch(240);
    const rough = watch(600);
    expect(rough.behind).toBeGreaterThan(calm + 8);
    expect(rough.still).toBeLessThan(6);

    connection.down.delay = () => 20;
    expect(watch(420).behind).toBeCloseTo(calm);
    connection.down.stalledUntil = table.network.time + 2000;
    expect(watch(135).behind).toBeCloseTo(calm);
  });

  test('listeners hear each record once and in order, through stalls and drops', async () => {
    const table = await openTable();
    const guest = await table.seat({ delay: 30 });
    table.play(10);
    table.world.emit(Said, { number: 999 });
    table.play(10);
    const heard: number[] = [];
    const stop = guest.client.on(Said, ({ number }) => heard.push(number));
    const random = seededNumbers(5);
    for (const number of upTo(300)) {
      table.world.emit(Said, { number });
      if (number % 100 === 30) guest.connection.down.stalledUntil = table.network.time + 400;
      if (number % 100 === 70) guest.connection.cut();
      guest.connection.down.delay = () => 30 + random() * 60;
      table.play(1);
    }
    table.play(60);
    stop();
    table.world.emit(Said);
    table.play(30);
    expect(heard).toEqual(upTo(300));
  });

  test('a page with no frames still hears, and a listener that throws loses nothing', async () => {
    const table = await openTable();
    const { client } = await table.seat();
    const heard: number[] = [];
    client.on(Said, ({ number }) => {
      if (heard.push(number) === 2) throw new Error('no speaker');
    });
    table.play(10);
    const [guest] = table.guests.splice(0);
    table.world.emit(Said, { number: 1 });
    table.play(90);
    expect(heard).toEqual([1]);

    table.guests.push(guest);
    for (const number of [2, 3]) table.world.emit(Said, { number });
    expect(() => table.play(30)).toThrow('no speaker');
    table.play(1);
    expect(heard).toEqual([1, 2, 3]);
  });
});
