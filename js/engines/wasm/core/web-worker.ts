// Starts a browser's workers. No one place for their script suits every page: a file must have been
// copied by the bundler and come from the page's origin, and a blob must be allowed by the page's
// content security policy. So a worker that does not start from one is started from the other.
import type { CoreWorker, WorkerClass, WorkerScript } from './host.ts';

/** Gives the URL of the script in one of those places. */
type UrlSource = () => Promise<string>;

/** The likelier place is first, as the browser logs an error for each that fails. */
function urlSourcesOf(script: WorkerScript): UrlSource[] {
  let blobUrl: Promise<string> | undefined;
  const blob = () =>
    (blobUrl ??= script
      .text()
      .then((text) => URL.createObjectURL(new Blob([text], { type: 'text/javascript' }))));

  let url: URL;
  try {
    url = new URL(script.url(), location.href);
  } catch {
    return [blob];
  }
  if (url.origin !== location.origin) return [blob];
  const file = () => Promise.resolve(url.href);
  // A bundler that copies the file renames it.
  const inPackageOrRenamed =
    url.pathname.endsWith('/generated/core-worker.js') || !url.pathname.endsWith('/core-worker.js');
  return inPackageOrRenamed ? [file, blob] : [blob, file];
}

export function webWorkerClass(
  onError: (message: string) => void,
  script: WorkerScript,
): WorkerClass {
  const sources = urlSourcesOf(script);

  return class implements CoreWorker {
    onmessage: CoreWorker['onmessage'] = null;
    #worker?: Worker;
    /** What was posted, until a worker answers. It answers before it touches the shared memory. */
    #unanswered?: unknown[] = [];
    #terminated = false;

    constructor(_url: string, options: WorkerOptions) {
      void this.#run(options);
    }

    postMessage(message: unknown): void {
      this.#unanswered?.push(message);
      this.#worker?.postMessage(message);
    }

    terminate(): void {
      this.#terminated = true;
      this.#worker?.terminate();
    }

    async #run(options: WorkerOptions): Promise<void> {
      const failures: string[] = [];
      for (const source of sources) {
        try {
          const url = await source();
          if (this.#terminated) return;
          failures.push(await this.#failureOf(url, options));
        } catch (error) {
          failures.push(String(error));
        }
        if (!this.#unanswered) return onError(failures[failures.length - 1]);
        this.#worker?.terminate();
      }
      onError([...new Set(failures)].join('; '));
    }

    /** Starts a worker, and resolves only if it fails. */
    #failureOf(url: string, options: WorkerOptions): Promise<string> {
      const worker = (this.#worker = new Worker(url, options));
      worker.onmessage = (event) => {
        this.#unanswered = undefined;
        this.onmessage?.(event);
      };
      for (const message of this.#unanswered ?? []) worker.postMessage(message);
      const unloaded = url.startsWith('blob:')
        ? 'could not load a blob: URL, which a content security policy must allow in worker-src'
        : `could not load ${url}`;
      return new Promise((resolve) => {
        worker.onerror = (event) => {
          // Otherwise it is an uncaught error of the page too.
          event.preventDefault();
          resolve(event.message || unloaded);
        };
      });
    }
  };
}
