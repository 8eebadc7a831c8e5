import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';
import { precept } from './js/plugin/vite.ts';
import { sourceAliases } from './scripts/aliases.js';
import { pongServer } from './web-demo/pong/plugin.js';
import { siteFrame } from './web-demo/shell/frame.js';

/** @param {string} path */
const local = (path) => fileURLToPath(new URL(path, import.meta.url));

/** The headers that make a page cross-origin isolated, which threads need. */
export const isolationHeaders = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

const root = local('web-demo');
const pages = readdirSync(root, { recursive: true, encoding: 'utf8' })
  .filter((path) => basename(path) === 'index.html')
  .map((path) => join(root, path));

/**
 * The development server finds no `index.html` in the public folder by itself.
 * @returns {import('vite').Plugin}
 */
const manualIndex = () => ({
  name: 'manual-index',
  configureServer({ middlewares }) {
    middlewares.use((request, _response, next) => {
      request.url = request.url?.replace(/^\/manual\/(?=\?|$)/, '$&index.html');
      next();
    });
  },
});

export default defineConfig({
  root,
  // Relative, so that the build works under any path of a static host.
  base: './',
  appType: 'mpa',
  // Where the manual is generated.
  publicDir: local('build/public'),
  cacheDir: local('build/vite'),
  plugins: [precept(), siteFrame(), pongServer(), manualIndex()],
  resolve: { alias: sourceAliases('default') },
  build: {
    outDir: local('build/web-demo'),
    emptyOutDir: true,
    rolldownOptions: { input: pages },
  },
  server: { host: '127.0.0.1' },
});
