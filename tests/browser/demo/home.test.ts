import { expect, test } from 'vitest';
import { figure, open, PATIENCE, text } from '../site.ts';
import { expectPicture } from './stage.ts';

const DEMOS = ['particles', 'boids', 'colony', 'shooter', 'pong', 'playground', 'benchmark'];

test('under a sub-path, the front page runs, shows its pictures and leads to every demo', async () => {
  const page = await open('', { host: 'plain', fps: 3 });
  const home = page.url();
  await expect.poll(() => figure(page, '#count'), PATIENCE).toBeGreaterThan(90_000);
  await expectPicture(page);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);

  const addresses = DEMOS.map((demo) => `${home}${demo}/`);
  const linksIn = (selector: string) =>
    page.locator(selector).evaluateAll((all: HTMLAnchorElement[]) => all.map(({ href }) => href));
  expect(await linksIn('.cards a')).toEqual(addresses);
  for (const address of addresses) expect((await fetch(address)).status, address).toBe(200);

  for (const picture of await page.locator('.cards img').all()) {
    await picture.evaluate((image: HTMLImageElement) => {
      image.scrollIntoView();
      return image.decode();
    });
  }

  await page.locator('.cards a').last().click();
  await text(page, 'nav [aria-current]').toBe('Benchmark');
  expect(await linksIn('nav a')).toEqual(addresses);
  expect(await linksIn('.brand')).toEqual([home]);
});
