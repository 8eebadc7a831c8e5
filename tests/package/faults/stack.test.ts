import { PreceptError } from 'precept-ecr';
import { describe, expect, test } from 'vitest';
import { expectUsable, testWorld, THREADS, withBystander } from './checks.ts';
import { populate, Position, rules } from './game.ts';
import { callsOn } from './members.ts';

/** Makes the call with no stack left, and then with a frame more each time, until it returns. */
function fromTheBottom(call: () => unknown): unknown[] {
  const thrown: unknown[] = [];
  const descend = (): void => {
    try {
      descend();
    } catch (error) {
      if (error instanceof PreceptError && error.cause === undefined) throw error;
      thrown.push(error);
      call();
    }
  };
  descend();
  return thrown;
}

describe.each(THREADS)('on %d threads', (threads) => {
  test("a caller's runaway recursion never ends inside the core", () =>
    withBystander(threads, async () => {
      const world = await testWorld({ rules, threads });
      // The calls are about the first entity, which must be out of the guns' range.
      world.spawn(Position({ x: -100 }));
      populate(world);
      const { uses, endings } = callsOn(world);
      // These would end the entity or the batch that the others use.
      const { apply: _apply, encode, destroy, 'a loop under way': _loop, ...others } = uses;
      const { dispose: _dispose, 'using a world': _using, ...parts } = endings;

      for (const [name, call] of Object.entries({ encode, ...others, destroy, ...parts })) {
        const thrown = fromTheBottom(call);
        expect(thrown.length, name).toBeGreaterThan(1);
        // The probe is function 1 of its module. In the core, that number is an import's.
        const inCore = thrown.filter((error) =>
          /wasm-function\[(?!1\]).*\n.*wasm-function/.test((error as Error).stack ?? ''),
        );
        expect(inCore, name).toEqual([]);
      }
      expectUsable(world);
      fromTheBottom(endings.dispose);
    }));
});
