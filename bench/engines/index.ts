/** A sandbox loads only the library that it runs. */

import { inModes, MODES, type Scene } from '../contest.ts';
import { BY_HAND, type Peer, PEERS } from '../contestant-names.ts';
import * as byHand from './by-hand.ts';
import { drive, type Open } from './drive.ts';
import { openIn } from './precept.ts';
import type { Calls, Workload } from './workload.ts';

interface Library {
  readonly open: Open<unknown>;
  readonly calls?: (most: number) => Calls<unknown>;
}

export const LIBRARIES = {
  bitECS: () => import('./bitecs.ts'),
  piecs: () => import('./piecs.ts'),
  Koota: () => import('./koota.ts'),
  Miniplex: () => import('./miniplex.ts'),
  Becsy: () => import('./becsy.ts'),
} satisfies Record<Peer, () => Promise<Library>>;

/** A workload on every peer, by hand, and in every mode. */
export function onEveryEngine(workload: Workload): Pick<Scene, 'workload' | 'contestants'> {
  const peers = PEERS.map((name) => [
    name,
    drive<unknown>(workload, async (...given) => (await LIBRARIES[name]()).open(...given)),
  ]);
  return {
    workload,
    contestants: {
      ...Object.fromEntries(peers),
      ...(!workload.structural && { [BY_HAND]: drive(workload, byHand.open) }),
      ...inModes(Object.keys(MODES), async (size, mode) => drive(workload, openIn(mode))(size)),
    },
  };
}
