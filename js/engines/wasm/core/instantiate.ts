import { host } from '#host';
import { withFastProperties } from './fast-properties.ts';

/** A core's script, as cmake/core-files.js writes it. */
export interface CoreModule {
  /** Emscripten's glue, which makes an instance. */
  default: (options: object) => Promise<unknown>;
  /** The WebAssembly: its file, after the build plugin, or else text for `Host.inflate`. */
  binary: () => Promise<URL | string>;
}

const WASM_TYPE = 'application/wasm';

async function download(url: URL): Promise<Response> {
  const response = await fetch(url).catch((cause: unknown) => {
    const remedy =
      url.protocol === 'file:'
        ? "build with the plugin's `inlineCore`"
        : 'a policy must allow it in connect-src';
    throw new Error(`${url.href} could not be fetched; ${remedy}`, { cause });
  });
  if (!response.ok) throw new Error(`${url.href} gave the status ${String(response.status)}`);
  // Only that type is compiled as it streams, and not every host names it.
  if (response.headers.get('Content-Type') === WASM_TYPE) return response;
  return new Response(response.body, { headers: { 'Content-Type': WASM_TYPE } });
}

export async function compile(binary: URL | string): Promise<WebAssembly.Module> {
  return typeof binary === 'string'
    ? WebAssembly.compile(await host.inflate(binary))
    : WebAssembly.compileStreaming(await download(binary));
}

/**
 * Emscripten's glue must not be the one to meet a failure: it also rejects a promise that nobody can
 * handle, which ends a Node process.
 */
export function instantiate<Instance extends object>(
  glue: CoreModule,
  module: WebAssembly.Module,
  options: object = {},
): Promise<Instance> {
  return new Promise((resolve, reject) => {
    const instantiateWasm = (
      imports: WebAssembly.Imports,
      receive: (instance: WebAssembly.Instance, module: WebAssembly.Module) => void,
    ) =>
      WebAssembly.instantiate(module, imports)
        .then((it) => receive(it, module))
        .catch(reject);
    glue
      .default({ ...options, instantiateWasm })
      .then((core) => resolve(withFastProperties(core as Instance)), reject);
  });
}
