// The files that a program loads of a pair of cores, from the linker's output.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';

/** These are used as they were linked. */
export const THREADED_FILES = ['core-threaded.js', 'core-threaded.wasm'];

/**
 * The plain core's glue with the WebAssembly inside, so that loading it takes no URL. Emscripten's
 * SINGLE_FILE would cost a third more to download, as base64 hides a binary's repeats from gzip.
 * @param {string} linked The folder of the linker's output.
 */
export function embeddedPlainCore(linked) {
  const glue = readFileSync(join(linked, 'core-plain.js'), 'utf8');
  const url = /new URL\(["']core-plain\.wasm["'], ?import\.meta\.url\)\.href/;
  if (!url.test(glue)) throw new Error('This Emscripten names the .wasm file in an unknown way.');
  const deflated = deflateSync(readFileSync(join(linked, 'core-plain.wasm')), { level: 9 });
  return `${glue.replace(url, '""')}\nexport const deflated = "${deflated.toString('base64')}";\n`;
}
