const EMPTY_MODULE = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0];

/**
 * Rejects in a host that forbids compiling WebAssembly. Emscripten's glue must not be the one to
 * find that out: it also rejects a promise that nobody can handle, which ends a Node process.
 */
export async function checkMayCompile(): Promise<void> {
  await WebAssembly.compile(new Uint8Array(EMPTY_MODULE));
}
