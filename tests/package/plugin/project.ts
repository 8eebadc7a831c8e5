/** The game in ./game as a user's project, and the builds of it that each bundler makes. */
import { cpSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { nodeResolve } from '@rollup/plugin-node-resolve';
import * as esbuild from 'esbuild';
import { precept as forEsbuild } from 'precept-ecr/esbuild';
import { precept as forRollup } from 'precept-ecr/rollup';
import { precept as forVite, type PluginOptions } from 'precept-ecr/vite';
import { precept as forWebpack } from 'precept-ecr/webpack';
import { rollup, type Plugin } from 'rollup';
import * as vite from 'vite';
import webpack from 'webpack';
import { pageWith } from '../builds/pages.ts';
import { project } from '../packed.ts';

/** Beside the installed package, and below the checkout's packages. */
export function copyGame(): string {
  const folder = mkdtempSync(join(project, 'game-'));
  cpSync(new URL('game', import.meta.url), folder, { recursive: true });
  writeFileSync(
    join(folder, 'index.html'),
    pageWith('<script type="module" src="./main.js"></script>'),
  );
  writeFileSync(
    join(folder, 'main.js'),
    `import { fail, play } from './play.ts';
    globalThis.fail = fail;
    play().catch(String).then((result) => {
      if (typeof document === 'undefined') console.log(JSON.stringify(result));
      else document.body.appendChild(document.createElement('output')).append(JSON.stringify(result));
    });`,
  );
  return folder;
}

/** What `play` gives. `folder` is the game's, as errors name it. */
export function played(folder = '') {
  const at = (place: string) => join(folder, place);
  return {
    x: expectedX(),
    agree: true,
    change: 'rule "move" was compiled with `wind`, which has changed since.',
    refusal: `RuleError: rule "refused" uses \`Date\`, which does not compile.
    const by: number = Date.now();
                       ^^^^
    at jitter (${at('vec2.ts')}:27:22)
    at shake (${at('rules.ts')}:32:29)
    at body (${at('rules.ts')}:36:30)
Of the globals, Math, Number, Array, the typed arrays and console compile. Put what you need of it in a constant or a resource, or give the rule run: 'js'.`,
  };
}

/** The last unit's way, worked out by hand. It leaves the reach in the end. */
function expectedX(): number {
  const [vx, vy] = [14, 3].map((it) => Math.fround(it * (1 / Math.sqrt(14 * 14 + 3 * 3)) * 3));
  let [x, y] = [0, 0];
  for (let tick = 0; tick < 10 && Math.hypot(x, y) < 50; tick++) {
    [x, y] = [(x + vx / 4) * 0.9 + 0.25, (y + vy / 4) * 2].map(Math.fround);
  }
  return x;
}

export const textOf = (folder: string, ending: string): string =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith(ending))
    .map((file) => readFileSync(join(folder, file), 'utf8'))
    .join('\n');

export const typeScript: Plugin = {
  name: 'typescript',
  transform: (code, id) =>
    id.endsWith('.ts') ? esbuild.transform(code, { loader: 'ts', sourcemap: true }) : null,
};

export interface Build {
  /** It has an index.html. */
  readonly out: string;
  /** The game's folder, as errors name it. */
  readonly named?: string;
}

function outputOf(game: string, type = 'type="module"'): string {
  const out = mkdtempSync(join(game, 'out-'));
  writeFileSync(join(out, 'index.html'), pageWith(`<script ${type} src="main.js"></script>`));
  return out;
}

export const BUNDLERS: Record<string, (game: string, options?: PluginOptions) => Promise<Build>> = {
  async Vite(root, options) {
    const outDir = outputOf(root);
    const build = { outDir, sourcemap: true };
    await vite.build({
      root,
      configFile: false,
      logLevel: 'error',
      plugins: [forVite(options)],
      build,
    });
    return { out: outDir };
  },

  async Rollup(game, options) {
    const dir = outputOf(game);
    const plugins = [forRollup(options), typeScript, nodeResolve({ browser: true })];
    const bundle = await rollup({ input: join(game, 'main.js'), plugins, logLevel: 'silent' });
    await bundle.write({ dir, sourcemap: true });
    return { out: dir, named: relative(process.cwd(), game) };
  },

  async webpack(context, options) {
    const path = outputOf(context, 'defer');
    const loader = join(context, 'typescript-loader.cjs');
    writeFileSync(
      loader,
      `module.exports = function (text, given) {
        const { code, map } = require('@swc/core').transformSync(text, {
          filename: this.resourcePath, sourceMaps: true, inputSourceMap: JSON.stringify(given),
          jsc: { target: 'es2022', parser: { syntax: 'typescript' } },
        });
        this.callback(null, code, JSON.parse(map));
      };`,
    );
    const compiler = webpack({
      mode: 'production',
      context,
      entry: './main.js',
      output: { path },
      devtool: 'source-map',
      module: { rules: [{ test: /\.ts$/, loader }] },
      plugins: [forWebpack(options)],
      performance: false,
    });
    const stats = await new Promise<webpack.Stats | undefined>((resolve, reject) =>
      compiler.run((error, result) => (error ? reject(error) : resolve(result))),
    );
    if (stats?.hasErrors() || stats?.hasWarnings())
      throw new Error(stats.toString('errors-warnings'));
    return { out: path };
  },

  async esbuild(game, options) {
    const outdir = outputOf(game);
    await esbuild.build({
      ...{ absWorkingDir: game, entryPoints: ['main.js'], outdir, plugins: [forEsbuild(options)] },
      ...{ bundle: true, splitting: true, minify: true, keepNames: true, sourcemap: true },
      format: 'esm',
      tsconfigRaw: {},
    });
    return { out: outdir };
  },
};
