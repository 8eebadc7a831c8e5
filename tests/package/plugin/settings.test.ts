/** The plugin beside the settings that users give their bundlers. */
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { nodeResolve } from '@rollup/plugin-node-resolve';
import * as esbuild from 'esbuild';
import { precept as forEsbuild } from 'precept-ecr/esbuild';
import { precept as forRollup } from 'precept-ecr/rollup';
import { precept as forVite } from 'precept-ecr/vite';
import { precept as forWebpack } from 'precept-ecr/webpack';
import { rollup, type Plugin, type RollupCache } from 'rollup';
import * as vite from 'vite';
import { expect, test } from 'vitest';
import webpack from 'webpack';
import { project } from '../packed.ts';
import { copyGame, played, typeScript } from './project.ts';

function write(files: Record<string, string>, folder = mkdtempSync(join(project, 'files-'))) {
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

const printedBy = (file: string, flags: string[] = [], env = {}) =>
  execFileSync(process.execPath, [...flags, file], {
    ...{ cwd: project, env: { ...process.env, ...env } },
    encoding: 'utf8',
  }).trim();

/** It resolves as @rollup/plugin-commonjs does. */
const commonjs: Plugin = {
  name: 'commonjs',
  async resolveId(specifier, importer, options) {
    if (options.custom?.['node-resolve']?.isRequire) return null;
    const resolved = await this.resolve(specifier, importer, options);
    if (resolved) await this.load(resolved);
    return resolved;
  },
};

/** Each gives a function that builds the folder, with what it has cached from the last time. */
const REBUILDERS: Record<string, (folder: string) => () => Promise<unknown>> = {
  Rollup(folder) {
    const plugins = [forRollup(), commonjs];
    let cache: RollupCache | undefined;
    return async () => {
      const input = join(folder, 'main.js');
      const bundle = await rollup({ input, plugins, cache, logLevel: 'silent' });
      cache = bundle.cache;
      await bundle.write({ file: join(folder, 'out.cjs') });
    };
  },
  webpack(context) {
    const compiler = webpack({
      ...{ mode: 'production', context, entry: './main.js', plugins: [forWebpack()], cache: true },
      output: { path: context, filename: 'out.cjs' },
      optimization: { minimize: false },
    } as webpack.Configuration);
    return () => new Promise((resolve) => compiler.run(resolve));
  },
};

test.each(Object.keys(REBUILDERS))('%s sees an import cycle that an edit makes', async (name) => {
  const folder = write({
    'main.js': "import { k } from './index.js'; console.log(k);",
    'index.js': "export * from './k.js'; export * from './twice.js';",
    'k.js': "import { twice } from './twice.js'; export const k = twice(2);",
    'twice.js': 'export function twice(x) { return 2 * x; }',
  });
  const build = REBUILDERS[name](folder);
  await build();
  write({ 'k.js': "import { twice } from './index.js'; export const k = twice(3);" }, folder);
  await build();
  expect(printedBy(join(folder, 'out.cjs'))).toBe('6');
});

test("Rollup's bundle for Node has the core within it", async () => {
  const game = copyGame();
  const plugins = [forRollup(), typeScript, nodeResolve({ exportConditions: ['node'] })];
  const bundle = await rollup({ input: join(game, 'main.js'), plugins, logLevel: 'silent' });
  await bundle.write({ dir: join(game, 'out') });
  const printed = printedBy(join(game, 'out/main.js'));
  expect(JSON.parse(printed)).toEqual(played(relative(process.cwd(), game)));
});

test("a package that is named is read in Vite's build for a server, and by Node's loader", async () => {
  const root = write({
    'main.js': `import { createWorld, f64, resource, rule, write } from 'precept-ecr';
    import { twice } from 'shapes';
    const Cell = resource('Cell', { n: f64(3) });
    const step = rule('step', { query: { cell: write(Cell) }, body: ({ cell }) => ({ cell: { n: twice(cell.n) } }) });
    const world = await createWorld({ rules: [step] });
    world.tick(1);
    console.log(String(world.get(Cell).n));`,
  });
  const installed = join(root, 'node_modules/shapes');
  mkdirSync(installed, { recursive: true });
  const manifest = '{ "name": "shapes", "type": "module", "exports": "./index.js" }';
  const code = 'const K = 2; export class Box {} export const twice = (x) => K * x;';
  write({ 'package.json': manifest, 'index.js': code }, installed);

  const plugins = [forVite({ packages: ['shapes'] })];
  await vite.build({
    root,
    configFile: false,
    logLevel: 'error',
    plugins,
    build: { ssr: 'main.js' },
  });
  expect(printedBy(join(root, 'dist/main.js'))).toBe('6');
  const flags = ['--import', 'precept-ecr/register'];
  expect(printedBy(join(root, 'main.js'), flags, { PRECEPT_PACKAGES: 'shapes' })).toBe('6');
});

test("esbuild keeps the user's loader for an extension", async () => {
  const folder = write({
    'main.js': 'const h = (tag) => tag; export const f = (x) => x; console.log(<b />);',
  });
  await esbuild.build({
    ...{ absWorkingDir: folder, entryPoints: ['main.js'], outfile: 'out.js', tsconfigRaw: {} },
    ...{ plugins: [forEsbuild()], jsxFactory: 'h' },
    loader: { '.js': 'jsx' },
  });
  expect(printedBy(join(folder, 'out.js'))).toBe('b');
});

test('webpack gives a script as it is to `?raw`, and keeps a shebang first', async () => {
  const text = 'export const f = (x) => x;';
  const context = write({
    'main.ts': `#!/usr/bin/env node\nimport text from './f.js?raw'; ${text} console.log(text);`,
    'f.js': text,
  });
  const compiler = webpack({
    ...{ context, entry: './main.ts', plugins: [forWebpack()] },
    mode: 'none',
    output: { path: context, filename: 'out.cjs' },
    module: { rules: [{ resourceQuery: /raw/, type: 'asset/source' }] },
  });
  await new Promise((resolve) => compiler.run(resolve));
  expect(printedBy(join(context, 'out.cjs'))).toBe(text);
});
