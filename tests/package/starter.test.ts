import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { root } from '../../scripts/commands.js';
import { browser } from '../chromium.ts';
import { Consumer } from './consumer.ts';
import { full, project, tarball } from './packed.ts';

const user = new Consumer();
/** Within the checkout, whose tools serve. The full suite installs the game's own. */
const game = join(full ? user.folder : project, 'my game');

const read = (path: string) => readFileSync(join(game, path), 'utf8');
const npm = (...args: string[]) => user.run('npm', args, { cwd: game, env: { NO_COLOR: '1' } });
const PATIENCE = { timeout: 90_000 };

afterAll(() => user.remove());

describe('a game from `npx precept-ecr init`', () => {
  beforeAll(async () => {
    copyFileSync(tarball, join(user.folder, 'precept-ecr.tgz'));
    // The full suite starts from the file alone, and this one where it is installed already.
    const { stdout } = await (full
      ? user.run('npx', ['--yes', '--prefer-offline', './precept-ecr.tgz', 'init', game])
      : user.run('npx', ['--offline', 'precept-ecr', 'init', game], { cwd: project }));
    expect(stdout).toContain(`cd "${game}"`);
    await npm('install', '--prefer-offline', '--no-audit', ...(full ? [] : ['--omit=dev']));
  });

  async function play(...command: string[]): Promise<Page> {
    const vite = join(full ? game : root, 'node_modules/vite/bin/vite.js');
    const address = await user.start([vite, ...command, game, '--host=127.0.0.1', '--port=0']);
    const page = await (await browser()).newPage({ viewport: { width: 900, height: 500 } });
    const errors: string[] = [];
    page.on('pageerror', (error) => errors.push(error.message));
    page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
    onTestFinished(async () => {
      await page.close();
      expect(errors.filter((text) => !text.includes('Math.random'))).toEqual([]);
    });
    page.setDefaultTimeout(PATIENCE.timeout);
    await page.goto(address);
    await expect.poll(() => page.innerText('#score'), PATIENCE).toMatch(/missed [1-9]/);
    return page;
  }

  test('has a .gitignore, its own copy of the package, and the tools that are tested here', () => {
    expect(read('.gitignore')).toContain('node_modules');
    const { dependencies, devDependencies } = JSON.parse(read('package.json'));
    expect(dependencies).toEqual({
      'precept-ecr': `file:vendor/precept-ecr-${manifest.version}.tgz`,
    });
    expect(manifest.devDependencies).toMatchObject(devDependencies);
  });

  test('passes its type check and its tests', async () => {
    expect((await npm('test')).stdout).toMatch(/Tests +2 passed/);
  });

  test('plays in development, opens the inspector, keeps its state as a rule is edited, and recovers from a refusal', async () => {
    const page = await play();
    await page.getByRole('button', { name: 'Inspect' }).click();
    await page.getByText('collect').first().waitFor();

    const missed = async () => Number(/missed (\d+)/.exec(await page.innerText('#score'))?.[1]);
    const source = read('src/game.ts');
    onTestFinished(() => writeFileSync(join(game, 'src/game.ts'), source));
    writeFileSync(join(game, 'src/game.ts'), source.replace('missed + 1', 'missed + 1000'));
    await expect.poll(missed, PATIENCE).toBeGreaterThan(1000);
    expect((await missed()) % 1000).toBeGreaterThan(0);

    const refusal = expect.poll(() => page.innerText('#error'), PATIENCE);
    writeFileSync(join(game, 'src/game.ts'), source.replace('random.next()', 'Math.random()'));
    await refusal.toMatch(/^RuleError: rule "drop" calls `Math.random`.*src\/game\.ts:\d+/s);

    // Also where the game has never started.
    await page.reload();
    await expect.poll(() => page.innerText('#error'), PATIENCE).toContain('Math.random');
    writeFileSync(join(game, 'src/game.ts'), source);
    await page.getByText(/^Caught/).waitFor();
    expect(await page.innerText('#error')).toBe('');
  });

  test('plays as built, without the inspector', async () => {
    await npm('run', 'build');
    const page = await play('preview');
    expect(await page.isHidden('#inspect')).toBe(true);
  });
});

describe('`precept-ecr`', () => {
  const command = join(project, 'node_modules/.bin/precept-ecr');
  const run = (...args: string[]) => user.run(process.execPath, [command, ...args]);

  test('refuses a folder that is not empty, and a file, and changes neither', async () => {
    mkdirSync(join(user.folder, 'taken'));
    user.write('taken/.notes', 'mine');
    await expect(run('init', 'taken')).rejects.toThrow('taken is not empty: it has .notes');
    await expect(run('init', 'taken/.notes')).rejects.toThrow('taken/.notes is a file');
    expect(readdirSync(join(user.folder, 'taken'))).toEqual(['.notes']);
    expect(readFileSync(join(user.folder, 'taken/.notes'), 'utf8')).toBe('mine');
  });

  test('fills the current folder if that is empty', async () => {
    const cwd = join(user.folder, 'empty');
    mkdirSync(cwd);
    await user.run(process.execPath, [command, 'init', '.'], { cwd });
    expect(existsSync(join(cwd, 'src/game.ts'))).toBe(true);
  });

  test('leaves nothing behind if it fails', async () => {
    await expect(user.node(command, 'init', 'unmade')).rejects.toThrow('npm');
    expect(existsSync(join(user.folder, 'unmade'))).toBe(false);
  });

  test.for(['init', 'new a', 'init a b', 'init --force'])('answers %j with its usage', (line) =>
    expect(run(...line.split(' '))).rejects.toThrow('Usage: precept-ecr init <folder>'),
  );
});
