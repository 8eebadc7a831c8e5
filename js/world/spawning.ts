import type { Stored } from '../define/plan.ts';
import { spawnManyParts, spawnParts } from '../define/spawn.ts';
import type { Engine, Part, StoredColumn } from '../engines/interface/engine.ts';
import { badArgument } from './arguments.ts';
import type { Guard } from './guard.ts';
import { checkTargets } from './references.ts';
import type { Registry } from './registry.ts';

/** From this count, the entity limit is checked before any memory is taken for the call. */
const LARGE_COUNT = 1 << 20;

function admit(
  guard: Guard,
  registry: Registry,
  parts: readonly Part<Stored | StoredColumn>[],
): Engine {
  const engine = guard.enter();
  let known = true;
  for (let at = 0; at < parts.length; at++) {
    const { component, values } = parts[at];
    if (!component.hasOnlyNumbers) checkTargets(engine, component, values);
    known &&= registry.knows(component);
  }
  if (!known) registry.registerAll(parts.map((part) => part.component));
  return engine;
}

export function spawn(guard: Guard, registry: Registry, values: readonly unknown[]): number {
  const parts = spawnParts(values, registry);
  return admit(guard, registry, parts).spawn(parts);
}

export function spawnMany(
  guard: Guard,
  registry: Registry,
  count: number,
  values: readonly unknown[],
): Float64Array {
  if (!Number.isSafeInteger(count) || count < 0) {
    throw badArgument('spawnMany', 'a whole number of entities, 0 or more, first', count);
  }
  if (count >= LARGE_COUNT) guard.enter().checkRoom(count);
  const parts = spawnManyParts(count, values, registry);
  return admit(guard, registry, parts).spawnMany(count, parts);
}
