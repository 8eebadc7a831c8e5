// Serves what a tool has built, and opens it in Chromium.
import { chromium, type Browser } from 'playwright';
import { preview, type Connect } from 'vite';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { chromiumOptions } from '../../../scripts/chromium.js';
import { simulated } from '../consumer.ts';

export const ISOLATED = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

/** A policy that allows only the page's own files, its empty icon and WebAssembly. */
export const STRICT = {
  'Content-Security-Policy':
    "default-src 'self'; img-src data:; script-src 'self' 'wasm-unsafe-eval'",
};

/** The text of a page with nothing but these tags. */
export const pageWith = (tags: string) =>
  `<!doctype html><meta charset="utf-8"><title>Game</title><link rel="icon" href="data:,">${tags}`;

/** Serves a folder's files as they are, on loopback, until the test ends. `first` may answer instead. */
export async function serve(
  folder: string,
  headers: Record<string, string>,
  first: Connect.NextHandleFunction = (_request, _response, next) => next(),
): Promise<string> {
  const server = await preview({
    root: folder,
    configFile: false,
    logLevel: 'error',
    appType: 'mpa',
    build: { outDir: '.' },
    preview: { host: '127.0.0.1', port: 0, cors: false, headers },
    plugins: [
      { name: 'first', configurePreviewServer: ({ middlewares }) => void middlewares.use(first) },
    ],
  });
  onTestFinished(() => server.close());
  return String(server.resolvedUrls?.local[0]);
}

/** Keeps a Chromium open for the tests of a file. */
export function useChromium() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch(chromiumOptions());
  });
  afterAll(() => browser.close());

  /** Gives the JSON that a page puts in its `output`, the paths it fetched and its errors. */
  async function visit(url: string) {
    const page = await browser.newPage();
    const paths: string[] = [];
    const errors: string[] = [];
    page.setDefaultTimeout(120_000);
    page.on('request', (request) => {
      const { protocol, pathname } = new URL(request.url());
      if (protocol === 'http:' && !request.isNavigationRequest()) paths.push(pathname);
    });
    page.on('pageerror', (error) => errors.push(`Uncaught ${error.message}`));
    page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
    try {
      await page.goto(url);
      const result: unknown = JSON.parse(String(await page.textContent('output')));
      return { result, paths, errors };
    } catch (cause) {
      throw new Error(`${url} gave no result. ${errors.join('\n')}`, { cause });
    } finally {
      await page.close();
    }
  }

  /** Expects the game's hash from a page on one thread and on two, with no error in the console. */
  async function expectGame(url: string, query = ''): Promise<void> {
    for (const threads of [1, 2]) {
      const { result, errors } = await visit(`${url}?threads=${threads}&${query}`);
      expect({ result, errors }).toEqual({ result: simulated(threads), errors: [] });
    }
  }

  return { visit, expectGame };
}
