import { readFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { promisify } from 'node:util';
import { Worker } from 'node:worker_threads';
import { inflate } from 'node:zlib';
import type { CoreWorker, Host } from './host.ts';

const fileOfCore = (name: string, url?: string) =>
  new URL(name, url ?? new URL('../generated/', import.meta.url));

export const host: Host = {
  inflate: (base64) => promisify(inflate)(Buffer.from(base64, 'base64')),

  cores: availableParallelism,

  obstacle: () => undefined,

  readCore: (url) => readFile(fileOfCore('core-threaded.wasm', url)),

  workerClass: (onError, url) =>
    class implements CoreWorker {
      onmessage: CoreWorker['onmessage'] = null;
      readonly #worker: Worker;

      constructor(_glue: URL, { name }: WorkerOptions) {
        // The process's own options, such as --input-type or a loader, are not for this script.
        this.#worker = new Worker(new URL('./node-worker.js', import.meta.url), {
          workerData: { name, glue: fileOfCore('core-threaded.js', url).href },
          execArgv: [],
          env: {},
        });
        this.#worker.on('message', (data) => this.onmessage?.({ data } as MessageEvent));
        this.#worker.on('error', (error) => onError(error.message));
        // After the listeners, as adding one makes the worker keep the process alive again.
        this.#worker.unref();
      }

      postMessage(message: unknown): void {
        this.#worker.postMessage(message);
      }

      terminate(): void {
        void this.#worker.terminate();
      }
    },
};
