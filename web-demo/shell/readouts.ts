/** What a game's page says in words and figures. */

import { element, find } from './elements.ts';

const FIGURES_MILLISECONDS = 500;

export const minutes = (seconds: number) =>
  `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, '0')}`;

/** Touches the page only if the text differs, so it can be called every frame. */
export function show(selector: string, value: string | number): void {
  const text = value.toLocaleString('en');
  const shown = find(selector);
  if (shown.textContent !== text) shown.textContent = text;
}

/** A way out of a problem, offered as a button. */
export interface Remedy {
  readonly label: string;
  run(): void;
}

/** Puts it over the stage. */
export function showProblem(error: unknown, remedy?: Remedy): void {
  const shown = find('#problem');
  shown.textContent = error instanceof Error ? error.message : String(error);
  if (!remedy) return;
  const onclick = () => {
    clearProblem();
    remedy.run();
  };
  shown.append(element('button', { type: 'button', onclick }, remedy.label));
}

/** @param only Leaves any problem but the one with this message. */
export function clearProblem(only?: string): void {
  const shown = find('#problem');
  if (only === undefined || shown.textContent === only) shown.textContent = '';
}

/** Shows the mean time of a tick in `#tick`, twice a second. */
export class TickMeter {
  #since = -Infinity;
  #ticks = 0;
  #milliseconds = 0;

  /**
   * Takes the ticks played so far, and what one frame spent on them.
   * @returns Whether it reported, which is the time to show other figures too.
   */
  record(ticks: number, milliseconds: number): boolean {
    const now = performance.now();
    const played = ticks - this.#ticks;
    if (played > 0) this.#milliseconds += milliseconds;
    if (now - this.#since < FIGURES_MILLISECONDS) return false;
    if (played > 0) show('#tick', (this.#milliseconds / played).toFixed(2));
    [this.#since, this.#ticks, this.#milliseconds] = [now, ticks, 0];
    return true;
  }
}
