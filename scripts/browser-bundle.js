// Bundles dist into dist/browser, for pages and workers that import the package with no bundler.
import { readFileSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { build } from 'esbuild';
import manifest from '../package.json' with { type: 'json' };
import { root } from './commands.js';

/** The entry points that are not for browsers. */
const NODE_ONLY = [
  './colyseus',
  './vite',
  './rollup',
  './webpack',
  './esbuild',
  './register',
  './transform',
];

/**
 * Leaves the cores where they are, so that the package has each once.
 * @type {import('esbuild').Plugin}
 */
const coresApart = {
  name: 'cores-apart',
  setup(bundler) {
    bundler.onResolve({ filter: /\/generated\/core-/ }, ({ path }) => ({
      path: `../generated/${posix.basename(path)}`,
      external: true,
    }));
  },
};

export async function bundleForBrowsers() {
  const outdir = join(root, 'dist/browser');
  const entryPoints = Object.entries(manifest.exports).flatMap(([subpath, target]) =>
    typeof target === 'string' || NODE_ONLY.includes(subpath)
      ? []
      : // In one folder, from which the cores' paths hold.
        {
          in: target.default,
          out: subpath === '.' ? 'index' : posix.normalize(subpath).replace('/', '-'),
        },
  );
  await build({
    absWorkingDir: root,
    entryPoints,
    outdir,
    bundle: true,
    splitting: true,
    minify: true,
    format: 'esm',
    target: 'es2022',
    // The repository's tsconfig.json would resolve #host to the sources.
    tsconfigRaw: {},
    external: Object.keys(manifest.peerDependencies),
    plugins: [coresApart],
  });
  const notices = ['acorn', 'preact'].map((name) => {
    const licence = readFileSync(join(root, 'node_modules', name, 'LICENSE'), 'utf8');
    return `These files include ${name}.\n\n${licence}`;
  });
  writeFileSync(join(outdir, 'NOTICE'), notices.join('\n'));
}
