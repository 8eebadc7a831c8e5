import { describe, test } from 'vitest';
import { expectAgreement } from './compare.ts';
import { AREAS } from './language/index.ts';
import { programsOf } from './scene.ts';

describe.each(Object.entries(AREAS))('compiled %s agree with JavaScript', (_, cases) => {
  test.each(programsOf(cases))('%s', (_, program) => expectAgreement(program));
});

// Not among the areas, which are also minified: terser drops the `var` and changes the result.
test('a var is apart from the parameter of its name that a default captures', () => {
  const body = `function f(v, get = () => v) { var v; v += 1; return v * 10 + get(); }
    return { a: { x: f(b.n) } };`;
  return expectAgreement({ body });
});
