/** The plugin as hooks of Node's module loader. They also compile TypeScript, enums included. */
import { readFileSync } from 'node:fs';
import type { LoadFnOutput, LoadHook, LoadHookContext } from 'node:module';
import { fileURLToPath } from 'node:url';
import remapping, { type SourceMapInput } from '@jridgewell/remapping';
import { transformSync } from 'oxc-transform';
import { prepareFile } from './modules.ts';
import { transformed, type Transformed } from './transform/module.ts';

const withMap = (code: string, map: object) =>
  `${code}\n//# sourceMappingURL=data:application/json;base64,${Buffer.from(JSON.stringify(map)).toString('base64')}`;

const packages = process.env.PRECEPT_PACKAGES?.split(',');

function describe(code: string, url: string): Transformed | undefined {
  const file = fileURLToPath(url);
  const prepared = prepareFile(code, file, process.cwd(), packages);
  return prepared && transformed(prepared.edit(false), url);
}

/** Reads the file itself, since the next loader may give it compiled already. */
function loadTypeScript(url: string): LoadFnOutput | undefined {
  if (!/^file:[^?#]*\.(m?ts|tsx)($|[?#])/.test(url)) return undefined;
  const file = fileURLToPath(url);
  const written = readFileSync(file, 'utf8');
  const described = describe(written, url);
  // With a target, the code would import helpers from a package that is not installed.
  const options = { sourcemap: true, sourceType: 'module' } as const;
  const { code, map, errors } = transformSync(file, described?.code ?? written, options);
  const error = errors.find(({ severity }) => severity === 'Error');
  if (error) throw new SyntaxError(error.codeframe ?? `${file}: ${error.message}`);
  const maps = [{ ...map, sources: [url] }, ...(described ? [described.map] : [])];
  const source = withMap(
    code,
    remapping(maps as SourceMapInput[], () => null),
  );
  return { format: 'module', source, shortCircuit: true };
}

function describeJavaScript(url: string, loaded: LoadFnOutput): LoadFnOutput {
  const { format, source } = loaded;
  if (format !== 'module' || !url.startsWith('file:') || !source) return loaded;
  const described = describe(
    typeof source === 'string' ? source : new TextDecoder().decode(source),
    url,
  );
  return described ? { ...loaded, source: withMap(described.code, described.map) } : loaded;
}

/** For `module.register`. */
export const load: LoadHook = async (url, context, next) =>
  loadTypeScript(url) ?? describeJavaScript(url, await next(url, context));

/** For `module.registerHooks`. */
export const loadSync = (
  url: string,
  context: LoadHookContext,
  next: (url: string, context: LoadHookContext) => LoadFnOutput,
): LoadFnOutput => loadTypeScript(url) ?? describeJavaScript(url, next(url, context));
