// Shadows the global inside the glue, so that the loader makes every worker: see
// js/engines/wasm/core/host.ts.
// eslint-disable-next-line @typescript-eslint/no-unused-vars
const Worker = Module['Worker'];
