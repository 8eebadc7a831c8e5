// The entry point of every npm script: node scripts/run.js <step> [arguments]
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { bench } from './bench.js';
import { buildCores, buildDist, buildNativeTests, buildPackage } from './build.js';
import { announce, Failure, inLanes, labelled, root } from './commands.js';
import { run, runPackage, stopPrograms } from './commands.js';
import { generate } from './generate.js';
import { format, tidy } from './lint.js';
import { serverTools, wasmTools } from './toolchain.js';

/** @typedef {(args: string[]) => Promise<unknown>} Step */

/**
 * Runs the Vitest project of this name, with its files that need a process each.
 * @param {string} project
 * @param {(() => Promise<unknown>)[]} tools Each installs what the tests need.
 * @returns {Step}
 */
function vitest(project, ...tools) {
  return async (args) => {
    for (const install of tools) await install();
    await runPackage('vitest', ['run', '--project', `${project}*`, ...args]);
  };
}

/** Its module is imported late, as it needs the npm packages. */
const chromium = async () => (await import('./chromium.js')).installChromium();

/** Its module is imported late, as it needs the npm packages. */
async function manual() {
  const complaints = await (await import('./manual/build.js')).buildManual();
  for (const complaint of complaints) console.error(complaint);
}

/**
 * Serves or builds the site.
 * @param {'dev' | 'build'} command
 * @returns {Step}
 */
const vite = (command) => async (args) => {
  await buildPackage();
  await announce('Building the manual', manual);
  await runPackage('vite', [command, ...args]);
};

/**
 * @param {string} sanitizers
 * @param {string[]} filter
 * @returns {Step}
 */
function catch2(sanitizers, ...filter) {
  return async (args) =>
    run(await buildNativeTests(sanitizers), [...filter, ...args], { result: true });
}

/**
 * Runs each fuzzer briefly, from a fixed seed and a new corpus.
 * @param {string[]} args
 */
async function fuzz(args) {
  for (const file of readdirSync(join(root, 'tests/fuzz'))) {
    if (!file.endsWith('_fuzzer.cpp')) continue;
    const program = await buildNativeTests('address,undefined', `fuzz/${basename(file, '.cpp')}`);
    const corpus = `${program}-corpus`;
    rmSync(corpus, { recursive: true, force: true });
    mkdirSync(corpus);
    // Compiling a program takes far longer than decoding bytes.
    const runs = file === 'program_fuzzer.cpp' ? 200 : 3000;
    const limits = [
      '-seed=1',
      `-runs=${process.env.PRECEPT_FULL === '1' ? 10 * runs : runs}`,
      '-malloc_limit_mb=64',
      '-verbosity=0',
      '-print_funcs=0',
    ];
    await run(program, [...limits, `-artifact_prefix=${program}-`, ...args, corpus], {
      result: true,
    });
  }
}

/**
 * The checks that need no WebAssembly, in order. `npm test` runs them beside the build.
 * @type {Record<string, Step>}
 */
const sourceChecks = {
  'check-format': (files) => format('check', files),
  tsc: (args) => runPackage('typescript-native', args, 'tsc'),
  lint: (files) => runPackage('oxlint', files),
};

/**
 * Those of `npm run test:native`, which compile the C++ in other ways.
 * @type {Record<string, Step>}
 */
const nativeChecks = {
  asan: catch2('address,undefined'),
  fuzz,
  tsan: catch2('thread', '[threads]'),
  tidy,
};

/**
 * Those that follow the build, two at a time. `servers` mostly waits, so it starts beside `pages`,
 * whose games run in real time.
 * @type {Record<string, Step>}
 */
const builtChecks = {
  servers: vitest('servers', serverTools),
  pages: vitest('pages', chromium),
  package: vitest('package', chromium, serverTools),
  browser: vitest('browser', chromium),
  node: vitest('node'),
};

/**
 * Runs every check, and gives a line for each that failed.
 * @param {Record<string, Step>} checks
 * @param {number} lanes How many run at a time.
 */
async function failuresOf(checks, lanes) {
  /** @type {string[]} */
  const failures = [];
  await inLanes(Object.entries(checks), lanes, ([name, check]) =>
    announce(name, () => labelled(name, () => check([]))).catch((error) =>
      failures.push(`${name}: ${error.message}`),
    ),
  );
  return failures;
}

/**
 * Runs some checks beside the build of the package, and others after it. Gives a line for each failure.
 * @param {Record<string, Step>} besideBuild
 * @param {Record<string, Step>} afterBuild
 */
async function failuresAroundBuild(besideBuild, afterBuild) {
  await wasmTools();
  const failures = await Promise.all([
    failuresOf(besideBuild, 1),
    labelled('build', buildPackage).then(
      () => failuresOf(afterBuild, 2),
      (error) => [`build: ${error.message}`],
    ),
  ]);
  return failures.flat();
}

const testPackage = () => failuresAroundBuild(sourceChecks, builtChecks);
const testNative = () => failuresAroundBuild(nativeChecks, { 'cpp-rules': steps['cpp-rules'] });

/** @param {string[]} failures */
function report(failures) {
  if (failures.length > 0) throw new Failure(`Some checks failed.\n${failures.join('\n')}`);
  console.error('All checks passed.');
}

/** @type {Record<string, Step>} */
const steps = {
  ...sourceChecks,
  ...builtChecks,
  ...nativeChecks,
  'cpp-rules': vitest('cpp-rules', chromium, wasmTools),
  generate: async () => {},
  dev: (args) => buildCores({ threads: args.includes('--threads'), dev: true }),
  dist: buildDist,
  build: buildPackage,
  prepare: buildPackage,
  format: (files) => format('write', files),

  manual,
  start: vite('dev'),
  site: vite('build'),

  async bench(args) {
    await buildPackage();
    await bench(args);
  },

  test: async () => report(await testPackage()),
  'test:native': async () => report(await testNative()),

  async 'test:full'() {
    process.env.PRECEPT_FULL = '1';
    report([...(await testPackage()), ...(await testNative())]);
  },
};

/** Installs the locked packages, unless those that package.json names are there already. */
async function installDependencies() {
  /** @param {string} path */
  const read = (path) => JSON.parse(readFileSync(join(root, path), 'utf8'));
  const { dependencies, devDependencies } = read('package.json');
  const locked = read('package-lock.json').packages;
  const installed = Object.keys({ ...dependencies, ...devDependencies }).every((name) => {
    const path = `node_modules/${name}`;
    if (!existsSync(join(root, path, 'package.json'))) return false;
    return read(`${path}/package.json`).version === locked[path]?.version;
  });
  if (installed) return;
  await announce('Installing npm packages', () =>
    run('npm', ['ci', '--include=dev', '--no-audit']),
  );
}

/**
 * To install from git, npm runs `npm install` in a clone, with this variable set, and then packs it
 * with no `prepack`. So the build hangs on `postprepare`, which follows every install in a checkout.
 * With a `prepare` script, npm would warn whoever installs the tarball, and run it in an unpacked one.
 */
const isInstallFromGit = () => '_PACOTE_NO_PREPARE_' in process.env;

process.once('SIGTERM', () => {
  stopPrograms();
  process.exit(143);
});

const [name, ...args] = process.argv.slice(2);
try {
  if (!Object.hasOwn(steps, name)) {
    throw new Failure(`Usage: node scripts/run.js <${Object.keys(steps).join('|')}> [arguments]`);
  }
  generate();
  if (name !== 'prepare' || isInstallFromGit()) {
    await installDependencies();
    await steps[name](args);
  }
} catch (error) {
  if (!(error instanceof Failure)) throw error;
  console.error(`\n${error.message}`);
  process.exitCode = 1;
}
