// Finding and running programs, with progress.
import { spawn, spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

/** A failure whose message says all that the user needs: it is shown without a stack. */
export class Failure extends Error {}

/** @typedef {NodeJS.ProcessEnv} Env */

/**
 * The path of a program on the PATH of `env`.
 * @param {string} name
 */
export function which(name, env = process.env) {
  return (env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);
}

/**
 * Runs a program in the project's root, showing its output. Rejects if it fails.
 * @param {string} program
 * @param {string[]} args
 * @returns {Promise<void>}
 */
export function run(program, args, env = process.env) {
  return new Promise((resolve, reject) => {
    spawn(program, args, { cwd: root, env, stdio: 'inherit' })
      .on('error', (error) => reject(new Failure(`Could not run ${program}: ${error.message}`)))
      .on('exit', (code, signal) => {
        if (code === 0) resolve();
        else reject(new Failure(`${[program, args[0]].join(' ')} failed (${signal ?? code}).`));
      });
  });
}

/**
 * Runs the command of an installed npm package, with the Node that runs this script.
 * @param {string} name
 * @param {string[]} args
 */
export function runPackage(name, args, command = name) {
  const folder = join(root, 'node_modules', name);
  const { bin } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  return run(process.execPath, [join(folder, bin[command] ?? bin), ...args]);
}

/**
 * What a program prints; nothing if it cannot run.
 * @param {string} program
 * @param {string[]} args
 */
export function output(program, args, env = process.env) {
  return spawnSync(program, args, { cwd: root, env, encoding: 'utf8' }).stdout?.trim() ?? '';
}

/**
 * Announces a piece of work, and reports on it for as long as it lasts.
 * @param {string} title
 * @param {() => Promise<unknown>} work
 */
export async function announce(title, work) {
  const start = Date.now();
  /** @param {string} state */
  const report = (state) =>
    console.error(`== ${title}: ${state} ${Math.round((Date.now() - start) / 1000)} s`);
  console.error(`== ${title}`);
  const timer = setInterval(report, 30_000, 'still running after');
  try {
    await work();
    report('done in');
  } finally {
    clearInterval(timer);
  }
}
