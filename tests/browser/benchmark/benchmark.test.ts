import { readFileSync } from 'node:fs';
import type { Page } from 'playwright';
import { expect, test } from 'vitest';
import type { Race } from '../../../bench/standings.ts';
import { outOfReach } from '../reach.ts';
import { open, PATIENCE, press, text } from '../site.ts';

function choose(page: Page, name: string, values: string[]) {
  return page.locator(`form [name=${name}]`).evaluateAll((inputs: HTMLInputElement[], wanted) => {
    for (const input of inputs) if (input.checked !== wanted.includes(input.value)) input.click();
  }, values);
}

const status = (page: Page) => text(page, '#status');

test('a run draws its charts, shows the source, and exports what it measured', async () => {
  const page = await open('benchmark/');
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
  expect(await outOfReach(page)).toEqual([]);

  const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Export')]);
  const { races } = JSON.parse(readFileSync(await download.path(), 'utf8')) as { races: Race[] };
  expect(races.map(({ entities }) => entities)).toEqual([1000, 10_000]);
  expect(races[1].standings.map(({ name }) => name)).toEqual(names);
  for (const { median } of races[1].standings) expect(median).toBeGreaterThan(0);
});

test('a shape races its loop in each world that is chosen', async () => {
  const page = await open('benchmark/');
  await choose(page, 'scene', []);
  await choose(page, 'shape', ['follow-write']);
  await choose(page, 'world', ['steady', 'churning']);
  await choose(page, 'size', ['1000']);
  await choose(page, 'contestant', ['by hand', 'exact']);
  await press(page, 'Run');
  await status(page).toBe('Finished: 2 of 2 races.');

  expect(await page.innerText('#problems')).toBe('');
  expect((await page.locator('.headline').first().boundingBox())?.y).toBeLessThan(400);
  const titles = await page.locator('#results h2').allInnerTexts();
  expect(titles).toEqual(['follow-write', 'follow-write-churning']);
  expect(await page.innerText('.headline')).toMatch(/^Against Typed arrays.*exact is [\d.]+×/);
  expect(await page.locator('pre').first().innerText()).toContain("rule('strike'");
});

test(
  'it says which choices a scene cannot follow, and gives the bytes of the wire',
  { tags: 'full' },
  async () => {
    const page = await open('benchmark/');
    await choose(page, 'scene', ['boids', 'wire-all']);
    await choose(page, 'size', ['1000']);
    await choose(page, 'contestant', ['Becsy']);
    await text(page, 'section:has(h2:text("boids")) .remarks').toContain('It will not run');
    await choose(page, 'scene', ['wire-all']);
    await choose(page, 'contestant', ['js']);
    await press(page, 'Run');
    await status(page).toBe('Finished: 1 of 1 races.');
    expect(await page.innerText('.remarks')).toBe(
      'Chosen, but not written for this scene: Precept as JS.\n' +
        'It always has its own: Colyseus; Precept; Precept, quantised.',
    );
    expect(await page.innerText('.headline')).toMatch(
      /^Against Colyseus.* Precept is [\d.]+× .*Bytes a change: [\d.]+ for Precept/,
    );
  },
);

test(
  'without isolation it explains, and can be stopped in a long race and run again',
  { tags: 'full' },
  async () => {
    const page = await open('benchmark/', { host: 'plain' });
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
  },
);
