import { expect, test } from 'vitest';
import { SESSION } from '../../../bench/session.ts';

// They count bytes on a clock of their own, so no load changes them.
test.each(Object.entries(SESSION))('%s meets its target', async (_, { measure, target }) => {
  const figure = await measure((count) => Math.ceil(count / 50));
  expect(figure).toBeGreaterThan(0.5);
  expect(figure).toBeLessThanOrEqual(target);
});
