/** The three charts of a scene. Each function draws afresh on its canvas. */

import { BarController, BarElement, CategoryScale, Chart, Legend, LinearScale } from 'chart.js';
import { LineController, LineElement, LogarithmicScale, PointElement, Tooltip } from 'chart.js';
import type { ChartConfiguration, ChartType, Plugin, Scale } from 'chart.js';
import { toFont } from 'chart.js/helpers';
import { MODES } from '../../bench/contest.ts';
import { isPeer, isThreaded, labelOf } from '../../bench/contestant-names.ts';
import { count, duration, figure, type Race, type Standing } from '../../bench/standings.ts';
import { standingOf } from '../../bench/standings.ts';

Chart.register(BarController, BarElement, LineController, LineElement, PointElement);
Chart.register(CategoryScale, LinearScale, LogarithmicScale, Legend, Tooltip);

const theme = getComputedStyle(document.documentElement);
const [TEXT, QUIET, LINE, ACCENT] = ['text', 'quiet', 'line', 'accent'].map((name) =>
  theme.getPropertyValue(`--${name}`),
);
Object.assign(Chart.defaults, { color: QUIET, animation: false, maintainAspectRatio: false });
Chart.defaults.font.family = theme.fontFamily;

/** Precept is in cool colours, and its rivals in warm ones. */
const COLOURS: Readonly<Record<string, string>> = {
  js: '#5a8dff',
  'Precept, quantised': '#2fe0c0',
  bitECS: '#ffb454',
  'bitECS, told what moved': '#e0d068',
  Colyseus: '#ff8fb8',
  piecs: '#ff7a59',
  Koota: '#ff8fb8',
  Miniplex: '#e0d068',
  Becsy: '#b98a6a',
  'by hand': '#8d93b0',
};

function colourOf(name: string): string {
  if (name in COLOURS) return COLOURS[name];
  if (isPeer(name)) return COLOURS.piecs;
  return MODES[name]?.precision === 'fast' ? '#2fe0c0' : ACCENT;
}

function draw<Type extends ChartType, Data>(
  canvas: HTMLCanvasElement,
  configuration: ChartConfiguration<Type, Data>,
): void {
  Chart.getChart(canvas)?.destroy();
  new Chart(canvas, configuration);
}

export function clearCharts(within: Element): void {
  for (const canvas of within.querySelectorAll('canvas')) Chart.getChart(canvas)?.destroy();
}

/** A logarithmic axis that is marked only at powers of ten. */
const decades = (format: (value: number) => string) => ({
  type: 'logarithmic' as const,
  grid: { color: LINE },
  ticks: {
    maxRotation: 0,
    autoSkipPadding: 14,
    callback(value: string | number) {
      const power = Math.log10(Number(value));
      return Math.abs(power - Math.round(power)) < 1e-9 ? format(Number(value)) : null;
    },
  },
});

/** The powers of ten on either side of these values. */
const spanOf = (values: readonly number[]) => ({
  min: 10 ** Math.floor(Math.log10(Math.min(...values))),
  max: 10 ** Math.ceil(Math.log10(Math.max(...values))),
});

const NAMES_AXIS = {
  grid: { display: false, drawTicks: false },
  ticks: { color: TEXT, autoSkip: false, padding: 6 },
  // Chart.js gives an axis at most half of the width, and cuts the names off on a phone.
  afterFit(axis: Scale) {
    axis.ctx.font = toFont(Chart.defaults.font).string;
    const widths = axis.getLabels().map((label) => axis.ctx.measureText(label).width);
    axis.width = Math.min(Math.max(axis.width, Math.max(...widths) + 8), 0.7 * axis.chart.width);
  },
};

export function drawThroughput(
  canvas: HTMLCanvasElement,
  ranked: readonly Standing[],
  entities: number,
): void {
  const data = ranked.map(({ median }) => entities / median / 1000);
  const figures: Plugin<'bar'> = {
    id: 'figures',
    afterDatasetsDraw(chart) {
      Object.assign(chart.ctx, { fillStyle: TEXT, textAlign: 'left', textBaseline: 'middle' });
      chart
        .getDatasetMeta(0)
        .data.forEach(({ x, y }, i) => chart.ctx.fillText(figure(data[i]), x + 6, y));
    },
  };
  draw(canvas, {
    type: 'bar',
    data: {
      labels: ranked.map(({ name }) => labelOf(name)),
      datasets: [
        { data, backgroundColor: ranked.map(({ name }) => colourOf(name)), borderRadius: 3 },
      ],
    },
    options: {
      indexAxis: 'y',
      layout: { padding: { right: 44 } },
      scales: {
        x: { grid: { color: LINE }, ticks: { maxRotation: 0, maxTicksLimit: 6 } },
        y: NAMES_AXIS,
      },
      plugins: { legend: { display: false }, tooltip: { enabled: false } },
    },
    plugins: [figures],
  });
}

/** Box plots, made of two floating bars and a mark. */
export function drawDistributions(canvas: HTMLCanvasElement, ranked: readonly Standing[]): void {
  const range = (label: string, low: number, high: number, barThickness: number) => ({
    label,
    data: ranked.map(({ percentiles }): [number, number] => [percentiles[low], percentiles[high]]),
    backgroundColor: ranked.map(({ name }) => colourOf(name)),
    barThickness,
    grouped: false,
  });
  const medians: Plugin<'bar'> = {
    id: 'medians',
    afterDatasetsDraw({ ctx, scales: { x, y } }) {
      ranked.forEach(({ name, percentiles }, row) => {
        ctx.fillStyle = colourOf(name);
        ctx.fillRect(x.getPixelForValue(percentiles[50]) - 1, y.getPixelForValue(row) - 9, 2, 18);
      });
    },
  };
  const datasets = [range('Middle half', 25, 75, 11), range('Least to p99', 0, 99, 2)];
  draw(canvas, {
    type: 'bar',
    data: { labels: ranked.map(({ name }) => labelOf(name)), datasets },
    options: {
      indexAxis: 'y',
      interaction: { mode: 'index', axis: 'y', intersect: false },
      scales: { x: { ...decades(duration), ...spanOf(datasets[1].data.flat()) }, y: NAMES_AXIS },
      plugins: {
        legend: { display: false },
        tooltip: {
          callbacks: {
            label: ({ dataset, raw }) =>
              `${dataset.label}: ${(raw as number[]).map(duration).join(' to ')}`,
          },
        },
      },
    },
    plugins: [medians],
  });
}

export function drawGrowth(canvas: HTMLCanvasElement, races: readonly Race[]): void {
  const names = new Set(races.flatMap(({ standings }) => standings.map(({ name }) => name)));
  const datasets = [...names].map((name) => ({
    label: labelOf(name),
    data: races.flatMap((race) => {
      const standing = standingOf(race, name);
      return standing ? [{ x: race.entities, y: (standing.median * 1e6) / race.entities }] : [];
    }),
    borderColor: colourOf(name),
    backgroundColor: colourOf(name),
    borderWidth: 2,
    borderDash: isThreaded(name) ? [MODES[name].threads === 2 ? 2 : 7, 4] : [],
  }));
  const costs = datasets.flatMap(({ data }) => data.map(({ y }) => y));
  const titled = (text: string) => ({ title: { display: true, text } });
  draw(canvas, {
    type: 'line',
    data: { datasets },
    options: {
      interaction: { mode: 'nearest', intersect: false },
      scales: {
        x: { ...decades(count), ...titled('entities') },
        y: { ...decades(figure), ...spanOf(costs), ...titled('nanoseconds an entity') },
      },
      plugins: {
        legend: {
          position: 'bottom',
          labels: { usePointStyle: true, pointStyle: 'line', pointStyleWidth: 24 },
        },
      },
    },
  });
}
