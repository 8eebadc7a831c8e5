// The formatters and linters. Each takes the files to look at, and by default looks at all.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { configureNative } from './build.js';
import { Failure, inLanes, output, root, run, runPackage } from './commands.js';
import { lintTools, wasmTools } from './toolchain.js';

const BINDINGS_UNIT = 'build/bindings.cpp';

const isCpp = (/** @type {string} */ file) => /\.[ch]pp$/.test(file);

function cppFiles() {
  return ['core', 'wasm', 'tests', 'bench', 'examples']
    .filter((folder) => existsSync(join(root, folder)))
    .flatMap((folder) =>
      readdirSync(join(root, folder), { recursive: true }).map((file) => `${folder}/${file}`),
    )
    .filter(isCpp);
}

/**
 * @param {'check' | 'write'} mode
 * @param {string[]} files
 */
export async function format(mode, files) {
  const cpp = files.length > 0 ? files.filter(isCpp) : cppFiles();
  const others = files.length > 0 ? files.filter((file) => !isCpp(file)) : ['.'];
  if (cpp.length > 0) {
    const flags = mode === 'check' ? ['--dry-run', '--Werror'] : ['-i'];
    await run('clang-format', [...flags, ...cpp], { env: await lintTools('clang-format') });
  }
  if (others.length > 0) {
    await runPackage('oxfmt', [`--${mode}`, '--no-error-on-unmatched-pattern', ...others]);
  }
}

/**
 * What the native build compiles, and one more unit for the bindings, which it leaves out.
 * @param {string} folder
 */
function translationUnits(folder) {
  const bindings = cppFiles().filter((file) => /^wasm\/.*\.cpp$/.test(file));
  writeFileSync(
    join(root, BINDINGS_UNIT),
    bindings.map((file) => `#include "${file}" // NOLINT\n`).join(''),
  );
  /** @type {{ file: string }[]} */
  const commands = JSON.parse(readFileSync(join(root, folder, 'compile_commands.json'), 'utf8'));
  // Catch2's sources, and the second build of those that the fuzzers cover.
  const others = /_deps|fuzz\/CMakeFiles/;
  return [BINDINGS_UNIT, ...commands.map(({ file }) => file).filter((file) => !others.test(file))];
}

/** @param {string[]} files */
export async function tidy(files) {
  const env = await lintTools('clang-tidy');
  const { folder } = await configureNative('address,undefined');
  const emscripten = output('em++', ['-pthread', '-msimd128', '--cflags'], await wasmTools());
  // The bindings replace `operator new`, whose parameters have reserved names.
  const wasmFlags = [
    '--checks=-readability-inconsistent-declaration-parameter-name',
    '--',
    '-std=c++20',
    '-I.',
    ...emscripten.split(/\s+/),
    '-fexceptions',
  ];

  // The second flag drops the count of warnings that were ignored in system headers.
  const quiet = ['--quiet', '--extra-arg=-fno-caret-diagnostics'];
  // Leaving unused templates unparsed spares the checks most of the standard library.
  const quick = [
    '--extra-arg=-fdelayed-template-parsing',
    '--extra-arg=-Wno-delayed-template-parsing-in-cxx20',
  ];

  // conda-forge's clang-tidy comes without Clang's own headers.
  const builtins = output('clang++', ['-print-resource-dir'], env).trim();
  const options = [
    ...quiet,
    ...quick,
    ...(builtins ? [`--extra-arg=-resource-dir=${builtins}`] : []),
  ];

  // Headers are checked through the sources that include them.
  const units =
    files.length > 0 ? files.filter((file) => file.endsWith('.cpp')) : translationUnits(folder);
  /** @type {string[]} */
  const failed = [];
  await inLanes(units, availableParallelism(), (file) => {
    const flags = file.startsWith('wasm/') || file === BINDINGS_UNIT ? wasmFlags : ['-p', folder];
    return run('clang-tidy', [...options, file, ...flags], { env }).catch(() => failed.push(file));
  });
  if (failed.length > 0) throw new Failure(`clang-tidy found faults in ${failed.join(', ')}.`);
}
