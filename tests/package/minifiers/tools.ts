/** Production builds. Each bundles a module with all that it imports, but for the package. */
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import * as swc from '@swc/core';
import * as esbuild from 'esbuild';
import { precept as forEsbuild } from 'precept-ecr/esbuild';
import { precept as forVite } from 'precept-ecr/vite';
import * as terser from 'terser';
import * as vite from 'vite';
import { project } from '../packed.ts';

const { createInstrumenter } = createRequire(import.meta.url)('istanbul-lib-instrument') as {
  createInstrumenter(options: object): { instrumentSync(code: string, file: string): string };
};

/** From the path of a module to the code of its build. */
export type Tool = (entry: string) => Promise<string>;

export const byEsbuild =
  (options: esbuild.BuildOptions): Tool =>
  async (entry) => {
    const { outputFiles } = await esbuild.build({
      ...options,
      entryPoints: [entry],
      bundle: true,
      format: 'esm',
      external: ['precept-ecr'],
      logLevel: 'error',
      write: false,
    });
    return outputFiles[0].text;
  };

const byVite =
  (minify: 'oxc' | false, keepNames = false, plugins: vite.PluginOption[] = []): Tool =>
  async (input) => {
    const rolldownOptions = {
      input,
      external: /^precept-ecr/,
      preserveEntrySignatures: 'strict',
      output: { keepNames },
    } as const;
    const build = { minify, rolldownOptions, write: false };
    const built = await vite.build({ configFile: false, logLevel: 'error', build, plugins });
    return (built as vite.Rolldown.RolldownOutput).output[0].code;
  };

const after = (first: Tool, change: (code: string) => Promise<{ code?: string }>): Tool => {
  return async (entry) => (await change(await first(entry))).code ?? '';
};

const options = { module: true, ecma: 2020, compress: { passes: 3 }, mangle: true } as const;
const byTerser = (first: Tool) => after(first, (code) => terser.minify(code, options));
const bySwc = (first: Tool) => after(first, (code) => swc.minify(code, options));

const bundled = byVite(false);
const named = byEsbuild({ keepNames: true });
const byIstanbul = (first: Tool) =>
  after(first, async (code) => {
    const istanbul = createInstrumenter({ coverageVariable: '__ruleCoverage__', esModules: true });
    return { code: istanbul.instrumentSync(code, 'rules.js') };
  });

const instrumented = byIstanbul(bundled);
const described = byEsbuild({ plugins: [forEsbuild()], keepNames: true, target: 'es2017' });

export const TOOLS: Record<string, Tool> = {
  esbuild: byEsbuild({ minify: true }),
  'esbuild with keepNames': byEsbuild({ minify: true, keepNames: true }),
  'esbuild for ES2018': byEsbuild({ minify: true, target: 'es2018' }),
  'keepNames alone': named,
  terser: byTerser(bundled),
  'terser after keepNames': byTerser(named),
  SWC: bySwc(bundled),
  'SWC after keepNames': bySwc(named),
  Oxc: byVite('oxc'),
  'Oxc with keepNames': byVite('oxc', true),
  Istanbul: instrumented,
  'terser after Istanbul': byTerser(instrumented),
  'the plugin, then Oxc': byVite('oxc', true, [forVite()]),
  'the plugin, then keepNames, ES2017, Istanbul and terser': byTerser(byIstanbul(described)),
  'the plugin, then keepNames, ES2017 and SWC': bySwc(described),
};

/** Whether the tool renames esbuild's `keepNames` helper, so that most inner functions are refused. */
export const hidesNamingHelper = (tool: string): boolean =>
  /^esbuild with keepNames|after keepNames$/.test(tool);

/** What such a refusal says. */
export const NAMING_REFUSAL = 'the helper of a minified build with `keepNames`';

/** Bundlers refuse such code, even where it never runs. */
export const assignsToConstant = (code: string): boolean =>
  esbuild.transformSync(code).warnings.some(({ id }) => id === 'assign-to-constant');

/** Gives the path of a new module in a folder of the project. */
export function saved(code: string, folder = 'sources'): string {
  const parent = join(project, folder);
  mkdirSync(parent, { recursive: true });
  const file = join(mkdtempSync(join(parent, 'module-')), 'index.mjs');
  writeFileSync(file, code);
  return file;
}

/** Vitest leaves what is in node_modules to Node, unchanged. */
export const importCode = (code: string) => import(saved(code, 'node_modules/.minified'));

/** The exports of the tool's build of a module. */
export const importBuilt = async <Exports>(tool: Tool, entry: string): Promise<Exports> =>
  importCode(await tool(entry));
