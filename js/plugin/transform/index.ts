/** `precept-ecr/transform` */
import { prepareModule, transformed, type Transformed } from './module.ts';

export type { SourceMap, Transformed } from './module.ts';

/**
 * Does to one module what the build plugin does, for a tool that has no plugin. It also runs in a
 * browser. `file` names the module in errors, and its extension tells the language.
 *
 * Gives `undefined` if the module needs no change, or has a syntax error.
 */
export function transform(code: string, file: string): Transformed | undefined {
  const prepared = prepareModule(code, file, false);
  return prepared && transformed(prepared.edit(false), file);
}
