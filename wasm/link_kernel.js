/* global addToLibrary, addFunction, removeFunction, wasmMemory, wasmTable */

addToLibrary({
  precept_link_kernel__deps: ['$addFunction', '$wasmTable'],
  /** Instantiates a kernel. Returns the table index of its `run`, or 0 if the engine refuses. */
  precept_link_kernel: (address, size) => {
    try {
      const bytes = new Uint8Array(wasmMemory.buffer, address >>> 0, size).slice();
      const module = new WebAssembly.Module(bytes);
      const core = Object.fromEntries(
        WebAssembly.Module.imports(module).map(({ name, kind }) => [
          name,
          kind === 'memory' ? wasmMemory : wasmTable.get(Number(name)),
        ]),
      );
      return addFunction(new WebAssembly.Instance(module, { core }).exports.run, 'ii');
    } catch {
      // A JavaScript exception would pass through C++ handlers, and strand a worker's job.
      return 0;
    }
  },

  precept_unlink_kernel__deps: ['$removeFunction'],
  precept_unlink_kernel: (index) => {
    removeFunction(index);
  },
});
