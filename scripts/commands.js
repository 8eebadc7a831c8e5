// Finding and running programs, with progress.
import { spawn, spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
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

/** @type {Set<import('node:child_process').ChildProcess>} */
const children = new Set();

/** Ends the programs that are running, for a script that is told to stop. */
export function stopPrograms() {
  for (const child of children) child.kill();
}

/**
 * Runs a program in the project's root, and rejects if it fails. What it prints is progress, and goes
 * to standard error, unless it is the `result` that the user asked for.
 * @param {string} program
 * @param {string[]} args
 * @param {{ env?: Env, result?: boolean, name?: string }} options
 * @returns {Promise<void>}
 */
export function run(program, args, { env, result, name = basename(program) } = {}) {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, { cwd: root, env, stdio: [0, result ? 1 : 2, 2] });
    children.add(child);
    child.on('error', (error) => reject(new Failure(`Could not run ${name}: ${error.message}`)));
    child.on('exit', (code, signal) => {
      children.delete(child);
      if (code === 0) resolve();
      else reject(new Failure(`${name} failed (${signal ?? code}).`));
    });
  });
}

/**
 * Runs the command of an installed npm package, with the Node that runs this script.
 * @param {string} from The package.
 * @param {string[]} args
 */
export function runPackage(from, args, name = from) {
  const folder = join(root, 'node_modules', from);
  const { bin } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  return run(process.execPath, [join(folder, bin[name] ?? bin), ...args], { result: true, name });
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
