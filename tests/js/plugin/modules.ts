import { transformSync } from 'esbuild';
import * as precept from 'precept-ecr';
import { prepareModule } from '../../../js/plugin/transform/module.ts';

/** Runs a module after the plugin and a compiler, and gives its exports. It may import the package. */
export function evaluate(code: string, { mayAlias = true, minify = false, file = 'game.ts' } = {}) {
  const edited = prepareModule(code, file, false)?.edit(mayAlias).toString() ?? code;
  const loader = file.endsWith('x') ? 'tsx' : 'ts';
  const tsconfigRaw = { compilerOptions: { experimentalDecorators: true } };
  const built = transformSync(edited, {
    loader,
    format: 'cjs',
    minify,
    target: 'es2022',
    tsconfigRaw,
  });
  const module = { exports: {} };
  new Function('module', 'require', `'use strict';${built.code}`)(module, () => precept);
  // oxlint-disable-next-line typescript/no-explicit-any
  return module.exports as Record<string, any>;
}

/** A module whose rule sets `n` to the expression. `code` is on its second line. */
export const moduleWith = (code: string, expression: string) =>
  `import { f64, resource, rule, write } from 'precept-ecr'; export const Cell = resource('Cell', { n: f64(3) });
${code}
export const step = rule('step', { query: { cell: write(Cell) }, body: ({ cell: { n } }) => ({ cell: { n: ${expression} } }) });`;

/** The value of `n` after a tick of the module's rule. */
export async function resultOf({ step, Cell }: ReturnType<typeof evaluate>, run?: 'js') {
  using world = await precept.createWorld({ rules: [step], run });
  world.tick(1);
  return (world.get(Cell) as unknown as { n: number }).n;
}
