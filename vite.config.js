import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';

/** @param {string} path */
const local = (path) => fileURLToPath(new URL(path, import.meta.url));

/** The headers that make a page cross-origin isolated, which threads need. */
export const isolationHeaders = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

/**
 * Resolves the package to its sources, where package.json would resolve it to dist/.
 * @param {'node' | 'web'} host
 */
export const sourceAliases = (host) => ({
  'precept-ecr/object-store': local('js/object-store/index.ts'),
  'precept-ecr/net': local('js/net/index.ts'),
  'precept-ecr/colyseus/client': local('js/colyseus/client.ts'),
  'precept-ecr/colyseus': local('js/colyseus/index.ts'),
  'precept-ecr': local('js/index.ts'),
  '#host': local(`js/core/${host}-host.ts`),
});

export default defineConfig({
  root: local('web-demo'),
  cacheDir: local('build/vite'),
  resolve: { alias: sourceAliases('web') },
  worker: { format: 'es' },
  build: {
    outDir: local('build/web-demo'),
    emptyOutDir: true,
    rolldownOptions: {
      input: ['index.html', 'benchmark/index.html'].map((page) => local(`web-demo/${page}`)),
    },
  },
  server: { host: '127.0.0.1', headers: isolationHeaders },
});
