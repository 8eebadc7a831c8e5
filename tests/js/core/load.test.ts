import { expect, test } from 'vitest';
import { host } from '#host';
import { loadCore } from '../../../js/engines/wasm/core/load.ts';

test('one thread gets the plain core, and every caller the same one', async () => {
  const [first, second] = await Promise.all([loadCore(1), loadCore(1)]);
  expect(first.threads).toBe(1);
  expect(first.reason).toBeUndefined();
  expect(first.core.wasmMemory.buffer).toBeInstanceOf(ArrayBuffer);
  expect(second.core).toBe(first.core);
});

test('concurrent calls share the threaded core, and each gets its threads', async () => {
  const loaded = await Promise.all([2, 4, 3, 2].map((threads) => loadCore(threads)));
  expect(loaded.map(({ threads, reason }) => reason ?? threads)).toEqual([2, 4, 3, 2]);
  expect(new Set(loaded.map(({ core }) => core)).size).toBe(1);
  expect(loaded[0].core.wasmMemory.buffer).toBeInstanceOf(SharedArrayBuffer);
});

test("'auto' uses the cores", async () => {
  const { threads, reason } = await loadCore('auto');
  expect(reason ?? threads).toBe(Math.min(host.cores(), 64));
});
