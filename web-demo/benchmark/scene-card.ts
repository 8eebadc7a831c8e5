/** One scene on the page: what it does, its source, and its results so far. */

import { isCompiled, isPeer, labelOf } from '../../bench/contestant-names.ts';
import { SCENES } from '../../bench/scenes/index.ts';
import { count, duration, figure, type Race, rivalIn, speedUp } from '../../bench/standings.ts';
import { highlighted } from '../shell/highlight.ts';
import { clearCharts, drawDistributions, drawGrowth, drawThroughput } from './charts.ts';
import { chip, element, find } from '../shell/elements.ts';

const ROOT = '../../';
const SOURCES = import.meta.glob<string>(
  ['../../scenes/**/*.ts', '../../bench/{engines,loops,rules,scenes,shapes}/*.ts'],
  { query: '?raw', import: 'default' },
);

function sourceOf(path: string, open: boolean): HTMLElement {
  const code = element('pre', { tabIndex: 0 });
  const details = element('details', { open }, element('summary', {}, `Source: ${path}`), code);
  details.ontoggle = async () => {
    code.replaceChildren(await SOURCES[ROOT + path]().then(highlighted, String));
  };
  return details;
}

/** On the wire, Precept has no modes. */
const isOurs = (name: string) => isCompiled(name) || name.startsWith('Precept');

function headlineOf(race: Race): string {
  const rival = rivalIn(race);
  const absent = Object.entries(race.satOut).map(([name, why]) => `${name} sat out: ${why}.`);
  const ours = race.standings.filter(({ name }) => isOurs(name));
  const [best] = ours.sort((a, b) => a.median - b.median);
  const exact = ours.find(({ name }) => name === 'exact' || name === 'Precept');
  if (!best || isOurs(rival.name)) return absent.join(' ');
  const ratios = [...new Set([exact ?? best, best])].map(
    (standing) => `${labelOf(standing.name)} is ${figure(speedUp(standing, rival))}× as fast`,
  );
  const against =
    labelOf(rival.name) + (isPeer(rival.name) ? ', the fastest other library here' : '');
  const sizes = [...ours, rival].flatMap(({ name, bytes }) =>
    bytes === undefined ? [] : `${figure(bytes)} for ${labelOf(name)}`,
  );
  const sent = sizes.length > 0 ? [`Bytes a change: ${sizes.join('; ')}.`] : [];
  return [`Against ${against}: ${ratios.join('; ')}.`, ...sent, ...absent].join(' ');
}

export class SceneCard {
  readonly root: HTMLElement;
  readonly #races: Race[] = [];

  constructor(readonly scene: string) {
    const { content } = find<HTMLTemplateElement>('#scene');
    this.root = find('section', document.importNode(content, true));
    const { about, sources } = SCENES[scene];
    find('h2', this.root).textContent = scene;
    find('.about', this.root).textContent = about;
    this.root.append(...sources.map((path, index) => sourceOf(path, index === 0)));
  }

  add(race: Race): void {
    this.#races.push(race);
    const onchange = () => this.#show(race);
    const input = { type: 'radio', name: this.scene, checked: true, onchange };
    find('.shown', this.root).append(chip(count(race.entities), input));
    find('.measured', this.root).hidden = false;
    this.#show(race);
    const growth = find('.wide', this.root);
    growth.hidden = this.#races.length < 2;
    if (!growth.hidden) drawGrowth(find('canvas', growth), this.#races);
  }

  remark(text: string): void {
    find('.remarks', this.root).textContent = text;
  }

  remove(): void {
    clearCharts(this.root);
    this.root.remove();
  }

  #show(race: Race): void {
    const ranked = race.standings.toSorted((a, b) => a.median - b.median);
    const [throughput, distributions] = this.root.querySelectorAll('canvas');
    this.root.style.setProperty('--rows', String(ranked.length));
    find('.headline', this.root).textContent = headlineOf(race);
    find('.against', this.root).textContent = `Against ${labelOf(rivalIn(race).name)}`;
    find('.bytes', this.root).hidden = ranked.every(({ bytes }) => bytes === undefined);
    drawThroughput(throughput, ranked, race.entities);
    drawDistributions(distributions, ranked);
    const rows = ranked.map((standing) => [
      labelOf(standing.name),
      duration(standing.median),
      duration(standing.percentiles[99]),
      `${Math.round(standing.spread * 100)}%`,
      `${figure(speedUp(standing, rivalIn(race)))}×`,
      ...(standing.bytes === undefined ? [] : [figure(standing.bytes)]),
    ]);
    find('tbody', this.root).replaceChildren(
      ...rows.map((cells) => element('tr', {}, ...cells.map((cell) => element('td', {}, cell)))),
    );
  }
}
