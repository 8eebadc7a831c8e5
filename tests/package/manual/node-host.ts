import { execFile, fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { precept } from 'precept-ecr/esbuild';
import { root } from '../../../scripts/commands.js';
import { serverTools } from '../../../scripts/toolchain.js';
import type { Module } from './modules.ts';

/** Vitest's mode is not the reader's. */
const env = { ...process.env, NODE_ENV: undefined, NO_COLOR: '1' };

const DONE = 'manual done\n';

/**
 * Runs modules one after another in a process of their own, which stays for as long as `meanwhile`
 * lasts. Gives what they printed. Rejects if they throw, or write to standard error.
 */
export async function runInNode(
  folder: string,
  modules: readonly Module[],
  withPlugin: boolean,
  meanwhile: () => Promise<void>,
  signal: AbortSignal,
): Promise<string> {
  const script = join(folder, 'node-blocks.mjs');
  const imports = modules.map(({ file }) => `await import('./${file}');`).join('\n');
  await build({
    stdin: {
      contents: `process.on('disconnect', () => process.exit());
        ${imports}
        process.stdout.write(${JSON.stringify(DONE)}, () => process.send('done'));`,
      resolveDir: folder,
    },
    outfile: script,
    bundle: true,
    packages: 'external',
    format: 'esm',
    platform: 'node',
    target: 'node20',
    jsx: 'automatic',
    sourcemap: 'inline',
    tsconfigRaw: {},
    absWorkingDir: folder,
    plugins: withPlugin ? [precept()] : [],
    logLevel: 'silent',
  });

  const colyseus = modules.some(({ code }) => code.includes('@colyseus/'));
  const execPath = colyseus ? (await serverTools()).node : process.execPath;
  const execArgv = ['--enable-source-maps'];
  const child = fork(script, { cwd: folder, env, execPath, execArgv, silent: true });
  signal.addEventListener('abort', () => child.kill('SIGKILL'));
  const printed = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream]?.setEncoding('utf8').on('data', (text) => (printed[stream] += text));
  }

  const closed = once(child, 'close');
  try {
    await Promise.race([once(child, 'message'), closed]);
    if (child.connected) await meanwhile();
  } finally {
    child.kill('SIGKILL');
    await closed;
  }
  if (printed.stderr || !printed.stdout.includes(DONE)) {
    throw new Error(printed.stderr || 'the process ended before its last block');
  }
  return printed.stdout;
}

/** Runs the test files of a folder. Gives what they printed, and rejects if one fails. */
export async function runInVitest(folder: string, signal: AbortSignal): Promise<string> {
  const vitest = join(root, 'node_modules/vitest/vitest.mjs');
  const args = [vitest, 'run', '--disableConsoleIntercept', '--testTimeout=0'];
  const { stdout } = await promisify(execFile)(process.execPath, args, {
    cwd: folder,
    env,
    signal,
  });
  return stdout;
}
