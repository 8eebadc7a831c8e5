/** What the plugin does in every bundler. */
import { basename, dirname, resolve } from 'node:path';
import { createUnplugin, type UnpluginBuildContext } from 'unplugin';
import { bundlerOf, type RollupOptions } from './bundlers.ts';
import { modulesClearOfCycles } from './import-graph.ts';
import { prepareFile, withSlashes } from './modules.ts';
import type { PluginOptions } from './options.ts';
import { transformed } from './transform/module.ts';
import { isTypeScript } from './transform/syntax.ts';

/** The module with a core's WebAssembly as text: see cmake/core-files.js. */
const INLINE_BINARY = /[\\/]core-(plain|threaded)-binary\.js$/;
/** A module that is imported as text, or as a file. */
const AS_ASSET = /[?&](raw|url|inline)(&|$)/;

export const unplugin = /* @__PURE__ */ createUnplugin<PluginOptions | undefined>(
  ({ exclude = [], packages, inlineCore = false } = {}, meta) => {
    const bundler = bundlerOf(meta);
    let options: RollupOptions = {};
    let clearOfCycles: Promise<Set<string>> | undefined;

    /** Whether the module's function declarations may become variables: see transform/attachment.ts. */
    async function mayAlias(context: UnpluginBuildContext, file: string): Promise<boolean> {
      if (!bundler.shakesTrees(context)) return false;
      bundler.forbidCaching?.(context);
      clearOfCycles ??= modulesClearOfCycles(
        bundler.entries(options).map((it) => resolve(bundler.root(), it)),
        bundler.resolver(context, options),
      );
      return (await clearOfCycles).has(withSlashes(file));
    }

    return {
      name: 'precept-ecr',
      enforce: 'pre',
      ...bundler.hooks,
      buildStart(given: RollupOptions = {}) {
        options = given;
        clearOfCycles = undefined;
      },
      transform: {
        // Before other early plugins too, such as React's compiler.
        order: 'pre',
        filter: { id: { include: /\.([cm]?[jt]s|[jt]sx)(\?|$)/, exclude: [AS_ASSET, ...exclude] } },
        async handler(code, id) {
          const file = id.replace(/\?.*/, '');
          if (INLINE_BINARY.test(file)) {
            const name = basename(file).replace('-binary.js', '.wasm');
            const module = inlineCore
              ? undefined
              : await bundler.binaryModule(this, dirname(file), name);
            return (
              module && { code: module, map: { version: 3, sources: [], names: [], mappings: '' } }
            );
          }
          const prepared = prepareFile(code, file, bundler.root(), packages);
          if (!prepared) return undefined;
          const text = prepared.edit(prepared.declaresFunctions && (await mayAlias(this, file)));
          // ts-loader would check the types of what was added.
          if (meta.framework === 'webpack' && isTypeScript(file)) {
            text.prependLeft(/^#!.*\r?\n/.exec(code)?.[0].length ?? 0, '// @ts-nocheck\n');
          }
          return transformed(text, file);
        },
      },
    };
  },
);
