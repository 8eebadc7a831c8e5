/** Which races a run holds, and who takes part, so that it ends in a few minutes. */

import type { Lineup, Pace } from '../race.ts';
import { isCompiled, isPeer, suitsMachine } from '../contestant-names.ts';
import { SCENES } from '../scenes/index.ts';
import { SHAPE_SCENES } from '../shapes/index.ts';
import { count, figure, type Race, rivalIn, speedUp, standingOf } from '../standings.ts';
import { contestantsOf } from './entt.ts';
import type { Options } from './options.ts';

/** Growth is the cost of an entity at the second size against the first. */
export const GROWTH_SIZES = [100_000, 1_000_000];
/** The contestants whose growth is measured. No scene has both. */
export const GROWTH_CONTESTANTS = ['exact', 'cached'];
/** For the races that only measure growth, and for the shapes at their largest size. */
const BRIEF_SHARE_OF_ROUNDS = 1 / 3;
/** A peer, or the rules as JS, this far behind the quickest peer sits out the largest sizes. */
const FAR_BEHIND = 2;

interface PlannedRace {
  readonly lineup: Lineup;
  readonly pace: Pace;
  readonly satOut: Race['satOut'];
}

/** Those that need not race at a large size, given the race before. Targets name bitECS. */
function stragglers(names: readonly string[], before: Race): Race['satOut'] {
  const rival = rivalIn(before);
  const satOut: Record<string, string> = {};
  for (const name of names) {
    const standing = standingOf(before, name);
    if (!standing || name === 'bitECS' || !(isPeer(name) || name === 'js')) continue;
    const behind = speedUp(rival, standing);
    if (behind < FAR_BEHIND) continue;
    satOut[name] = `${figure(behind)}x as slow as ${rival.name} at ${count(before.entities)}`;
  }
  return satOut;
}

/** @param done grows as the races are run. */
export function* planRaces(
  { scenes, sizes, only, all, pace }: Options,
  cores: number,
  done: readonly Race[],
): Generator<PlannedRace> {
  const brief = all ? pace : { ...pace, rounds: Math.ceil(pace.rounds * BRIEF_SHARE_OF_ROUNDS) };
  for (const scene of scenes) {
    // The shapes are many, and race their loops at the largest size, so they need no more sizes.
    const isShape = scene in SHAPE_SCENES;
    const names = Object.keys(contestantsOf(SCENES[scene])).filter(
      (name) => only?.includes(name) ?? suitsMachine(name, cores),
    );
    if (names.length === 0) continue;
    for (const entities of sizes ?? SCENES[scene].sizes) {
      const before = done.findLast((race) => race.scene === scene);
      const everyone = all || only || !before || entities <= GROWTH_SIZES[0];
      const satOut = everyone ? {} : stragglers(names, before);
      const lineup = { scene, entities, names: names.filter((name) => !(name in satOut)) };
      yield {
        lineup,
        pace: isShape && !sizes && entities > GROWTH_SIZES[0] ? brief : pace,
        satOut,
      };
    }

    if (
      sizes ||
      isShape ||
      SCENES[scene].fixed ||
      !names.some((name) => GROWTH_CONTESTANTS.includes(name))
    )
      continue;
    const ours = names.filter((name) => isCompiled(name) && name.startsWith('exact'));
    for (const entities of GROWTH_SIZES.filter((size) => !SCENES[scene].sizes.includes(size))) {
      const lineup = { scene, entities, names: all ? names : ours };
      yield { lineup, pace: brief, satOut: {} };
    }
  }
}
