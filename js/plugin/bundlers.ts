/** What unplugin leaves to each bundler: resolving an import, and shipping a file. */
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { BuildOptions } from 'esbuild';
import type { PluginContext } from 'rollup';
import type { NativeBuildContext, UnpluginBuildContext, UnpluginContextMeta } from 'unplugin';
import type { UnpluginOptions } from 'unplugin';
import type { ResolvedConfig } from 'vite';
import type { Compiler } from 'webpack';
import { DESCRIPTION_KEY } from '../compiler/source/description.ts';
import type { Resolve } from './import-graph.ts';

/** What Rollup and Vite give `buildStart`. */
export interface RollupOptions {
  readonly input?: string[] | Record<string, string>;
  readonly plugins?: readonly { readonly name: string }[];
}

interface Bundler {
  readonly hooks?: Partial<UnpluginOptions>;
  /** The folder that errors name files from. */
  root(): string;
  shakesTrees(context: UnpluginBuildContext): boolean;
  entries(options: RollupOptions): string[];
  /** Has the module transformed again in the next build, as the result depends on every other. */
  forbidCaching?(context: UnpluginBuildContext): void;
  resolver(context: UnpluginBuildContext, options: RollupOptions): Resolve;
  /** Code whose `binary` gives the URL of the file, if this build is one that can fetch it. */
  binaryModule(
    context: UnpluginBuildContext,
    folder: string,
    name: string,
  ): Promise<string | undefined> | string | undefined;
}

const exporting = (url: string) => `export const binary = async () => ${url};`;
const urlBeside = (name: string) => `new URL(${JSON.stringify(`./${name}`)}, import.meta.url)`;

const nativeOf = <Framework>(context: UnpluginBuildContext) =>
  context.getNativeBuildContext?.() as NativeBuildContext & { framework: Framework };

const rollupResolver: Bundler['resolver'] =
  (context, { plugins = [] }) =>
  async (specifier, importer) => {
    // To resolve an import, though not a `require`, the CommonJS plugin waits until the module is
    // transformed, and that may be waiting for this. Vite 7 has that plugin too.
    const custom = {
      'node-resolve': { isRequire: plugins.some(({ name }) => name === 'commonjs') },
    };
    const resolved = await (context as PluginContext).resolve(specifier, importer, { custom });
    return resolved?.external ? undefined : resolved?.id;
  };

const rollupEntries: Bundler['entries'] = ({ input = [] }) => Object.values(input);

/** Rollup's way to forbid caching. */
const shouldTransformCachedModule = ({ code }: { code: string }) =>
  code.includes(DESCRIPTION_KEY) || null;

function vite(): Bundler {
  let config: ResolvedConfig;
  const isForPage = (context: UnpluginBuildContext) => {
    const { environment } = context as { environment?: { config: { consumer: string } } };
    return (
      config.command === 'build' && !config.build.lib && environment?.config.consumer !== 'server'
    );
  };
  const hooks = {
    configResolved: (resolved: ResolvedConfig) => void (config = resolved),
    shouldTransformCachedModule,
  };
  return {
    hooks: { vite: hooks },
    root: () => config.root,
    shakesTrees: () => config.command === 'build',
    entries: rollupEntries,
    resolver: rollupResolver,
    binaryModule: (context, _folder, name) =>
      isForPage(context) ? exporting(urlBeside(name)) : undefined,
  };
}

const rollup = (): Bundler => ({
  hooks: { rollup: { shouldTransformCachedModule } },
  root: () => process.cwd(),
  shakesTrees: () => true,
  entries: rollupEntries,
  resolver: rollupResolver,
  async binaryModule(context, folder, name) {
    // Rollup has no target, but a build for Node resolves with that condition.
    const host = await (context as PluginContext).resolve('#host', join(folder, name));
    if (host?.id.endsWith('node-host.js')) return undefined;
    const source = readFileSync(join(folder, name));
    const file = (context as PluginContext).emitFile({ type: 'asset', name, source });
    return exporting(`new URL(import.meta.ROLLUP_FILE_URL_${file})`);
  },
});

const webpack = (compiler: Compiler): Bundler => ({
  root: () => compiler.context,
  shakesTrees: () => Boolean(compiler.options.optimization.usedExports),
  entries() {
    const { entry } = compiler.options;
    return typeof entry === 'function' ? [] : Object.values(entry).flatMap((it) => it.import ?? []);
  },
  forbidCaching: (context) => nativeOf<'webpack'>(context).loaderContext?.cacheable(false),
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
        // The one that the user's options give the extension.
        loader: 'default',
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
    entries: () =>
      Object.values<string | { in: string }>(options.entryPoints ?? []).map((it) =>
        typeof it === 'string' ? it : it.in,
      ),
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
