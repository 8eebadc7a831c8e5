import { readFile } from 'node:fs/promises';
import type { Page } from 'playwright';
import { expect, test } from 'vitest';
import { asksBeforeLeaving, figure, open, PATIENCE, press, text } from '../site.ts';
import * as saves from './saves.ts';

const SMALL = 'shooter/?enemies=500';
/** Of the arena for 500 enemies. */
const CENTRE = 112;

const phase = (page: Page) =>
  expect.poll(() => page.getAttribute('#stage', 'data-phase'), PATIENCE);

async function exported(page: Page): Promise<Buffer> {
  const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Export')]);
  return readFile(await download.path());
}

const hero = async (page: Page) => saves.heroIn(await exported(page));

const importFile = (page: Page, name: string, bytes: Uint8Array | string) =>
  page.setInputFiles('#file', {
    name,
    mimeType: 'application/octet-stream',
    buffer: Buffer.from(bytes),
  });

/** Pauses from within the page, so that a slow machine cannot let the run go on to its end. */
const playUntil = (page: Page, clock: string) =>
  page.waitForFunction((clock) => {
    if ((document.querySelector('#clock')?.textContent ?? '') < clock) return false;
    return dispatchEvent(new Event('blur'));
  }, clock);

/** The share of the screen's pixels that have the enemies' red. */
async function redness(page: Page): Promise<number> {
  await page.evaluate(() => scrollTo({ top: 0, behavior: 'instant' }));
  const png = await page.screenshot({ clip: { x: 0, y: 200, width: 360, height: 200 } });
  return page.evaluate(
    async (bytes) => {
      const image = await createImageBitmap(new Blob([Uint8Array.from(bytes)]));
      const pen = new OffscreenCanvas(image.width, image.height).getContext('2d');
      pen?.drawImage(image, 0, 0);
      const data = pen?.getImageData(0, 0, image.width, image.height).data ?? [];
      let red = 0;
      for (let i = 0; i < data.length; i += 4) if (data[i] > 1.5 * data[i + 1] + 20) red++;
      return red / (data.length / 4);
    },
    [...png],
  );
}

test('by keyboard: it plays, rewinds, and plays on from there', async () => {
  const page = await open(SMALL, { hasTouch: false, fps: 12 });
  await phase(page).toBe('title');
  await page.keyboard.down('ArrowRight');
  await playUntil(page, '0:02');
  await page.keyboard.up('ArrowRight');
  const late = await hero(page);
  expect(late.x).toBeGreaterThan(CENTRE + 50);
  expect(late.y).toBe(CENTRE);
  expect(await figure(page, '#points')).toBeGreaterThan(0);
  expect(await redness(page)).toBeGreaterThan(0.002);

  await page.keyboard.press('r');
  await text(page, '#paused').toContain('Rewound');
  await page.getByLabel('Rewind').fill('-60');
  await text(page, '#clock').toBe('0:00');
  expect(await page.innerText('#rewound')).toBe(`${late.seconds.toFixed(1)} s ago`);

  await page.keyboard.down('w');
  await page.locator('canvas').press('Space');
  await playUntil(page, '0:01');
  const other = await hero(page);
  expect(other.x).toBe(CENTRE);
  expect(other.y).toBeLessThan(CENTRE - 25);
  expect(other.charge).toBeLessThan(1);
  expect(await page.innerText('#rewound')).toBe('Now');
});

test('by touch: one finger steers while another fires a nova', async () => {
  const page = await open(SMALL, { draws: false, fps: 12 });
  await page.getByRole('button', { name: 'Play', exact: true }).tap();
  await phase(page).toBe('playing');
  const box = await page.locator('#nova').boundingBox();
  const nova = { id: 1, x: Number(box?.x) + 30, y: Number(box?.y) + 30 };
  const thumb = { id: 0, x: 100, y: 340 };
  const screen = await page.context().newCDPSession(page);
  for (const [type, ...touchPoints] of [
    ['touchStart', { id: 0, x: 160, y: 280 }],
    ['touchMove', thumb],
    ['touchStart', thumb, nova],
  ] as const) {
    await screen.send('Input.dispatchTouchEvent', { type, touchPoints });
  }
  await expect.poll(() => page.getAttribute('#nova', 'aria-disabled'), PATIENCE).toBe('true');
  expect(await page.isVisible('#stick')).toBe(true);
  await screen.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
  const { x, y } = await hero(page);
  expect(x).toBeLessThan(CENTRE);
  expect(y - CENTRE).toBeCloseTo(CENTRE - x, 1);
  expect(await page.isVisible('#stick')).toBe(false);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
});

test(
  'a save outlasts a reload, and bad ones are refused with nothing lost',
  { tags: 'full' },
  async () => {
    const page = await open(SMALL, { host: 'plain', draws: false, fps: 12 });
    // Waiting on a disabled button would scroll the stage away, and the game's keys with it.
    await phase(page).toBe('title');
    await press(page, 'Load');
    await text(page, '#done').toBe('This browser has no saved game yet.');
    await page.keyboard.down('a');
    await playUntil(page, '0:01');
    await press(page, 'Save');
    await text(page, '#done').toBe('Saved the game at 0:01, in this browser.');
    const saved = await exported(page);

    await page.reload();
    await phase(page).toBe('title');
    await press(page, 'Load');
    await text(page, '#done').toBe('Loaded the game at 0:01.');
    for (const [name, bytes, cause] of [
      ['cut.save', saved.subarray(0, 5000), 'It is damaged'],
      ['<b>notes</b>.txt', 'hello', 'It is damaged, or is not a save'],
      ['pong.save', saves.ofPong, 'It is from another game'],
      ['film.mp4', new Uint8Array(8_000_001), 'It is over 8 MB'],
    ] as const) {
      await importFile(page, name, bytes);
      await text(page, '#refused').toContain(`Could not load ${name}. ${cause}`);
    }
    expect((await exported(page)).equals(saved)).toBe(true);
  },
);

test('a game ends, and can be rewound or played again', { tags: 'full' }, async () => {
  const page = await open(SMALL);
  await phase(page).toBe('title');
  await importFile(page, 'doomed.save', saves.doomed);
  await press(page, 'Resume');
  await text(page, '#result').toMatch(/^You lasted 0:0\d/);
  expect(await page.getAttribute('#health', 'aria-valuenow')).toBe('0');
  expect(await page.isDisabled('#save')).toBe(true);

  await press(page, 'Rewind 5 seconds');
  await phase(page).toBe('paused');
  expect(await page.getAttribute('#health', 'aria-valuenow')).toBe('100');
  await press(page, 'Resume');
  await press(page, 'Play again');
  await text(page, '#done').toBe('');
  await playUntil(page, '0:00');
  await text(page, '#enemies').toBe('500');
  await phase(page).toBe('paused');
});

test('with 20,000 enemies it plays, and the map draws them all', async () => {
  const page = await open(SMALL, { fps: 12 });
  await press(page, '20,000');
  await text(page, '#horde').toBe('20,000');
  await page.getByRole('button', { name: 'Play', exact: true }).click();
  await playUntil(page, '0:01');
  await text(page, '#enemies').toBe('20,000');
  await press(page, 'Map');
  await expect.poll(() => figure(page, '#sprites'), PATIENCE).toBeGreaterThan(20_000);
  expect(await redness(page)).toBeGreaterThan(0.05);
  expect(await page.innerText('#source')).toContain("rule('chase'");
  expect(await page.innerText('#problem')).toBe('');
});

test('before its first frame, it has nothing to save or to lose', async () => {
  const page = await open(SMALL, { initScript: 'requestAnimationFrame = () => 0' });
  await expect.poll(() => page.isEnabled('#sizes button'), PATIENCE).toBe(true);
  expect(await page.isDisabled('#save')).toBe(true);
  await page.dispatchEvent('#sizes button', 'click');
  expect(await page.locator('dialog[open]').count()).toBe(0);
});

test('it draws again after the WebGL context is lost and restored', { tags: 'full' }, async () => {
  const page = await open(SMALL);
  await phase(page).toBe('title');
  await importFile(page, 'doomed.save', saves.doomed);
  await phase(page).toBe('paused');
  const context = await page.evaluateHandle(() =>
    document.querySelector('canvas')?.getContext('webgl2')?.getExtension('WEBGL_lose_context'),
  );
  await context.evaluate((extension) => extension?.loseContext());
  await text(page, '#problem').toContain('took WebGL away');
  await page.keyboard.press('w');
  await phase(page).toBe('paused');
  await context.evaluate((extension) => extension?.restoreContext());
  await text(page, '#problem').toBe('');
  await expect.poll(() => redness(page), PATIENCE).toBeGreaterThan(0.002);
});

test('keys return to the game, and no run or save is lost unasked', async () => {
  const page = await open(SMALL, { draws: false, fps: 12, hasTouch: false });
  const focus = () => expect.poll(() => page.evaluate(() => document.activeElement?.tagName));
  const inView = (selector: string) =>
    page.locator(selector).evaluate((it) => {
      const { top, bottom } = it.getBoundingClientRect();
      return top >= 0 && bottom <= innerHeight;
    });
  await phase(page).toBe('title');
  await page.keyboard.press('w');
  await phase(page).toBe('playing');
  await page.getByRole('link', { name: 'Source' }).click();
  await phase(page).toBe('paused');
  await press(page, 'data.ts');
  await page.keyboard.press('w');
  await phase(page).toBe('playing');
  expect(await inView('canvas')).toBe(true);

  // Until then there may be no moment to rewind to.
  await text(page, '#clock').not.toBe('0:00');
  await page.locator('#save').press('Space');
  await text(page, '#done').toMatch(/^Saved/);
  await focus().toBe('CANVAS');
  await page.getByLabel('Rewind').press('ArrowLeft');
  await text(page, '#paused').toBe('Rewound. Press Enter to play on.');
  await page.keyboard.press('Enter');
  await phase(page).toBe('playing');
  await focus().toBe('CANVAS');

  await page.keyboard.press('r');
  await page.getByRole('button', { name: '5,000' }).press('Enter');
  await text(page, 'dialog').toContain('is not saved');
  await page.keyboard.press('Space');
  await focus().toBe('CANVAS');
  await phase(page).toBe('paused');
  expect(await asksBeforeLeaving(page)).toBe(true);
  await press(page, '5,000');
  await press(page, 'Start a new game');
  await text(page, '#horde').toBe('5,000');
  expect(await asksBeforeLeaving(page)).toBe(false);
  expect([new URL(page.url()).search, await page.innerText('#done')]).toEqual([
    '?enemies=5000',
    '',
  ]);

  await page.keyboard.press('w');
  await press(page, 'Save');
  await text(page, 'dialog').toContain('the save of another game');
  await press(page, 'Cancel');
  await press(page, 'Load');
  await press(page, 'Load anyway');
  await expect.poll(() => page.url(), PATIENCE).toMatch(/=500\b/);

  await page.evaluate(() => scrollTo(0, 0));
  await importFile(page, 'notes.txt', 'hello');
  await text(page, '#refused').toBe(
    'Could not load notes.txt. It is damaged, or is not a save. Your game is as it was.',
  );
  expect(await inView('#refused')).toBe(true);
});

test('it recovers once the inspector has removed its run', { tags: 'full' }, async () => {
  const page = await open(SMALL, { draws: false, fps: 12 });
  await phase(page).toBe('title');
  await importFile(page, 'doomed.save', saves.doomed);
  await phase(page).toBe('paused');
  await press(page, 'Inspector');
  await page.getByRole('tab', { name: 'Resources' }).click();
  await press(page, 'Remove Run');
  await text(page, '#problem').toContain('without its resource Run');
  await press(page, 'Recover');
  await page.keyboard.press('w');
  await text(page, '#result').toMatch(/^You lasted/);
  expect(await page.innerText('#problem')).toBe('');
});

test('without WebGL it says so', async () => {
  const page = await open(SMALL, {
    initScript: () => {
      HTMLCanvasElement.prototype.getContext = () => null;
    },
  });
  await text(page, '#problem').toContain('This game draws with WebGL');
});
