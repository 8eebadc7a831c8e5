/** Opens pages of the built site, which serve.ts serves. */

import type { BrowserContextOptions, Page } from 'playwright';
import { expect, inject, onTestFinished } from 'vitest';
import { browser } from '../chromium.ts';

/** For `expect.poll`: a loaded machine may take this long. */
export const PATIENCE = { timeout: 90_000 };

export interface Visit extends BrowserContextOptions {
  /** `isolated` has the headers and plugins of `npm start`. `plain` is a static host without them. */
  readonly host?: 'isolated' | 'plain';
  /** Runs in the page before its own scripts. */
  readonly initScript?: string | (() => void);
  /** `false` skips WebGL's drawing, which is most of a page's cost without a GPU. */
  readonly draws?: boolean;
  /** The most frames a second, for a test that waits on the clock and not on a count of frames. */
  readonly fps?: number;
  /** Console errors that the test provokes. */
  readonly expectedErrors?: RegExp;
}

/** The callbacks of a frame still run together, in their order. */
function limitFrames(fps: number): void {
  const request = requestAnimationFrame;
  const waiting = new Map<number, FrameRequestCallback>();
  let lastId = 0;
  window.requestAnimationFrame = (callback) => (waiting.set(++lastId, callback), lastId);
  window.cancelAnimationFrame = (id) => waiting.delete(id);
  const frame = (now: number) => {
    setTimeout(() => request(frame), 1000 / fps);
    for (const [id, callback] of [...waiting]) if (waiting.delete(id)) callback(now);
  };
  request(frame);
}

function skipDrawing(): void {
  const skip = () => undefined;
  const calls = { clear: skip, drawArrays: skip, drawElements: skip, generateMipmap: skip };
  Object.assign(WebGL2RenderingContext.prototype, calls);
}

/**
 * Opens `path`, such as `boids/`, with storage of its own, until the test ends. The test fails if
 * the page, or another tab of its context, throws or logs an error.
 */
export async function open(path: string, visit: Visit = {}): Promise<Page> {
  const { host = 'isolated', draws = true, fps, initScript, expectedErrors, ...options } = visit;
  // A phone's screen with a quarter of its pixels, as without a GPU each is shaded in software.
  const phone = { viewport: { width: 360, height: 640 }, deviceScaleFactor: 0.5, hasTouch: true };
  const context = await (await browser()).newContext({ ...phone, ...options });
  context.setDefaultTimeout(PATIENCE.timeout);

  const errors: string[] = [];
  context.on('weberror', (thrown) => errors.push(thrown.error().message));
  context.on('console', (message) => {
    const text = message.text();
    const bad = message.type() === 'error' || /GL_INVALID|WebGL: INVALID/.test(text);
    if (bad && !expectedErrors?.test(text)) errors.push(`${text} (${message.location().url})`);
  });
  onTestFinished(async () => {
    await context.close();
    expect(errors).toEqual([]);
  });

  if (!draws) await context.addInitScript(skipDrawing);
  if (fps) await context.addInitScript(limitFrames, fps);
  if (initScript) await context.addInitScript(initScript);
  const page = await context.newPage();
  await page.goto(new URL(path, inject('hosts')[host]).href);
  return page;
}

/** Waits for an element's text: `await text(page, '#count').toBe('3')`. */
export const text = (page: Page, selector: string) =>
  expect.poll(() => page.innerText(selector), PATIENCE);

/** The number that an element shows, or NaN. */
export const figure = async (page: Page, selector: string) =>
  Number((await page.innerText(selector)).replaceAll(',', ''));

export const press = (page: Page, name: string) => page.getByRole('button', { name }).click();

/** Whether the browser would ask before it left the page. */
export const asksBeforeLeaving = (page: Page) =>
  page.evaluate(() => !dispatchEvent(new Event('beforeunload', { cancelable: true })));
