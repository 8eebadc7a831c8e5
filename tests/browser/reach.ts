/** Whether a visitor can get to a page's controls: by scrolling, and by the Tab key. */

import type { Page } from 'playwright';

export const SIZES = {
  phone: { width: 360, height: 640 },
  sideways: { width: 844, height: 390 },
  laptop: { width: 1366, height: 650 },
};

const CONTROLS = 'a[href], button, input, select, textarea, summary';

/** The visible controls, and whatever matches `also`, that no scrolling brings under a pointer. */
export function outOfReach(page: Page, within = 'body', also = '.notice'): Promise<string[]> {
  const all = page.locator(within).locator(`${CONTROLS}, ${also}`).filter({ visible: true });
  return all.evaluateAll((controls) => {
    if (controls.length === 0) return ['there are no controls'];
    const parentOf = (it: Element) => it.parentElement ?? (it.getRootNode() as ShadowRoot).host;
    // A script can scroll what a visitor cannot.
    const isForced = (it: Element | undefined): boolean => {
      if (!it) return false;
      const { overflowX, overflowY } = getComputedStyle(it);
      if (overflowX === 'hidden' && it.scrollLeft > 0) return true;
      return (overflowY === 'hidden' && it.scrollTop > 0) || isForced(parentOf(it));
    };
    const faults = controls.flatMap((control) => {
      control.scrollIntoView({ block: 'center', inline: 'nearest' });
      const { x, y, width, height } = control.getClientRects()[0];
      const root = control.getRootNode() as Document;
      const hit = root.elementFromPoint(x + width / 2, y + height / 2);
      const fits = x >= -1 && x + width <= innerWidth + 1;
      return fits && control.contains(hit) && !isForced(parentOf(control))
        ? []
        : control.outerHTML.slice(0, 100);
    });
    scrollTo(0, 0);
    if (document.documentElement.scrollWidth > innerWidth) faults.push('it scrolls sideways');
    const stage = document.querySelector('.stage')?.getBoundingClientRect();
    if (stage && stage.width > innerWidth - 40 && stage.bottom > innerHeight - 40) {
      faults.push('the stage leaves a finger nothing to scroll by');
    }
    return faults;
  });
}

/** The enabled controls that Tab does not come to. One radio button stands for its group. */
export async function missedByTab(page: Page): Promise<string[]> {
  const controls = page.locator(CONTROLS).filter({ visible: true });
  const focused = await page.evaluateHandle(() => {
    const seen = new Set<EventTarget>();
    addEventListener('focusin', (event) => seen.add(event.composedPath()[0]));
    return seen;
  });
  // Scrolling boxes and editors are stops too.
  const stops = (await controls.count()) + 5;
  for (let stop = 0; stop < stops; stop++) await page.keyboard.press('Tab');
  return controls.evaluateAll(
    (all, seen) =>
      all
        .filter((it) => !it.matches(':disabled, [type=radio]:not(:checked)') && !seen.has(it))
        .map((it) => it.outerHTML.slice(0, 100)),
    focused,
  );
}
