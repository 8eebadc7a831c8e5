// Builds the WebAssembly cores into js/generated, the package into dist, and the native tests.
import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { basename, join } from 'node:path';
import { writeCore } from '../cmake/core-files.js';
import { announce, root, run, runPackage, which } from './commands.js';
import { nativeTools, wasmTools } from './toolchain.js';

/** @import { Env } from './commands.js' */

/** The files that the package has of the cores. */
const CORE_FILES = [
  ...['plain', 'threaded'].flatMap((kind) =>
    ['.js', '-binary.js', '-rest.js', '.wasm'].map((end) => `core-${kind}${end}`),
  ),
  'core-worker.js',
  'core-worker-text.js',
];

/**
 * Configures a build folder, afresh if it was last configured for another compiler or place.
 * @param {string} folder
 * @param {string[]} command CMake, with any wrapper and options.
 * @param {Env} env
 */
async function configure(folder, [program, ...args], env) {
  const generator = which('ninja', env) ? 'Ninja' : 'Unix Makefiles';
  const identity = [root, which(program, env), generator].join('\n');
  const stamp = join(root, folder, 'configured-for');
  if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== identity) {
    rmSync(join(root, folder), { recursive: true, force: true });
    mkdirSync(join(root, folder), { recursive: true });
    writeFileSync(stamp, identity);
  }
  await run(program, [...args, '-B', folder, '-G', generator, '--log-level=WARNING'], { env });
}

/**
 * @param {string} folder
 * @param {string[]} targets
 * @param {Env} env
 */
function compile(folder, targets, env) {
  const jobs = process.env.CMAKE_BUILD_PARALLEL_LEVEL ?? String(availableParallelism());
  return run('cmake', ['--build', folder, '-j', jobs, '--target', ...targets], { env });
}

/** @param {{ threads: boolean, dev: boolean }} options */
export async function buildCores({ threads, dev }) {
  const env = await wasmTools();
  const folder = dev ? 'build/wasm-dev' : 'build/wasm';
  await announce('Building the WebAssembly', async () => {
    await configure(folder, ['emcmake', 'cmake', `-DPRECEPT_DEV=${dev}`], env);
    await compile(folder, threads ? ['core-plain', 'core-threaded'] : ['core-plain'], env);
  });
  const linked = join(root, folder, 'wasm');
  writeCore(linked, 'plain', join(root, 'js/generated'));
  if (threads) writeCore(linked, 'threaded', join(root, 'js/generated'));
}

/** Builds everything that is published. PRECEPT_DEV=1 trades the cores' speed for the build's. */
export async function buildPackage() {
  await buildCores({ threads: true, dev: process.env.PRECEPT_DEV === '1' });
  await announce('Building dist', buildDist);
}

/** Compiles the TypeScript, and adds the cores that were built last. The `tsc` step checks types. */
export async function buildDist() {
  rmSync(join(root, 'dist'), { recursive: true, force: true });
  await runPackage('typescript-native', ['-p', 'tsconfig.build.json', '--noCheck'], 'tsc');
  for (const file of CORE_FILES) {
    copyFileSync(join(root, 'js/generated', file), join(root, 'dist/generated', file));
  }
  await (await import('./browser-bundle.js')).bundleForBrowsers();
}

/** @param {string} sanitizers */
export async function configureNative(sanitizers) {
  const env = await nativeTools('cmake');
  const folder = `build/${sanitizers.split(',')[0]}`;
  await configure(folder, ['cmake', `-DPRECEPT_SANITIZE=${sanitizers}`], env);
  return { env, folder };
}

/**
 * Builds the Catch2 tests or a fuzzer, and returns the program's path.
 * @param {string} sanitizers
 */
export async function buildNativeTests(sanitizers, program = 'core/precept-tests') {
  const { env, folder } = await configureNative(sanitizers);
  await compile(folder, [basename(program)], env);
  return join(root, folder, 'tests', program);
}
