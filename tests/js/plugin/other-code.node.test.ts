/** What the plugin does to code that no rule reaches. */
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { transform } from 'precept-ecr/transform';
import { expect, test } from 'vitest';
import { descriptionOf, MAX_UNUSED } from '../../../js/compiler/source/description.ts';
import { prepareModule } from '../../../js/plugin/transform/module.ts';
import { prepareFile } from '../../../js/plugin/modules.ts';
import { root } from '../../../scripts/commands.js';
import { evaluate } from './modules.ts';

test.each([
  ['callbacks', 'export const a = [1].map((x) => x * 2).filter(function (x) { return x; });'],
  ['methods', 'export class A { step(k) { const f = (x) => x * k; return f(1) + f(2); } }'],
  ['components', 'export function A({ k }) { const f = () => k; return <b onClick={f} />; }'],
  ['hooks', "import { useMemo } from 'react'; export const useA = (k) => useMemo(() => k, [k]);"],
  ['async functions', 'const K = 1; export async function load() { return K; }'],
  ['directives', "const K = 1; export function f() { 'use gpu'; return K; }"],
  ['private helpers', 'const f = (x) => x; function g() {} export class A { b() { f(g()); } }'],
  ['fields that use `this`', 'export class A { step = () => this.n++; }'],
  [
    'routes, which a framework splits',
    'function key() { return 1; } export function loader() { return [key]; } export default () => <b />;',
  ],
  ['a syntax error', 'export const f = (x => ;'],
])('it leaves %s alone', (_, code) => {
  expect(transform(code, 'other.tsx')).toBeUndefined();
});

test('of installed packages, it reads the libraries of helpers, and those that are named', () => {
  const isRead = (path: string, packages?: string[]) => {
    const file = join(root, 'node_modules', path);
    return prepareFile(readFileSync(file, 'utf8'), file, root, packages) !== undefined;
  };
  const withClasses = '@codemirror/state/dist/index.js';
  const inFramework = 'pixi.js/lib/maths/misc/pow2.mjs';
  expect(['gl-matrix/esm/vec2.js', withClasses, inFramework].map((it) => isRead(it))).toEqual([
    true,
    false,
    false,
  ]);
  expect(isRead(inFramework, ['pixi.js'])).toBe(true);
});

test.each(['//#region', '//'])(
  "Vite's bundles for development follow the same rule: %s",
  (mark) => {
    const isRead = (name: string, packages?: string[]) => {
      const code = `${mark} node_modules/${name}/a.js\nexport const f = (x) => x;`;
      const file = join(root, 'node_modules/.vite/deps/chunk-A1.js');
      return prepareFile(code, file, root, packages) !== undefined;
    };
    expect([isRead('gl-matrix'), isRead('pixi.js'), isRead('pixi.js', ['pixi.js'])]).toEqual([
      true,
      false,
      true,
    ]);
  },
);

test('it copies no comment, and no code that a build may cut out', () => {
  const code = `export function f() { if (import.meta.env.DEV) return 'secret'; }
    export function g(x) { /* private */ return x; }`;
  const added = transform(code, 'other.ts')?.code.split('\n').slice(2).join();
  expect(added).toContain('return x');
  expect(added).not.toMatch(/secret|private/);
});

test.each([
  ['function job() { const o = { f: (x) => x }; return o.f(7); } export const text = `${job}`;'],
  ['export const text = (() => { const o = { f: (x) => x }; return o.f(7); }).toString();'],
  [
    'const page = { evaluate: String }; export const text = page.evaluate(() => ({ f: () => 7 }).f());',
  ],
  ['const of = (f) => `${f}`; export const text = of(() => ({ f: () => 7, g: typeof self }).f());'],
])('a function still runs from its text: %s', (code) => {
  expect(new Function(`return (${evaluate(code).text})()`)()).toBe(7);
});

test("a class keeps TypeScript's older decorators", () => {
  const code = `export const seen = []; const mark = (_, key, at) => void seen.push(key + at);
    export class A { @mark a = 1; b(@mark c) {} static f(x) { return x; } }`;
  const { A, seen } = evaluate(code);
  expect(seen).toEqual(['aundefined', 'b0']);
  expect(descriptionOf(A.f)?.site[0]).toBe('f');
});

test('functions keep their names, their lengths, their hoisting and their lines', () => {
  const code = `export const early = a(1);
    export function a(x) { return x; }
    export const b = (x, y) => x, o = { c(x) { return x; }, d: () => 1 };
    export default function (x) { return x; }`;
  const { early, a, b, o, default: e } = evaluate(code);
  const all = [a, b, o.c, o.d, e];
  expect(early).toBe(1);
  expect(all.map((it) => `${it.name}/${it.length}`).join()).toBe('a/1,b/2,c/1,d/0,default/1');
  expect(all.map((it) => descriptionOf(it)?.site[2])).toEqual([2, 3, 3, 3, 4]);
  expect(Object.keys(a)).toEqual([]);
  expect(transform(code, 'other.ts')?.code.split('\n')[3]).toContain('export default function');
});

test.each([
  'export const times = (k) => (x) => x * k;',
  `class A { f = (x) => x * ${MAX_UNUSED}; } export const times = () => new A().f;`,
  `const fs = []; for (let k = 0; k <= ${MAX_UNUSED}; k++) fs[k] = (x) => x * k; export const times = (k) => fs[k];`,
])('a place that keeps making closures stops describing them: %s', (code) => {
  const { times } = evaluate(code);
  const made = Array.from({ length: MAX_UNUSED + 1 }, (_, k) => times(k));
  expect(made.filter((it) => Object.getOwnPropertySymbols(it).length > 0)).toHaveLength(MAX_UNUSED);
  expect(made[MAX_UNUSED](2)).toBe(2 * MAX_UNUSED);
});

test('a large module works as before: acorn parses itself to the same tree', () => {
  const file = createRequire(import.meta.url)
    .resolve('acorn')
    .replace(/\.js$/, '.mjs');
  const code = readFileSync(file, 'utf8');
  expect(prepareModule(code, 'acorn.mjs', false)).toBeDefined();
  const treeBy = (module: ReturnType<typeof evaluate>) =>
    JSON.stringify(module.parse(code, { ecmaVersion: 'latest', sourceType: 'module' }));
  expect(treeBy(evaluate(code)) === treeBy(createRequire(import.meta.url)('acorn'))).toBe(true);
});
