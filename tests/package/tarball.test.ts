import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { transformSync } from 'esbuild';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { root } from '../../scripts/commands.js';
import { Consumer, readmeExample } from './consumer.ts';
import { tarball } from './packed.ts';

const app = new Consumer();
const installed = join(app.folder, 'node_modules/precept-ecr');

let warnings: string;

beforeAll(async () => {
  warnings = (await app.npmInstall(tarball)).stderr;
});

afterAll(() => app.remove());

describe('the tarball', () => {
  test('holds only the build, the starter and the C++ sources, with no install script and no path of this machine', () => {
    expect(readdirSync(installed).sort()).toEqual([
      'CMakeLists.txt',
      'LICENSE',
      'README.md',
      'cmake',
      'core',
      'dist',
      'package.json',
      'starter',
      'wasm',
    ]);
    const lock = JSON.parse(readFileSync(join(app.folder, 'package-lock.json'), 'utf8'));
    expect(lock.packages['node_modules/precept-ecr']).not.toHaveProperty('hasInstallScript');

    const files = readdirSync(installed, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name));
    expect(files.filter((file) => readFileSync(file).includes(join(root, 'core/')))).toEqual([]);
  });

  test('installs with no warning of a script', () => {
    expect(warnings).not.toMatch(/script/i);
  });

  test('installs as an unpacked folder too', async () => {
    const other = new Consumer();
    onTestFinished(() => other.remove());
    await other.run('tar', ['-xzf', tarball]);
    // A link would also install the folder's devDependencies.
    const { stderr } = await other.npmInstall('./package', { npm_config_install_links: 'true' });
    expect(stderr).not.toMatch(/script/i);
    expect((await other.runReadmeExample()).stderr).toBe('');
  });

  test.each([
    ['nodenext', 'nodenext'],
    ['esnext', 'bundler'],
  ])('has declarations that type-check with module %s', async (module, moduleResolution) => {
    app.write('readme.ts', readmeExample());
    app.write(
      'mistake.ts',
      `import { component, f32 } from 'precept-ecr';
       // @ts-expect-error
       component('Position', { x: f32 })({ y: 1 });`,
    );
    // Vite is not installed here.
    app.write('plugin.ts', "export { precept } from 'precept-ecr/vite';");
    const compilerOptions = { strict: true, target: 'es2022', module, moduleResolution, types: [] };
    app.write('tsconfig.json', JSON.stringify({ compilerOptions, include: ['*.ts'] }));
    const tsc = join(root, 'node_modules/typescript/bin/tsc');
    const { stdout } = await app.node(tsc, '--noEmit', '--skipDefaultLibCheck');
    expect(stdout).toBe('');
  });
});

describe('in Node', () => {
  test("the README's example runs", async () => {
    expect((await app.runReadmeExample()).stderr).toBe('');
  });

  test('importing needs no WebAssembly', async () => {
    const type = await app.evaluate(`
      delete globalThis.WebAssembly;
      console.log(JSON.stringify(typeof (await import('precept-ecr')).createWorld));`);
    expect(type).toBe('function');
  });

  test('the object store runs a rule with no WebAssembly', async () => {
    const count = await app.evaluate(`
      delete globalThis.WebAssembly;
      const { createWorld, i32, resource, rule, write } = await import('precept-ecr');
      const { objectStore } = await import('precept-ecr/object-store');
      const Count = resource('Count', { n: i32 });
      const add = rule('add', { query: { c: write(Count) }, body: ({ c }) => ({ c: { n: c.n + 2 } }) });
      const world = await createWorld({ rules: [add], store: objectStore() });
      world.tick(1);
      console.log(JSON.stringify(world.get(Count)));`);
    expect(count).toEqual({ n: 2 });
  });

  test("esbuild's `using` disposes of worlds and checkpoints where there is no Symbol.dispose", async () => {
    const source = `const { createWorld } = await import('precept-ecr');
      const codeOf = (call) => { try { call(); } catch (error) { return error.code; } };
      const world = await createWorld();
      const checkpoint = world.checkpoint();
      { using held = checkpoint; }
      const restoring = codeOf(() => world.restore(checkpoint));
      { using held = world; }
      console.log(JSON.stringify([typeof Symbol.dispose, restoring, codeOf(() => world.tick(1))]));`;
    // The real property cannot be deleted.
    const outcome = await app.evaluate(`
      const { dispose, ...others } = Object.getOwnPropertyDescriptors(Symbol);
      globalThis.Symbol = Object.defineProperties(Symbol.bind(), others);
      ${transformSync(source, { target: 'es2022' }).code}`);
    expect(outcome).toEqual(['undefined', 'invalid-argument', 'disposed']);
  });

  test('a save goes on in a fresh process as if it had never been made', async () => {
    const play = (start: string) =>
      app.evaluate(`
        import { readFileSync, writeFileSync } from 'node:fs';
        import * as p from 'precept-ecr';
        const Cell = p.component('Cell', { age: p.f32, name: p.string('cell') });
        const live = p.rule('live', {
          query: { self: p.write(p.Entity), cell: p.write(Cell), random: p.read(p.Random), kids: p.spawns(p.archetype('Kid', { cell: Cell })) },
          body: ({ cell, random }) => (cell.age > 2 ? { self: null, kids: [{}, {}] } : { cell: { age: cell.age + random.next() } }),
        });
        const world = await p.createWorld({ rules: [live] });
        const run = () => { for (let tick = 0; tick < 20; tick++) world.tick(1); };
        ${start};
        run();
        console.log(JSON.stringify({ hash: world.hash(), ids: [...world.query(Cell)] }));`);
    const unsaved = await play('world.spawn(Cell); run()');
    expect(unsaved.ids.length).toBeGreaterThan(8);
    await play(`world.spawn(Cell); run(); writeFileSync('game.save', world.save())`);
    expect(await play(`world.load(readFileSync('game.save'))`)).toEqual(unsaved);
  });
});
