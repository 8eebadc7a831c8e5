import { createWorld } from 'precept-ecr';
import { afterAll, describe, expect, test } from 'vitest';
import { Designate, Fog, Hauling, Health, Held, Inventory } from '../../../scenes/colony/data.ts';
import { Job, Level, MAP, Miner, Order, Route, Soldier } from '../../../scenes/colony/data.ts';
import { Squad, Step, Stock, Task, Team, Treaty, TUNING } from '../../../scenes/colony/data.ts';
import { Worker } from '../../../scenes/colony/data.ts';
import { colonyRules } from '../../../scenes/colony/index.ts';
import { Position } from '../../../scenes/motion.ts';
import { cellAt } from './colony-script.ts';
import { idsOf, part, play } from './playing.ts';

const { FLOOR, ROCK, ORE, WALL, BEDROCK, CELLS } = MAP;
const { SWEEP_TICKS } = TUNING;
const SECOND = 60;
const [WIDTH, HEIGHT] = [20, 9];

const world = await createWorld({ rules: colonyRules });
const empty = world.checkpoint();
afterAll(() => world.dispose());

/**
 * A room in the bedrock from (1, 1) to (20, 9), after its first tick. Amber's depot is in its top
 * left corner, and rose's in the bottom right. They are not allies.
 */
function room(solids: readonly (readonly [x: number, y: number, tile: number])[] = []) {
  world.restore(empty);
  const tiles = new Uint8Array(CELLS).fill(BEDROCK);
  const loads = new Uint8Array(CELLS);
  for (let y = 1; y <= HEIGHT; y++) tiles.fill(FLOOR, cellAt(1, y), cellAt(WIDTH + 1, y));
  for (const [x, y, tile] of solids) {
    tiles[cellAt(x, y)] = tile;
    loads[cellAt(x, y)] = tile === ORE ? 4 : 1;
  }
  world.set(Level, { tiles, loads });
  const amber = world.spawn(Team({ name: 'amber', index: 0, depot: cellAt(1, 1) }), Stock);
  const rose = world.spawn(Team({ name: 'rose', index: 1, depot: cellAt(WIDTH, HEIGHT) }), Stock);
  play(world, 1);

  let units = 0;
  const at = (team: number, x: number, y: number) => ({
    unit: { team, number: units++ },
    pos: { x: x + 0.5, y: y + 0.5 },
    step: { cell: cellAt(x, y), speed: 10 },
    route: { goal: cellAt(x, y) },
  });
  return {
    amber,
    rose,
    miner: (team: number, x: number, y: number) => world.spawn(Miner(at(team, x, y))),
    soldier: (team: number, x: number, y: number) => world.spawn(Soldier(at(team, x, y))),
    order: (sender: string, units: number[], x: number, y: number) =>
      world.emit(Order, { sender, units, cell: cellAt(x, y) }),
    mark: (sender: string, kind: 'mine' | 'build', x: number, y: number) =>
      world.emit(Designate, { sender, kind, cell: cellAt(x, y) }),
    tile: (x: number, y: number) =>
      world.getRange(Level, 'tiles', cellAt(x, y), cellAt(x + 1, y))?.[0],
    place(id: number) {
      const { x, y } = part(world, id, Position);
      return [Math.floor(x), Math.floor(y)];
    },
  };
}

const column = (x: number, from: number, to: number, tile: number) =>
  Array.from({ length: to - from + 1 }, (_, i) => [x, from + i, tile] as const);

describe('an order', () => {
  test("moves the sender's units into a formation, and no others", () => {
    const { amber, rose, miner, order, place } = room();
    const [first, second, left] = [2, 3, 4].map((y) => miner(amber, 2, y));
    const [theirs, gone] = [miner(rose, 2, 5), miner(amber, 2, 6)];
    order('amber', [theirs, gone, rose, first, second], 10, 5);
    order('nobody', [left], 10, 5);
    world.destroy(gone);
    play(world, 2 * SECOND);
    expect([first, second, left, theirs].map(place)).toEqual([
      [10, 5],
      [10, 4],
      [2, 4],
      [2, 5],
    ]);
    expect(idsOf(world, Held)).toEqual([first, second]);
  });

  test('to rock, or to floor that is cut off, is ignored', () => {
    const { amber, miner, order, place } = room([
      [19, 1, ROCK],
      [20, 2, ROCK],
    ]);
    const unit = miner(amber, 2, 2);
    order('amber', [unit], 19, 1);
    order('amber', [unit], 20, 1);
    play(world, SECOND);
    expect([place(unit), idsOf(world, Held)]).toEqual([[2, 2], []]);
  });

  test('takes a worker off its job until the hold runs out', () => {
    const { amber, miner, order, mark, tile } = room([[15, 5, ROCK]]);
    const unit = miner(amber, 2, 2);
    mark('amber', 'mine', 15, 5);
    play(world, 10);
    const [job] = idsOf(world, Job);
    expect(part(world, job, Job).worker).toBe(unit);

    order('amber', [unit], 2, 8);
    play(world, TUNING.HOLD_SECONDS * SECOND);
    expect([part(world, job, Job).worker, part(world, unit, Worker).job]).toEqual([null, null]);
    play(world, 5 * SECOND);
    expect(tile(15, 5)).toBe(FLOOR);
  });

  test('keeps a soldier from following its squad', () => {
    const { amber, soldier, order, place } = room();
    const members = [soldier(amber, 2, 2), soldier(amber, 2, 3)];
    world.spawn(Squad({ members, posts: [cellAt(2, 2), cellAt(12, 2)], due: 10 }));
    order('amber', [members[1]], 2, 8);
    play(world, 2 * SECOND);
    expect(members.map(place)).toEqual([
      [12, 2],
      [2, 8],
    ]);
  });
});

describe('work', () => {
  test('builds a wall, and a unit that was on its way goes round it', () => {
    const { amber, miner, soldier, order, mark, tile, place } = room();
    for (let y = 1; y <= 8; y++) {
      miner(amber, 15, y);
      mark('amber', 'build', 14, y);
    }
    const walker = soldier(amber, 1, 2);
    order('amber', [walker], 18, 2);
    play(world, 2);
    expect(part(world, walker, Route).steps).toContain(cellAt(14, 2));

    world.set(walker, Step, { speed: 5 });
    const crossings = new Set<number>();
    play(world, 8 * SECOND, () => {
      const [x, y] = place(walker);
      if (x === 14) crossings.add(y);
    });
    expect(column(14, 1, 8, WALL).map(([x, y]) => tile(x, y))).toEqual(Array(8).fill(WALL));
    expect([[...crossings], place(walker), idsOf(world, Job)]).toEqual([[9], [18, 2], []]);
  });

  test('mines ore into an inventory, and hauls it to the stock', () => {
    const { amber, rose, miner, mark, tile } = room([
      [6, 1, ORE],
      [6, 3, ROCK],
    ]);
    const unit = miner(amber, 5, 1);
    mark('amber', 'mine', 6, 1);
    play(world, 3 * SECOND + 10);
    expect(part(world, unit, Inventory).items).toEqual([ORE, ORE, ORE]);
    expect([idsOf(world, Hauling), tile(6, 1)]).toEqual([[unit], ORE]);

    mark('amber', 'mine', 6, 3);
    play(world, 8 * SECOND);
    expect([tile(6, 1), tile(6, 3)]).toEqual([FLOOR, FLOOR]);
    expect(part(world, unit, Inventory).items).toEqual([]);
    expect([amber, rose].map((team) => part(world, team, Stock))).toEqual([
      { ore: 4, stone: 1 },
      { ore: 0, stone: 0 },
    ]);
  });

  test("goes by priority, with a player's wish first, and stays within the team", () => {
    const { amber, rose, miner, mark } = room();
    const jobs = [
      [amber, 5],
      [amber, 900],
      [rose, 1000],
      [amber, 70],
    ].map(([team, rank], i) => {
      const cell = cellAt(4 + 2 * i, 5);
      return world.spawn(
        Task({ job: { kind: 'build', cell, priority: rank * CELLS + cell, team } }),
      );
    });
    const unit = miner(amber, 2, 2);
    mark('amber', 'build', 2, 7);
    const taken = new Set<number | null>();
    play(world, 1);
    const wish = idsOf(world, Job).find((id) => !jobs.includes(id));
    play(world, 8 * SECOND, () => taken.add(part(world, unit, Worker).job));
    taken.delete(null);
    expect([...taken]).toEqual([wish, jobs[1], jobs[3], jobs[0]]);
    expect(idsOf(world, Job)).toEqual([jobs[2]]);
  });

  test('is not made of a wish that cannot be met, or made twice', () => {
    const buried = [4, 5, 6].flatMap((x) => column(x, 4, 6, ROCK));
    const { mark } = room(buried);
    mark('amber', 'build', 1, 1); // The depot.
    mark('amber', 'build', 4, 4); // Rock.
    mark('amber', 'mine', 2, 2); // Floor.
    mark('amber', 'mine', 5, 5); // No side of it is bare.
    mark('amber', 'mine', 0, 1); // Bedrock.
    mark('amber', 'mine', 0, 0);
    mark('amber', 'build', 255, 255);
    mark('nobody', 'mine', 6, 6);
    mark('amber', 'mine', 4, 5);
    mark('amber', 'mine', 4, 5);
    play(world, 1);
    expect(world.query(Job).columns(Job).cell).toEqual(Uint16Array.of(cellAt(4, 5)));
  });

  test('is given up if its worker finds no way to it', () => {
    const { amber, miner, mark } = room(column(10, 1, HEIGHT, ROCK));
    const unit = miner(amber, 2, 2);
    mark('amber', 'build', 15, 5);
    play(world, 1);
    expect(idsOf(world, Job)).toEqual([part(world, unit, Worker).job]);
    play(world, 1);
    expect([idsOf(world, Job), part(world, unit, Worker).job]).toEqual([[], null]);
    expect(world.getRange(Level, 'marked')?.includes(1)).toBe(false);
  });
});

describe('soldiers', () => {
  const { HEALTH, DAMAGE } = TUNING;

  test('hold their fire for as long as a treaty lasts', () => {
    const { amber, rose, soldier } = room();
    const pair = [soldier(amber, 5, 5), soldier(rose, 10, 5)];
    const afterASweep = () => {
      play(world, SWEEP_TICKS);
      return pair.map((id) => HEALTH - part(world, id, Health).value);
    };
    const allies = () => [amber, rose].map((team) => part(world, team, Team).allies);
    expect(afterASweep()).toEqual([DAMAGE, DAMAGE]);

    for (const team of [rose, rose, amber, pair[0], null]) {
      world.emit(Treaty, { sender: 'amber', team, allied: true });
    }
    expect(afterASweep()).toEqual([DAMAGE, DAMAGE]);
    expect(allies()).toEqual([[rose], [amber]]);

    world.emit(Treaty, { sender: 'rose', team: amber, allied: false });
    expect(afterASweep()).toEqual([2 * DAMAGE, 2 * DAMAGE]);
    expect(allies()).toEqual([[], []]);
  });

  test('shoot the nearest foe that no wall hides', () => {
    const { amber, rose, soldier } = room(column(6, 4, 6, WALL));
    soldier(amber, 5, 5);
    const foes = [soldier(rose, 7, 5), soldier(rose, 5, 9), soldier(rose, 2, 5)];
    play(world, SWEEP_TICKS);
    expect(foes.map((id) => HEALTH - part(world, id, Health).value)).toEqual([0, 0, DAMAGE]);
  });

  test('start again at their depot when they fall', () => {
    const { amber, rose, soldier, place } = room();
    const weak = soldier(amber, 15, 5);
    soldier(rose, 18, 5);
    world.set(weak, Health, { value: DAMAGE });
    const places: number[][] = [];
    play(world, SWEEP_TICKS, () => places.push(place(weak)));
    expect(places).toContainEqual([1, 1]);
    expect(part(world, weak, Health).value).toBe(HEALTH);
  });
});

test("the fog clears for a unit's team as far as a wall, and keeps when it was seen", () => {
  const { amber, miner, order } = room(column(12, 3, 7, WALL));
  const seenAt = (team: number, x: number, y: number) => {
    const index = team * CELLS + cellAt(x, y);
    return world.getRange(Fog, 'seenAt', index, index + 1)?.[0];
  };
  const unit = miner(amber, 10, 5);
  play(world, SWEEP_TICKS);
  const row = [3, 4, 10, 12, 13].map((x) => seenAt(0, x, 5));
  expect(row).toEqual([0, SWEEP_TICKS, SWEEP_TICKS, SWEEP_TICKS, 0]);
  expect(seenAt(1, 10, 5)).toBe(0);

  order('amber', [unit], 1, 5);
  play(world, 2 * SECOND);
  expect(seenAt(0, 3, 5)).toBe(SWEEP_TICKS + 2 * SECOND);
  expect(seenAt(0, 12, 5)).toBeGreaterThan(0);
  expect(seenAt(0, 12, 5)).toBeLessThan(SECOND);
});

test("a large order's ways are searched a few in each tick, and all its units set out", () => {
  const { amber, miner, order, place } = room();
  const units = Array.from({ length: 3 * TUNING.SEARCHES_PER_TICK }, () => miner(amber, 1, 1));
  order('amber', units, 15, 5);
  const planned = Array.from({ length: 4 }, () => {
    play(world, 1);
    return units.filter((id) => part(world, id, Route).planned).length / TUNING.SEARCHES_PER_TICK;
  });
  expect(planned).toEqual([0, 1, 2, 3]);
  play(world, 3 * SECOND);
  expect(units.map((id) => place(id)[0] >= 14)).toEqual(units.map(() => true));
});
