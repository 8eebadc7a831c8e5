// Chooses the C++ tools and the tests' servers, and installs those that are missing into a cache of the user's.
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { announce, Failure, once, output, run, which } from './commands.js';

/** @import { Env } from './commands.js' */

const EMSCRIPTEN = '4.0.9';
/** The oldest that knows the features which that Emscripten names. */
const BINARYEN = 121;
/** Colyseus needs it. */
const SERVER_NODE = 22;

/** What conda installs. A folder's name changes with its packages, so that older installs are left alone. */
const CPP_TOOLS = {
  folder: 'conda-1',
  title: 'the C++ tools',
  packages: [`emscripten=${EMSCRIPTEN}`, 'catch2=3', 'cmake', 'ninja'],
};
/** Apart from Emscripten, whose package pins an older one. */
const OPTIMISER = {
  folder: `binaryen-${BINARYEN}`,
  title: 'Binaryen',
  packages: [`binaryen=${BINARYEN}`],
};
/** From 22, clang-tidy passes over the standard library, which more than halves its time. */
const LINTERS = { folder: 'linters-1', title: 'the C++ linters', packages: ['clang-tools=22'] };
const SERVERS = {
  folder: 'servers-1',
  title: 'Valkey and Node',
  packages: ['valkey-server', 'nodejs=24'],
};
const ENTT = { folder: 'entt-3.16.0', title: 'EnTT', packages: ['entt=3.16.0'] };

const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'precept');

/** @param {(string | undefined)[]} folders */
const withPath = (...folders) => ({
  ...process.env,
  PATH: folders.filter(Boolean).join(delimiter),
});

/**
 * Fills a folder of the cache, unless that was completed before.
 * @param {string} name
 * @param {string} title
 * @param {(folder: string) => Promise<void>} install
 */
async function cached(name, title, install) {
  const folder = join(cache, name);
  const stamp = join(folder, '.complete');
  if (!existsSync(stamp)) {
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(cache, { recursive: true });
    await announce(`Installing ${title} into ${folder}`, () => install(folder));
    writeFileSync(stamp, '');
  }
  return folder;
}

/** The folder of conda-forge's programs, if there is a package manager to install them. */
async function condaPrograms({ folder, title, packages } = CPP_TOOLS) {
  const manager = ['micromamba', 'mamba', 'conda'].find((name) => which(name));
  if (!manager) return undefined;
  const channel = ['--override-channels', '-c', 'conda-forge'];
  const prefix = await cached(folder, `${title} with ${manager}`, (path) =>
    run(manager, ['create', '-y', '-p', path, ...channel, ...packages]),
  );
  return join(prefix, 'bin');
}

async function emsdkPrograms() {
  const emsdk = await cached(`emsdk-${EMSCRIPTEN}`, 'Emscripten with emsdk', async (folder) => {
    try {
      // At this version's tag, as later ones ask for a newer Python.
      const repository = 'https://github.com/emscripten-core/emsdk';
      await run('git', ['clone', '--depth=1', `--branch=${EMSCRIPTEN}`, repository, folder]);
      await run(join(folder, 'emsdk'), ['install', EMSCRIPTEN]);
      await run(join(folder, 'emsdk'), ['activate', EMSCRIPTEN]);
    } catch (error) {
      throw new Failure(
        `Could not install Emscripten with emsdk, which needs git, Python 3 and the network.\n` +
          `${/** @type {Error} */ (error).message}\n` +
          `Put emcc ${EMSCRIPTEN} or later on PATH, or install micromamba, mamba or conda, ` +
          `and try again.`,
      );
    }
  });
  return join(emsdk, 'upstream/emscripten');
}

function hasRecentEmcc() {
  const version = /\d+\.\d+\.\d+/.exec(output('emcc', ['--version']))?.[0] ?? '0';
  return version.localeCompare(EMSCRIPTEN, 'en', { numeric: true }) >= 0;
}

/**
 * conda-forge pairs Emscripten with a Binaryen too old to optimise its output.
 * @param {Env} env
 */
async function withRecentBinaryen(env) {
  const bundled = join(output('em-config', ['BINARYEN_ROOT'], env), 'bin/wasm-opt');
  const version = /\d+/.exec(output(bundled, ['--version'], env));
  if (!version || Number(version[0]) >= BINARYEN) return env;

  const programs = await condaPrograms(OPTIMISER);
  if (!programs) {
    throw new Failure(
      `Emscripten has Binaryen ${version[0]}, and the build needs ${BINARYEN} or later. Name the ` +
        `folder of one in EM_BINARYEN_ROOT, or install micromamba, mamba or conda, which will then fetch it.`,
    );
  }
  // Emscripten warns of any version but the one that it was released with.
  const EMCC_CFLAGS = `${env.EMCC_CFLAGS ?? ''} -Wno-version-check`;
  return { ...env, EM_BINARYEN_ROOT: join(programs, '..'), EMCC_CFLAGS };
}

/**
 * @param {Env} env
 * @param {string[]} programs
 */
function requirePrograms(env, programs) {
  const missing = programs.filter((program) => !which(program, env));
  if (missing.length === 0) return env;
  throw new Failure(
    `Not on PATH: ${missing.join(', ')}. Install what is missing, ` +
      `or install micromamba, mamba or conda, which will then fetch it.`,
  );
}

/** An environment with Emscripten and CMake. */
export const wasmTools = once(async () => {
  const { PATH } = process.env;
  const env = hasRecentEmcc()
    ? withPath(PATH, which('cmake') ? undefined : await condaPrograms())
    : withPath((await condaPrograms()) ?? (await emsdkPrograms()), PATH);
  return withRecentBinaryen(requirePrograms(env, ['cmake']));
});

/**
 * An environment with these native programs: conda-forge's, whose versions are pinned, or else the
 * user's own.
 * @param {string[]} programs
 */
export async function nativeTools(...programs) {
  const conda = await condaPrograms();
  const compiler = conda && { CXX: 'clang++', CMAKE_PREFIX_PATH: join(conda, '..') };
  return requirePrograms({ ...withPath(conda, process.env.PATH), ...compiler }, programs);
}

/**
 * An environment with clang-format or clang-tidy, and the native tools.
 * @param {string} program
 */
export async function lintTools(program) {
  const env = await nativeTools();
  const { PATH } = withPath(await condaPrograms(LINTERS), env.PATH);
  return requirePrograms({ ...env, PATH }, [program]);
}

/** The paths of a Node that runs Colyseus and of Valkey: conda-forge's, or else the user's own. */
export const serverTools = once(async () => {
  const env = withPath(await condaPrograms(SERVERS), process.env.PATH);
  const valkey = which('valkey-server', env) ?? which('redis-server', env);
  const node = which('node', env) ?? process.execPath;
  if (valkey && parseInt(output(node, ['--version']).slice(1)) >= SERVER_NODE) {
    return { node, valkey };
  }
  throw new Failure(
    `The Colyseus tests need Node ${SERVER_NODE} or later, and valkey-server or redis-server, on ` +
      `PATH. Install them, or install micromamba, mamba or conda, which will then fetch them.`,
  );
});

/** The folder of EnTT's headers, which only the benchmark needs. */
export async function enttHeaders() {
  const programs = await condaPrograms(ENTT);
  if (!programs) throw new Failure('It is installed with micromamba, mamba or conda.');
  return join(programs, '../include');
}
