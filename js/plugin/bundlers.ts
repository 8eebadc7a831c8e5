/** What unplugin leaves to each bundler: resolving an import, and shipping a file. */
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { BuildOptions } from 'esbuild';
import type { PluginContext } from 'rollup';
import type { NativeBuildContext, UnpluginBuildContext, UnpluginContextMeta } from 'unplugin';
import type { UnpluginOptions } from 'unplugin';
import type { ResolvedConfig } from 'vite';
import type { Compiler } from 'webpack';
import type { Resolve } from './import-graph.ts';

interface Bundler {
  readonly hooks?: Partial<UnpluginOptions>;
  /** The folder that errors name files from. */
  root(): string;
  shakesTrees(context: UnpluginBuildContext): boolean;
  resolver(context: UnpluginBuildContext): Resolve;
  /** Code whose `binary` gives the URL of the file, if this build is one that can fetch it. */
  binaryModule(context: UnpluginBuildContext, folder: string, name: string): string | undefined;
}

const exporting = (url: string) => `export const binary = async () => ${url};`;
const urlBeside = (name: string) => `new URL(${JSON.stringify(`./${name}`)}, import.meta.url)`;

const nativeOf = <Framework>(context: UnpluginBuildContext) =>
  context.getNativeBuildContext?.() as NativeBuildContext & { framework: Framework };

const rollupResolver: Bundler['resolver'] = (context) => async (specifier, importer) => {
  const resolved = await (context as PluginContext).resolve(specifier, importer);
  return resolved?.external ? undefined : resolved?.id;
};

function vite(): Bundler {
  let config: ResolvedConfig;
  const isForPage = (context: UnpluginBuildContext) => {
    const { environment } = context as { environment?: { config: { consumer: string } } };
    return (
      config.command === 'build' && !config.build.lib && environment?.config.consumer !== 'server'
    );
  };
  return {
    hooks: { vite: { configResolved: (resolved) => void (config = resolved) } },
    root: () => config.root,
    shakesTrees: () => config.command === 'build',
    resolver: rollupResolver,
    binaryModule: (context, _folder, name) =>
      isForPage(context) ? exporting(urlBeside(name)) : undefined,
  };
}

const rollup = (): Bundler => ({
  root: () => process.cwd(),
  shakesTrees: () => true,
  resolver: rollupResolver,
  binaryModule(context, folder, name) {
    const source = readFileSync(join(folder, name));
    const file = (context as PluginContext).emitFile({ type: 'asset', name, source });
    return exporting(`new URL(import.meta.ROLLUP_FILE_URL_${file})`);
  },
});

const webpack = (compiler: Compiler): Bundler => ({
  root: () => compiler.context,
  shakesTrees: () => Boolean(compiler.options.optimization.usedExports),
  resolver(context) {
    const resolve = nativeOf<'webpack'>(context).loaderContext?.getResolve({
      dependencyType: 'esm',
    });
    return async (specifier, importer) =>
      (await resolve?.(dirname(importer), specifier)) || undefined;
  },
  binaryModule: (_context, _folder, name) =>
    compiler.platform.node ? undefined : exporting(urlBeside(name)),
});

function esbuild(): Bundler {
  let options: BuildOptions;
  return {
    hooks: {
      esbuild: {
        config: (given) => void (options = given),
        setup(build) {
          build.onLoad({ filter: /[\\/]core-(plain|threaded)\.wasm$/ }, ({ path }) => ({
            contents: readFileSync(path),
            loader: 'file',
          }));
        },
      },
    },
    root: () => options.absWorkingDir ?? process.cwd(),
    shakesTrees: () => options.bundle === true,
    resolver: (context) => async (specifier, importer) => {
      const where = { importer, resolveDir: dirname(importer), kind: 'import-statement' } as const;
      const { path, external } = await nativeOf<'esbuild'>(context).build.resolve(specifier, where);
      return external ? undefined : path;
    },
    binaryModule(_context, _folder, name) {
      // Only a module knows its own URL.
      const hasFiles = options.outdir !== undefined || options.outfile !== undefined;
      if (options.format !== 'esm' || options.platform === 'node' || !hasFiles) return undefined;
      return `import path from "./${name}"; ${exporting('new URL(path, import.meta.url)')}`;
    },
  };
}

export function bundlerOf(meta: UnpluginContextMeta): Bundler {
  if (meta.framework === 'webpack') return webpack(meta.webpack.compiler);
  if (meta.framework === 'esbuild') return esbuild();
  return meta.framework === 'vite' ? vite() : rollup();
}
