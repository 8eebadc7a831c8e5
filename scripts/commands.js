// Finding and running programs, with progress.
import { AsyncLocalStorage } from 'node:async_hooks';
import { spawn, spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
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
 * Shares one call of `work` among all callers, as steps that overlap must not install a tool twice.
 * @template T
 * @param {() => Promise<T>} work
 */
export function once(work) {
  /** @type {Promise<T> | undefined} */
  let result;
  return () => (result ??= work());
}

/**
 * Works through the items in order, with up to `lanes` of them under way at a time.
 * @template T
 * @param {T[]} items
 * @param {number} lanes
 * @param {(item: T) => Promise<unknown>} work
 */
export async function inLanes(items, lanes, work) {
  const queue = items.values();
  const drain = async () => {
    for (const item of queue) await work(item);
  };
  await Promise.all(Array.from({ length: lanes }, drain));
}

/** @type {AsyncLocalStorage<string>} */
const labels = new AsyncLocalStorage();

/**
 * Puts a label before each line of the programs that `work` runs, for work that overlaps other work.
 * @template T
 * @param {string} label
 * @param {() => T} work
 */
export const labelled = (label, work) => labels.run(label, work);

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
    const label = labels.getStore();
    const targets = [result ? process.stdout : process.stderr, process.stderr];
    const child = spawn(program, args, { cwd: root, env, stdio: label ? 'pipe' : [0, ...targets] });
    child.stdin?.end();
    for (const [index, input] of [child.stdout, child.stderr].entries()) {
      if (!input) continue;
      createInterface({ input }).on('line', (line) => targets[index].write(`${label} | ${line}\n`));
    }
    children.add(child);
    child.on('error', (error) => reject(new Failure(`Could not run ${name}: ${error.message}`)));
    child.on('close', (code, signal) => {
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
