import type { Page } from 'playwright';
import { expect, test } from 'vitest';
import { outOfReach } from '../reach.ts';
import { asksBeforeLeaving, open, PATIENCE, press, text, type Visit } from '../site.ts';
import { brightness, expectPicture } from './stage.ts';

const PLACE = 'const x: number = -1;';
const PROGRAM = `import { rule, write } from 'precept-ecr';
import { Dot } from '../stage.ts';
export const rules = [rule('place', { query: { dot: write(Dot) }, body: ({ dot }) => {
  ${PLACE}
  return { dot: { x } };
} })];
export const setup = (world) => world.spawnMany(7, Dot({ size: 50 }));`;

async function type(page: Page, source: string) {
  await page.getByRole('textbox').focus();
  await page.keyboard.press('ControlOrMeta+a');
  await page.keyboard.insertText(source);
}

const expectDotsOn = (page: Page, side: 'left' | 'right') =>
  expect
    .poll(async () => {
      const lit = Object.entries(await brightness(page)).filter(([, share]) => share > 0.005);
      return lit.map(([half]) => half);
    }, PATIENCE)
    .toEqual([side]);

/** Opens the page with a small world of the test's own, as if from an earlier visit. */
async function openProgram(visit?: Visit) {
  // It also runs in the blank page that a tab starts with, which has no storage.
  const initScript = `if (location.host) localStorage['precept-playground:text:Galaxy'] ??= ${JSON.stringify(PROGRAM)}`;
  const page = await open('playground/', { initScript, fps: 8, ...visit });
  await text(page, '#count').toBe('7');
  await expectDotsOn(page, 'left');
  return page;
}

test('an edit changes the running world, and a mistake shows in place while it runs on', async () => {
  const page = await openProgram({ host: 'plain' });
  const edited = PROGRAM.replace('= -1', '= 1').replace('(7,', '(9,');
  await type(page, edited);
  await expectDotsOn(page, 'right');
  await text(page, '#outcome').toContain('Recompiled');

  for (const [line, blamed, message] of [
    ['const x = * 2;', '*', 'Syntax error'],
    ['const x: number = SIDE;', 'SIDE', 'rule "place" uses `SIDE`'],
    ['let x = -1; while (dot.size > 0) x--;', 'while (dot.size > 0) x--;', 'passes of its loops'],
  ]) {
    await type(page, PROGRAM.replace(PLACE, line));
    await text(page, '.mistake-note').toContain(message);
    expect((await page.locator('.mistake').allInnerTexts()).join('')).toBe(blamed);
    await text(page, '#outcome').toMatch(/^Line 4/);
    await expectDotsOn(page, 'right');
  }

  await type(page, `${PROGRAM}\nthrow new Error('<img src=x>');`);
  await text(page, '.mistake-note').toBe('Error: <img src=x>');
  await type(page, PROGRAM.replace('write(Dot)', 'write(5)'));
  await text(page, '.mistake').toBe('write');

  await type(page, PROGRAM);
  await expectDotsOn(page, 'left');
  expect(await page.locator('.mistake, .mistake-note').count()).toBe(0);
  expect(await page.innerText('#count')).toBe('7');
  expect(await outOfReach(page)).toEqual([]);
});

test(
  'edits outlive a reload and a look at another example, until they are reset',
  { tags: 'full' },
  async () => {
    const page = await openProgram();
    await type(page, PROGRAM.replace('-1', 'SIDE'));
    await text(page, '.mistake').toBe('SIDE');
    await page.reload();
    await text(page, '.mistake').toBe('SIDE');
    await expectDotsOn(page, 'left');

    await page.getByLabel('Example').selectOption('Fireworks');
    await text(page, '#rules').toMatch(/^burst/);
    await page.reload();
    await text(page, '#rules').toMatch(/^burst/);
    await page.getByLabel('Example').selectOption('Galaxy');
    await text(page, '.mistake').toBe('SIDE');

    await press(page, 'Reset');
    await text(page, '#count').toBe('40,000');
    await expectPicture(page);
    await press(page, 'Undo reset');
    await text(page, '.mistake').toBe('SIDE');
  },
);

test(
  'a second tab follows the draft, and a mistake far along a line is explained in view',
  { tags: 'full' },
  async () => {
    const page = await openProgram();
    const other = await page.context().newPage();
    await other.goto(page.url());
    await text(other, '#count').toBe('7');
    await page.bringToFront();
    await type(page, PROGRAM.replace('-1', `${'0 + '.repeat(30)}SIDE`));
    await text(other, '.mistake').toBe('SIDE');

    await press(page, 'Line 4');
    await expect
      .poll(() => page.locator('.cm-scroller').evaluate((it) => it.scrollLeft), PATIENCE)
      .toBeGreaterThan(300);
    const { x = -1, width = 0 } = (await page.locator('.mistake-note').boundingBox()) ?? {};
    expect([x >= 0, x + width <= 360]).toEqual([true, true]);
  },
);

test(
  'code that froze the page is not run again until the visitor asks',
  { tags: 'full' },
  async () => {
    const page = await openProgram();
    // What a tab leaves behind if it is closed while the code runs.
    await page.evaluate((source) => {
      localStorage.setItem('precept-playground:running:Galaxy', source);
    }, PROGRAM);
    await page.reload();
    await text(page, '#count').toBe('40,000');
    expect(await page.innerText('#outcome')).toContain('froze the page');
    await press(page, 'Restart');
    await text(page, '#count').toBe('7');
  },
);

test('where storage is blocked it still runs, and says that edits will be lost', async () => {
  const page = await open('playground/', {
    draws: false,
    fps: 8,
    initScript: () => {
      Object.defineProperty(window, 'localStorage', {
        get() {
          throw new DOMException('blocked', 'SecurityError');
        },
      });
    },
  });
  await type(page, PROGRAM);
  await press(page, 'Restart');
  await text(page, '#count').toBe('7');
  expect(await page.isVisible('#unsaved')).toBe(true);
  expect(await asksBeforeLeaving(page)).toBe(true);
});
