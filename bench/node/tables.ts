/** A run as text. The tables are Markdown, padded so that they read well in a terminal. */

import type { Pace } from '../race.ts';
import { BY_HAND, ENTT, labelOf, PEERS } from '../contestant-names.ts';
import { count, duration, figure, type Race, rivalIn, speedUp, standingOf } from '../standings.ts';
import type { Measured } from './figures.ts';
import type { Footprint } from './footprint.ts';
import { isMet, judge } from './targets.ts';

export interface Run extends Measured {
  readonly machine: string;
  readonly pace: Pace;
  readonly races: Race[];
  footprint?: Footprint;
  /** The ratio of each of `CLIFFS`. */
  cliffs?: Record<string, number>;
}

/** @param words how many columns hold text. The rest hold figures, and are set to the right. */
function table(head: readonly string[], rows: readonly string[][], words = 1): string {
  const widths = head.map((_, i) => Math.max(3, ...[head, ...rows].map((row) => row[i].length)));
  const rule = widths.map((width, i) => (i < words ? '-' : ':').padStart(width, '-'));
  const pad = (cell: string, i: number) =>
    i < words ? cell.padEnd(widths[i]) : cell.padStart(widths[i]);
  return [head, rule, ...rows].map((row) => `| ${row.map(pad).join(' | ')} |`).join('\n');
}

const perEntity = (milliseconds: number, race: Race) =>
  figure((milliseconds * 1e6) / race.entities);

export function raceTable(race: Race): string {
  const heading = `${race.scene}, ${count(race.entities)} entities`;
  const absent = Object.entries(race.satOut).map(([name, why]) => `${name} sat out: ${why}.`);
  if (race.standings.length === 0) return [heading, ...absent].join('\n');
  const rival = rivalIn(race);
  const head = [heading, 'ns an entity', 'Median', 'Least', 'p99', 'Spread', `/ ${rival.name}`];
  const rows = race.standings.map((standing) => [
    labelOf(standing.name),
    perEntity(standing.median, race),
    ...[standing.median, standing.percentiles[0], standing.percentiles[99]].map(duration),
    `${Math.round(standing.spread * 100)}%`,
    `${figure(speedUp(standing, rival))}x`,
  ]);
  const sizes = race.standings.flatMap(({ name, bytes }) =>
    bytes === undefined ? [] : [`${name} sends ${figure(bytes)} bytes for each changed entity.`],
  );
  return [table(head, rows), ...sizes, ...absent].join('\n');
}

export function footprintTable(footprint: Footprint): string {
  const { bytesPerEntity, allocation, milliseconds, downloadBytes } = footprint;
  return table(
    ['Footprint', 'Measured'],
    [
      ['An entity with a position and a velocity, of 1,000,000', `${figure(bytesPerEntity)} B`],
      ...Object.entries(allocation).map(([scene, bytes]) => [
        `JS allocation in a steady tick of ${scene}`,
        `${bytes.toFixed(1)} B`,
      ]),
      ['The first world of a process', duration(milliseconds.load)],
      ['A world with 50 compiled rules', duration(milliseconds.compile)],
      ['100,000 spawns in bitECS', duration(milliseconds.spawnInBitecs)],
      ['The download for one thread, in Brotli', `${figure(downloadBytes / 1000)} KB`],
    ],
  );
}

export function targetTable({ races, footprint, cliffs, ...measured }: Run): string {
  const verdicts = judge(races, footprint, cliffs, measured);
  if (verdicts.length === 0) return 'No target is about these races.';
  const rows = verdicts.map((verdict) => [
    verdict.subject,
    verdict.measure,
    `${verdict.bound} ${figure(verdict.target)}${verdict.unit}`,
    figure(verdict.value) + verdict.unit,
    isMet(verdict) ? 'met' : 'missed',
  ]);
  const tally = `${verdicts.filter(isMet).length} of these ${verdicts.length} are met.`;
  return `${table(['Scene', 'Measure', 'Target', 'Measured', 'Result'], rows, 2)}\n\n${tally}`;
}

const OURS = ['exact', 'fast', 'exact, 2 threads', 'fast, 2 threads', 'js'];
const OVERVIEW = [...OURS, ...PEERS, BY_HAND, ...Object.values(ENTT)];

/** One row a race, for those that Precept's modes run against others. */
function overview(races: readonly Race[]): string {
  const rows = races
    .filter((race) => standingOf(race, 'exact') && !OURS.includes(rivalIn(race).name))
    .map((race) => [
      race.scene,
      count(race.entities),
      ...OVERVIEW.map((name) => {
        const standing = standingOf(race, name);
        return standing ? perEntity(standing.median, race) : name in race.satOut ? 'out' : '';
      }),
    ]);
  return table(['Scene', 'Entities', ...OVERVIEW], rows);
}

export function markdownOf(run: Run): string {
  const { machine, pace, races, footprint } = run;
  const sections = [
    `${machine}. Medians of ${pace.rounds} interleaved rounds.`,
    '## Targets',
    targetTable(run),
    '## Nanoseconds an entity',
    overview(races),
    ...(footprint ? ['## Footprint', footprintTable(footprint)] : []),
    '## Every race',
    ...races.map((race) => raceTable(race).replace(/\|\n(?!\|)/, '|\n\n')),
  ];
  return `${sections.join('\n\n')}\n`;
}
