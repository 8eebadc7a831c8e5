import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { originalPositionFor, TraceMap } from '@jridgewell/trace-mapping';
import { beforeAll, describe, expect, test } from 'vitest';
import { serve, STRICT, useChromium } from '../builds/pages.ts';
import { BUNDLERS, copyGame, played, textOf, type Build } from './project.ts';

const { visit } = useChromium();
const isWasm = (path: string) => path.endsWith('.wasm');

describe.each(Object.keys(BUNDLERS))('%s', (name) => {
  let build: Build;

  beforeAll(async () => {
    build = await BUNDLERS[name](copyGame());
  });

  test('builds a game of several modules, whose core is one file', async () => {
    const { result, paths, errors } = await visit(await serve(build.out, {}));
    expect({ result, errors }).toEqual({ result: played(build.named), errors: [] });
    expect(paths.filter(isWasm)).toHaveLength(1);
    expect(textOf(build.out, '.js')).not.toMatch(/[\w+/]{10000}/);
  });

  test('drops the helpers that nothing uses, and names no folder of this machine', () => {
    const code = textOf(build.out, '.js');
    expect(code.includes('thrown in vec2')).toBe(true);
    expect(code.match(/unused (arrow|declaration)/g)).toBeNull();
    expect(code.includes(process.cwd())).toBe(false);
  });

  test('maps its code to the source as written', () => {
    const files = readdirSync(build.out, { recursive: true, encoding: 'utf8' });
    const places = files
      .filter((file) => file.endsWith('.js'))
      .flatMap((file) =>
        readFileSync(join(build.out, file), 'utf8')
          .split('\n')
          .flatMap((text, at) => {
            const column = text.search(/Error\(.thrown in vec2.\)/);
            if (column < 0) return [];
            const map = new TraceMap(readFileSync(join(build.out, `${file}.map`), 'utf8'));
            const { source, line } = originalPositionFor(map, { line: at + 1, column });
            // The description has the same words, and maps to nothing.
            return source ? `${basename(source)}:${line}` : [];
          }),
      );
    expect(places).toEqual(['vec2.ts:32']);
  });
});

describe('the file of the core', () => {
  let out: string;

  beforeAll(async () => {
    ({ out } = await BUNDLERS.esbuild(copyGame()));
  });

  test('loads from a host that gives it another type', async () => {
    const url = await serve(out, {}, ({ url = '' }, response, next) => {
      if (!isWasm(url)) return next();
      response.setHeader('Content-Type', 'application/octet-stream');
      response.end(readFileSync(join(out, url)));
    });
    expect((await visit(url)).result).toEqual(played());
  });

  test('is named in the error if it is missing', async () => {
    const url = await serve(out, {}, ({ url = '' }, response, next) =>
      isWasm(url) ? response.writeHead(404).end() : next(),
    );
    expect((await visit(url)).result).toMatch(
      /PreceptError.*core-plain.*\.wasm gave the status 404/,
    );
  });

  test('is not needed with `inlineCore`', async () => {
    const inline = await BUNDLERS.esbuild(copyGame(), { inlineCore: true });
    const policy = `${STRICT['Content-Security-Policy']} 'unsafe-eval'; connect-src 'none'`;
    const { result } = await visit(await serve(inline.out, { 'Content-Security-Policy': policy }));
    expect(result).toEqual(played());
  });
});

test('a module in `exclude` is left as it is', async () => {
  const { out } = await BUNDLERS.esbuild(copyGame(), { exclude: [/vec2\.ts$/] });
  expect(textOf(out, '.js').match(/"(vec2|rules)\.ts"/g)?.[0]).toBe('"rules.ts"');
  expect(textOf(out, '.js').includes('"vec2.ts"')).toBe(false);
});

test('a program on the object store downloads neither the core nor the compiler', async () => {
  const game = copyGame();
  writeFileSync(
    join(game, 'main.js'),
    `import { createWorld } from 'precept-ecr';
    import { objectStore } from 'precept-ecr/object-store';
    import { chase } from './rules.ts';
    const world = await createWorld({ rules: [chase], store: objectStore() });
    world.tick(1);
    document.body.appendChild(document.createElement('output')).append(world.spawn());`,
  );
  const { out } = await BUNDLERS.Vite(game);
  const { result, paths } = await visit(await serve(out, {}));
  expect(result).toBe(1);
  const loaded = paths.map((path) => readFileSync(join(out, path), 'latin1')).join();
  const marks = ['ecmaVersion', 'is too large to compile', '_precept_visit_entity'];
  expect(marks.filter((it) => textOf(out, '.js').includes(it))).toEqual(marks);
  expect(marks.filter((it) => loaded.includes(it))).toEqual([]);
  expect(paths.filter(isWasm)).toEqual([]);
});
