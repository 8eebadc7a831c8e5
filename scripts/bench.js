// Builds the benchmark suite into build/bench, with native EnTT where that can be had.
import { existsSync, mkdirSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { announce, Failure, root, run } from './commands.js';
import { enttHeaders, nativeTools } from './toolchain.js';

const folder = join(root, 'build/bench');

/** Builds the addon, unless it is newer than its sources, and gives its path. */
async function buildEntt() {
  const sources = join(root, 'bench/entt');
  const addon = join(folder, 'entt.node');
  const changed = (/** @type {string} */ path) => statSync(path).mtimeMs;
  const latest = Math.max(...readdirSync(sources).map((file) => changed(join(sources, file))));
  if (existsSync(addon) && changed(addon) > latest) return addon;

  const nodeHeaders = join(realpathSync(process.execPath), '../../include/node');
  if (!existsSync(nodeHeaders)) throw new Failure(`Node's headers are not in ${nodeHeaders}.`);
  const includes = [await enttHeaders(), nodeHeaders].flatMap((path) => ['-isystem', path]);
  const env = await nativeTools('clang++');
  const speed = ['-O3', '-march=native', '-DNDEBUG', '-fno-math-errno', '-fvisibility=hidden'];
  const linking =
    process.platform === 'darwin'
      ? ['-undefined', 'dynamic_lookup']
      : ['-static-libstdc++', '-Wl,--exclude-libs,ALL'];
  const flags = ['-std=c++20', '-shared', '-fPIC', ...speed, ...includes, ...linking];
  mkdirSync(folder, { recursive: true });
  await announce('Building EnTT', () =>
    run('clang++', [...flags, join(sources, 'addon.cpp'), '-o', addon], { env }),
  );
  return addon;
}

/**
 * Runs the suite against dist.
 * @param {string[]} args
 */
export async function bench(args) {
  const { build } = await import('esbuild');
  const entries = ['main', 'node/sandbox-process', 'node/probe-process'];
  await build({
    entryPoints: entries.map((entry) => join(root, `bench/${entry}.ts`)),
    entryNames: '[name]',
    outdir: folder,
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    mainFields: ['module', 'main'],
    external: ['precept-ecr', 'esbuild'],
  });
  const addon = await buildEntt().catch((error) => {
    if (!(error instanceof Failure)) throw error;
    console.error(`EnTT sits out. ${error.message}`);
  });
  const env = { ...process.env, ...(addon && { PRECEPT_ENTT: addon }) };
  const main = join(folder, 'main.js');
  await run(process.execPath, [main, ...args], { env, result: true, name: 'The benchmark' });
}
