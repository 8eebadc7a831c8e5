import { join } from 'node:path';
import { createServer } from 'vite';
import { expect, onTestFinished, test } from 'vitest';
import { root } from '../../../scripts/commands.js';
import { browser } from '../../chromium.ts';

test('`vite examples/three` draws rocks that move, with no error', async () => {
  const server = await createServer({
    root: join(root, 'examples/three'),
    cacheDir: join(root, 'build/vite-three'),
    logLevel: 'warn',
    server: { host: '127.0.0.1', port: 0, watch: null },
  });
  onTestFinished(() => server.close());

  const page = await (await browser()).newPage({ viewport: { width: 320, height: 200 } });
  onTestFinished(() => page.close());
  const errors: string[] = [];
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  await page.goto(String((await server.listen()).resolvedUrls?.local[0]));
  await page.waitForSelector('canvas', { timeout: 90_000 });

  // The planet stands still, so only the rocks can make a third picture, after a blank one.
  const pictures = new Set<string>();
  const look = async () => pictures.add((await page.screenshot()).toString('base64')).size;
  await expect.poll(look, { timeout: 90_000 }).toBeGreaterThanOrEqual(3);
  expect(errors).toEqual([]);
});
