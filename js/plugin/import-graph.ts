/** Finds out whether a module may import itself, by way of others. */
import { readFile } from 'node:fs/promises';
import { isBuiltin } from 'node:module';
import { packageOf, withSlashes } from './modules.ts';

/** The bundler's own. It gives nothing for what is not found, or is left out of the bundle. */
export type Resolve = (specifier: string, importer: string) => Promise<string | undefined>;

// A search of the text serves any language, such as Vue's. What it finds too much of does no harm.
const SPECIFIER = /\b(?:from|import|require\s*\()\s*['"]([^'"\n]+)['"]/g;
const TYPE_IMPORT = /\b(?:import|export)\s+type\s*\{[^}]*\}\s*from\b/g;
const IMPORTS_BY_PATTERN = /\b(?:import\.meta\.(?:glob|webpackContext)|require\.context)\b/;

/** The imports of one build's modules, each read once. */
export class ImportGraph {
  /** `undefined` if they cannot be known. */
  readonly #imports = new Map<string, Promise<string[] | undefined>>();

  /** Gives the files whose contents show that `file` is on no cycle, or `undefined` if it may be. */
  async proveAcyclic(file: string, resolve: Resolve): Promise<Set<string> | undefined> {
    const start = withSlashes(file);
    const reached = new Set([start]);
    for (const importer of reached) {
      if (!this.#imports.has(importer)) this.#imports.set(importer, importsOf(importer, resolve));
      const imports = await this.#imports.get(importer);
      if (!imports || imports.includes(start)) return undefined;
      for (const it of imports) reached.add(it);
    }
    reached.delete(start);
    return reached;
  }
}

async function importsOf(file: string, resolve: Resolve): Promise<string[] | undefined> {
  const text = await readFile(file, 'utf8').catch(() => undefined);
  if (text === undefined || IMPORTS_BY_PATTERN.test(text)) return undefined;
  const specifiers = Array.from(text.replace(TYPE_IMPORT, '').matchAll(SPECIFIER), ([, it]) => it);
  const resolved = await Promise.all(
    [...new Set(specifiers)]
      .filter((it) => !isBuiltin(it) && !/^precept-ecr($|\/)/.test(it))
      .map((it) => resolve(it, file).catch(() => undefined)),
  );
  const files = resolved.flatMap((id) => (id ? withSlashes(id).replace(/\?.*/, '') : []));
  // A package does not import what imports it.
  return files.filter((it) => [undefined, packageOf(file)].includes(packageOf(it)));
}
