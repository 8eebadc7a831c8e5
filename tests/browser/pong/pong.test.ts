import { once } from 'node:events';
import type { Page } from 'playwright';
import { createServer, preview } from 'vite';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { figure, open, PATIENCE, press, text } from '../site.ts';

const SITE = { configFile: 'vite.config.js', logLevel: 'error' } as const;

/** A server has one court, so each test has its own. */
async function serve(port = 0) {
  const server = await preview({ ...SITE, preview: { port, strictPort: true } });
  onTestFinished(() => server.close());
  return { server, address: new URL('pong/', server.resolvedUrls?.local[0]) };
}

async function firstTab(address: URL, expectedErrors?: RegExp): Promise<Page> {
  const page = await open(address.href, { expectedErrors });
  await text(page, '#role').toBe('You play on the left.');
  return page;
}

async function follow(page: Page, name: string): Promise<Page> {
  const opened = page.context().waitForEvent('page');
  await page.getByRole('link', { name }).click();
  return opened;
}

/** Where a tab draws a paddle: above the middle as a share of the canvas's height. */
const paddle = (page: Page, side: 'left' | 'right') =>
  expect.poll(
    () =>
      page.evaluate((side) => {
        const canvas = document.querySelector('canvas') as HTMLCanvasElement;
        const { width, height } = canvas;
        const data = canvas.getContext('2d')?.getImageData(0, 0, width, height).data ?? [];
        const colour = side === 'left' ? [0x5f, 0xf0, 0xd2] : [0xff, 0x7d, 0x9b];
        let [sum, count] = [0, 0];
        for (let i = 0; i < data.length; i += 4) {
          if (!colour.every((value, channel) => data[i + channel] === value)) continue;
          sum += i / 4 / width;
          count++;
        }
        return 0.5 - sum / count / height;
      }, side),
    PATIENCE,
  );

/** A match may be won at any time, and then the paddles stand still. */
const rematchAtOnce = (page: Page) =>
  page.evaluate(() => {
    setInterval(() => document.querySelector<HTMLElement>('#rematch:not([hidden])')?.click(), 100);
  });

/** Waits for the text of all the cards that a tab shows from now on, however briefly. */
async function noteCards(page: Page) {
  const shown = await page.evaluateHandle(() => {
    const card = document.querySelector('#card') as HTMLElement;
    const texts: string[] = [];
    const observer = new MutationObserver(() => texts.push(card.innerText));
    observer.observe(card, { childList: true, subtree: true });
    return texts;
  });
  return expect.poll(() => shown.evaluate((texts) => texts.join('\n')), PATIENCE);
}

test('two tabs play, a third watches, a reload rejoins, and a seat is passed on', async () => {
  const left = await firstTab((await serve()).address);
  await rematchAtOnce(left);
  const right = await follow(left, 'Open a second tab');
  await text(right, '#role').toBe('You play on the right.');
  const watcher = await follow(right, 'Another tab');
  await text(watcher, '#role').toBe('You are watching, and next in line for a seat.');
  await text(left, '#watchers').toBe('1');

  await left.bringToFront();
  await left.keyboard.down('ArrowUp');
  await paddle(watcher, 'left').toBeGreaterThan(0.3);
  const screen = await right.context().newCDPSession(right);
  const court = await right.locator('canvas').boundingBox();
  const touchPoints = [{ x: 345, y: Number(court?.y) + Number(court?.height) - 10 }];
  await screen.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints });
  await paddle(watcher, 'right').toBeLessThan(-0.3);
  await screen.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
  await text(watcher, '.scores').toMatch(/[1-5]/);
  for (const rate of ['#received', '#sent']) {
    await expect.poll(() => figure(watcher, rate), PATIENCE).toBeGreaterThan(100);
  }

  await right.reload();
  await text(right, '#role').toBe('You play on the right.');
  await paddle(right, 'right').toBeLessThan(-0.3);

  await press(left, 'Give up my seat');
  await text(watcher, '#role').toBe('You play on the left.');
  await text(left, '#role').toBe('You are watching.');
  await press(left, 'Ask for a seat');
  await text(left, '#role').toContain('next in line');
  expect(await left.evaluate(() => document.documentElement.scrollWidth)).toBe(360);

  await right.close();
  await text(left, '#card').toContain('The right player has dropped out');
  await text(left, '#card').toMatch(/the seat is kept for [12]\d s more/);
});

test('the match waits for a player who goes silent, and counts down when they are back', async () => {
  const left = await firstTab((await serve()).address);
  await rematchAtOnce(left);
  const right = await left.context().newPage();
  let isSilent = false;
  await right.routeWebSocket(/socket/, (socket) => {
    const server = socket.connectToServer();
    socket.onMessage((message) => isSilent || server.send(message));
    server.onMessage((message) => isSilent || socket.send(message));
    server.onClose(() => isSilent || socket.close());
  });
  await right.goto(left.url());
  await text(right, '#role').toBe('You play on the right.');

  isSilent = true;
  await text(left, '#card').toContain('The right player has dropped out');
  const score = await left.innerText('.scores');
  await text(right, '#card').toContain('Reconnecting');
  expect(await left.innerText('.scores')).toBe(score);
  const cards = await noteCards(left);
  isSilent = false;
  await cards.toMatch(/Play (goes on )?in \d/);
  await press(right, 'Give up my seat');
  await text(left, '#card').toMatch(/The right player quit at \d–\d/);

  await press(left, 'Inspector');
  const pause = left.getByRole('button', { name: 'Pause' });
  expect(await pause.isDisabled()).toBe(true);
  await left.getByText('The match runs on the server.').waitFor();
});

test(
  'a hidden tab plays by itself, and comes back after the server restarts',
  { tags: 'full' },
  async () => {
    const { server, address } = await serve();
    const hidden = await firstTab(address, /WebSocket connection/);
    const other = await follow(hidden, 'Open a second tab');
    await rematchAtOnce(other);
    // Playwright keeps every tab visible.
    await hidden.evaluate(() => {
      Object.defineProperty(document, 'hidden', { value: true });
      window.requestAnimationFrame = () => 0;
    });
    await paddle(other, 'left').toSatisfy((height: number) => Math.abs(height) > 0.03);
    await other.close();

    await server.close();
    await text(hidden, '#card').toContain('Reconnecting');
    await serve(Number(address.port));
    await text(hidden, '#card').toContain('Waiting for an opponent');
  },
);

test(
  'a copy of a tab takes its seat, and the original can join anew',
  { tags: 'full' },
  async () => {
    const original = await firstTab((await serve()).address);
    const opened = original.context().waitForEvent('page');
    // As "Duplicate tab" does, this copies the session's storage.
    await original.evaluate(() => void window.open(location.href));
    await text(await opened, '#role').toBe('You play on the left.');
    await press(original, 'Join as a newcomer');
    await text(original, '#role').toBe('You play on the right.');
  },
);

test('the dev server hosts it too, for its own pages only', async () => {
  const options = { server: { port: 0, watch: null }, optimizeDeps: { noDiscovery: true } };
  const server = await (await createServer({ ...SITE, ...options })).listen();
  onTestFinished(() => server.close());
  const { origin, host } = new URL(String(server.resolvedUrls?.local[0]));
  expect(await (await fetch(`${origin}/pong/server.json`)).json()).toEqual({ running: true });

  const dial = (ticket: string, origin: string) =>
    once(new WebSocket(`ws://${host}/pong/socket?ticket=${ticket}`, { origin }), 'open');
  const ticket = 'a'.repeat(20);
  await expect(dial(ticket, origin)).resolves.toEqual([]);
  await expect(dial(ticket, 'http://127.0.0.1:1')).rejects.toThrow('403');
  await expect(dial('short', origin)).rejects.toThrow('403');
});

test('on a static host it says that it needs its server, and still shows its rules', async () => {
  const page = await open('pong/', { host: 'plain' });
  await text(page, '#card').toMatch(/^Pong needs its server[^]*npm start$/);
  expect(await page.isVisible('#online')).toBe(false);
  expect(await page.innerText('#source')).toContain("rule('serve'");
});
