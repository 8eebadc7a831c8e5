import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Consumer, simulated } from '../consumer.ts';
import { tarball } from '../packed.ts';
import { buildWithEsbuild, buildWithVite, LOOPBACK, VITE_8 } from './bundles.ts';
import { serveAsCdn, serveWithImportMap } from './bundles.ts';
import { ISOLATED, serve, STRICT, useChromium } from './pages.ts';

/** The most that a page may load for one thread: in Brotli, and gzipped. */
const MOST_BYTES = { withPlugin: 452_000, inOneScript: 578_000 };

const app = new Consumer();
const { visit, expectGame } = useChromium();

beforeAll(() => app.install(tarball));

afterAll(() => app.remove());

const bytesOf = (compress: (bytes: Buffer) => Buffer, folder: string, paths: string[]) =>
  paths.reduce((sum, path) => sum + compress(readFileSync(join(folder, path))).length, 0);

describe("Vite 8's build, under a strict content security policy", () => {
  const headers = { ...ISOLATED, ...STRICT };
  let dist: string;

  beforeAll(async () => {
    dist = await buildWithVite(app);
  });

  test('one thread loads only its own files, which have not grown', async () => {
    const { result, paths, errors } = await visit(`${await serve(dist, headers)}?threads=1`);
    expect({ result, errors }).toEqual({ result: simulated(1), errors: [] });
    expect(paths.filter((path) => /thread|worker|simulation/.test(path))).toEqual([]);
    expect(bytesOf(brotliCompressSync, dist, paths)).toBeLessThan(MOST_BYTES.withPlugin);
  });

  test('two threads load neither the plain core nor a second copy of their script', async () => {
    const { result, paths, errors } = await visit(`${await serve(dist, headers)}?threads=2`);
    expect({ result, errors }).toEqual({ result: simulated(2), errors: [] });
    expect(paths.filter((path) => /plain|worker-text/.test(path))).toEqual([]);
  });

  test("the game runs inside a user's worker", async () => {
    await expectGame(await serve(dist, headers), 'worker');
  });

  test('a page that is not isolated gets one thread and the reason', async () => {
    const { result, paths } = await visit(`${await serve(dist, STRICT)}?threads=2`);
    const reason = expect.stringContaining('not cross-origin isolated');
    expect(result).toEqual({ ...simulated(1), reason });
    expect(paths.filter((path) => path.includes('threaded'))).toEqual([]);
  });
});

test("Vite 8's development server", async () => {
  await expectGame(await app.start([VITE_8, ...LOOPBACK]));
});

describe('esbuild', () => {
  test('modules that are split', async () => {
    const folder = buildWithEsbuild(app, { format: 'esm', splitting: true });
    await expectGame(await serve(folder, ISOLATED));
  });

  const classic = { format: 'iife' } as const;

  test('one classic script', async () => {
    await expectGame(await serve(buildWithEsbuild(app, classic), ISOLATED));
  });

  test('one classic script without the threaded core has not grown, and needs no server', async () => {
    const folder = buildWithEsbuild(app, { ...classic, external: ['*/core-threaded.js'] });
    const { result } = await visit(`${pathToFileURL(join(folder, 'index.html'))}?threads=1`);
    expect(result).toEqual(simulated(1));
    expect(bytesOf(gzipSync, folder, ['main-web.js'])).toBeLessThan(MOST_BYTES.inOneScript);
  });
});

describe('no bundler', () => {
  test('an import map of one line finds the package on a second origin', async () => {
    const cdn = await serveAsCdn(app);
    await expectGame(await serveWithImportMap(app, { 'precept-ecr': `${cdn}index.js` }));
  });

  test("the other entry points share the main one's definitions", async () => {
    const cdn = await serveAsCdn(app);
    const others = ['object-store', 'net', 'cpp', 'devtools'];
    const imports = Object.fromEntries([
      ['precept-ecr', `${cdn}index.js`],
      ...others.map((name) => [`precept-ecr/${name}`, `${cdn}${name}.js`]),
    ]);
    app.write(
      'entries.js',
      `${others.map((name) => `import 'precept-ecr/${name}';`).join('')}
      import { createWorld, i32, resource } from 'precept-ecr';
      import { objectStore } from 'precept-ecr/object-store';
      const world = await createWorld({ store: objectStore() });
      const output = document.body.appendChild(document.createElement('output'));
      const Score = resource('Score', { points: i32 });
      world.set(Score, { points: 3 });
      output.append(JSON.stringify(world.get(Score)));`,
    );
    const visited = await visit(await serveWithImportMap(app, imports, { script: 'entries.js' }));
    expect(visited).toMatchObject({ result: { points: 3 }, errors: [] });
  });
});
