import { readFile } from 'node:fs/promises';
import type { Page } from 'playwright';
import { expect, test } from 'vitest';
import { missedByTab, outOfReach, SIZES } from '../reach.ts';
import { asksBeforeLeaving, open, PATIENCE, press, text } from '../site.ts';
import * as saves from './saves.ts';

/** Without a GPU, drawing three maps would leave little time to play in. */
function slowFrames(): void {
  window.requestAnimationFrame = (frame) => window.setTimeout(() => frame(performance.now()), 100);
}

const colony = (host: 'plain' | 'isolated') =>
  open('colony/', { host, hasTouch: false, initScript: slowFrames });

async function follow(page: Page, name: string): Promise<Page> {
  const opened = page.context().waitForEvent('page');
  await page.getByRole('link', { name }).click();
  return opened;
}

/** Selects the whole team, and sends it to its depot. */
async function giveOrder(page: Page): Promise<void> {
  await press(page, 'Map');
  await page.evaluate(() => scrollTo(0, 0));
  await page.mouse.move(5, 160);
  await page.mouse.down();
  await page.mouse.move(355, 420);
  await page.mouse.up();
  await page.locator('#cancel').waitFor();
  await press(page, 'Home');
  await page.locator('canvas').click();
}

async function replayOf(page: Page): Promise<Buffer> {
  const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Get replay')]);
  return readFile(await download.path());
}

const pick = (page: Page, name: string, buffer: Buffer) =>
  page.setInputFiles('#replay-file', { name, mimeType: '', buffer });

async function expectReachable(page: Page): Promise<void> {
  for (const [name, size] of Object.entries(SIZES).reverse()) {
    await page.setViewportSize(size);
    expect(await outOfReach(page, '.demo'), name).toEqual([]);
  }
}

test('on a static host, two tabs play, a third watches late, and the replay ends on the same hash', async () => {
  const amber = await colony('plain');
  await amber.locator('#pause').waitFor();
  await amber.setInputFiles('#file', { name: 'a', mimeType: '', buffer: Buffer.from(saves.small) });
  await press(amber, 'Load anyway');
  await text(amber, '#done').toMatch(/^Loaded/);
  await press(amber, 'Play together');
  await text(amber, '#company').toMatch(/^You lead amber. No other tab/);
  expect(await amber.isDisabled('#pause')).toBe(true);
  const jade = await follow(amber, 'Add a player');
  await text(jade, '#company').toMatch(/^You lead jade. Playing: amber./);

  await jade.getByLabel('Added latency').fill('200');
  await text(jade, '#connection').toMatch(/^Round trip ([2-9]\d\d|\d,\d+) ms/);
  await giveOrder(amber);
  await giveOrder(jade);
  await amber.getByLabel('Allied with jade').uncheck();
  await expect.poll(() => jade.isChecked('#ally-amber'), PATIENCE).toBe(false);

  const watcher = await follow(amber, 'Add a spectator');
  await text(watcher, '#company').toBe('You are watching. Playing: amber, jade. Watching: 1.');
  await jade.getByLabel('Allied with amber').check();
  await expect.poll(() => amber.isChecked('#ally-jade'), PATIENCE).toBe(true);
  const tabs = [amber, jade, watcher];
  const files = [];
  for (const tab of tabs) files.push(await replayOf(tab));
  for (const tab of tabs) expect(await tab.innerText('#problem')).toBe('');

  await press(jade, 'Leave');
  await text(jade, '#company').toMatch(/^You left at tick/);
  expect(await asksBeforeLeaving(jade), 'the end of its replay is in no file').toBe(true);
  await text(amber, '#company').not.toContain('jade');
  await press(amber, 'Leave');
  await press(amber, 'End it');
  await text(watcher, '#problem').toContain('every player has left the game');
  await Promise.all([amber.close(), watcher.close()]);

  const [ending] = /tick [\d,]+ on hash \w{16}/.exec(await jade.innerText('#company')) ?? [];
  await press(jade, 'Play replay');
  await jade.getByLabel('Place in the replay').press('End');
  await text(jade, '#company').toBe(`The replay ended at ${String(ending)}, as recorded.`);

  const [first, ...others] = saves.playTogether(files);
  expect([first.ordered, others]).toEqual([
    ['amber', 'jade'],
    [first, first],
  ]);
});

test("a tab's own game outlasts a shared one and a replay, and bad files are named", async () => {
  const page = await colony('isolated');
  await press(page, 'Pause');
  await page.getByLabel('Allied with rose').check();
  await press(page, 'Play together');
  await text(page, '#leader').toBe('You lead amber.');
  await text(page, '#connection').toMatch(/^Round trip/);
  await page.getByLabel('Allied with rose').uncheck();
  await expectReachable(page);
  expect(await missedByTab(page)).toEqual([]);
  const file = await replayOf(page);
  await press(page, 'Leave');
  await press(page, 'End it');
  await text(page, '#pause').toBe('Resume');
  expect(await page.isChecked('#ally-rose')).toBe(true);
  await press(page, 'Play together');
  await press(page, 'Cancel');

  const damaged = Buffer.from(file);
  damaged[damaged.length - 20] ^= 1;
  await pick(page, 'a.replay', damaged);
  await text(page, '#unplayed').toMatch(
    /^Could not play a.replay: the replay is damaged from tick/,
  );
  await pick(page, 'b.save', Buffer.from(saves.idle));
  await text(page, '#unplayed').toMatch(/^Could not play b.save: these bytes are not a replay/);
  await pick(page, 'c.replay', file.subarray(0, -20));
  await page.getByLabel('Place in the replay').press('End');
  await text(page, '#company').toMatch(/^The file is cut short. It ended at tick/);
  await expectReachable(page);
  await press(page, 'Leave');
  await text(page, '#leader').toBe('You lead amber.');
  expect(await page.isChecked('#ally-rose')).toBe(true);
});

test('a reloaded tab leads its team again', { tags: 'full' }, async () => {
  const amber = await colony('plain');
  await press(amber, 'Play together');
  const jade = await follow(amber, 'Add a player');
  await text(jade, '#company').toMatch(/^You lead jade/);
  await amber.reload();
  await text(amber, '#company').toMatch(/^You lead amber. Playing: jade./);
  await amber.close();
  await text(jade, '#company').toMatch(/amber \(away\)|No other tab/);
});
