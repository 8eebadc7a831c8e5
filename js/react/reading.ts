import { useCallback, useEffect, useRef, useSyncExternalStore } from 'react';
import { branded } from '../define/brand.ts';
import { PreceptError } from '../errors.ts';
import { badArgument } from '../world/arguments.ts';
import { CHANGES, type ChangeSignal } from '../world/change-signal.ts';
import type { World } from '../world/world.ts';

export interface Reading<Value> {
  /** The hook's name, for errors. */
  readonly hook: string;
  readonly read: (world: World) => Value | undefined;
  readonly areEqual: (a: Value, b: Value) => boolean;
}

/** `undefined` once it is disposed of: an effect's clean-up may do that while a tree is mounted. */
function readLiving<Value>(world: World, { read }: Reading<Value>): Value | undefined {
  try {
    return read(world);
  } catch (error) {
    if (error instanceof PreceptError && error.code === 'disposed') return undefined;
    throw error;
  }
}

const UNLIKE_ANY = {};
let isForcingRender = false;

/**
 * As an input's handler ends, React puts the rendered value back into the input, which moves the
 * caret, so a microtask is too late to tell it of the new one. The world cannot be read yet either.
 * So `check` is made to find a change: React then renders as the handler ends, and commits only
 * where there was one.
 */
function renderIfEditing(check: () => void): void {
  const type = globalThis.event?.type;
  if (type !== 'input' && type !== 'change') return;
  isForcingRender = true;
  try {
    check();
  } finally {
    isForcingRender = false;
  }
}

/**
 * What `reading` gives now, as the same object for as long as it stays equal. Nothing is opened in
 * the world, so a render that React repeats or abandons leaves nothing behind.
 */
export function useReading<Value>(
  world: World | null | undefined,
  reading: Reading<Value>,
): Value | undefined {
  const signal = branded<{ [CHANGES]: ChangeSignal }, typeof CHANGES>(world, CHANGES);
  if (world != null && !signal) throw badArgument(reading.hook, 'a world first', world);
  const subscribe = useCallback(
    (check: () => void) =>
      signal?.listen({ before: () => renderIfEditing(check), after: check }) ?? (() => {}),
    [signal],
  );
  // Each render has a cache of its own. A pending one may read another entity than the one on
  // screen, and with a shared cache each would make the other look changed.
  const committed = useRef<Value>(undefined);
  let kept = committed.current;
  const snapshot = () => {
    if (isForcingRender) return UNLIKE_ANY as Value;
    const value = world ? readLiving(world, reading) : undefined;
    if (value === undefined || kept === undefined || !reading.areEqual(kept, value)) kept = value;
    return kept;
  };
  const value = useSyncExternalStore(subscribe, snapshot, snapshot);
  useEffect(() => {
    committed.current = value;
  }, [value]);
  return value;
}
