/** Which modules the plugin reads, and what it calls them. */
import { existsSync, readFileSync } from 'node:fs';
import { relative, resolve } from 'node:path';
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

function isSource(file: string): boolean {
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

/** A comment that names a module within a bundle, by its path from the working folder. */
const BUNDLED_MODULE = /^\/\/(?:#region)? (\S*node_modules\/\S+)$/gm;

/** The folders of the packages that a module is part of. Vite's development server bundles several into one. */
function packagesIn(code: string, file: string): string[] {
  const isBundle = /\/deps\w*\/[^/]+$/.test(withSlashes(file));
  const parts = isBundle ? Array.from(code.matchAll(BUNDLED_MODULE), ([, it]) => resolve(it)) : [];
  return [...new Set((parts.length > 0 ? parts : [file]).flatMap((it) => packageOf(it) ?? []))];
}

/** @param packages Those to read as if they were the project's own code. */
export function prepareFile(
  code: string,
  file: string,
  root: string,
  packages: readonly string[] = [],
): PreparedModule | undefined {
  if (!isSource(file)) return undefined;
  // A bundle has this name, so it must not say where the project lies.
  const name = withSlashes(relative(root, file)).replace(/^.*node_modules\//, '');
  const folders = packagesIn(code, file);
  const isNamed = (folder: string) =>
    packages.some((it) => folder.endsWith(`/node_modules/${it}/`));
  if (folders.length === 0 || folders.some(isNamed) || IMPORTS_ENGINE.test(code)) {
    return prepareModule(code, name, false);
  }
  return folders.every(standsAlone) && !CLASS.test(code)
    ? prepareModule(code, name, true)
    : undefined;
}
