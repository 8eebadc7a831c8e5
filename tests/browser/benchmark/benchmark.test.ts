import { readFileSync } from 'node:fs';
import { type Browser, chromium, type Page } from 'playwright';
import { build, preview, type PreviewServer } from 'vite';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import type { Race } from '../../../bench/standings.ts';
import { chromiumOptions } from '../../../scripts/chromium.js';

const CONFIG = { configFile: 'vite.config.js', logLevel: 'error' } as const;
const PATIENCE = { timeout: 150_000 };
vi.setConfig({ testTimeout: 240_000 });

let isolated: PreviewServer;
let plain: PreviewServer;
let browser: Browser;

// Bundled, since each of many workers would fetch every module from the development server.
beforeAll(async () => {
  await build(CONFIG);
  const serve = (headers?: Record<string, string>) =>
    preview({ ...CONFIG, preview: { port: 0, headers } });
  isolated = await serve();
  plain = await serve({});
  browser = await chromium.launch(chromiumOptions());
}, PATIENCE.timeout);

afterAll(async () => {
  await browser.close();
  await Promise.all([isolated.close(), plain.close()]);
});

/** Opens the page at a phone's width. The test fails if it logs an error. */
async function open(server: PreviewServer) {
  const page = await browser.newPage({ viewport: { width: 360, height: 640 } });
  const errors: string[] = [];
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  onTestFinished(async () => {
    await page.close();
    expect(errors).toEqual([]);
  });
  await page.goto(`${server.resolvedUrls?.local[0]}benchmark/`);
  return page;
}

function choose(page: Page, name: string, values: string[]) {
  return page.locator(`form [name=${name}]`).evaluateAll((inputs: HTMLInputElement[], wanted) => {
    for (const input of inputs) if (input.checked !== wanted.includes(input.value)) input.click();
  }, values);
}

const press = (page: Page, name: string) => page.getByRole('button', { name }).click();
const status = (page: Page) => expect.poll(() => page.innerText('#status'), PATIENCE);

test('a run draws its charts, shows the source, and exports what it measured', async () => {
  const page = await open(isolated);
  const names = ['bitECS', 'Becsy', 'js', 'exact', 'fast, 2 threads'];
  await choose(page, 'size', ['1000', '10000']);
  await choose(page, 'contestant', names);
  await press(page, 'Run');
  await status(page).toMatch(/^Finished/);

  expect(await page.innerText('#problems')).toBe('');
  expect(await page.isVisible('#no-threads')).toBe(false);
  expect(await page.innerText('.headline')).toMatch(/^Against (bitECS|Becsy).*exact is [\d.]+×/);
  expect(await page.locator('tbody tr').count()).toBe(names.length);
  expect(await page.locator('pre').first().innerText()).toContain("rule('move'");
  const drawn = await page.locator('canvas').evaluateAll((canvases: HTMLCanvasElement[]) =>
    canvases.map((canvas) => {
      const image = canvas.getContext('2d')?.getImageData(0, 0, canvas.width, canvas.height);
      return image?.data.some((byte) => byte > 0);
    }),
  );
  expect(drawn).toEqual([true, true, true]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);

  const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Export')]);
  const { races } = JSON.parse(readFileSync(await download.path(), 'utf8')) as { races: Race[] };
  expect(races.map(({ entities }) => entities)).toEqual([1000, 10_000]);
  expect(races[1].standings.map(({ name }) => name)).toEqual(names);
  for (const { median } of races[1].standings) expect(median).toBeGreaterThan(0);
});

test('without isolation it explains, and can be stopped in a long race and run again', async () => {
  const page = await open(plain);
  expect(await page.innerText('#no-threads')).toContain('cross-origin isolated');
  expect(await page.getByLabel('exact, 2 threads').isDisabled()).toBe(true);

  await choose(page, 'size', []);
  await press(page, 'Run');
  await status(page).toMatch(/^Choose a scene, a size/);

  await choose(page, 'size', ['1000000']);
  await press(page, 'Run');
  await status(page).toContain('setting up');
  await press(page, 'Stop');
  await status(page).toBe('Stopped: 0 of 1 races.');
  await expect.poll(() => page.workers().length, PATIENCE).toBe(0);

  await choose(page, 'size', ['1000']);
  await choose(page, 'contestant', ['piecs', 'Koota', 'Miniplex', 'exact']);
  await press(page, 'Run');
  await status(page).toBe('Finished: 1 of 1 races.');
  expect(await page.innerText('#problems')).toBe('');
});

test('it and the particle demo lead to each other', async () => {
  const page = await open(isolated);
  await page.getByRole('link', { name: 'Particle demo' }).click();
  await page.getByRole('link', { name: 'Benchmark' }).click();
  await expect.poll(() => page.title(), PATIENCE).toBe('Precept: benchmark');
});
