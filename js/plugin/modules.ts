/** Which modules the plugin reads, and what it calls them. */
import { existsSync, readFileSync } from 'node:fs';
import { relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { prepareModule, type PreparedModule } from './transform/module.ts';

export const withSlashes = (path: string): string => path.replaceAll('\\', '/');

const OWN_FOLDER = withSlashes(fileURLToPath(new URL('..', import.meta.url)));

const OWN_PACKAGE = /\/(precept-ecr|acorn)\/$/;
const IMPORTS_ENGINE = /\bfrom\s*['"]precept-ecr['"]/;
/** A search of the text spares parsing a renderer of megabytes. */
const CLASS = /\bclass(\s+[\w$]+)?(\s+extends\s+[\w$.]+)?\s*\{/;

/** The folder of the installed package that a file is part of. */
export const packageOf = (file: string): string | undefined =>
  /^.*\/node_modules\/(@[^/]+\/)?[^/]+\//.exec(withSlashes(file))?.[0];

export function isSource(file: string): boolean {
  const isOwn = withSlashes(file).startsWith(OWN_FOLDER) || OWN_PACKAGE.test(packageOf(file) ?? '');
  return /\.([cm]?[jt]s|[jt]sx)$/.test(file) && !file.startsWith('\0') && !isOwn;
}

const standalone = new Map<string, boolean>();

/** Whether the package depends on no other, as is usual for a library of helpers, and rare for a framework. */
function standsAlone(folder: string): boolean {
  const manifest = `${folder}package.json`;
  if (!standalone.has(folder)) {
    const text = existsSync(manifest) ? readFileSync(manifest, 'utf8') : '';
    standalone.set(folder, !/"dependencies"\s*:\s*\{\s*"/.test(text));
  }
  return standalone.get(folder) === true;
}

/** @param packages Those to read as if they were the project's own code. */
export function prepareFile(
  code: string,
  file: string,
  root: string,
  packages: readonly string[] = [],
): PreparedModule | undefined {
  // A bundle has this name, so it must not say where the project lies.
  const name = withSlashes(relative(root, file)).replace(/^.*node_modules\//, '');
  // Vite's development server names its bundle of a package after that.
  const isPartOf = (it: string) =>
    name.startsWith(`${it}/`) || name.includes(`/deps/${it.replace('/', '_')}`);
  const folder = packageOf(file);
  if (folder === undefined || packages.some(isPartOf) || IMPORTS_ENGINE.test(code)) {
    return prepareModule(code, name, false);
  }
  return standsAlone(folder) && !CLASS.test(code) ? prepareModule(code, name, true) : undefined;
}
