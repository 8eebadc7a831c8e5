import { createWorld } from 'precept-ecr';
import { describe, expect, test } from 'vitest';
import { evaluate, moduleWith, resultOf } from './modules.ts';

// `n` is 3.
const CASES: Record<string, [code: string, expression: string, result: number]> = {
  'a constant': ['const K = 2 * 4;', 'n * K', 24],
  'a variable': ['let k = 1; k++;', 'n * k', 6],
  'an enum': ['enum E { A, B = 5 }', "E.B + E['A'] + E[5].length", 6],
  'a const enum': ['const enum E { A = 7 }', 'E.A', 7],
  'a table': ['const T = [1, 2, 4, 8].map((it) => it * 2);', 'T[n] + T.length', 20],
  'a chain of helpers': [
    'const K = 2; export function a(x: number) { return b(x) + 1; } function b(x: number) { return c(x) * K; } const c = (x: number) => x + K;',
    'a(n)',
    11,
  ],
  'helpers that call each other': [
    'function even(k) { return k === 0 || odd(k - 1); } function odd(k) { return k !== 0 && even(k - 1); }',
    'even(4) ? n : 0',
    3,
  ],
  'a default export': ['const K = 2; export default function f(x) { return x * K; }', 'f(n)', 6],
  'an overloaded helper': [
    'const K = 2; function f(x: number): number; function f(x: string): number; function f(x: any) { return x * K; }',
    'f(n)',
    6,
  ],
  "an object's methods": [
    "const K = 2; const V = { twice<T extends number>(x: T) { return V.once(x) * K; }, 'once': (x) => x + K };",
    'V.twice(n)',
    10,
  ],
  'a method that a spread replaces': [
    'const K = 2; const other = { f: (x) => x + K }; const V = { f(x) { return x * K; }, ...other };',
    'V.f(n)',
    5,
  ],
  'static methods': [
    'const K = 2; export class V { static a(x) { return V.b(x) + K; } static b(x) { return x * K; } }',
    'V.a(n)',
    8,
  ],
  'static methods of classes that cannot be expressions': [
    `const K = 2; abstract class A { static f(x) { return x * K; } }
    export default class B { static f(x) { return A.f(x) + K; } static g(x) { return B.f(x) * K; } }`,
    'B.g(n)',
    16,
  ],
  'methods with computed keys': [
    'enum E { A } const K = 2; const T = { [E.A](x) { return x * K; }, 1(x) { return x + K; } };',
    'T[0](n) + T[1](n)',
    11,
  ],
  'closures that are pushed': [
    'const fs = []; for (const k of [2, 5]) fs.push((x) => x * k);',
    'fs[1](n)',
    15,
  ],
  'helpers that are named like hooks': [
    'const COST = 2; const useMana = (x) => x - COST; const useSpell = (x) => useMana(x) * COST;',
    'useSpell(n)',
    2,
  ],
  'a type for `this`': [
    'const K = 2; function f(this: void, x: number) { return x * g(); } function g(this: void) { return { this: K }.this; }',
    'f(n)',
    6,
  ],
  'the last of two declarations': [
    'function make(k) { function f(x) { return x + k; } function f(x) { return x * k; } return f; }\nconst g = make(2);',
    'g(n)',
    6,
  ],
  'a cast before a comment and a Windows line': [
    'const f = (x) => { let y = x as number // why\r\n// so\r\n[y] = [7]\r\nreturn y };',
    'f(n)',
    7,
  ],
  'a cast before a rule of slashes': [
    `const K = 2; const f = (x) => { const y = x as number ${'/'.repeat(90)}\n/* a */ return /* b */ (y * K) };`,
    'f(n)',
    6,
  ],
  'a namespace': [
    'namespace V { export const K = 2; export function f(x) { return x * K; } }',
    'V.f(n)',
    6,
  ],
  'closures from one place': [
    'const times = (k: number) => (x: number) => x * k; const [two, five] = [times(2), times(5)];',
    'two(n) + five(n) + times(10)(n)',
    51,
  ],
  "a factory's own helpers": [
    'function make(k) { return { f }; function f(x) { return g(x) + k; } function g(x) { return x * k; } } const { f } = make(2);',
    'f(n)',
    8,
  ],
  "each pass's variable": [
    'const fs = []; for (let i = 0; i < 3; i++) fs[i] = (x) => x + i;',
    'fs[0](n) * fs[2](n)',
    15,
  ],
  'a global that is shadowed': ['const Math = { abs: (x) => x + 1 };', 'Math.abs(-n)', -2],
  'the names of other globals': ['const Symbol = 2, Reflect = 5;', 'n * Symbol + Reflect', 11],
  'members of Math': ['const { max, PI } = Math;', 'max(n, PI) | 0', 3],
  'a name that is shadowed within': [
    'const x = 100, y = 1; function f(a = y) { const y = 5; { let x = 2; a += x; } return a + x + y; }',
    'f()',
    108,
  ],
  'a helper with a short name and an object': [
    'const K = 1; const a = (v, w) => v.x + w + K;',
    'a({ x: n }, 2)',
    6,
  ],
  'types of every kind': [
    `const K = 2; type V = { x?: number }; function f<T>(v: V, o?: T, ...r: number[])
      : number { type U = 1; interface I { a: 1 } let d!: number; d = <number>(v.x! as unknown) satisfies number;
      const g = <A,>(a: A /* why */): // which
        A => a; return g<number>(d) * K; }`,
    'f({ x: n })',
    6,
  ],
  'comments and text like them': [
    'const K = 2; const f = (x) => /* a */ x /* b\n c */ * K + // d\n `// \n/* */ </script> import.meta.env`.length;',
    'f(n)',
    41,
  ],
  'no semicolons': [
    'const K = 2\nconst f = (x) => { return x * K }\n[1].forEach(() => {})',
    'f(n)',
    6,
  ],
  'a function in the head of a loop': [
    'let g; for (const f = (x) => x + 1; !g; ) g = f;',
    'g(n)',
    4,
  ],
  'a cast that groups a sum': ['const f = (x) => (x + 1 as number) * 2;', 'f(n)', 8],
  'a cast before a new line': [
    'const f = (x) => { let y = x as number\n[y] = [7]\nreturn y };',
    'f(n)',
    7,
  ],
  'an enum within': ['const f = (x) => { const enum E { A = 2 } return x * E.A; };', 'f(n)', 6],
  'a branch that a constant cuts off': [
    "const DEBUG = false; const f = (x) => { if (DEBUG) throw new Error('no'); return x; };",
    'f(n)',
    3,
  ],
  "the plugin's own names": [
    'const __precept = 2, __precept1 = 4;',
    'n * __precept * __precept1',
    24,
  ],
};

describe.each([
  ['in development', { mayAlias: false }],
  ['minified', { minify: true }],
])('%s, a rule uses', (_, options) => {
  test.each(Object.entries(CASES))('%s', async (_name, [code, expression, result]) => {
    const module = evaluate(moduleWith(code, expression), options);
    expect([await resultOf(module), await resultOf(module, 'js')]).toEqual([result, result]);
  });
});

test("a rule uses its factory's parameters, in its conditions too", async () => {
  const { make, Cell, Mark } = evaluate(`
    import { all, component, f64, read, resource, rule, ruleSet, write } from 'precept-ecr';
    export const Cell = resource('Cell', { n: f64 }), Mark = component('Mark', { at: f64 });
    export function make(name: string, least: number, ease: (x: number) => number) {
      const scaled = (x: number) => ease(x) * least;
      const step = rule(name, {
        query: { cell: write(Cell), marks: all({ mark: read(Mark) }, { when: ({ mark }) => mark.at >= least }) },
        when: ({ cell }) => cell.n < 100 * least,
        body({ cell, marks }) { return { cell: { n: cell.n + scaled(marks.length) } }; },
      });
      return ruleSet(name + 's', [step], { when: { query: {}, test: () => least < 5 } });
    }`);
  const { square } = evaluate('const P = 2; export const square = (x: number) => x ** P;');
  const rules = [make('a', 1, square), make('b', 3, square), make('c', 5, square)];
  using world = await createWorld({ rules });
  for (const at of [1, 2, 3, 5]) world.spawn(Mark({ at }));
  world.tick(1);
  expect(world.get(Cell)).toEqual({ n: 16 + 4 * 3 });
});

test.each([
  ['let speed = 1; export const change = () => speed++;', 'speed', 'speed'],
  ['const T = { a: [1] }; export const change = () => T.a[0]++;', 'T.a[0]', 'T.a[0]'],
  ['let f = (x) => x; export const change = () => (f = (x) => -x);', 'f(n)', 'f'],
  ['let k = 1; const f = () => k; export const change = () => k++;', 'f()', 'k'],
])('a captured value is never stale: %s', async (code, expression, name) => {
  const module = evaluate(moduleWith(code, expression), { minify: true });
  using world = await createWorld({ rules: [module.step] });
  world.tick(1);
  module.change();
  expect(() => world.tick(1)).toThrow(`was compiled with \`${name}\`, which has changed since`);
});

test.each([
  [
    'a copy of its properties',
    'Object.defineProperties((x) => -x, Object.getOwnPropertyDescriptors(f))',
    -3,
  ],
  ['a proxy', 'new Proxy(f, { apply: () => -3 })', expect.stringMatching(/^RuleError.*proxy/)],
])('a wrapper is not taken for the function that it wraps: %s', async (_, wrapper, result) => {
  const module = evaluate(moduleWith(`const f = (x) => x; const g = ${wrapper};`, 'g(n)'));
  expect(await resultOf(module).catch(String)).toEqual(result);
});

test('a place that a rule has used goes on describing its closures', async () => {
  const { times, make, Cell } = evaluate(`
    import { f64, resource, rule, write } from 'precept-ecr';
    export const Cell = resource('Cell', { n: f64(3) });
    export const times = (k) => (x) => x * k;
    export const make = (f) => rule('step', { query: { cell: write(Cell) }, body: ({ cell }) => ({ cell: { n: f(cell.n) } }) });`);
  expect(await resultOf({ Cell, step: make(times(2)) })).toBe(6);
  for (let made = 0; made < 20_000; made++) times(made);
  expect(await resultOf({ Cell, step: make(times(4)) })).toBe(12);
});
