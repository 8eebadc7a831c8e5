import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { precept } from 'precept-ecr/vite';
import { createServer } from 'vite';
import { describe, expect, onTestFinished, test } from 'vitest';
import { serverTools } from '../../../scripts/toolchain.js';
import { browser } from '../../chromium.ts';
import { copyGame, played } from './project.ts';

describe.each([
  ['this Node', async () => process.execPath],
  ['a recent Node', async () => (await serverTools()).node],
])('precept-ecr/register, in %s', (_, findNode) => {
  const run = async (cwd: string, ...args: string[]) =>
    promisify(execFile)(await findNode(), ['--import', 'precept-ecr/register', ...args], { cwd });

  test('runs the game, and maps a stack to its source', async () => {
    const game = copyGame();
    writeFileSync(
      join(game, 'start.js'),
      "import './main.js'; try { fail(); } catch (error) { console.error(error.stack); }",
    );
    const { stdout, stderr } = await run(game, '--enable-source-maps', 'start.js');
    expect(JSON.parse(stdout)).toEqual(played());
    expect(stderr).toMatch(/^Error: thrown in vec2\n.*vec2\.ts:32:9\)/);
  });

  test('shows a syntax error', async () => {
    const game = copyGame();
    writeFileSync(join(game, 'broken.ts'), 'const a: number = ;');
    await expect(run(game, 'broken.ts')).rejects.toThrow(/SyntaxError[^]*broken\.ts:1:19/);
  });
});

test("Vite's hot reloading carries an edit of a helper into a running world", async () => {
  const root = copyGame();
  writeFileSync(
    join(root, 'main.js'),
    `import { createWorld } from 'precept-ecr';
    import { chase, Goal, mover, Unit, Velocity } from './rules.ts';
    const world = await createWorld({ rules: [chase, mover(1, (x) => x)] });
    const unit = world.spawn(Velocity, Unit({ stance: 1 }), Goal({ x: 2 }));
    let ticks = 0;
    const show = () => {
      world.tick(1);
      document.title = 'tick ' + ++ticks + ', speed ' + world.get(unit, Velocity).x;
    };
    show();
    import.meta.hot.accept('./rules.ts', (next) => (world.setRules([next.chase]), show()));`,
  );
  const server = await createServer({
    ...({ root, configFile: false, logLevel: 'error', plugins: [precept()] } as const),
    cacheDir: join(root, 'node_modules/.vite'),
    server: { host: '127.0.0.1', port: 0 },
  });
  const page = await (await browser()).newPage();
  onTestFinished(async () => void (await Promise.all([page.close(), server.close()])));
  await page.goto(String((await server.listen()).resolvedUrls?.local[0]));
  const title = () => expect.poll(() => page.title(), { timeout: 90_000 });
  await title().toBe('tick 1, speed 3');

  const file = join(root, 'vec2.ts');
  writeFileSync(file, readFileSync(file, 'utf8').replace('a.x * b.x', '4 * a.x * b.x'));
  await title().toBe('tick 2, speed 1.5');
});
