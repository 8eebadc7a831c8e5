/** What a tool does to the code after the plugin changes no result. */
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import * as swc from '@swc/core';
import * as esbuild from 'esbuild';
import { precept } from 'precept-ecr/esbuild';
import * as sucrase from 'sucrase';
import { describe, expect, test } from 'vitest';
import { importCode } from '../minifiers/tools.ts';
import { copyGame, played } from './project.ts';

const require = createRequire(import.meta.url);
const babel = (code: string, options: object): string =>
  require('@babel/core').transformSync(code, { filename: 'game.js', compact: false, ...options })
    .code;

const TRANSPILERS: Record<string, (code: string) => string> = {
  "Angular's setting of esbuild": (code) =>
    esbuild.transformSync(code, { supported: { 'object-rest-spread': false }, minify: true }).code,
  'SWC for ES5': (code) =>
    swc.transformSync(code, { jsc: { target: 'es5', parser: { syntax: 'ecmascript' } } }).code,
  Sucrase: (code) => sucrase.transform(code, { transforms: [] }).code,
  'Babel for Safari 14': (code) =>
    babel(code, {
      presets: [['@babel/preset-env', { targets: 'safari 14', bugfixes: false, modules: false }]],
    }),
  'React Compiler': (code) =>
    babel(code, { plugins: [['babel-plugin-react-compiler', { compilationMode: 'infer' }]] }),
};

async function bundled(game: string, entry: string, plugins: esbuild.Plugin[]) {
  const { outputFiles } = await esbuild.build({
    ...{ absWorkingDir: game, entryPoints: [entry], plugins, external: ['precept-ecr', 'react'] },
    ...{ bundle: true, write: false, format: 'esm', tsconfigRaw: {} },
  });
  return outputFiles?.[0].text ?? '';
}

test.each(Object.keys(TRANSPILERS).slice(0, -1))(
  'the game gives the same after %s',
  async (name) => {
    const code = TRANSPILERS[name](await bundled(copyGame(), 'play.ts', [precept()]));
    const { play } = await importCode(code);
    expect(await play()).toEqual(played());
  },
);

describe.each(Object.keys(TRANSPILERS))('a rule in a hook, after %s', (name) => {
  async function outcome(plugins: esbuild.Plugin[]) {
    const game = copyGame();
    writeFileSync(
      join(game, 'hook.js'),
      `import { createWorld, f64, resource, rule, write } from 'precept-ecr';
      const Cell = resource('Cell', { n: f64(3) });
      const useNothing = () => {};
      export function useStep() {
        useNothing();
        return rule('step', {
          query: { cell: write(Cell) },
          body: ({ cell }) => {
            const [n] = [cell.n].map((it) => it * 2);
            return { cell: { ...cell, n: cell?.n ? (n ?? 0) : 1 } };
          },
        });
      }
      export async function play() {
        const world = await createWorld({ rules: [useStep()] });
        world.tick(1);
        return world.get(Cell).n;
      }`,
    );
    const code = TRANSPILERS[name](await bundled(game, 'hook.js', plugins)).replace(
      /import \{ c as _c \} from "react\/compiler-runtime";/,
      "const _c = (size) => Array(size).fill(Symbol.for('react.memo_cache_sentinel'));",
    );
    return (await importCode(code)).play().catch(String);
  }

  test('compiles with the plugin', async () => {
    expect(await outcome([precept()])).toBe(6);
  });

  test('is refused without it, and the remedy is the plugin', async () => {
    expect(await outcome([])).toMatch(/^RuleError[^]*with the plugin/);
  });
});
