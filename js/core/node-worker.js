// A worker's script in Node: it presents the thread to Emscripten's glue as a Web Worker.
// It is JavaScript because Node runs it as it is, also when tests run the package from its sources.
import { parentPort, workerData } from 'node:worker_threads';

const scope = Object.assign(globalThis, {
  self: globalThis,
  name: workerData.name,
  location: new URL(import.meta.url),
  WorkerGlobalScope: Object,
  postMessage: (/** @type {unknown} */ message) => parentPort?.postMessage(message),
  onmessage: /** @type {((event: { data: unknown }) => void) | null} */ (null),
});

// Messages queue until there is a listener, and by then the glue has set `onmessage`.
await import(workerData.glue);
parentPort?.on('message', (data) => scope.onmessage?.({ data }));
