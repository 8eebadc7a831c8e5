import type { Host } from './host.ts';

export const host: Host = {
  async inflate(base64) {
    const deflated = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    const stream = new Blob([deflated]).stream().pipeThrough(new DecompressionStream('deflate'));
    return new Uint8Array(await new Response(stream).arrayBuffer());
  },

  cores: () => globalThis.navigator?.hardwareConcurrency ?? 1,

  obstacle() {
    if (globalThis.crossOriginIsolated === false) {
      return (
        'the page is not cross-origin isolated: serve it over HTTPS or from localhost, with the ' +
        'headers "Cross-Origin-Opener-Policy: same-origin" and ' +
        '"Cross-Origin-Embedder-Policy: require-corp"'
      );
    }
    if (typeof SharedArrayBuffer === 'undefined') return 'SharedArrayBuffer is not available';
    if (typeof Worker === 'undefined') return 'Web Workers are not available';
    return undefined;
  },

  workerClass: async (onError, script) =>
    (await import('./web-worker.ts')).webWorkerClass(onError, script),
};
