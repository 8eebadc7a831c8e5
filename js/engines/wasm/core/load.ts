import { host } from '#host';
import { PreceptError } from '../../../errors.ts';
import { MAX_THREADS } from '../../../generated/constants.ts';
import type { Core } from './bindings.ts';
import type { WorkerScript } from './host.ts';
import { compile, instantiate, type CoreModule } from './instantiate.ts';

/** A plain and a threaded core, neither loaded yet. Its members are not for programs to use. */
export interface CoreSource {
  /** @hidden */
  plain(): Promise<CoreModule>;
  /** @hidden */
  threaded(): Promise<ThreadedModule>;
}

export interface ThreadedModule extends CoreModule {
  worker: WorkerScript;
}

export const isCoreSource = (value: unknown): value is CoreSource =>
  typeof (value as Partial<CoreSource> | null | undefined)?.plain === 'function';

const STOCK: CoreSource = {
  plain: () => import('../../../generated/core-plain.js'),
  threaded: () => import('../../../generated/core-threaded.js'),
};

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

const unsupportedHost = (cause: unknown) =>
  new PreceptError(
    'unsupported-host',
    `the WebAssembly core cannot start here (${String(cause)}); see docs/compatibility.md, or ` +
      "pass `store: objectStore()`, from 'precept-ecr/object-store', which needs no WebAssembly",
    { cause },
  );

function makeLoaders(source: CoreSource) {
  return {
    plainCore: shared(async () => {
      const glue = await source.plain();
      const binary = await glue.binary();
      try {
        return await instantiate<Core>(glue, await compile(binary));
      } catch (cause) {
        throw unsupportedHost(cause);
      }
    }),
    threadedCore: shared(async () => {
      const [loader, glue] = await Promise.all([import('./load-threaded.ts'), source.threaded()]);
      return loader.ThreadedCore.load(glue);
    }),
  };
}

const loaders = /* @__PURE__ */ new WeakMap<CoreSource, ReturnType<typeof makeLoaders>>();

/**
 * Gives the process's one instance of the core that suits `threads`, a positive integer or 'auto',
 * with its workers running. Where they cannot run, it gives the plain core and the reason.
 */
export async function loadCore(threads: number | 'auto', source = STOCK): Promise<LoadedCore> {
  const own = loaders.get(source) ?? makeLoaders(source);
  loaders.set(source, own);
  const { plainCore, threadedCore } = own;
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
