import { host } from '#host';
import type { Core } from './bindings.ts';
import type { ThreadedCore } from './load-threaded.ts';

/** `max_threads` of core/schedule/pool.hpp. */
const MAX_THREADS = 64;

export interface LoadedCore {
  core: Core;
  /** How many threads can work, the caller's included. */
  threads: number;
  /** Why there are fewer threads than were asked for. */
  reason?: string;
}

/** Shares one load among all callers. A load that failed is tried again by the next. */
function shared<T>(load: () => Promise<T>): () => Promise<T> {
  let loading: Promise<T> | undefined;
  return () =>
    (loading ??= load().catch((error: unknown) => {
      loading = undefined;
      throw error;
    }));
}

const plainCore = /* @__PURE__ */ shared(async () => {
  const { default: instantiate, deflated } = await import('../generated/core-plain.js');
  return (await instantiate({ wasmBinary: await host.inflate(deflated) })) as Core;
});

const threadedCore = /* @__PURE__ */ shared(async (): Promise<ThreadedCore> => {
  const { ThreadedCore } = await import('./load-threaded.ts');
  return ThreadedCore.load();
});

/**
 * Gives the process's one instance of the core that suits `threads`, a positive integer or 'auto',
 * with its workers running. Where they cannot run, it gives the plain core and the reason.
 */
export async function loadCore(threads: number | 'auto'): Promise<LoadedCore> {
  const wanted = threads === 'auto' ? Math.min(host.cores(), MAX_THREADS) : threads;
  if (wanted <= 1) return { core: await plainCore(), threads: 1 };

  let reason = host.obstacle();
  if (reason === undefined) {
    try {
      const threaded = await threadedCore();
      const granted = Math.min(wanted, MAX_THREADS);
      await threaded.startWorkers(granted - 1);
      const loaded = { core: threaded.core, threads: granted };
      if (granted === wanted) return loaded;
      return { ...loaded, reason: `a world can use at most ${MAX_THREADS} threads` };
    } catch (error) {
      reason = `threads could not start: ${error instanceof Error ? error.message : String(error)}`;
    }
  }
  return { core: await plainCore(), threads: 1, reason };
}
