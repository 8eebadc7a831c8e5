// The files that a program loads of a pair of cores, from the linker's output. The WebAssembly is
// inside the scripts, which import each other, so that any bundler carries them with no set-up.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';

/** @typedef {'plain' | 'threaded'} Kind */

/** The characters of a binary that its first script holds. Vite warns of a chunk of 500 kB. */
const FIRST_PART = 360_000;

/**
 * Emscripten's glue without the URLs of its files: the loader gives it the binary and the workers.
 * @param {string} linked
 * @param {Kind} kind
 */
function glueOf(linked, kind) {
  const glue = readFileSync(join(linked, `core-${kind}.js`), 'utf8')
    .replace(/new URL\(["']core-\w+\.(wasm|js)["'], ?import\.meta\.url\)(\.href)?/g, '""')
    .replace(/(?<=_scriptName ?= ?)import\.meta\.url/, '""');
  // A debug build keeps its comments, which mention it too.
  if (/^(?!\s*\/\/).*import\.meta\.url/m.test(glue)) {
    throw new Error('This Emscripten names its files in an unknown way.');
  }
  return glue;
}

/**
 * Writes the files of a core. js/engines/wasm/core/instantiate.ts describes what they export.
 * @param {string} linked The folder of the linker's output.
 * @param {Kind} kind
 * @param {string} output
 */
export function writeCore(linked, kind, output) {
  /** @type {(name: string, ...lines: string[]) => void} */
  const write = (name, ...lines) => writeFileSync(join(output, name), `${lines.join('\n')}\n`);
  const glue = glueOf(linked, kind);
  const wasm = readFileSync(join(linked, `core-${kind}.wasm`));
  // Emscripten's SINGLE_FILE would cost a third more to download, as base64 hides a binary's
  // repeats from gzip.
  const text = deflateSync(wasm, { level: 9 }).toString('base64');
  write(`core-${kind}-rest.js`, `export default "${text.slice(FIRST_PART)}";`);
  // The build plugin replaces this module with one that gives the URL of the file.
  write(
    `core-${kind}-binary.js`,
    `const firstPart = "${text.slice(0, FIRST_PART)}";`,
    `export const binary = async () => firstPart + (await import("./core-${kind}-rest.js")).default;`,
  );
  writeFileSync(join(output, `core-${kind}.wasm`), wasm);
  const binary = `export { binary } from "./core-${kind}-binary.js";`;
  if (kind === 'plain') return write('core-plain.js', glue, binary);

  const worker = `"use strict";${glue.replace(/export default \w+;/, '')}`;
  write('core-worker.js', worker);
  write('core-worker-text.js', `export default ${JSON.stringify(worker)};`);
  write(
    'core-threaded.js',
    glue,
    binary,
    `export const worker = {
  url: () => new URL("./core-worker.js", import.meta.url),
  text: async () => (await import("./core-worker-text.js")).default,
};`,
  );
}
