import { useEffect, useMemo, useState } from 'react';
import { badArgument } from '../world/arguments.ts';
import type { World } from '../world/world.ts';

/**
 * A world that lasts until the component unmounts or `dependencies` change, as for an effect. It is
 * `undefined` on a server, and while `create` is at work. If that fails, the render throws.
 *
 * A world is disposed of after the clean-ups of the effects that were given it, so they may call it.
 */
export function useOwnedWorld(
  create: () => Promise<World>,
  dependencies: readonly unknown[] = [],
): World | undefined {
  if (typeof create !== 'function') {
    throw badArgument('useOwnedWorld', 'a function that makes a world', create);
  }
  // The render that brings new dependencies must already withhold the old world. Its users then
  // clean up in the same commit as this hook does, which is before the promise can dispose of it.
  const request = useMemo(() => ({ create }), dependencies);
  const [made, setMade] = useState<{ request: object; world?: World; error?: unknown }>();

  useEffect(() => {
    let wanted = true;
    const starting = (async () => request.create())();
    starting.then(
      (world) => wanted && setMade({ request, world }),
      (error: unknown) => wanted && setMade({ request, error }),
    );
    return () => {
      wanted = false;
      // A hidden Activity keeps its state, and runs its effects again when it is shown.
      setMade(undefined);
      void starting.then(
        (world) => world.dispose(),
        () => {},
      );
    };
  }, [request]);

  if (made?.request !== request) return undefined;
  if ('error' in made) throw made.error;
  return made.world;
}
