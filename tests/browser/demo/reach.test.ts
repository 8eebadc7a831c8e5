import { expect, test } from 'vitest';
import { missedByTab, outOfReach, SIZES } from '../reach.ts';
import { open, type Visit } from '../site.ts';

type Size = keyof typeof SIZES;

/** Each demo, what shows once it has started, and the size that is the tightest for it. */
const DEMOS: [path: string, started: string, tightest: Size][] = [
  ['particles/', '#engine:has-text("SIMD")', 'sideways'],
  ['boids/', '#engine:has-text("SIMD")', 'laptop'],
  ['colony/', '#pause', 'sideways'],
  ['shooter/?enemies=500', '#play', 'sideways'],
  ['pong/', '#inspect:enabled', 'phone'],
  ['playground/', '#rules li', 'phone'],
  ['benchmark/', '#results h2', 'phone'],
];

async function visit(path: string, started: string, options: Visit) {
  const page = await open(path, { draws: false, fps: 3, ...options });
  await page.locator(started).first().waitFor();
  return page;
}

/** The quick suite has a game and a plain demo. */
const SAMPLED = /^(boids|shooter)/;

for (const [path, started, size] of DEMOS) {
  const tags = SAMPLED.test(path) ? [] : ['full'];
  test(`${path} can be used by finger and by keyboard`, { tags }, async () => {
    const page = await visit(path, started, { viewport: SIZES[size] });
    expect(await outOfReach(page)).toEqual([]);
    expect(await missedByTab(page)).toEqual([]);
  });
}

test.for(DEMOS)(
  '%s fits every size, with large text, and beside the inspector',
  { tags: 'full' },
  async ([path, started]) => {
    const page = await visit(path, started, {});
    const hasInspector = await page.isVisible('#inspect');
    for (const [name, size] of Object.entries(SIZES)) {
      await page.setViewportSize(size);
      expect(await outOfReach(page), name).toEqual([]);

      await page.evaluate(() => (document.documentElement.style.fontSize = '150%'));
      expect(await outOfReach(page), `${name}, large text`).toEqual([]);
      await page.evaluate(() => (document.documentElement.style.fontSize = ''));

      if (!hasInspector) continue;
      await page.click('#inspect');
      await page.getByRole('tab', { name: 'Resources' }).click();
      expect(await outOfReach(page), `${name}, inspector`).toEqual([]);
      await page.getByRole('button', { name: 'Close the inspector' }).click();
    }
  },
);
