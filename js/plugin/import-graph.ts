/**
 * Finds the modules whose functions nothing can call before they have run. A module of an import
 * cycle runs before some of what it imports, so those are the modules that no cycle leads to.
 */
import { existsSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { packageOf, withSlashes } from './modules.ts';

/** The bundler's own resolver. It gives nothing for what is not found, or is left out of the bundle. */
export type Resolve = (specifier: string, importer: string) => Promise<string | undefined>;

// A search of the text serves any language, such as Vue's. What it finds too much of does no harm.
const STATIC_IMPORT = /\b(?:from|import|require\s*\()\s*['"]([^'"\n]+)['"]/g;
const DYNAMIC_IMPORT = /\b(?:import|URL)\s*\(\s*(?:\/\*.*?\*\/\s*)?['"]([^'"\n]+)['"]/g;
const SCRIPT_TAG = /<script\b[^<>]*\bsrc=['"]?([^'"\s>]+)/g;
const NO_IMPORT = /\b(?:import|export)\s+type\s*\{[^}]*\}\s*from\b|^[ \t]*(?:\/\/|\* ).*/gm;
/** An import of many files by a pattern. It captures the pattern's extensions, if it names any. */
const BY_PATTERN =
  /\b(?:import\.meta\.(?:glob|webpackContext)|require\.context|import(?=\s*\(\s*`))(?:[^(\n]*\(\s*['"`][^'"`]*\.([\w{},]+)['"`])?/g;
const SCRIPT = /\b([cm]?[jt]s|[jt]sx|vue|svelte|astro|mdx|html)(,[\w,]*)?\}?$/;

interface Imports {
  /** What must run first. */
  readonly eager: readonly string[];
  readonly lazy: readonly string[];
}

const NONE: Imports = { eager: [], lazy: [] };

const fileOf = (id: string) => withSlashes(id).replace(/\?.*/, '');
const capturedIn = (text: string, pattern: RegExp) =>
  Array.from(text.matchAll(pattern), ([, it]) => it);

/** The files that a file imports, or `undefined` if they cannot be known. */
async function importsOf(file: string, resolve: Resolve): Promise<Imports | undefined> {
  const extension = /\.(\w+)$/.exec(file)?.[1];
  if (extension !== undefined && !SCRIPT.test(extension)) return NONE;
  if (extension === undefined || !existsSync(file)) return undefined;
  const text = readFileSync(file, 'utf8').replace(NO_IMPORT, '');
  // A package does not import what imports it, so what is unknown there is passed over.
  const isInstalled = packageOf(file) !== undefined;
  const mayBeScripts = (extensions?: string) => extensions === undefined || SCRIPT.test(extensions);
  if (!isInstalled && capturedIn(text, BY_PATTERN).some(mayBeScripts)) return undefined;

  const filesOf = async (specifiers: string[]) => {
    const ids = await Promise.all(
      [...new Set(specifiers)]
        .filter((it) => !isBuiltin(it) && !/^precept-ecr($|\/)/.test(it))
        .map((it) => resolve(it, file).catch(() => undefined)),
    );
    const files = ids.flatMap((id) => (id ? fileOf(id) : []));
    return isInstalled ? files.filter((it) => /\.\w+$/.test(it) && existsSync(it)) : files;
  };
  const tags = capturedIn(text, SCRIPT_TAG).map((it) => (/^[./]/.test(it) ? it : `./${it}`));
  const [eager, lazy] = await Promise.all([
    filesOf(capturedIn(text, STATIC_IMPORT)),
    filesOf([...capturedIn(text, DYNAMIC_IMPORT), ...tags]),
  ]);
  return { eager, lazy };
}

/** The imports of all that the entries lead to, or `undefined` if any cannot be known. */
async function graphFrom(entries: readonly string[], resolve: Resolve) {
  const graph = new Map<string, Imports>();
  for (let files = entries; files.length > 0;) {
    const read = await Promise.all(files.map((it) => importsOf(it, resolve)));
    if (!read.every((it) => it !== undefined)) return undefined;
    for (const [at, imports] of read.entries()) graph.set(files[at], imports);
    const imported = new Set(read.flatMap(({ eager, lazy }) => [...eager, ...lazy]));
    files = [...imported].filter((it) => !graph.has(it));
  }
  return graph;
}

/** @param entries Absolute paths. The result has forward slashes. */
export async function modulesClearOfCycles(
  entries: readonly string[],
  resolve: Resolve,
): Promise<Set<string>> {
  const ids = await Promise.all(entries.map((it) => resolve(it, it).catch(() => undefined)));
  const graph = ids.every((it) => it !== undefined) && (await graphFrom(ids.map(fileOf), resolve));
  if (!graph) return new Set();

  // A topological sort, which comes to no module in or below a cycle.
  const importers = new Map<string, number>();
  for (const { eager } of graph.values()) {
    for (const it of eager) importers.set(it, (importers.get(it) ?? 0) + 1);
  }
  const clear = new Set([...graph.keys()].filter((it) => !importers.has(it)));
  for (const file of clear) {
    for (const it of graph.get(file)?.eager ?? []) {
      importers.set(it, (importers.get(it) ?? 0) - 1);
      if (importers.get(it) === 0) clear.add(it);
    }
  }
  return clear;
}
