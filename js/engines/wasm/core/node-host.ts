import { availableParallelism } from 'node:os';
import { promisify } from 'node:util';
import { Worker } from 'node:worker_threads';
import { inflate } from 'node:zlib';
import type { CoreWorker, Host } from './host.ts';

/** Presents a thread to the glue as a Web Worker. As text, it needs no file and survives bundling. */
const WEB_SCOPE = `'use strict';
{
  const { parentPort, workerData } = require('node:worker_threads');
  Object.assign(globalThis, {
    self: globalThis,
    name: workerData,
    WorkerGlobalScope: Object,
    postMessage: (message) => parentPort.postMessage(message),
  });
  parentPort.on('message', (data) => self.onmessage({ data }));
}`;

export const host: Host = {
  inflate: (base64) => promisify(inflate)(Buffer.from(base64, 'base64')),

  cores: availableParallelism,

  obstacle: () => undefined,

  async workerClass(onError, script) {
    const text = WEB_SCOPE + (await script.text());
    return class implements CoreWorker {
      onmessage: CoreWorker['onmessage'] = null;
      readonly #worker: Worker;

      constructor(_url: string, { name }: WorkerOptions) {
        // The process's own options, such as --input-type or a loader, are not for this script.
        this.#worker = new Worker(text, { eval: true, workerData: name, execArgv: [], env: {} });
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
    };
  },
};
