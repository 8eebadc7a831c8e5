/** Which modules the plugin reads, and what it calls them. */
import { relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { prepareModule, type PreparedModule } from './transform/module.ts';

export const withSlashes = (path: string): string => path.replaceAll('\\', '/');

const OWN_FOLDER = withSlashes(fileURLToPath(new URL('..', import.meta.url)));

/** The folder of the installed package that a file is part of. */
export const packageOf = (file: string): string | undefined =>
  /^.*\/node_modules\/(@[^/]+\/)?[^/]+\//.exec(withSlashes(file))?.[0];

export function isSource(file: string): boolean {
  const isOwn =
    withSlashes(file).startsWith(OWN_FOLDER) || packageOf(file)?.endsWith('/precept-ecr/');
  return /\.([cm]?[jt]s|[jt]sx)$/.test(file) && !file.startsWith('\0') && !isOwn;
}

/** A bundle has these names, so none says where the project lies. */
export function prepareFile(code: string, file: string, root: string): PreparedModule | undefined {
  const name = withSlashes(relative(root, file)).replace(/^.*node_modules\//, '');
  return prepareModule(code, name, packageOf(file) !== undefined);
}
