import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Page } from 'playwright';
import { beforeAll, expect, test } from 'vitest';
import manifest from '../../../package.json' with { type: 'json' };
import { root } from '../../../scripts/commands.js';
import { buildManual } from '../../../scripts/manual/build.js';
import { open, PATIENCE, text } from '../site.ts';

const site = join(root, 'build/web-demo');
const read = (path: string) => readFileSync(join(site, path), 'utf8');
const filesIn = (folder: string, ending: string) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((path) =>
    path.endsWith(ending),
  );

const follow = (page: Page, name: string) =>
  page.getByRole('link', { name, exact: true }).first().click();

let complaints: string[];

// Vite would only copy these files, so the other tests of pages need not wait for them.
beforeAll(async () => {
  complaints = await buildManual(join(site, 'manual'));
});

test('the reference covers every entry point, with no comment or type missing', () => {
  expect(complaints).toEqual([]);
  for (const subpath of Object.keys(manifest.exports).filter((key) => !key.endsWith('.json'))) {
    expect(read('manual/api.html')).toContain(`>${join(manifest.name, subpath)}<`);
  }
  const component = read('manual/api/interfaces/precept-ecr.Component.html');
  expect(component).toContain('Per-entity data');
  expect(component).not.toContain('[DATA]');
});

test('the contents list every page of docs/, and no page shows what only the tests run', () => {
  const contents = /<nav id="contents".*?<\/nav>/s.exec(read('manual/index.html'))?.[0];
  for (const file of filesIn(join(root, 'docs'), '.md')) {
    const address = file.replace(/md$/, 'html');
    expect(contents).toContain(`href="${address}"`);
    expect(read(`manual/${address}`)).not.toMatch(/<!--|&lt;!--/);
  }
});

test('every link, picture and script is relative, and leads to a file and an anchor of the site', () => {
  const broken: string[] = [];
  for (const page of filesIn(join(site, 'manual'), '.html').map((path) => `manual/${path}`)) {
    for (const [, tag, link] of read(page).matchAll(/<(\w+)\b[^<>]* (?:href|src)="([^"]*)"/g)) {
      if (tag === 'a' && URL.canParse(link)) continue;
      const [path, anchor] = link.split('#');
      const file = path ? posix.join(page, '..', path).replace(/\/$/, '/index.html') : page;
      const found = !path.startsWith('/') && existsSync(join(site, file));
      if (!found || (anchor && !read(file).includes(` id="${anchor}"`)))
        broken.push(`${page}: ${link}`);
    }
  }
  expect(broken).toEqual([]);
});

test('under a sub-path, a visitor gets the package, searches the manual and comes back', async () => {
  const page = await open('', {
    host: 'plain',
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  const home = page.url();
  const requests: string[] = [];
  page.context().on('request', (request) => requests.push(request.url()));

  const [download] = await Promise.all([page.waitForEvent('download'), page.click('a[download]')]);
  expect(await download.failure()).toBe(null);
  await page.getByRole('button', { name: 'Copy' }).click();
  await expect
    .poll(() => page.evaluate(() => navigator.clipboard.readText()), PATIENCE)
    .toContain(`${download.suggestedFilename()} init my-game`);

  await follow(page, 'Manual');
  await page.getByRole('button', { name: 'Contents' }).click();
  await page.locator('#contents').getByRole('link', { name: 'The world' }).click();
  await text(page, 'h1').toBe('The world');
  await page.locator('.code-keyword').first().waitFor();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);

  const search = async (words: string, address: string) => {
    await page.locator('pagefind-modal-trigger button').click();
    await page.locator('pagefind-modal input').fill(words);
    await page.locator(`pagefind-modal a[href$="${address}"]`).click();
    await page.waitForURL(`${home}manual/${address}`);
  };
  await search('tile map', 'maps.html#a-tile-map');
  await search('near', 'api/functions/precept-ecr.near.html');
  await text(page, 'article .listing').toContain('combine: near(');

  await page.click('.brand');
  await page.waitForURL(home);
  expect(requests.filter((url) => !url.startsWith(home) && !url.startsWith('blob:'))).toEqual([]);
});
