/** What the plugin does in every bundler. */
import { basename, dirname } from 'node:path';
import { createUnplugin, type UnpluginBuildContext } from 'unplugin';
import { bundlerOf } from './bundlers.ts';
import { ImportGraph } from './import-graph.ts';
import { isSource, prepareFile } from './modules.ts';
import type { PluginOptions } from './options.ts';
import { transformed } from './transform/module.ts';
import { isTypeScript } from './transform/syntax.ts';

/** The module with a core's WebAssembly as text: see cmake/core-files.js. */
const INLINE_BINARY = /[\\/]core-(plain|threaded)-binary\.js$/;

export const unplugin = /* @__PURE__ */ createUnplugin<PluginOptions | undefined>(
  ({ exclude = [], packages, inlineCore = false } = {}, meta) => {
    const bundler = bundlerOf(meta);
    let graph = new ImportGraph();

    /** Whether the module's exports may be variables: see transform/attachment.ts. */
    async function mayAlias(context: UnpluginBuildContext, file: string): Promise<boolean> {
      if (!bundler.shakesTrees(context)) return false;
      const proof = await graph.proveAcyclic(file, bundler.resolver(context));
      for (const it of proof ?? []) context.addWatchFile(it);
      return proof !== undefined;
    }

    return {
      name: 'precept-ecr',
      enforce: 'pre',
      ...bundler.hooks,
      buildStart() {
        graph = new ImportGraph();
      },
      transform: {
        // Before other early plugins too, such as React's compiler.
        order: 'pre',
        filter: { id: { include: /\.([cm]?[jt]s|[jt]sx)(\?|$)/, exclude: [...exclude] } },
        async handler(code, id) {
          const file = id.replace(/\?.*/, '');
          if (INLINE_BINARY.test(file)) {
            const name = basename(file).replace('-binary.js', '.wasm');
            const module = inlineCore ? undefined : bundler.binaryModule(this, dirname(file), name);
            return (
              module && { code: module, map: { version: 3, sources: [], names: [], mappings: '' } }
            );
          }
          const prepared = isSource(file)
            ? prepareFile(code, file, bundler.root(), packages)
            : undefined;
          if (!prepared) return undefined;
          const text = prepared.edit(prepared.declaresFunctions && (await mayAlias(this, file)));
          // ts-loader would check the types of what was added.
          if (meta.framework === 'webpack' && isTypeScript(file)) text.prepend('// @ts-nocheck\n');
          return transformed(text, file);
        },
      },
    };
  },
);
