import { DesyncError } from '../../errors.ts';
import { toJson } from '../../saves/to-json.ts';
import { internalsOf } from '../../world/internals.ts';
import { compareStates } from '../../world/sync-test.ts';
import type { World } from '../../world/world.ts';
import { TIE, type Desync } from './protocol.ts';

const REMEDY =
  'Give every peer the same rules, change the world only by inputs, and find what depends on ' +
  'anything else with syncTest';

const opening = (tick: number) =>
  `this peer's game differs from the others' from tick ${String(tick)}`;

const closing = (tie: boolean) => (tie ? `${TIE}. ${REMEDY}` : REMEDY);

/** For when there is no other state to compare with. */
export const bareDesync = ({ tick, tie }: Desync, why: string) =>
  new DesyncError(`${opening(tick)}, and ${why}. ${closing(tie)}`, tick);

/** As a hash sees it. */
const stateOf = (world: World) =>
  toJson(internalsOf(world).guard.enter().tables({ objects: false }));

/** Compares the world with the others' save of the tick `at`, which it loads, unseen by subscribers. */
export function describeDesync(world: World, theirs: Uint8Array, desync: Desync, at: number) {
  const from = desync.tick;
  const own = stateOf(world);
  try {
    internalsOf(world).persistence.load(theirs);
  } catch (error) {
    return bareDesync(desync, `their state does not load here: ${(error as Error).message}`);
  }
  const { subject, one, two, entity, component } = compareStates(own, stateOf(world));
  if (subject === '') return bareDesync(desync, `no plain value differs at tick ${String(at)}`);
  const when = at === from ? '' : ` at tick ${String(at)},`;
  const message = `${opening(from)}:${when} ${subject} is ${one} here, and ${two} there. ${closing(desync.tie)}`;
  return new DesyncError(message, from, entity, component);
}
