import { describe, test } from 'vitest';
import { expectSameAsJs } from './compare.ts';
import { AREAS } from './language/index.ts';
import { programsOf, ruleOf } from './scene.ts';

describe.each(Object.entries(AREAS))('compiled %s agree with JavaScript', (_, cases) => {
  test.each(programsOf(cases))('%s', (_, program) => expectSameAsJs(ruleOf(program)));
});
