/** The README's chart: Precept against the best rival in the main races. It suits light and dark pages. */

import { BY_HAND } from '../contestant-names.ts';
import { count, type Race, rivalIn, speedUp, standingOf } from '../standings.ts';
import { UsageError } from './options.ts';
import type { Run } from './tables.ts';

const SHOWN: Readonly<Record<string, number>> = {
  move: 1_000_000,
  'move-churned': 100_000,
  'move-sparse': 100_000,
  particles: 1_000_000,
  pipeline: 1_000_000,
  boids: 20_000,
  shooter: 50_000,
  colony: 2000,
  packed: 1000,
  simple: 4000,
  fragmented: 2600,
  'entity-cycle': 1000,
  'add-remove': 1000,
};

const SERIES = [
  { name: 'exact', label: 'Exact: the same bits as JavaScript', colour: '#7c66f0' },
  { name: 'fast', label: 'Fast: single precision', colour: '#14a88f' },
];

const [WIDTH, LEFT, RIGHT, TOP, BOTTOM, ROW, BAR] = [760, 250, 56, 68, 56, 36, 12];
const INK = '#7d8590';

const escaped = (words: string) => words.replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`);

const text = (x: number, y: number, words: string, attributes = '') =>
  `<text x="${x.toFixed(1)}" y="${y}" ${attributes}>${escaped(words)}</text>`;

const bar = (x: number, y: number, width: number, colour: string) =>
  `<rect x="${x}" y="${y}" width="${width.toFixed(1)}" height="${BAR}" rx="2" fill="${colour}"/>`;

function rowOf(race: Race) {
  const rival = rivalIn(race);
  const bars = SERIES.flatMap(({ name, colour }) => {
    const standing = standingOf(race, name);
    return standing ? [{ colour, ratio: speedUp(standing, rival) }] : [];
  });
  return { race, bars, rival: rival.name === BY_HAND ? 'typed arrays by hand' : rival.name };
}

export function drawChart({ machine, races }: Run): string {
  const rows = races.filter(({ scene, entities }) => SHOWN[scene] === entities).map(rowOf);
  const ratios = rows.flatMap(({ bars }) => bars.map(({ ratio }) => ratio));
  if (ratios.length === 0)
    throw new UsageError('the run has none of the races that the chart shows');
  const xOf = (ratio: number) => LEFT + (ratio / Math.max(...ratios, 1)) * (WIDTH - LEFT - RIGHT);
  const floor = TOP + rows.length * ROW;
  const title = 'Precept on one thread: times as fast as the best JavaScript rival';
  const marks = rows.flatMap(({ race, bars, rival }, row) => {
    const y = TOP + row * ROW;
    const top = y + (SERIES.length - bars.length) * (BAR / 2 + 1);
    return [
      text(LEFT - 12, y + 11, race.scene, 'text-anchor="end" font-size="13" font-weight="600"'),
      text(LEFT - 12, y + 25, `${count(race.entities)}, against ${rival}`, 'text-anchor="end"'),
      ...bars.flatMap(({ ratio, colour }, i) => [
        bar(LEFT, top + i * (BAR + 2), xOf(ratio) - LEFT, colour),
        text(Math.max(xOf(ratio), xOf(1)) + 6, top + i * (BAR + 2) + 10, `${ratio.toFixed(1)}×`),
      ]),
    ];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${floor + BOTTOM}" role="img"`,
    `font-family="system-ui, sans-serif" font-size="11" fill="${INK}"><title>${title}</title>`,
    text(WIDTH / 2, 20, title, 'text-anchor="middle" font-size="15" font-weight="600"'),
    ...SERIES.flatMap(({ label, colour }, i) => [
      bar(LEFT - 60 + i * 250, 36, BAR, colour),
      text(LEFT - 42 + i * 250, 46, label),
    ]),
    ...marks,
    `<path d="M${xOf(1).toFixed(1)} ${TOP - 6}V${floor}" stroke="${INK}" stroke-dasharray="3 3"/>`,
    text(xOf(1), floor + 14, 'rival', 'text-anchor="middle"'),
    text(WIDTH / 2, floor + 42, machine, 'text-anchor="middle"'),
    '</svg>\n',
  ].join('\n');
}
