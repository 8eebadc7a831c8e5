import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { project } from '../packed.ts';

/** The functions that wasm/memory_account.cpp has for these tests. */
interface MemoryHooks {
  _precept_fail_allocations(spared: number, count: number): number;
  _precept_held_bytes(): number;
}

/** The installed package's core, which its exports do not lead to. */
export async function coreOf(threads: number): Promise<MemoryHooks> {
  const file = pathToFileURL(
    join(project, 'node_modules/precept-ecr/dist/engines/wasm/core/load.js'),
  );
  const { loadCore } = (await import(
    file.href
  )) as typeof import('../../../js/engines/wasm/core/load.ts');
  return (await loadCore(threads)).core as unknown as MemoryHooks;
}
