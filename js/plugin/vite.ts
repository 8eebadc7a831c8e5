/** `precept-ecr/vite` */
import type { PluginOptions } from './options.ts';
import { unplugin } from './plugin.ts';

export type { PluginOptions } from './options.ts';

type HeaderValue = string | number | readonly string[];

/** The part of Vite's servers that the plugin uses. */
interface Server {
  config: Record<'server' | 'preview', { headers?: Record<string, HeaderValue | undefined> }>;
  middlewares: {
    use(
      handle: (
        request: unknown,
        response: { setHeader(name: string, value: HeaderValue): unknown },
        next: () => void,
      ) => void,
    ): unknown;
  };
}

/** A plugin for Vite 7 or 8. It is described without Vite's types, so that it fits either. */
export interface PreceptPlugin {
  name: string;
  /** @hidden */
  config(user: { worker?: { format?: 'es' | 'iife' } }): object;
  /** @hidden */
  configureServer: { order: 'pre'; handler(server: Server): void };
  /** @hidden */
  configurePreviewServer: { order: 'pre'; handler(server: Server): void };
}

const ISOLATION = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

// Not `server.headers`, which misses the pages that frameworks serve, and would replace the user's.
// It also misses a 304, so where the user has a value for one of the two, that is sent from here.
function isolate({ config, middlewares }: Server, kind: 'server' | 'preview'): void {
  const own = Object.entries(config[kind].headers ?? {});
  middlewares.use((_request, response, next) => {
    for (const [name, value] of Object.entries(ISOLATION)) {
      const chosen = own.find(([key]) => key.toLowerCase() === name.toLowerCase());
      response.setHeader(name, chosen?.[1] ?? value);
    }
    next();
  });
}

/**
 * The build plugin, for Vite: `plugins: [precept()]`. With it, rules use the constants and helpers
 * around them, across modules.
 *
 * The development and preview servers send the two headers that make a page cross-origin isolated.
 * Those in `server.headers` and `preview.headers` are still sent, and win over these. Whatever
 * serves the production build has to send the two headers itself.
 *
 * Workers are built as ES modules unless `worker.format` is set, so that one can hold a world.
 */
export function precept(options?: PluginOptions): PreceptPlugin {
  const forModules = () => unplugin.vite(options) as { name: string };
  return {
    ...forModules(),
    config: (user) => ({
      // Vite 7 loses the URLs of a dependency's files when it bundles that for development.
      optimizeDeps: { exclude: ['precept-ecr'] },
      // Node would load these itself, on a server and in Vitest.
      ssr: { noExternal: [...(options?.packages ?? [])] },
      worker: { format: user.worker?.format ?? 'es', plugins: () => [forModules()] },
    }),
    configureServer: { order: 'pre', handler: (server) => isolate(server, 'server') },
    configurePreviewServer: { order: 'pre', handler: (server) => isolate(server, 'preview') },
  };
}
