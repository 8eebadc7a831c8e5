/** What a process that `apart` has started has used. */

import { setImmediate } from 'node:timers/promises';
import type { World } from 'precept-ecr';

export const MiB = 2 ** 20;

/** Of all threads. Unlike the clock, it hardly depends on what else the machine is doing. */
export function cpuMilliseconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** The most memory that the process has had at once. */
export const peakBytes = () => process.resourceUsage().maxRSS * 1024;

export const worldBytes = (world: World) => world.stats().bytes as number;

/** What JavaScript can still reach, typed arrays included. */
export async function heapBytes(): Promise<number> {
  // Some objects are let go only by a task that a collection leaves behind.
  for (let round = 0; round < 3; round++) {
    await setImmediate();
    (globalThis.gc as () => void)();
  }
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

/**
 * How far a core's heap reaches: the address of a block too large for any gap in it. The size of
 * the memory would not do, since it grows in steps, and that of the threaded core not at all.
 */
export async function moduleBytes(threads: number): Promise<number> {
  const loader = new URL('engines/wasm/core/load.js', import.meta.resolve('precept-ecr'));
  const { loadCore } = (await import(
    loader.href
  )) as typeof import('../../../js/engines/wasm/core/load.ts');
  const { core } = await loadCore(threads);
  const handle = core.createWorld(0, 0, 1, Infinity, 0);
  const address = handle ? core._precept_resize_request(handle.address(), (512 * MiB) / 8) : -1;
  handle?.delete();
  if (address < 0) throw new Error('the core has no room left for measuring');
  return address;
}
