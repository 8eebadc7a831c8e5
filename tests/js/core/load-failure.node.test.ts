import { afterEach, expect, test, vi } from 'vitest';
import type { CoreWorker } from '../../../js/engines/wasm/core/host.ts';

/** A loader that has loaded nothing yet, and its host. */
async function freshLoader() {
  vi.resetModules();
  return { ...(await import('#host')), ...(await import('../../../js/engines/wasm/core/load.ts')) };
}

class SilentWorker implements CoreWorker {
  onmessage = null;
  postMessage(): void {}
  terminate(): void {}
}

afterEach(() => {
  vi.restoreAllMocks();
  vi.useRealTimers();
});

test('workers that never answer are given up on, and not waited for again', async () => {
  const { host, loadCore } = await freshLoader();
  vi.spyOn(host, 'workerClass').mockResolvedValue(SilentWorker);
  vi.useFakeTimers({ toFake: ['setTimeout'] });
  const loading = loadCore(2);
  await new Promise((resolve) => {
    vi.spyOn(SilentWorker.prototype, 'postMessage').mockImplementation(() => resolve(undefined));
  });
  await vi.runAllTimersAsync();

  const reason = 'threads could not start: the workers did not start within 10 seconds';
  expect(await loading).toMatchObject({ threads: 1, reason });
  expect(await loadCore(2)).toMatchObject({ threads: 1, reason });
});

test('a worker that cannot be made leaves one thread on the plain core', async () => {
  const { host, loadCore } = await freshLoader();
  vi.spyOn(host, 'workerClass').mockResolvedValue(
    class extends SilentWorker {
      constructor() {
        super();
        throw new Error('forbidden');
      }
    },
  );
  const { core, threads, reason } = await loadCore(2);
  expect(threads).toBe(1);
  expect(reason).toMatch(/a worker could not be made: .*forbidden/);
  expect(core).toBe((await loadCore(1)).core);
});

test('a core that failed to load is tried again', async () => {
  const { host, loadCore } = await freshLoader();
  vi.spyOn(host, 'inflate').mockRejectedValueOnce(new Error('offline'));
  expect((await loadCore(2)).reason).toBe('threads could not start: offline');
  expect((await loadCore(2)).threads).toBe(2);
});

test('a host that refuses to compile is told of the object store', async () => {
  const { loadCore } = await freshLoader();
  for (const call of ['compile', 'instantiate'] as const) {
    vi.spyOn(WebAssembly, call).mockRejectedValue(new WebAssembly.CompileError('forbidden'));
  }
  for (const threads of [1, 2]) {
    await expect(loadCore(threads)).rejects.toMatchObject({
      name: 'PreceptError',
      code: 'unsupported-host',
      message: expect.stringMatching(/CompileError: forbidden.*objectStore\(\)/),
    });
  }
});

test('a device that refuses a large shared memory gets a smaller one', async () => {
  const { loadCore } = await freshLoader();
  const { Memory } = WebAssembly;
  vi.spyOn(WebAssembly, 'Memory').mockImplementation(function (descriptor) {
    if (descriptor.initial * 65536 > 300e6) throw new RangeError('out of memory');
    return new Memory(descriptor);
  });
  const { core, threads } = await loadCore(2);
  expect(threads).toBe(2);
  expect(core.wasmMemory.buffer.byteLength).toBe(256 * 2 ** 20);
});
