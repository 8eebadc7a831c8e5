import type { Locator, Page } from 'playwright';
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { browser } from '../../chromium.ts';
import { outOfReach, SIZES } from '../reach.ts';
import type { Game } from './page/main.ts';
import { serveGame } from './site.ts';

declare const game: Game;

const WINDOW = { width: 1000, height: 800 };

let site: Awaited<ReturnType<typeof serveGame>>;
let page: Page;
const errors: string[] = [];

beforeAll(async () => {
  site = await serveGame();
  page = await (await browser()).newPage({ viewport: WINDOW });
  page.setDefaultTimeout(60_000);
  // Breaches of the content security policy are among these.
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  page.on('pageerror', (error) => errors.push(error.message));
  await page.goto(site.url);
});

afterEach(async () => {
  await page.evaluate(() => game.stop());
  expect(await page.locator('precept-inspector').count()).toBe(0);
  expect(errors.splice(0)).toEqual([]);
});

afterAll(() => site.close());

const start = (name: Parameters<Game['start']>[0]) => page.evaluate((it) => game.start(it), name);
const soon = <Value>(read: () => Promise<Value>) => expect.poll(read, { timeout: 60_000 });
const inGame = <Value>(read: () => Value) => soon(() => page.evaluate(read));
const words = (text: string) => text.replace(/\s+/g, ' ').trim();
const texts = (all: Locator) => soon(async () => (await all.allInnerTexts()).map(words));
const text = (one: Locator) => soon(async () => words(await one.innerText()));

const region = (name: string) => page.getByRole('region', { name, exact: true });
const button = (name: string, within: Page | Locator = page) =>
  within.getByRole('button', { name, exact: true });
const control = (label: string) => page.getByLabel(label, { exact: true });
const openTab = (name: string) => page.getByRole('tab', { name }).click();
const marked = (column: string) => texts(region(column).locator('[data-mode]'));
const pickRow = (column: string, name: string) =>
  region(column).getByTitle(name, { exact: true }).click();
const card = (name: string) => page.getByRole('article', { name, exact: true });
const alert = () => page.getByRole('alert');

async function enter(label: string, value: string) {
  await control(label).fill(value);
  await page.keyboard.press('Enter');
}

describe('access', () => {
  test('a rule marks what it borrows, and data marks its borrowers', async () => {
    await start('small');
    await pickRow('Rules', 'move');
    await marked('Data').toEqual([
      'Frozen shared',
      'Position exclusive',
      'Velocity shared',
      'Mode shared',
    ]);
    await text(region('Details')).toContain('Mode read(Mode) in physics');
    const edge = (mode: string) =>
      page
        .locator(`[data-mode=${mode}]`)
        .first()
        .evaluate((row) => getComputedStyle(row).borderLeft);
    expect(await edge('exclusive')).toBe('3px solid rgb(255, 123, 132)');
    expect(await edge('shared')).toBe('3px dotted rgb(109, 184, 255)');

    await pickRow('Data', 'Position');
    await marked('Rules').toEqual(['move exclusive', 'tally shared']);
    await marked('Data').toEqual([]);
    await pickRow('Data', 'Score');
    await marked('Rules').toEqual(['tally exclusive']);
    await pickRow('Data', 'Sheet');
    await text(region('Details')).toBe('Sheet component, borrowed by no listed rule');
  });

  test('with 500 rules and 1,000 components, marks are scrolled to and names found', async () => {
    await start('crowded');
    await page.getByPlaceholder('Find a rule').fill('R499');
    await texts(region('Rules').locator('.row')).toEqual(['r499']);
    await pickRow('Rules', 'r499');
    await marked('Data').toEqual(['C0 shared', 'C998 exclusive', 'C999 shared']);
    await page.getByPlaceholder('Find a rule').fill('');
    await pickRow('Data', 'C600');
    await marked('Rules').toEqual(['r300 exclusive']);
    const box = await region('Rules').locator('[data-mode]').boundingBox();
    expect(box?.y).toBeGreaterThan(0);
    expect(box?.y).toBeLessThan(800);

    await page.getByText('Schedule', { exact: true }).click();
    await soon(() => page.locator('[aria-label="Stage 1"] article').count()).toBe(499);
    await page.getByText('Live', { exact: true }).click();
    await soon(() => page.locator('[role=switch]').count()).toBe(500);
  });
});

describe('schedule', () => {
  test('it shows stages, fusion, the cause of each wait and each obstacle', async () => {
    await start('small');
    await openTab('Schedule');
    await texts(region('Stage 0').locator('.name')).toEqual(['pull', 'drum']);
    await text(card('pull')).toBe('pull fused 1 vectorised not parallel');
    await text(card('move')).toMatch(/^move fused 1 .* waits on Velocity with pull$/);
    await text(card('tally')).toMatch(/^tally not vectorised .* waits on Position with move$/);
    await card('tally').getByRole('button').first().click();
    await text(region('Details')).toContain('Vectorised No: it writes a resource');
    await card('move').getByRole('button').first().click();
    await text(region('Details')).toContain('Parallel No: the world has one thread');
    await text(region('Details')).toContain('(one writes Velocity and the other uses it)');
    await button('Velocity', card('move')).click();
    await text(region('Details')).toContain('borrowed by 2 rules');
  });

  test('the timeline has a track for each thread, with the rules that it ran', async () => {
    await start('shooter');
    await openTab('Schedule');
    await page.mouse.move(0, 0);
    await page.evaluate(() => game.play());
    const spans = (name: string) => page.getByRole('group', { name }).locator('.span');
    const titles = (name: string) =>
      spans(name).evaluateAll((all) => all.map((s) => s.getAttribute('title')));
    const line = expect.stringMatching(/^[a-z +]+: (visiting|finding).*, [\d.]+ (µs|ms)$/);
    await soon(() => titles('Main')).toContainEqual(line);
    await soon(() => titles('Worker 1')).toContainEqual(line);
    // Which spans a tick has depends on timing, so one is read and clicked in a single step.
    const clickFirst = (all: HTMLElement[]) => (all.at(0)?.click(), all.at(0)?.title);
    let title: string | undefined;
    await soon(async () => (title = await spans('Main').evaluateAll(clickFirst))).toEqual(line);
    await text(region('Details').locator('h2')).toBe(title?.split(/[ :]/)[0]);
  });
});

test("a rule's plan is shown, with its listing if it is compiled", async () => {
  await start('small');
  await pickRow('Rules', 'move');
  await openTab('Plan');
  const plan = page.getByRole('tabpanel');
  await text(plan).toMatch(/ice: not\(Frozen\) Frames pages: .* Visits independent: /);
  await text(plan.locator('pre')).toContain('= field vel.x');
  await control('Rule').selectOption('tally');
  await text(plan).toContain('Visits accumulating');
  await text(plan.locator('pre')).toContain('store score.points');
  await control('Rule').selectOption('drum');
  await text(plan).toContain('It runs as JavaScript, so it has no listing.');
});

describe.each(['small', 'objects'] as const)('live, in the %s world', (name) => {
  const line = (rule: string) => page.getByRole('row').filter({ has: control(rule) });

  test('rules show their cost, and they and their sets are switched', async () => {
    await start(name);
    await page.evaluate(() => game.play());
    await openTab('Live');
    await text(line('move')).toMatch(/^move 3 [\d.]+ (µs|ms)$/);
    const enabled = () => inGame(() => game.world.explain().rules.map((rule) => rule.enabled));
    await control('tally').uncheck();
    await enabled().toEqual([true, true, false, true]);
    await text(line('tally')).toBe('tally – –');
    await control('physics').uncheck();
    await enabled().toEqual([false, false, false, true]);
    expect(await control('move').isChecked()).toBe(true);
    await control('physics').check();
    await page.evaluate(() => game.world.enable(game.data.move, false));
    await soon(() => control('move').isChecked()).toBe(false);

    await button('Slowest first').click();
    await soon(() => page.getByRole('switch').count()).toBe(4);
    await openTab('Schedule');
    await text(card('move')).toMatch(/^move off/);
    await soon(() => region('Timeline').getByRole('group').count()).toBe(1);
  });

  test('every type of field is edited', async () => {
    await start(name);
    await openTab('Entities');
    await button('4 Sheet').click();
    await enter('Sheet.ratio', ' -1.5e3 ');
    await enter('Sheet.level', '255');
    await control('Sheet.awake').check();
    await control('Sheet.mood').selectOption('run');
    await enter('Sheet.title', ' two\nlines ');
    await enter('Sheet.friend', '2');
    await button('4 more').click();
    await enter('Sheet.slots[19]', '-7');
    await control('Sheet.extra').fill('{ "a": [1, null] }');
    await control('Sheet.extra').blur();
    await inGame(() => game.world.get(4, game.data.Sheet)).toEqual({
      ratio: -1500,
      level: 255,
      awake: true,
      mood: 'run',
      title: ' two\nlines ',
      friend: 2,
      slots: [...Array<number>(19).fill(0), -7],
      extra: { a: [1, null] },
    });

    await button('Go to entity 2').click();
    await enter('Position.x', '0.1');
    await inGame(() => game.world.get(2, game.data.Position)?.x).toBe(Math.fround(0.1));
    expect(await control('Position.x').inputValue()).toBe('0.1');
    await control('Add a component').selectOption('Frozen');
    await button('Remove Velocity').click();
    await button('2 Frozen, Position').waitFor();
    await button('Destroy').click();
    await text(region('Details')).toBe('Entity 2 No living entity has this id.');
    await inGame(() => game.world.alive(2)).toBe(false);
  });
});

describe('editing', () => {
  test('a refusal is shown at its field, and keeps both the text and the value', async () => {
    await start('small');
    const before = await page.evaluate(() => game.world.hash());
    await openTab('Entities');
    await enter('Find by id', 'four');
    await text(alert()).toBe('"four" is not an entity id, which is a positive whole number.');
    await enter('Find by id', '4');
    for (const [label, typed, message] of [
      ['Sheet.level', '256', 'u8 holds whole numbers from 0 to 255.'],
      ['Sheet.friend', '99', 'Sheet.friend cannot name entity 99, which is dead'],
    ]) {
      await enter(label, typed);
      await text(page.locator('.field', { has: control(label) }).getByRole('alert')).toBe(message);
      expect(await control(label).inputValue()).toBe(typed);
      await page.keyboard.press('Escape');
      await soon(() => alert().count()).toBe(0);
    }
    expect(await control('Sheet.level').inputValue()).toBe('0');
    expect(await page.evaluate(() => game.world.hash())).toBe(before);
  });

  test('a resource is edited while rules write it, and a mere visit stores nothing', async () => {
    await start('small');
    await page.evaluate(() => game.play());
    await openTab('Resources');
    await texts(page.locator('h4')).toEqual(['Mode', 'Score', 'Time', 'drum/own']);
    expect(await control('Time.tick').isEditable()).toBe(false);
    const points = () => page.evaluate(() => game.world.get(game.data.Score)?.points ?? 0);
    await control('Score.points').focus();
    const held = Number(await control('Score.points').inputValue());
    await soon(points).toBeGreaterThan(held + 60);
    await button('Pause').click();
    expect(await points()).toBeGreaterThan(held + 60);
    await enter('Score.points', '-5');
    await soon(points).toBe(-5);
    await button('Remove Score').click();
    await button('Put it back').click();
    await soon(points).toBe(-5);
    await button('Remove Score').click();
    await button('Add Score').click();
    await inGame(() => game.world.get(game.data.Score)).toEqual({ points: 0 });
  });

  test('the box holds still after Enter, and says when the game has overwritten an edit', async () => {
    await start('small');
    await openTab('Resources');
    await enter('Score.points', '7');
    await inGame(() => game.world.get(game.data.Score)?.points).toBe(7);
    expect(await page.getByRole('status').count()).toBe(0);
    await page.evaluate(() => game.play());
    await text(page.getByRole('status')).toMatch(/^You stored 7\. A rule .* has changed it since/);
    expect(await control('Score.points').inputValue()).toBe('7');
  });

  test('a buffer is drawn in rows of any length, and a click goes to an element', async () => {
    await start('camp');
    await page.evaluate(() => {
      game.world.set(game.data.Camp, {
        tiles: new Uint8Array(2 ** 20).fill(5).fill(1, 0, 2 ** 19),
      });
    });
    await openTab('Resources');
    await button('Show the elements of Camp.tiles').click();
    const picture = control('Picture of Camp.tiles');
    await text(page.locator('figcaption')).toBe('1,024 × 1,024, sampled, dark is 1, light is 5');
    const reds = await picture.evaluate((canvas: HTMLCanvasElement) =>
      [127, 128].map((y) => canvas.getContext('2d')?.getImageData(9, y, 1, 1).data[0]),
    );
    expect(reds).toEqual([22, 255]);
    await control('Row length of Camp.tiles').fill('2048');
    await text(page.locator('figcaption')).toContain('2,048 × 512');
    await picture.click({
      position: { x: 5, y: Number((await picture.boundingBox())?.height) - 5 },
    });
    await soon(() =>
      page.locator('.elements [aria-label^="Camp.tiles["]').first().inputValue(),
    ).toBe('5');
  });

  test('any element of a buffer or a list is edited, and a listed entity is reached', async () => {
    await start('camp');
    await openTab('Resources');
    await text(region('Camp')).toContain('1,048,576 elements: 1, 1,');
    await button('Show the elements of Camp.tiles').click();
    await control('First index of Camp.tiles').fill('1048574');
    await texts(region('Camp').locator('.elements .name')).toEqual([
      'tiles[1048574]',
      'tiles[1048575]',
    ]);
    await enter('Camp.tiles[1048575]', '256');
    await text(alert()).toBe('u8 holds whole numbers from 0 to 255.');
    await enter('Camp.tiles[1048575]', '9');
    await inGame(() => game.world.getRange(game.data.Camp, 'tiles', 1048574)?.join()).toBe('1,9');

    await enter('Camp.guards', '3, 1');
    await button('Show the elements of Camp.guards').click();
    await enter('Camp.guards[1]', '2');
    await inGame(() => game.world.get(game.data.Camp)?.guards).toEqual([3, 2]);
    await button('Go to entity 3').click();
    await region('Position').waitFor();
  });

  test('a million entities are paged, filtered and found with no copy of their ids', async () => {
    await start('million');
    const bytes = () => page.evaluate(() => game.world.stats().bytes ?? NaN);
    const before = await bytes();
    await openTab('Entities');
    const rows = region('Entities').locator('.row');
    await text(page.locator('.pager')).toBe('1–50 of 1,000,000');
    await button('Next page').click();
    await text(rows.first()).toBe('51 Position');
    await control('Page').fill('20000');
    await text(rows.last()).toBe('1000000 Position');
    expect(await rows.count()).toBe(50);
    await control('Filter by component').selectOption('Frozen');
    await texts(rows).toEqual(['999999 Frozen, Position']);
    await button('Stop filtering by Frozen').click();
    await enter('Find by id', '654321');
    await enter('Position.y', '8');
    await inGame(() => game.world.get(654_321, game.data.Position)?.y).toBe(8);
    // Listing them would have left the world with a buffer of 8 MB.
    expect((await bytes()) - before).toBeLessThan(100_000);
  });
});

describe('pausing', () => {
  /** Waits until the game's loop has come round a few more times. */
  async function playOn() {
    const frames = await page.evaluate(() => game.frames);
    await inGame(() => game.frames).toBeGreaterThan(frames + 3);
  }

  test("it holds the game's own loop, which hears each event once", async () => {
    await start('small');
    await page.evaluate(() => game.play());
    await button('Pause').click();
    const tick = await page.evaluate(() => game.tick ?? NaN);
    await playOn();
    expect(await page.evaluate(() => [game.tick, game.inspector.paused])).toEqual([tick, true]);
    await button('Step one tick').click();
    await button('Step one tick').click();
    await inGame(() => game.tick).toBe(tick + 2);
    await playOn();
    await text(page.getByRole('group', { name: 'World' })).toContain(`tick ${String(tick + 2)} `);
    const beats = await page.evaluate(() => game.beats);
    expect(beats).toEqual([...new Set(beats)]);

    await button('Resume').click();
    await inGame(() => game.tick).toBeGreaterThan(tick + 2);
    await page.evaluate(() => (game.inspector.paused = true));
    await button('Resume').waitFor();
    await button('Close the inspector').click();
    const closedAt = await page.evaluate(() => game.inspector.closed.then(() => game.tick ?? NaN));
    await inGame(() => game.tick).toBeGreaterThan(closedAt);
  });

  test('with `cannotPause` it is disabled, and the reason shows', async () => {
    await start('small');
    await page.evaluate(() => {
      game.inspector.close();
      game.inspector = game.inspect(game.world, undefined, { cannotPause: 'A server runs it.' });
    });
    await page.getByText('Pause and Step are off. A server runs it.').waitFor();
    expect(await button('Pause').isDisabled()).toBe(true);
    expect(await button('Step one tick').isDisabled()).toBe(true);
    await expect(page.evaluate(() => (game.inspector.paused = true))).rejects.toThrow(
      'this world cannot be paused: A server runs it.',
    );
  });

  test('a world with no loop is stepped too, and a failure is shown', async () => {
    await start('small');
    await button('Step one tick').click();
    await inGame(() => game.tick).toBe(1);
    await page.evaluate(() => game.world.setRules([game.data.fail]));
    await button('Step one tick').click();
    await text(alert()).toMatch(/^rule "fail" .*out of tune/);
  });
});

describe('in a page', () => {
  test('it follows setRules, load and dispose', async () => {
    await start('small');
    await pickRow('Rules', 'tally');
    await page.evaluate(() => game.world.setRules([game.data.move]));
    await texts(region('Rules').locator('.row')).toEqual(['move']);
    await text(region('Details')).toBe('tally This rule is not listed.');

    await openTab('Entities');
    const save = await page.evaluate(() => JSON.stringify(game.world));
    await button('4 Sheet').click();
    await button('Destroy').click();
    await page.evaluate((json) => game.world.load(json), save);
    await region('Sheet').waitFor();

    // The click comes before the inspector's next look at the world.
    await button('4 Sheet').evaluate((row: HTMLElement) => {
      game.world.dispose();
      (row.previousElementSibling as HTMLElement).click();
    });
    await text(page.getByRole('status')).toBe(
      'The world has been disposed of. These were its rules.',
    );
    await texts(page.getByRole('tab')).toEqual(['Access', 'Schedule', 'Plan']);
    await texts(region('Rules').locator('.row')).toEqual(['move']);
  });

  test('names and strings are text in every tab', async () => {
    await start('marked');
    const markup = await page.evaluate(() => game.data.MARKUP);
    await page.evaluate(() => game.play());
    const shows = async (...letters: string[]) => {
      for (const letter of letters) {
        await soon(() => page.getByRole('tabpanel').textContent()).toContain(letter + markup);
      }
      expect(await page.locator('img, b').count()).toBe(0);
    };
    await region('Rules').getByRole('button').last().click();
    await shows('a', 'b', 'c', 'r', 's');
    await openTab('Schedule');
    await shows('a', 'b', 'c');
    await openTab('Live');
    await shows('a', 's');
    await openTab('Resources');
    await shows('r', 'f', 'o');
    await openTab('Entities');
    await region('Entities').locator('.row').click();
    await shows('c', 'f', 'o');
    expect(await page.locator('textarea').inputValue()).toBe(`v${markup}`);
  });

  test("it takes its own input, and leaves the game's keys alone", async () => {
    await start('small');
    await page.keyboard.down('w');
    await page.getByPlaceholder('Find a rule').click();
    await page.keyboard.up('w');
    await page.keyboard.type('mo');
    await button('Pause').click();
    await page.keyboard.press(' ');
    expect(await page.evaluate(() => [game.inspector.paused, ...game.heard])).toEqual([
      true,
      'keydown w',
      'keyup w',
      'keydown  ',
      'keyup  ',
    ]);
  });

  test('it is used by keyboard alone, and gives the focus back', async () => {
    await start('small');
    const focused = () => text(page.locator('precept-inspector :focus'));
    const keys = async (...all: string[]) => {
      for (const key of all) await page.keyboard.press(key);
    };
    await page.evaluate(() => {
      game.inspector.close();
      document.body.appendChild(document.createElement('button')).focus();
      game.inspector = game.inspect(game.world);
    });
    await page.getByRole('tab', { name: 'Access' }).focus();
    await keys('End', 'ArrowLeft');
    await text(page.getByRole('tab', { selected: true })).toBe('Entities');
    await keys('Tab', 'Tab', 'Tab', 'ArrowDown');
    await focused().toBe('2 Position, Velocity');
    await keys('Shift+Tab', 'Shift+Tab', '4', 'Enter');
    await focused().toBe('Entity 4');

    await keys('Tab', 'ArrowDown', 'ArrowDown');
    await texts(page.locator('h4')).toEqual(['Sheet']);
    await keys('Enter');
    await texts(page.locator('h4')).toEqual(['Position', 'Sheet']);
    await button('Remove Position').press('Enter');
    await focused().toMatch(/^Sheet/);
    await button('Close the entity').press('Enter');
    await soon(() => page.locator(':focus').last().getAttribute('placeholder')).toBe('Find by id');
    await button('Close the inspector').press('Enter');
    expect(await page.evaluate(() => document.activeElement?.tagName)).toBe('BUTTON');
    expect(await page.evaluate(() => game.heard.filter((it) => it.includes('Arrow')))).toEqual([]);
    await page.evaluate(() => document.activeElement?.remove());
  });

  test.each(['phone', 'sideways'] as const)(
    'every control is in reach at the size %s',
    async (size) => {
      onTestFinished(() => page.setViewportSize(WINDOW));
      await page.setViewportSize(SIZES[size]);
      await start('small');
      const expectReach = async () =>
        expect(await outOfReach(page, 'precept-inspector')).toEqual([]);
      await pickRow('Rules', 'tally');
      for (const tab of await page.getByRole('tab').all()) {
        await tab.click();
        await expectReach();
      }
      await openTab('Entities');
      await control('Filter by component').selectOption('Sheet');
      await button('4 Sheet').click();
      await expectReach();
      await button('Close the entity').click();
      expect((await region('Entities').locator('.scroll').boundingBox())?.height).toBeGreaterThan(
        100,
      );
    },
  );

  test("it docks, collapses or fills an element, untouched by the page's styles", async () => {
    await start('small');
    const panel = page.getByRole('complementary');
    const font = await panel.evaluate((element) => {
      const { fontSize, fontStyle, letterSpacing, textTransform } = getComputedStyle(element);
      return [fontSize, fontStyle, letterSpacing, textTransform];
    });
    expect(font).toEqual(['13px', 'normal', 'normal', 'none']);
    expect(await panel.boundingBox()).toEqual({ x: 520, y: 0, width: 480, height: 800 });
    await page.mouse.move(522, 400);
    await page.mouse.down();
    await page.mouse.move(400, 400);
    await page.mouse.up();
    expect((await panel.boundingBox())?.width).toBe(600);
    await button('Collapse').click();
    await soon(() => page.getByRole('tab').count()).toBe(0);

    // The first one's closing leaves the pause that they share.
    await page.evaluate(() => {
      const first = game.inspector;
      game.inspector = game.inspect(game.world, document.querySelector('#slot') as Element);
      first.paused = true;
      first.close();
    });
    expect(await panel.boundingBox()).toEqual(await page.locator('#slot').boundingBox());
    await button('Resume').waitFor();
  });
});

describe('a saved explanation', () => {
  async function choose(buffer: Buffer, name = 'server.json') {
    const chooser = page.waitForEvent('filechooser');
    await button('Open a saved explain() result').click();
    await (await chooser).setFiles({ name, mimeType: 'application/json', buffer });
  }

  test('is opened as an argument', async () => {
    await start('small');
    await page.evaluate(() => {
      game.inspector.close();
      game.inspector = game.inspect(JSON.parse(JSON.stringify(game.world.explain())));
    });
    await texts(page.getByRole('tab')).toEqual(['Access', 'Schedule', 'Plan']);
    await pickRow('Data', 'Velocity');
    await marked('Rules').toEqual(['pull exclusive', 'move shared']);
    await openTab('Schedule');
    await text(card('tally')).toContain('waits on Position with move');
  });

  test('is opened from a file, however that was saved', async () => {
    await start('small');
    const json = await page.evaluate(() => JSON.stringify(game.world.explain(), null, 2));
    await page.evaluate(() => {
      game.inspector.close();
      game.inspector = game.inspect();
    });
    const forms = {
      plain: (clean: string) => Buffer.from(clean),
      notepad: (clean: string) => Buffer.from(`\uFEFF${clean.replaceAll('\n', '\r\n')}\r\n`),
      powershell: (clean: string) => Buffer.from(`\uFEFF${clean}\r\n`, 'utf16le'),
      bigEndian: (clean: string) => Buffer.from(`\uFEFF${clean}`, 'utf16le').swap16(),
    };
    for (const [form, encode] of Object.entries(forms)) {
      await choose(encode(json.replaceAll('drum', `é鼓 ${form}`)));
      await texts(region('Rules').locator('.row')).toEqual([
        'pull',
        'move',
        'tally',
        `é鼓 ${form}`,
      ]);
    }
  });

  test('a wrong file is refused by name, and what was open stays', async () => {
    await start('small');
    const [save, json] = await page.evaluate(() =>
      [game.world, game.world.explain()].map((value) => JSON.stringify(value)),
    );
    await choose(Buffer.from(json));
    await button('Close file').waitFor();
    for (const [content, message] of [
      ['', /^wrong.json is empty\. Save one with JSON\.stringify\(world\.explain\(\)\)\.$/],
      [json.slice(0, 100), /^wrong.json is not JSON: /],
      [save, /^wrong.json is not an explain\(\) result: rules/],
    ] as const) {
      await choose(Buffer.from(content), 'wrong.json');
      await text(alert()).toMatch(message);
    }
    await soon(() => region('Rules').locator('.row').count()).toBe(4);
    await button('Close file').click();
    await soon(() => page.getByRole('tab').count()).toBe(6);
  });
});
