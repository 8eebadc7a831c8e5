import { readFile } from 'node:fs/promises';
import type { Page } from 'playwright';
import { expect, test } from 'vitest';
import { asksBeforeLeaving, figure, open, PATIENCE, press, text, type Visit } from '../site.ts';
import * as saves from './saves.ts';

/** The page starts with amber's depot in the middle, and so many pixels to a tile. */
const [DEPOT, SCALE] = [64, 16];

/** Opens the game, and pauses it. `pixel` gives where the middle of a tile is on the screen. */
async function colony(visit?: Visit) {
  const page = await open('colony/', visit);
  await press(page, 'Pause');
  await text(page, '#pause').toBe('Resume');
  const box = await page.locator('canvas').boundingBox();
  if (!box) throw new Error('the map is not shown');
  const pixel = (x: number, y: number) => ({
    x: box.x + box.width / 2 + (x - DEPOT) * SCALE,
    y: box.y + box.height / 2 + (y - DEPOT) * SCALE,
  });
  return { page, pixel };
}

async function exported(page: Page) {
  const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Export')]);
  await page.evaluate(() => scrollTo(0, 0));
  return saves.read(await readFile(await download.path()));
}

/** How much blue there is at a place on the screen, from 0 to 255. Only a wall has much. */
const blueAt = (page: Page, place: { x: number; y: number }) =>
  page.locator('canvas').evaluate((canvas: HTMLCanvasElement, { x, y }) => {
    const { left, top, width } = canvas.getBoundingClientRect();
    const density = canvas.width / width;
    const pen = canvas.getContext('2d');
    return pen?.getImageData((x - left) * density, (y - top) * density, 1, 1).data[2];
  }, place);

/** Pauses from within the page, so that a slow machine cannot let the game go far past that. */
async function playUntil(page: Page, selector: string, pattern: string) {
  await press(page, 'Resume');
  await page.waitForFunction(
    ([selector, pattern]) => {
      if (!RegExp(pattern).test(document.querySelector(selector)?.textContent ?? '')) return false;
      document.querySelector<HTMLElement>('#pause')?.click();
      return true;
    },
    [selector, pattern],
  );
}

test('by mouse: a wall is built, and the units in a box go round it', async () => {
  const { page, pixel } = await colony({ hasTouch: false });
  async function drag(from: { x: number; y: number }, to: typeof from) {
    await page.mouse.move(from.x, from.y);
    await page.mouse.down();
    await page.mouse.move(to.x, to.y);
    await page.mouse.up();
  }
  await page.setInputFiles('#file', {
    name: 'idle.save',
    mimeType: '',
    buffer: Buffer.from(saves.idle),
  });
  await press(page, 'Load anyway');
  await text(page, '#done').toBe('Loaded the game at 0:00.');
  await page.evaluate(() => scrollTo(0, 0));
  const wall = [61, 62, 63, 64, 65, 66, 67].map((y) => ({ x: 67, y }));
  expect(await blueAt(page, pixel(67, 62))).toBeLessThan(130);
  await page.getByRole('radio', { name: 'Wall' }).check();
  await drag(pixel(67, 61), pixel(67, 67));
  await text(page, '#asked').toBe('7');
  await page.getByRole('radio', { name: '4×' }).check();
  await page.evaluate(() => scrollTo(0, 0));
  await playUntil(page, '#asked', '^0$');
  const built = Number((await page.innerText('#clock')).slice(-2));
  await expect.poll(() => blueAt(page, pixel(67, 62)), PATIENCE).toBeGreaterThan(130);

  await page.keyboard.press('1');
  await drag(pixel(60, 59), pixel(69, 69));
  await text(page, '#cancel').toBe('Deselect 7');
  const goal = pixel(73, 64);
  await page.mouse.click(goal.x, goal.y, { button: 'right' });
  const sent = await exported(page);
  expect(wall.every(sent.isWall)).toBe(true);
  expect(sent.units.map(({ team }) => team)).toEqual(Array(7).fill('amber'));
  // A builder may have ended up on either side.
  const behind = sent.units.filter(({ at }) => at.x < 67);
  expect(behind.length).toBeGreaterThan(0);
  for (const { way } of behind) {
    expect(way.filter(({ x, y }) => x === 67 && (y < 61 || y > 67))).toHaveLength(1);
    expect(way.some(sent.isWall)).toBe(false);
  }

  await playUntil(page, '#clock', `^0:${String(built + 5).padStart(2, '0')}$`);
  const { units } = await exported(page);
  expect(units.map(({ at }) => at)).toEqual(sent.units.map(({ goal }) => goal));
  expect(await page.innerText('#problem')).toBe('');
});

test('by touch: it selects, orders and zooms, and a load undoes a treaty', async () => {
  const { page, pixel } = await colony();
  const screen = await page.context().newCDPSession(page);
  async function swipe(...fingers: (readonly { x: number; y: number }[])[]) {
    for (const [step, type] of (['touchStart', 'touchMove'] as const).entries()) {
      const touchPoints = fingers.map((places, id) => ({ id, ...places[step] }));
      await screen.send('Input.dispatchTouchEvent', { type, touchPoints });
    }
    await screen.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
  }
  await swipe([pixel(55, 56), pixel(73, 70)]);
  await text(page, '#hint').toBe('Pick a place to send them to.');
  await page.touchscreen.tap(pixel(60, 60).x, pixel(60, 60).y);
  const { units } = await exported(page);
  expect(units).toHaveLength(await figure(page, '#selected'));
  expect(units.map(({ goal }) => goal)).toContainEqual({ x: 60, y: 60 });

  // Far enough out, the whole map is in view, with the units of both allies and a few foes.
  const drawn = () => expect.poll(() => figure(page, '#drawn'), PATIENCE);
  await swipe([pixel(54, 64), pixel(63.5, 64)], [pixel(74, 64), pixel(64.5, 64)]);
  await expect.poll(() => page.getAttribute('#map', 'aria-pressed'), PATIENCE).toBe('true');
  await press(page, 'Home');
  await press(page, 'Map');
  await drawn().toBeGreaterThanOrEqual(1000);
  await drawn().toBeLessThan(1300);
  await press(page, 'Save');
  await text(page, '#done').toMatch(/^Saved the game at 0:\d\d/);
  await page.getByLabel('Allied with jade').uncheck();
  await drawn().toBeLessThan(800);
  await press(page, 'Load');
  await press(page, 'Load anyway');
  await drawn().toBeGreaterThanOrEqual(1000);
  expect(await page.isChecked('#ally-jade')).toBe(true);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
});

test('by keyboard: it pans, and marks a wall from the middle of the map', async () => {
  const { page } = await colony({ hasTouch: false, host: 'plain' });
  await page.keyboard.press('2');
  await page.keyboard.down('Space');
  await page.keyboard.down('ArrowDown');
  await page.evaluate(async () => {
    // Each frame moves by at least a few pixels, however long it takes.
    for (let frame = 0; frame < 12; frame++) await new Promise(requestAnimationFrame);
  });
  await page.keyboard.up('ArrowDown');
  expect(await figure(page, '#asked')).toBe(0);
  await page.keyboard.up('Space');
  await expect.poll(() => figure(page, '#asked'), PATIENCE).toBeGreaterThan(0);
  await page.keyboard.press('p');
  await text(page, '#pause').toBe('Pause');
});

test('it asks before a game that has been played, and not saved, is left', async () => {
  const { page } = await colony();
  expect(await asksBeforeLeaving(page)).toBe(false);
  await page.getByLabel('Allied with rose').check();
  const asked = page.waitForEvent('dialog');
  await page.close({ runBeforeUnload: true });
  await (await asked).dismiss();
  await exported(page);
  expect(await asksBeforeLeaving(page)).toBe(false);
});
