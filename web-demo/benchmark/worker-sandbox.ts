import type { Sandbox, Reply } from '../../bench/sandbox.ts';

/** A sandbox in a worker. The signal ends it at once, even in the middle of a tick. */
export function openWorkerSandbox(signal: AbortSignal): Sandbox {
  signal.throwIfAborted();
  const worker = new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
  let answer: (reply: Reply) => void;
  function stop(): void {
    signal.removeEventListener('abort', stop);
    worker.terminate();
    answer({ error: 'it was stopped' });
  }
  signal.addEventListener('abort', stop);
  worker.onmessage = ({ data }: MessageEvent<Reply>) => answer(data);
  worker.onerror = (event) => answer({ error: event.message || 'its worker could not start' });
  return {
    ask: (request) =>
      new Promise((resolve) => {
        signal.throwIfAborted();
        answer = resolve;
        worker.postMessage(request);
      }),
    stop,
  };
}
