import { createWorld } from 'precept-ecr';
import { expect, test } from 'vitest';
import { evaluate, moduleWith, resultOf } from './modules.ts';

const CASES: Record<string, [code: string, expression: string]> = {
  'a global, two helpers down': [
    `const outer = (x: number): number =>
      /* first */ inner(x);
    function inner(x: number) {
      const now: number = Date.now(); // unseen
      return x + now;
    }`,
    'outer(n)',
  ],
  'a helper that needs its host': [
    'const K = 2;\nconst now = () => K * performance.now();',
    'now()',
  ],
  'a helper that reads a setting of the build': ['const f = (x) => (__DEV__ ? x : 0);', 'f(n)'],
  'a misspelt local': ['function f(speed: number) { return spede * 2; }', 'f(n)'],
  'an assignment to a variable outside': ['let count = 0; const f = () => count++;', 'f()'],
  'a change of a table outside': ['const T = { a: 1 }; const f = () => (T.a = 2);', 'f()'],
  'a variable that has no value yet': ['declare const __LEVEL__: number;', '__LEVEL__'],
  'a function that is not described': ['const K = 2; const [f] = [].concat((x) => x * K);', 'f(n)'],
  'a fault during a tick': [
    'const f = (v?: { x: number }) => v!.x;',
    'f(n > 5 ? { x: n } : undefined)',
  ],
};

test.each(Object.entries(CASES))('the error for %s', async (_, [code, expression]) => {
  const failure = await resultOf(evaluate(moduleWith(code, expression))).catch(String);
  expect(failure).toMatch(/^RuleError/);
  expect(failure).toMatchSnapshot();
});

test('a minifier changes no error', async () => {
  const code = moduleWith(...CASES['a global, two helpers down']);
  const failureOf = (minify: boolean) =>
    createWorld({ rules: [evaluate(code, { minify }).step] }).catch(String);
  expect(await failureOf(true)).toBe(await failureOf(false));
});
