import { describe, expect, test } from 'vitest';
import { checkResult } from '../../../bench/check.ts';
import { SitsOut, type Start } from '../../../bench/contest.ts';
import { serveSandbox } from '../../../bench/sandbox.ts';
import { drawChart } from '../../../bench/node/chart.ts';
import { parseOptions } from '../../../bench/node/options.ts';
import { planRaces } from '../../../bench/node/plan-races.ts';
import { markdownOf } from '../../../bench/node/tables.ts';
import { isMet, judge } from '../../../bench/node/targets.ts';
import { race, USUAL_PACE } from '../../../bench/race.ts';
import { SHAPE_SCENES, STEADY_SHAPES } from '../../../bench/shapes/index.ts';
import { type Race, summarise } from '../../../bench/standings.ts';

function raceOf(entities: number, times: Record<string, number>): Race {
  const standings = Object.entries(times).map(([name, time]) => summarise(name, [[time]]));
  return { scene: 'move', entities, standings, satOut: {} };
}

const SMALL = raceOf(100_000, { bitECS: 9, piecs: 3, Koota: 30, 'by hand': 2, exact: 1, fast: 1 });
const LARGE = raceOf(1_000_000, { piecs: 30, exact: 25 });

describe('checking', () => {
  test('takes the same bits, or nearly the same from those that round differently', () => {
    const check = (name: string, value: number) => () =>
      checkResult(name, [[NaN, value]], 'bitECS', [[NaN, 1]]);
    expect(check('exact', 1)).not.toThrow();
    expect(check('exact', 1.001)).toThrow('exact differs from bitECS in 1 values of column 0');
    expect(check('fast', 1.001)).not.toThrow();
    expect(check('fast', 1.1)).toThrow('fast differs');
    expect(check('fast', NaN)).toThrow('fast differs');
    expect(() => checkResult('fast', [[1, 2]], 'bitECS', [[1]])).toThrow('columns of 2 values');
  });
});

describe('a race', () => {
  const counter =
    (step: (ticks: number) => number): Start =>
    () => {
      let total = 0;
      return { tick: () => (total += step(total)), result: () => [[total]] };
    };
  const starts: Record<string, Start> = {
    steady: counter(() => 1),
    alike: counter(() => 1),
    drifting: counter((total) => (total < 12 ? 1 : 2)),
    absent: () => Promise.reject(new SitsOut('it is full')),
    broken: () => Promise.reject(new Error('no room')),
  };
  let open = 0;
  function openSandbox() {
    open++;
    return { ask: serveSandbox(({ name }) => starts[name]), stop: () => open-- };
  }
  const track = { rounds: 2, turnMilliseconds: 1, cores: 2, openSandbox };
  const run = (...names: string[]) => race({ scene: 'boids', entities: 100, names }, track);

  test('times those that take part, and names those that do not', async () => {
    const { standings, satOut } = await run('steady', 'absent', 'alike');
    expect(standings.map(({ name, rounds }) => [name, rounds.length])).toEqual([
      ['steady', 2],
      ['alike', 2],
    ]);
    expect(satOut).toEqual({ absent: 'it is full' });
  });

  test('fails, and ends every sandbox, if a contestant throws or goes astray later on', async () => {
    await expect(run('steady', 'broken')).rejects.toThrow('broken failed: Error: no room');
    await expect(run('steady', 'drifting')).rejects.toThrow('drifting differs from steady');
    expect(open).toBe(0);
  });
});

test('a standing has the median of its rounds, their spread, and the percentiles of all', () => {
  const { median, spread, percentiles } = summarise('a', [[1, 2, 3], [4], [6, 6, 106]]);
  expect([median, spread, percentiles[0], percentiles[50]]).toEqual([4, 0.5, 1, 4]);
  expect(percentiles[99]).toBeCloseTo(100);
});

test('targets are judged against the quickest peer', () => {
  const rows = judge([SMALL, LARGE]).map((row) => [row.measure, row.value, isMet(row)]);
  expect(rows).toEqual([
    ['exact against piecs (best peer)', 3, true],
    ['fast against piecs (best peer)', 3, false],
    ['exact against piecs (best peer)', 1.2, false],
    ['cost of an entity, 1,000,000 against 100,000', expect.closeTo(2.5), false],
    ["p99 / median, against piecs's", 1, true],
  ]);
});

test('the shapes are judged one by one, and by their geometric mean if all were raced', () => {
  const races = STEADY_SHAPES.map((scene, index) => ({
    ...raceOf(50_000, { 'by hand': index % 2 ? 8 : 0.5, exact: 1 }),
    scene,
  }));
  const verdicts = judge(races);
  expect(verdicts.map(isMet)).toEqual([...races.map((_, index) => index % 2 === 1), true]);
  expect(verdicts.at(-1)).toMatchObject({ value: expect.closeTo(2), target: 1.5 });
  expect(judge(races.slice(1))).toHaveLength(races.length - 1);
});

test('a cliff is judged against its limit', () => {
  const verdicts = judge([], undefined, { explain: 41, 'opening a feed': 1 });
  expect(verdicts.map((verdict) => [verdict.subject, isMet(verdict)])).toEqual([
    ['opening a feed', true],
    ['explain', false],
  ]);
});

test('the shapes can be run alone, with fewer rounds at the largest size', () => {
  const options = parseOptions(['--scene', 'shapes', '--scene', 'same']);
  expect(options).toMatchObject({ footprint: false, cliffs: false });
  expect(options.scenes).toEqual(Object.keys(SHAPE_SCENES));
  const races = [...planRaces(options, 2, [])].filter(({ lineup }) => lineup.scene === 'same');
  expect(races.map(({ lineup, pace }) => [lineup.entities, pace.rounds])).toEqual([
    [1000, 15],
    [50_000, 15],
    [1_000_000, 5],
  ]);
});

test('a peer that is far behind sits out the largest size, unless all are asked for', () => {
  const options = ['--scene', 'move', '--entities', '1000000'];
  const satOut = (...more: string[]) =>
    [...planRaces(parseOptions([...options, ...more]), 2, [SMALL])][0].satOut;
  expect(satOut()).toEqual({ Koota: '10x as slow as piecs at 100,000' });
  expect(satOut('--all')).toEqual({});
});

test('a wrong option is named', () => {
  expect(() => parseOptions(['--scene', 'mvoe'])).toThrow('there is no scene "mvoe"');
  expect(() => parseOptions(['--only', 'flecs'])).toThrow('there is no contestant "flecs"');
  expect(() => parseOptions(['--rounds', '0'])).toThrow('--rounds takes a positive integer');
});

test('the tables and the chart carry the ratios, and keep text as text', () => {
  const run = { machine: '<b>', pace: USUAL_PACE, races: [LARGE] };
  expect(markdownOf(run)).toMatch(/at least 2\.2x \| +1\.2x \| missed/);
  expect(drawChart(run)).toContain('>1.2×<');
  expect(drawChart(run)).not.toContain('<b>');
});
