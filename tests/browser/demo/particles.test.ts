import type { Page } from 'playwright';
import { expect, test } from 'vitest';
import { outOfReach } from '../reach.ts';
import { figure, open, PATIENCE, text } from '../site.ts';
import { brightness, COARSE, expectPicture, slide, startWith } from './stage.ts';

const initScript = startWith(4000);

async function slideTo(page: Page, wanted: number) {
  await slide(page, 'Sparks', wanted);
  await expect
    .poll(async () => Math.abs((await figure(page, '#count')) / wanted - 1), PATIENCE)
    .toBeLessThan(0.05);
}

test('every switch starts that engine, which draws and reports its tick time', async () => {
  const page = await open('particles/', { ...COARSE, initScript, fps: 10 });
  await slideTo(page, 5000);
  for (const [name, running] of [
    ['1', 'SIMD WebAssembly, exact, on 1 thread'],
    ['Fast', 'SIMD WebAssembly, fast, on 1 thread'],
    ['2', 'SIMD WebAssembly, fast, on 2 threads'],
    ['JS', 'JavaScript'],
    ['WASM', 'SIMD WebAssembly, fast, on 2 threads'],
    ['Exact', 'SIMD WebAssembly, exact, on 2 threads'],
    ['4', 'SIMD WebAssembly, exact, on 4 threads'],
    ['Auto', 'SIMD WebAssembly, exact'],
  ]) {
    await page.getByRole('radio', { name, exact: true }).check();
    await text(page, '#engine').toContain(running);
    await expectPicture(page);
  }
  expect(await page.innerText('#tick')).toMatch(/^\d+(\.\d+)?$/);
  expect(await page.innerText('#reason')).toBe('');
  expect(await outOfReach(page)).toEqual([]);
});

test(
  'a swipe over the slider scrolls, a tap moves it, and JS is not given a million',
  { tags: 'full' },
  async () => {
    const page = await open('particles/', { initScript, draws: false });
    await slideTo(page, 5000);
    const slider = page.getByRole('slider');
    await slider.evaluate((input) => input.scrollIntoView({ block: 'center' }));
    const { x = 0, y = 0 } = (await slider.boundingBox()) ?? {};
    const scrolled = () => page.evaluate(() => scrollY);
    const before = await scrolled();
    const screen = await page.context().newCDPSession(page);
    for (const [step, type] of (['touchStart', 'touchMove', 'touchMove'] as const).entries()) {
      const touchPoints = [{ x: x + 200 + 3 * step, y: y + 15 - 40 * step }];
      await screen.send('Input.dispatchTouchEvent', { type, touchPoints });
    }
    await screen.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
    await expect.poll(scrolled, PATIENCE).toBeGreaterThan(before);
    expect(await slider.inputValue()).toBe('5000');

    await page.getByRole('radio', { name: 'JS' }).check();
    await text(page, '#engine').toContain('JavaScript');
    await slider.tap();
    await text(page, '.slider output').toMatch(/^(49|50)\d,000$/);
    await text(page, '#limit').toContain('200,000 at most');
    await expect.poll(() => figure(page, '#count'), PATIENCE).toBeGreaterThan(180_000);
    expect(await figure(page, '#count')).toBeLessThan(220_000);
  },
);

test('the slider goes up to a million entities and down again', { tags: 'full' }, async () => {
  const page = await open('particles/');
  // Out of view they are not drawn, which would take seconds a frame in software.
  await page.locator('#source').scrollIntoViewIfNeeded();
  await slideTo(page, 1_000_000);
  await slideTo(page, 2000);
  await expectPicture(page);
});

test('the mouse and a finger each pull the sparks to their side', async () => {
  const page = await open('particles/', { ...COARSE, initScript });
  await slideTo(page, 5000);
  const leftOverRight = async () => {
    const { left, right } = await brightness(page);
    return left / right;
  };
  await expectPicture(page);
  await page.mouse.move(50, 280);
  await expect.poll(leftOverRight, PATIENCE).toBeGreaterThan(1.5);

  await page.mouse.move(50, 630);
  const touch = await page.context().newCDPSession(page);
  await touch.send('Input.dispatchTouchEvent', {
    type: 'touchStart',
    touchPoints: [{ x: 310, y: 280 }],
  });
  await expect.poll(leftOverRight, PATIENCE).toBeLessThan(1 / 1.5);
});

test(
  'without cross-origin isolation it runs on one thread and says why',
  { tags: 'full' },
  async () => {
    const page = await open('particles/', { host: 'plain' });
    await slideTo(page, 5000);
    await page.getByRole('radio', { name: '2', exact: true }).check();
    await text(page, '#reason').toMatch(/^Threads are unavailable: .*isolat/);
    await text(page, '#engine').toContain('on 1 thread');
    await expectPicture(page);
  },
);

test('it resumes after the WebGL context is lost and restored', { tags: 'full' }, async () => {
  const page = await open('particles/');
  await slideTo(page, 5000);
  const context = await page.evaluateHandle(() =>
    document.querySelector('canvas')?.getContext('webgl2')?.getExtension('WEBGL_lose_context'),
  );
  await context.evaluate((extension) => extension?.loseContext());
  await text(page, '#problem').toContain('took WebGL away');
  await context.evaluate((extension) => extension?.restoreContext());
  await expectPicture(page);
});

test('without WebGL it says so', async () => {
  const page = await open('particles/', {
    initScript: () => {
      HTMLCanvasElement.prototype.getContext = () => null;
    },
  });
  await text(page, '#problem').toContain('This demo draws with WebGL 2');
});
