import type { Engine } from '../engines/interface/engine.ts';
import { loadCore } from '../engines/wasm/core/load.ts';
import { Facade } from './facade.ts';
import { worldSettings, type Settings, type WorldOptions } from './options.ts';
import type { World } from './world.ts';

/** A program downloads only the engine that it uses. */
async function createEngine(settings: Settings): Promise<Engine> {
  const { store, threads, core } = settings;
  if (store) return (await import('../engines/simulation/simulation.ts')).simulate(store, settings);
  const [{ WasmEngine }, loaded] = await Promise.all([
    import('../engines/wasm/engine.ts'),
    loadCore(threads, core),
  ]);
  return new WasmEngine(loaded, settings);
}

/**
 * Makes an empty world and compiles its rules. The first call loads the WebAssembly core, and the
 * first with several threads starts the workers; all worlds share both.
 *
 * Rejects with a `RuleError` for a rule that cannot be compiled, and with a `PreceptError` for a
 * bad option or for two definitions or rules with one name.
 *
 * @example
 * const sink = rule('sink', {
 *   query: { pos: write(Position) },
 *   body: ({ pos }) => ({ pos: { y: pos.y - 1 } }),
 * });
 * const world = await createWorld({ rules: [sink], seed: 7 });
 * const stone = world.spawn(Position);
 * world.tick(1 / 60);
 * world.get(stone, Position); // { x: 0, y: -1 }
 * world.dispose();
 */
export async function createWorld(options: WorldOptions = {}): Promise<World> {
  const settings = worldSettings(options);
  const engine = await createEngine(settings);
  try {
    return new Facade(engine, settings);
  } catch (error) {
    engine.dispose();
    throw error;
  }
}
