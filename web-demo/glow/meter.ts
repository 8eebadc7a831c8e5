const REPORT_MILLISECONDS = 400;

const grouped = new Intl.NumberFormat('en');

/** A page shows those of the figures that it has an element for. */
function show(id: string, text: string): void {
  document.getElementById(id)?.replaceChildren(text);
}

/** Shows the means of the frames since it last reported, a few times a second. */
export class Meter {
  #since = performance.now();
  #frames = 0;
  #tickMilliseconds = 0;
  #takeMilliseconds = 0;

  /** For a scene that has stopped. */
  clear(): void {
    for (const id of ['tick', 'take', 'count', 'fps']) show(id, '–');
  }

  record(entities: number, tickMilliseconds: number, takeMilliseconds: number): void {
    this.#frames++;
    this.#tickMilliseconds += tickMilliseconds;
    this.#takeMilliseconds += takeMilliseconds;
    const elapsed = performance.now() - this.#since;
    if (elapsed < REPORT_MILLISECONDS) return;

    const mean = (total: number) => {
      const milliseconds = total / this.#frames;
      return milliseconds.toFixed(milliseconds < 10 ? 2 : milliseconds < 100 ? 1 : 0);
    };
    show('tick', mean(this.#tickMilliseconds));
    show('take', mean(this.#takeMilliseconds));
    show('count', grouped.format(entities));
    show('fps', ((1000 * this.#frames) / elapsed).toFixed(0));
    this.#since += elapsed;
    this.#frames = this.#tickMilliseconds = this.#takeMilliseconds = 0;
  }
}
