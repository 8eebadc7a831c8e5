import { host } from '#host';
import type { Core } from './bindings.ts';
import type { ThreadedModule } from './load.ts';
import { compile, instantiate } from './instantiate.ts';

/** The functions of wasm/workers.cpp. */
interface PoolExports {
  _precept_grow_pool(workers: number): 0 | 1;
  _precept_ready_workers(): number;
}

const PAGES_PER_MIB = 16;
const MAX_MEMORY_MIB = 2048;
const MIN_MEMORY_MIB = 128;

const POLL_MS = 4;
/** Counted, not timed, so that time in which the page is frozen or busy is not held against workers. */
const MAX_POLLS = 10_000 / POLL_MS;

/**
 * The most memory that the device grants. Its size is fixed, because several browsers mishandle the
 * growth of a shared memory; pages cost nothing until they are touched.
 */
function reserveMemory(mebibytes = MAX_MEMORY_MIB): WebAssembly.Memory {
  const pages = mebibytes * PAGES_PER_MIB;
  try {
    return new WebAssembly.Memory({ initial: pages, maximum: pages, shared: true });
  } catch (error) {
    if (mebibytes <= MIN_MEMORY_MIB) throw error;
    return reserveMemory(mebibytes / 2);
  }
}

/** An instance of the threaded core, and its workers. */
export class ThreadedCore {
  readonly core: Core & PoolExports;
  readonly #status: { failure?: string };

  private constructor(core: Core & PoolExports, status: { failure?: string }) {
    this.core = core;
    this.#status = status;
  }

  static async load(glue: ThreadedModule): Promise<ThreadedCore> {
    const status: { failure?: string } = {};
    const onError = (message: string) => (status.failure ??= `a worker failed: ${message}`);
    const [module, Worker] = await Promise.all([
      glue.binary().then(compile),
      host.workerClass(onError, glue.worker),
    ]);
    const core = await instantiate<Core & PoolExports>(glue, module, {
      wasmMemory: reserveMemory(),
      Worker,
    });
    return new ThreadedCore(core, status);
  }

  /** Resolves once that many workers run. After a failure, it starts no more of them. */
  async startWorkers(workers: number): Promise<void> {
    const status = this.#status;
    for (let polls = 0; this.core._precept_ready_workers() < workers; polls++) {
      if (polls === MAX_POLLS) status.failure ??= 'the workers did not start within 10 seconds';
      if (status.failure === undefined && polls === 0) status.failure = this.#grow(workers);
      if (status.failure !== undefined) throw new Error(status.failure);
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  }

  #grow(workers: number): string | undefined {
    try {
      return this.core._precept_grow_pool(workers) ? undefined : 'there is no memory for a worker';
    } catch (error) {
      return `a worker could not be made: ${String(error)}`;
    }
  }
}
