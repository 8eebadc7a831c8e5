/** A JS rule's helpers, which the plugin lets the engine read. */
import { createWorld } from 'precept-ecr';
import { expect, test } from 'vitest';
import { assumedUse } from '../../../js/compiler/source/input-use.ts';
import { RULE } from '../../../js/define/brand.ts';
import { evaluate, resultOf } from './modules.ts';

const gameWith = (code: string) =>
  evaluate(
    `import { f64, resource, rule, write } from 'precept-ecr';
    export const Cell = resource('Cell', { n: f64(3) });
    type Value = { n: number };
    ${code}
    export const step = rule('step', { query: { cell: write(Cell) }, body: ({ cell }) => ({ cell: next(cell) }) });`,
    { minify: true },
  );

test('a chain of helpers that only read exposes nothing', async () => {
  const game = gameWith(`
    const down = (it: Value, left: number): number => (left > 0 ? down(it, left - 1) : it.n);
    function next(it: Value) { return { n: 2 * down(it, 2) }; }`);
  const { exposed, resultShape } = assumedUse(game.step[RULE]);
  expect(exposed.size).toBe(0);
  expect([...(resultShape?.get('cell')?.keys() ?? [])]).toEqual(['n']);
  expect(await resultOf(game, 'js')).toBe(6);
});

test('a change at the end of a chain is found', async () => {
  const game = gameWith(`
    const spoil = (it: Value) => it.n++;
    const next = (it: Value) => ({ n: spoil(it) });`);
  await expect(resultOf(game, 'js')).rejects.toThrow('changed `cell.n` of its input');
});

test('so is one by a helper that a variable is given later', async () => {
  const game = gameWith(`
    let next = (it: Value) => ({ n: it.n + 1 });
    export const swap = () => { next = (it) => ({ n: it.n++ }); };`);
  expect(assumedUse(game.step[RULE]).exposed.size).toBe(0);
  using world = await createWorld({ rules: [game.step], run: 'js' });
  world.tick(1);
  game.swap();
  expect(() => world.tick(1)).toThrow('changed `cell.n` of its input');
});
