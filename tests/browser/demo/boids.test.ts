import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { open, PATIENCE, press, text } from '../site.ts';
import { brightness, COARSE, expectPicture, slide, startWith } from './stage.ts';

const QUIET = { draws: false, fps: 3, initScript: startWith(1000) };

test('the sliders resize the flock and retune it, on a static host', async () => {
  const page = await open('boids/', { ...COARSE, host: 'plain', initScript: startWith(1000) });
  await slide(page, 'Boids', 500);
  await text(page, '#count').toBe('500');
  await text(page, '#reason').toContain('isolat');
  await expectPicture(page);

  const covered = async () => {
    const { left, right } = await brightness(page);
    return left + right;
  };
  const spread = await covered();
  await slide(page, 'Separation', 0);
  await slide(page, 'Cohesion', 10);
  await expect.poll(covered, PATIENCE).toBeLessThan(0.6 * spread);

  await page.getByRole('radio', { name: 'JS' }).check();
  await text(page, '#engine').toContain('JavaScript');
  await expectPicture(page);
});

test('it shows the files that it runs, with the sliders’ values, and links to the benchmark', async () => {
  const page = await open('boids/', QUIET);
  await slide(page, 'Cohesion', 7.5);
  const listing = page.locator('#source pre');
  expect(await listing.textContent()).toBe(
    readFileSync('scenes/boids.ts', 'utf8').replace(
      /SEPARATION: \d[^]*?COHESION: .*/,
      'SEPARATION: 60,\n  ALIGNMENT: 5,\n  COHESION: 7.5,',
    ),
  );
  await press(page, 'hawk.ts');
  expect(await listing.textContent()).toBe(readFileSync('web-demo/boids/hawk.ts', 'utf8'));
  expect(await listing.locator('.code-string').allInnerTexts()).toContain("'flee'");
  const link = page.locator('#source').getByRole('link');
  expect(await link.evaluate((it: HTMLAnchorElement) => it.pathname)).toBe('/benchmark/');
});

test('the inspector is fetched when asked for, follows a new world, and closes', async () => {
  const page = await open('boids/', QUIET);
  await slide(page, 'Boids', 500);
  await text(page, '#count').toBe('500');
  const drawer = page.getByRole('complementary', { name: 'Inspector' });
  const button = page.locator('#inspect');
  await Promise.all([page.waitForRequest(/\.js$/), button.click()]);
  await drawer.getByText('flee').first().waitFor();

  await page.getByRole('radio', { name: 'Fast' }).dispatchEvent('click');
  await text(page, '#engine').toContain('fast');
  await drawer.getByText('flee').first().waitFor();
  expect(await button.getAttribute('aria-expanded')).toBe('true');

  await drawer.getByRole('button', { name: 'Close' }).click();
  await drawer.waitFor({ state: 'detached' });
  expect(await button.getAttribute('aria-expanded')).toBe('false');
});
