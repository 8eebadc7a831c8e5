/** Random worlds and rules give the same state, after every tick, in every way that they can run. */

import fc from 'fast-check';
import { not } from 'precept-ecr';
import { expect, test } from 'vitest';
import { AWKWARD_RULES } from './awkward-rules.ts';
import { firstDifference } from './difference.ts';
import { Player, type Scenario } from './player.ts';
import { isOvergrown, runs, scenarios, seed } from './scenarios.ts';
import { Filler, Look } from './schema.ts';
import { WAYS } from './ways.ts';

const MILLISECONDS_PER_RUN = 10_000;
const SLOTS_PER_PAGE = 4096;

/** What the scenarios have exercised, so that the test cannot pass by doing nothing. */
class Coverage {
  readonly counts = { ticks: 0, born: 0, died: 0, records: 0, mostPages: 0, mostMatches: 0 };
  /** The sources of the rules that have matched. */
  readonly matched = new Set<string>();

  tick(player: Player): void {
    const { world } = player;
    const { counts } = this;
    const living = () => [...world.query(not(Filler)).entities()];
    const before = new Set(living());
    world.tick(0.25);
    const after = living();
    const born = after.filter((id) => !before.has(id)).length;
    const pages = new Set(after.map((id) => Math.floor(((id - 1) % 2 ** 26) / SLOTS_PER_PAGE)));
    counts.ticks++;
    counts.born += born;
    counts.died += before.size + born - after.length;
    counts.records += player.recordCount();
    counts.mostPages = Math.max(counts.mostPages, pages.size);
    for (const { name, matches } of world.stats().rules) {
      if (matches > 0) this.matched.add(player.sources.get(name) as string);
      counts.mostMatches = Math.max(counts.mostMatches, matches);
    }
  }
}

function expectAgreement(
  [plain, ...others]: readonly Player[],
  moment: string,
  hashed: boolean,
): void {
  const observe = (player: Player) => ({
    ...player.observe(hashed),
    looks: player.world.query(Look).columns(Look),
  });
  const wanted = observe(plain);
  const differences = others.flatMap((player) => {
    const difference = firstDifference(observe(player), wanted);
    return difference === undefined ? [] : `${player.way.name}: state${difference}`;
  });
  if (differences.length > 0) throw new Error([moment, ...differences].join('\n'));
}

async function play(scenario: Scenario, coverage: Coverage): Promise<void> {
  const players: Player[] = [];
  try {
    for (const way of WAYS) players.push(await Player.start(way, scenario));
    const [plain, ...others] = players;
    const threads = players.map(({ world }) => world.info.threads);
    expect(threads).toEqual(WAYS.map((way) => way.world().threads ?? 1));

    for (const [index, calls] of scenario.ticks.entries()) {
      for (const player of players) player.meddle(calls);
      coverage.tick(plain);
      for (const { world } of others) world.tick(0.25);
      const isLast = index + 1 === scenario.ticks.length || isOvergrown(plain, scenario.population);
      expectAgreement(players, `after tick ${String(index + 1)}`, scenario.watched || isLast);
      if (isLast) return;
    }
  } finally {
    for (const { world } of players) world.dispose();
  }
}

async function check(arbitrary: fc.Arbitrary<Scenario>, numRuns: number): Promise<Coverage> {
  const coverage = new Coverage();
  const property = fc.asyncProperty(arbitrary, (scenario) => play(scenario, coverage));
  await fc.assert(property, { seed, numRuns, unbiased: true, includeErrorInReport: true });
  return coverage;
}

const FEATURES = [
  ...['each(', 'all(', 'follow(', 'anyOf(', 'maybe(', 'check(', 'has(', 'not(', 'local('],
  ...['added(', 'changed(', 'removed(', 'each(Hit', 'all(Hit', 'emits(', 'spawns(', '.id('],
  ...['near(', 'nearest', "'xyz'", "reach'", 'same(', 'distinct(', 'parentsFirst('],
  ...['when: (i)', 'when: (m)', 'random.next()', 'write(Entity)', 'write(Owner)', 'write(Score)'],
  ...['write(Label)', 'write(Bag)', 'write(Grid)', 'pals: [', 'trail: [', 'cells: '],
  ...['updated(', 'lookup(', '{ entity:', 'by(', "'descending'"],
];

test(
  'small worlds agree, also when spread over several pages',
  async () => {
    const populations = [12, 60, 150].map((size) => ({ size, gap: 0 }));
    const { counts, matched } = await check(
      scenarios([...populations, { size: 90, gap: 1700 }], 10),
      runs,
    );
    const sources = [...matched].join();
    expect(FEATURES.filter((feature) => !sources.includes(feature))).toEqual([]);
    expect(matched.size).toBeGreaterThan(3 * runs);
    expect(counts.ticks).toBeGreaterThan(3 * runs);
    expect(Math.min(counts.born, counts.died, counts.records)).toBeGreaterThan(counts.ticks);
    expect(counts.mostPages).toBeGreaterThanOrEqual(3);
  },
  runs * MILLISECONDS_PER_RUN,
);

test(
  'crowded worlds agree',
  async () => {
    const { counts } = await check(scenarios([{ size: 4800, gap: 0 }], 3), Math.ceil(runs / 20));
    expect(counts.mostPages).toBeGreaterThanOrEqual(2);
    expect(counts.mostMatches).toBeGreaterThan(1000);
  },
  runs * MILLISECONDS_PER_RUN,
);

test.each(AWKWARD_RULES.map((source, index) => ({ source, number: index + 1 })))(
  'awkward rule $number agrees',
  async ({ source }) => {
    const coverage = new Coverage();
    const population = { size: 100, gap: 0 };
    await play({ seed, population, watched: true, rules: [source], ticks: [1, 2, 3] }, coverage);
    expect([...coverage.matched]).toEqual([source]);
  },
);
