/** The part of a Web Worker that Emscripten's glue uses. */
export interface CoreWorker {
  onmessage: ((event: MessageEvent) => void) | null;
  postMessage(message: unknown): void;
  terminate(): void;
}

export type WorkerClass = new (url: URL, options: WorkerOptions) => CoreWorker;

/** What loading a core needs of a platform. The import `#host` resolves to the right one. */
export interface Host {
  /** Decodes base64 text of zlib data. */
  inflate(base64: string): Promise<Uint8Array>;
  /** How many threads can run at once. */
  cores(): number;
  /** Why threads cannot run here, if that is known without trying. */
  obstacle(): string | undefined;
  /** The bytes of the threaded core, where its glue cannot fetch them. `url` is a `CoreSource`'s. */
  readCore(url?: string): Promise<Uint8Array | undefined>;
  /** The class that the glue makes its workers with. */
  workerClass(onError: (message: string) => void, url?: string): WorkerClass;
}
