import fc from 'fast-check';
import { compileRule } from '../../../js/compiler/index.ts';
import { rulePlan } from '../../../js/define/rule.ts';
import { RuleError } from 'precept-ecr';
import { describe, expect, test } from 'vitest';
import { expectSameAsJs } from './compare.ts';
import { loosePrograms } from './loose-programs.ts';
import { FLAVOURS, programs } from './programs.ts';
import { ruleOf } from './scene.ts';

// Vite passes variables with this prefix to tests, in the browser too.
const env = (import.meta as unknown as { env: Record<string, string | undefined> }).env;
const numRuns = Number(env.VITE_DIFFERENTIAL_RUNS ?? 100);
const seed = Number(env.VITE_DIFFERENTIAL_SEED ?? 1);
const MILLISECONDS_PER_RUN = 2000;

describe.each(Object.entries(FLAVOURS))('random rules rich in %s numbers', (_, flavour) => {
  test.each([
    ['in any order', false, numRuns],
    ['in order, writing resources', true, Math.ceil(numRuns / 3)],
  ])(
    'give the bits that JavaScript gives, visiting %s',
    (_, resources, numRuns) =>
      fc.assert(
        fc.asyncProperty(
          programs(flavour, resources),
          fc.noShrink(fc.nat()),
          fc.boolean(),
          (program, seed, watched) => expectSameAsJs(ruleOf(program), { seed, watched }),
        ),
        { seed, numRuns, includeErrorInReport: true },
      ),
    numRuns * MILLISECONDS_PER_RUN,
  );
});

test(
  'random rules that ignore types are refused, or do what JavaScript does',
  async () => {
    let compiled = 0;
    const property = fc.asyncProperty(loosePrograms, async (program) => {
      const rule = ruleOf(program);
      try {
        compileRule(rulePlan(rule, 'test'));
      } catch (error) {
        if (error instanceof RuleError) return;
        throw error;
      }
      compiled++;
      await expectSameAsJs(rule, { watched: false, mayFail: true });
    });
    await fc.assert(property, { seed, numRuns: 2 * numRuns, includeErrorInReport: true });
    expect(compiled).toBeGreaterThan(numRuns / 2);
  },
  numRuns * MILLISECONDS_PER_RUN,
);
