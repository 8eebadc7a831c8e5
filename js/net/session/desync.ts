import { DesyncError } from '../../errors.ts';
import { toJson } from '../../saves/to-json.ts';
import type { Facade } from '../../world/facade.ts';
import { INSIDE } from '../../world/inside.ts';
import { compareStates } from '../../world/sync-test.ts';
import type { World } from '../../world/world.ts';

const REMEDY =
  'Give every peer the same rules, change the world only by inputs, and find what depends on ' +
  'anything else with syncTest';

const opening = (tick: number) =>
  `this peer's game differs from the others' from tick ${String(tick)}`;

/** For when there is no other state to compare with. */
export const bareDesync = (tick: number, why: string) =>
  new DesyncError(`${opening(tick)}, and ${why}. ${REMEDY}`, tick);

/** As a hash sees it. */
const stateOf = (world: World) =>
  toJson((world as Facade)[INSIDE].guard.enter().tables({ objects: false }));

/** Compares the world with the others' save of the tick `at`, which it loads. */
export function describeDesync(world: World, theirs: Uint8Array, from: number, at: number) {
  const own = stateOf(world);
  try {
    world.load(theirs);
  } catch (error) {
    return bareDesync(from, `their state does not load here: ${(error as Error).message}`);
  }
  const { subject, one, two, entity, component } = compareStates(own, stateOf(world));
  if (subject === '') return bareDesync(from, `no plain value differs at tick ${String(at)}`);
  const when = at === from ? '' : ` at tick ${String(at)},`;
  const message = `${opening(from)}:${when} ${subject} is ${one} here, and ${two} there. ${REMEDY}`;
  return new DesyncError(message, from, entity, component);
}
