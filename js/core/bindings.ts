/** The module that Emscripten builds from `wasm/`. */
export interface Core {
  readonly wasmMemory: WebAssembly.Memory;
}
