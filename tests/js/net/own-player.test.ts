import { archetype, component, createWorld, each, emits, Entity, event, f32 } from 'precept-ecr';
import { array, list, u8 } from 'precept-ecr';
import { has, read, rule, same, spawns, string, write, type WorldOptions } from 'precept-ecr';
import { limited, type InterpolationOptions, type ServerOptions } from 'precept-ecr/net';
import { describe, expect, test } from 'vitest';
import { move, Position, Velocity } from '../../../scenes/motion.ts';
import { seededNumbers } from '../../../scenes/seeded-numbers.ts';
import { part, played } from '../scenes/playing.ts';
import { STORES } from '../world/stores.ts';
import { Owner, Push, push, Red, upTo } from './game.ts';
import { Table } from './table.ts';

const Bullet = component('Bullet');
const Fire = event('Fire', { y: f32 }, { input: true });
const Bang = event('Bang', { by: string, y: f32 });
const Shot = archetype('Shot', { bullet: Bullet, pos: Position, vel: Velocity({ x: 60 }) });

const fire = rule('fire', {
  query: { fire: each(Fire), owner: read(Owner), shot: spawns(Shot), bang: emits(Bang) },
  combine: same('fire.sender', 'owner.name'),
  body: ({ fire }) => ({ shot: { pos: { y: fire.y } }, bang: { by: fire.sender, y: fire.y } }),
});
const expire = rule('expire', {
  query: { self: write(Entity), bullet: has(Bullet), pos: read(Position) },
  body: ({ pos }) => pos.x > 90 && { self: null },
});

const rules = [push, fire, move, expire];
const DATA = [Owner, Bullet, Position, Velocity];

/** Ann predicts and Bob does not. Each has a dot, and 75 ms each way. */
async function duel(server: Partial<ServerOptions> = {}, predicting: WorldOptions = {}) {
  const world = await played(createWorld({ rules, run: 'js' }));
  const [dot] = ['ann', 'bob'].map((name) => world.spawn(Owner({ name }), Position, Velocity));
  const table = new Table(world, { watch: [...DATA, Red, Bang], inputs: [Push, Fire], ...server });
  const ann = await table.seat({ sender: 'ann', delay: 75 });
  const bob = await table.seat({ sender: 'bob', delay: 75 });
  const ahead = await played(createWorld({ rules, run: 'js', ...predicting }));
  const stop = ann.client.predict(ahead, DATA);
  table.play(90);
  const draw = (options: InterpolationOptions) =>
    ann.client.interpolate(Position, { predicted: (id) => id === dot, ...options });
  return { table, world, ann, bob, ahead, dot, draw, stop };
}

const stepsOf = (xs: readonly number[]) => xs.slice(1).map((x, i) => x - xs[i]);

describe('drawing', () => {
  /** The x at which Ann's dot is drawn in each frame, as it walks at 60 a second. */
  async function walking(options: InterpolationOptions = {}) {
    const game = await duel();
    const dots = game.draw({ where: [Owner], ...options });
    game.ann.client.send(Push, { x: 60 });
    game.table.play(30);
    const watch = (frames: number, milliseconds?: number) => {
      const xs: number[] = [];
      const look = () => {
        const { entities, fields } = dots.sample();
        expect(entities).toHaveLength(2);
        xs.push(fields.x[entities.indexOf(game.dot)]);
      };
      game.table.play(frames, look, milliseconds);
      return xs;
    };
    const shove = (by: number) =>
      game.world.set(game.dot, Position, { x: part(game.world, game.dot, Position).x + by });
    return { ...game, watch, shove };
  }

  test.each([144, 60, 24])('moves evenly at %i Hz, ahead of the server', async (rate) => {
    const { watch, world, dot } = await walking();
    const xs = watch(2 * rate, 1000 / rate);
    for (const step of stepsOf(xs)) expect(Math.abs(step / (60 / rate) - 1)).toBeLessThan(0.11);
    expect(xs[xs.length - 1]).toBeGreaterThan(part(world, dot, Position).x + 3);
  });

  test('spreads a correction over time, and ends on the prediction', async () => {
    const { watch, shove, ahead, dot } = await walking();
    shove(20);
    const xs = watch(70);
    expect(Math.max(...stepsOf(xs))).toBeLessThan(1 + 20 / 6);
    expect(Math.min(...stepsOf(xs))).toBeGreaterThan(0.89);
    expect(Math.abs(part(ahead, dot, Position).x - 0.5 - xs[69])).toBeLessThanOrEqual(0.501);
  });

  test.each([
    ['a teleport', 1000, {}],
    ['a change past `snap`', 20, { snap: 10 }],
    ['any correction with no `smoothSeconds`', 20, { smoothSeconds: 0 }],
  ])('%s takes one frame', async (_, distance, options) => {
    const { watch, shove } = await walking(options);
    shove(distance);
    const jumps = stepsOf(watch(30)).filter((step) => Math.abs(step - 1) > 0.11);
    expect(jumps).toEqual([expect.closeTo(distance + 1, 0)]);
  });

  test('falls back to the delayed timeline when the prediction ends', async () => {
    const { watch, stop, world, dot } = await walking();
    stop();
    expect(watch(1)[0]).toBeLessThan(part(world, dot, Position).x - 5);
  });

  test('a world can predict again, and an entity at rest is smoothed too', async () => {
    const { table, world, ann, ahead, dot, draw, stop } = await duel();
    ann.client.send(Fire);
    table.play(3);
    stop();
    table.play(150);
    ann.client.predict(ahead, DATA);
    const all = draw({});
    table.play(30);
    world.set(dot, Position, { y: 6 });
    const ys: number[] = [];
    table.play(70, () => ys.push(...all.sample().fields.y.subarray(1)));
    expect([ys.length, ys[69]]).toEqual([70, 6]);
    expect(Math.max(...stepsOf(ys))).toBeLessThan(1);
  });

  test('fields of every kind come from the right timeline', async () => {
    const Kit = component('Kit', { name: string, items: list(u8), at: array(f32, 2), ammo: u8 });
    const { table, world, ann } = await duel({ watch: [...DATA, Kit] });
    const kits = [1, 2, 3].map((n) => ({ name: String(n), items: [n, n], at: [n, -n], ammo: n }));
    const ids = kits.map((kit) => world.spawn(Kit(kit)));
    ann.client.predict(await played(createWorld()), [Kit]);
    const drawn = ann.client.interpolate(Kit, { predicted: (id) => id === ids[1] });
    table.play(30);
    world.setMany(ids, Kit, { ammo: 9 });
    table.play(8);
    expect(drawn.sample().fields).toEqual({
      name: ['1', '3', '2'],
      items: [kits[0].items, kits[2].items, kits[1].items],
      at: Float32Array.of(1, -1, 3, -3, 2, -2),
      ammo: Uint8Array.of(1, 3, 9),
    });
  });

  test('an angle is corrected the short way round', async () => {
    const { table, world, dot, draw } = await duel();
    const dots = draw({ angles: { y: 360 } });
    table.play(10);
    world.set(dot, Position, { y: 350 });
    const turns: number[] = [];
    table.play(70, () => turns.push(((dots.sample().fields.y[1] + 180) % 360) - 180));
    expect([Math.min(...turns), Math.max(...turns), turns[69]]).toEqual([-10, 0, -10]);
  });

  test('needs a prediction of all that it asks about', async () => {
    const { bob, draw } = await duel();
    expect(() => bob.client.interpolate(Position, { predicted: () => true })).toThrow(
      'call predict() first, with Position among',
    );
    expect(() => draw({ where: [Red] })).toThrow('with Position and Red among');
  });
});

describe('spawns and events', () => {
  /** Notes each bullet that Ann sees, by its key, and each bang that she hears. */
  async function shooting(...options: Parameters<typeof duel>) {
    const game = await duel(...options);
    const bullets = game.draw({ where: [Bullet] });
    const seen = new Map<number, { y: number; xs: number[]; frames: number[]; ids: number[] }>();
    const heard: string[] = [];
    const fed: number[] = [];
    const feed = game.ahead.watch([Bang]);
    game.ann.client.on(Bang, ({ by, y }) => heard.push(`${by} ${String(y)}`));
    let frame = 0;
    const play = (frames: number) => {
      game.table.play(frames, () => {
        const { keys, entities, fields } = bullets.sample();
        keys.forEach((key, i) => {
          const track = seen.get(key) ?? { y: fields.y[i], xs: [], frames: [], ids: [] };
          seen.set(key, track);
          expect(fields.y[i]).toBe(track.y);
          track.xs.push(fields.x[i]);
          track.frames.push(frame);
          if (!track.ids.includes(entities[i])) track.ids.push(entities[i]);
        });
        frame++;
      });
      for (const { y } of feed.take().of(Bang)) fed.push(y);
    };
    return { ...game, seen, heard, fed, play };
  }

  test.each(STORES)('a shot predicted on %s is one bullet and one bang', async (_, options) => {
    const { ann, world, seen, heard, fed, play } = await shooting({}, options());
    const real = new Set(world.spawnMany(100, Red));
    play(20);
    ann.client.send(Fire, { y: 7 });
    play(1);
    expect([seen.size, heard]).toEqual([1, ['ann 7']]);
    play(30);
    const [bullet] = world.query(Bullet);
    play(120);

    const [[key, { xs, frames, ids }], ...others] = seen;
    expect([key, others, heard, fed]).toEqual([-1, [], ['ann 7'], [7]]);
    expect(ids).toEqual([expect.any(Number), bullet]);
    expect(real.has(ids[0])).toBe(false);
    expect(new Set(stepsOf(frames))).toEqual(new Set([1]));
    for (const step of stepsOf(xs).slice(1)) expect(step).toBeCloseTo(1, 0);
    expect(xs[xs.length - 1]).toBeGreaterThan(88);
  });

  test('like shots in every tick keep their own keys, and are not corrected', async () => {
    const { ann, seen, heard, play } = await shooting();
    for (let shot = 0; shot < 20; shot++) {
      ann.client.send(Fire);
      play(1);
    }
    play(130);
    expect([seen.size, heard.length]).toEqual([20, 20]);
    for (const { xs } of seen.values()) {
      for (const step of stepsOf(xs).slice(1)) expect(step).toBeCloseTo(1, 1);
    }
  });

  test('a volley of 200 is matched whole', async () => {
    const { ann, seen, heard, play } = await shooting();
    for (const y of upTo(200)) ann.client.send(Fire, { y });
    play(30);
    expect([seen.size, heard.length]).toEqual([200, 200]);
  });

  test("a refused shot goes, and another player's of that tick is not taken for it", async () => {
    const inputs = [limited(Fire, { perSecond: 1 })];
    const { ann, bob, seen, heard, play } = await shooting({ inputs });
    ann.client.send(Fire, { y: 1 });
    bob.client.send(Fire, { y: 2 });
    play(30);
    ann.client.send(Fire, { y: 3 });
    play(120);
    const tracks = [...seen].map(([key, { y, xs }]) => [key < 0, y, xs.length > 80]);
    expect(tracks).toEqual([
      [true, 1, true],
      [false, 2, true],
      [true, 3, false],
    ]);
    expect(heard).toEqual(['ann 1', 'bob 2', 'ann 3']);
  });

  test('a shot that the prediction misses is heard from the server', async () => {
    const { ann, ahead, seen, heard, play } = await shooting();
    ahead.setRules([push, move]);
    ann.client.send(Fire, { y: 1 });
    play(5);
    expect(heard).toEqual([]);
    play(30);
    expect([heard, seen.size]).toEqual([['ann 1'], 1]);
  });

  test.each([2, 3])('each is seen and heard once on a rough link, seed %i', async (seed) => {
    const { table, ann, bob, seen, heard, fed, play } = await shooting();
    const random = seededNumbers(seed);
    const shots: string[] = [];
    for (const y of upTo(80)) {
      const { up, down } = ann.connection;
      up.delay = down.delay = () => 50 + random() * 80;
      if (y % 20 === 5) up.stalledUntil = table.network.time + 500;
      if (y % 20 === 15) up.stalledUntil = down.stalledUntil = table.network.time + 300;
      const [shooter, name] = random() < 0.7 ? [ann, 'ann'] : [bob, 'bob'];
      shooter.client.send(Fire, { y });
      shots.push(`${name} ${String(y)}`);
      play(1 + Math.floor(random() * 8));
    }
    play(150);
    expect(heard.toSorted()).toEqual(shots.toSorted());
    expect(fed.map((y) => `ann ${String(y)}`)).toEqual(shots.filter((by) => by.startsWith('ann')));
    expect([...seen.values()].map(({ y }) => y).sort((a, b) => a - b)).toEqual(upTo(80));
  });

  test.each([1, 6, 9])('a shot %i frames before a drop is seen and heard once', async (frames) => {
    const { ann, seen, heard, play } = await shooting();
    ann.client.send(Fire, { y: 1 });
    play(frames);
    ann.connection.cut();
    play(180);
    expect([heard, seen.size, ann.client.stats.reconnections]).toEqual([['ann 1'], 1, 1]);
  });
});
