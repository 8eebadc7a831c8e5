/** The part of a Web Worker that Emscripten's glue uses. */
export interface CoreWorker {
  onmessage: ((event: MessageEvent) => void) | null;
  postMessage(message: unknown): void;
  terminate(): void;
}

/** The glue has no URL to give, so the first argument is empty. */
export type WorkerClass = new (url: string, options: WorkerOptions) => CoreWorker;

/** The script of a threaded core's workers, in two forms. It imports nothing. */
export interface WorkerScript {
  /** The URL of its file. After a bundler that does not follow URLs, this is wrong or throws. */
  url(): URL;
  text(): Promise<string>;
}

/** What loading a core needs of a platform. The import `#host` resolves to the right one. */
export interface Host {
  /** Decodes base64 text of zlib data. */
  inflate(base64: string): Promise<Uint8Array<ArrayBuffer>>;
  /** How many threads can run at once. */
  cores(): number;
  /** Why threads cannot run here, if that is known without trying. */
  obstacle(): string | undefined;
  /** The class that the glue makes its workers with. */
  workerClass(onError: (message: string) => void, script: WorkerScript): Promise<WorkerClass>;
}
