import { existsSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createServer } from 'vite';
import { root } from '../../../scripts/commands.js';
import { browser } from '../../chromium.ts';
import type { Module } from './modules.ts';

const DEFAULT_PAGE = '<!doctype html><canvas></canvas><div id="root"></div>';

/**
 * Serves a folder with Vite, opens its page, and imports the modules one after another. Gives what
 * they logged. Rejects on any error in the page or its console.
 */
export async function runInBrowser(folder: string, modules: readonly Module[]): Promise<string> {
  const index = join(folder, 'index.html');
  if (!existsSync(index)) writeFileSync(index, DEFAULT_PAGE);
  const files = modules.map(({ file }) => file);
  const server = await createServer({
    root: folder,
    cacheDir: join(folder, 'node_modules/.vite'),
    logLevel: 'error',
    optimizeDeps: { entries: files },
    server: {
      host: '127.0.0.1',
      port: 0,
      watch: null,
      fs: { allow: [root, realpathSync(join(root, 'node_modules'))] },
    },
  });
  const page = await (await browser()).newPage();
  try {
    const logged: string[] = [];
    const errors: string[] = [];
    page.on('pageerror', (error) => errors.push(error.stack ?? error.message));
    page.on('console', (message) => {
      if (message.location().url.endsWith('/favicon.ico')) return;
      (message.type() === 'error' ? errors : logged).push(message.text());
    });
    await server.listen();
    await page.goto(String(server.resolvedUrls?.local[0]), { timeout: 0 });
    // As text, since Vitest would rewrite the `import` of a function.
    for (const file of files) await page.evaluate(`import('/${file}').then(() => {})`);
    await page.evaluate('new Promise(requestAnimationFrame)');
    await page.evaluate('new Promise(requestAnimationFrame)');
    if (errors.length > 0) throw new Error(errors.join('\n'));
    return logged.join('\n');
  } finally {
    await page.close();
    await server.close();
  }
}
