import { bool, component, createWorld, each, emits, event, f32, f64 } from 'precept-ecr';
import { oneOf, read, rule, string, u8, type ValueOf, type World } from 'precept-ecr';
import { history, openReplay, recordReplay, rewind } from 'precept-ecr/net';
import { describe, expect, test } from 'vitest';
import { Position } from '../../../scenes/motion.ts';
import { seededNumbers } from '../../../scenes/seeded-numbers.ts';
import { WAYS } from '../containers/ways.ts';
import { played } from '../scenes/playing.ts';
import { Table } from './table.ts';
import { Judged, shootAt, targetRange } from './target-range.ts';

test.each([
  ['a steady 150 ms round trip', 0],
  ['jitter, a stall and a drop', 60],
])('a shot at a drawn target lands within a unit, with %s', async (_, jitter) => {
  const { rules, target, service } = targetRange(jitter ? 90 : undefined);
  const table = new Table(await played(createWorld({ rules })), service);
  table.world.spawn(...target);
  const random = seededNumbers(1);
  const guest = await table.seat({
    onConnect: ({ up, down }) => (up.delay = down.delay = () => 75 + random() * jitter),
  });
  const targets = guest.client.interpolate(Position);
  const verdicts: ValueOf<typeof Judged>[] = [];
  guest.client.on(Judged, (verdict) => verdicts.push(verdict));
  table.play(60);
  const recording = recordReplay(table.server);
  for (let shot = 0; shot < 100; shot++) {
    if (jitter && shot === 30) guest.connection.down.stalledUntil = table.network.time + 400;
    if (jitter && shot === 60) guest.connection.cut();
    table.play(7, undefined, 1000 / 144);
    shootAt(guest.client, targets.sample());
  }
  table.play(60);
  expect(verdicts).toHaveLength(100);
  expect(Math.max(...verdicts.map(({ then }) => Math.abs(then)))).toBeLessThan(0.01);
  // Judged against the present, each misses by at least the round trip's 45 units.
  expect(Math.min(...verdicts.map(({ now }) => now))).toBeGreaterThan(jitter ? 44 : 60);

  const theatre = await played(createWorld({ rules }));
  const replay = openReplay(theatre, recording.bytes());
  const replayed = [];
  while (replay.step()) replayed.push(...theatre.events(Judged));
  expect(replayed).toEqual(verdicts);
});

const stance = oneOf('stand', 'crouch');
const Pose = component('Pose', { x: f32, yaw: f32, frame: u8, safe: bool, stance, name: string });
const [Past, remember] = history(Pose, { ticks: 4, angles: { yaw: 360 } });
const Ask = event('Ask', { tick: f64 });
const Answer = event('Answer', { x: f32, yaw: f32, frame: f32, safe: bool, stance });
const answer = rule('answer', {
  query: { ask: each(Ask), past: read(Past), answer: emits(Answer) },
  uses: { rewind },
  body: ({ ask, past }, { rewind }) => ({
    answer: rewind(past, ask.tick, 'x', 'yaw', 'frame', 'safe', 'stance'),
  }),
});

/** Gives an entity another pose in each of these ticks. */
function pose(world: World, id: number, first: number, last: number): void {
  for (let tick = first; tick <= last; tick++) {
    const odd = tick % 2 === 1;
    const [x, yaw] = [10 * tick, odd ? 350 : 10];
    world.set(id, Pose, { x, yaw, frame: tick, safe: odd, stance: odd ? 'crouch' : 'stand' });
    world.tick(1);
  }
}

/** Asks in a tick that is then undone. */
function ask(world: World, ...ticks: number[]) {
  using before = world.checkpoint();
  for (const tick of ticks) world.emit(Ask, { tick });
  world.tick(1);
  const answers = world.events(Answer);
  world.restore(before);
  return answers;
}

const xsAt = (world: World, ...ticks: number[]) => ask(world, ...ticks).map(({ x }) => x);

describe.each(WAYS)('%s', (_, start) => {
  async function posing(ticks: number) {
    const world = await start({ rules: [answer, remember] });
    const id = world.spawn(Pose, Past);
    pose(world, id, 1, ticks);
    return { world, id };
  }

  test('floats are blended, angles the short way, and other fields are held', async () => {
    const { world } = await posing(12);
    expect(ask(world, 9.25, 10)).toEqual([
      { x: 92.5, yaw: 355, frame: 9, safe: true, stance: 'crouch' },
      { x: 100, yaw: 10, frame: 10, safe: false, stance: 'stand' },
    ]);
  });

  test('no claim reaches further back than `ticks`, or past the present', async () => {
    const { world } = await posing(12);
    expect(xsAt(world, 8, 7.5, 1e-9, 12.5, 1e300, 0, -3, NaN)).toEqual([
      80, 80, 80, 120, 120, 120, 120, 120,
    ]);
  });

  test('an entity has no past from before it was recorded, or from before a gap', async () => {
    const { world, id } = await posing(0);
    expect(xsAt(world, 0)).toEqual([]);
    pose(world, id, 1, 3);
    world.remove(id, Pose);
    world.tick(1);
    expect(xsAt(world, 0, 2, 4)).toEqual([]);
    pose(world, id, 5, 6);
    expect(xsAt(world, 3, 4.5, 5, 5.5)).toEqual([50, 55]);
  });

  test('the past is in saves, checkpoints and hashes', async () => {
    const { world, id } = await posing(6);
    const [hash, before] = [world.hash(), world.checkpoint()];
    for (const save of [world.save(), world.toJSON()]) {
      const copy = await start({ rules: [answer, remember] });
      copy.load(save);
      expect([copy.hash(), xsAt(copy, 3.5)]).toEqual([hash, [35]]);
    }
    pose(world, id, 7, 12);
    world.restore(before);
    expect([world.hash(), xsAt(world, 3.5)]).toEqual([hash, [35]]);
    world.set(id, Past, { x: { 0: -1 } });
    expect(world.hash()).not.toBe(hash);
  });
});

test('every way of running gives the same hash', async () => {
  const hashes = WAYS.map(async ([, start]) => {
    const world = await start({ rules: [answer, remember] });
    pose(world, world.spawn(Pose, Past), 1, 9);
    return world.hash();
  });
  expect(new Set(await Promise.all(hashes)).size).toBe(1);
});

test('mistakes are refused by name', () => {
  expect(() => history(Pose, { ticks: 1024 })).toThrow('from 1 to 1023 as `ticks`');
  expect(() => history(Pose, { ticks: 1.5 })).toThrow('a whole number as `ticks`');
  expect(() => history(Pose, { angles: { frame: 8 } })).toThrow('has "frame" in `angles`');
  expect(() => history(Pose, { angles: { yaw: 0 } })).toThrow('a full turn as `angles.yaw`');
  expect(() => history(component('Tag'))).toThrow('needs Tag to have a number');
  expect(() => history(component('Odd', { lastTick: f64 }))).toThrow('the name "lastTick"');
  expect(() => history(Ask as never)).toThrow('takes a component');
});
