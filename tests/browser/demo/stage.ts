import type { Page } from 'playwright';
import { expect } from 'vitest';
import { PATIENCE } from '../site.ts';

/** The share of bright pixels in each half of the next frame. */
export function brightness(page: Page) {
  return page.evaluate(async () => {
    // A canvas is drawn only while it is in view.
    scrollTo(0, 0);
    // This follows the demo's own callback, while the drawing buffer still holds the frame.
    await new Promise(requestAnimationFrame);
    const canvas = document.querySelector('canvas') as HTMLCanvasElement;
    const { width, height } = canvas;
    const copy = new OffscreenCanvas(width, height).getContext('2d');
    if (!copy) throw new Error('no 2D context');
    copy.drawImage(canvas, 0, 0);
    const [left, right] = [0, width / 2].map((x) => {
      const { data } = copy.getImageData(x, 0, width / 2, height);
      let bright = 0;
      for (let i = 0; i < data.length; i += 4) {
        if (Math.max(data[i], data[i + 1], data[i + 2]) > 100) bright++;
      }
      return bright / (data.length / 4);
    });
    return { left, right };
  });
}

/** Waits until the scene shows, as neither a black nor a white canvas. */
export async function expectPicture(page: Page) {
  await expect.poll(async () => (await brightness(page)).left, PATIENCE).toBeGreaterThan(0.01);
  expect((await brightness(page)).right).toBeLessThan(0.9);
  expect(await page.innerText('#problem')).toBe('');
}

/** Moves a slider without scrolling to it. */
export const slide = (page: Page, name: string, value: number) =>
  page.getByRole('slider', { name }).evaluate((input: HTMLInputElement, to) => {
    input.valueAsNumber = to;
    for (const type of ['input', 'change']) input.dispatchEvent(new Event(type, { bubbles: true }));
  }, value);

/** For a test that waits on many frames: each then has a ninth of the screen's pixels. */
export const COARSE = { deviceScaleFactor: 1 / 3 };

/** An `initScript` that lowers the page's count before its first frame, which is slow in software. */
export const startWith = (count: number) => `document.addEventListener('readystatechange', () => {
  const slider = document.querySelector('#wanted');
  if (slider && document.readyState === 'interactive') slider.value = ${String(count)};
});`;
