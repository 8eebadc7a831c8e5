/** The project's targets, as ratios within one run. "Peer" is the quickest peer in that race. */

import { BY_HAND, ENTT, isPeer, KOOTA_UPDATE_EACH } from '../contestant-names.ts';
import { ROLLBACK_FRAME } from '../scenes/rollback.ts';
import { CHURNING_SHAPES, SHAPE_TARGET_SIZE, STEADY_SHAPES } from '../shapes/index.ts';
import { count, type Race, rivalIn, speedUp, type Standing, standingOf } from '../standings.ts';
import { CLIFFS } from './cliffs.ts';
import { FIGURES, GROUPS, type Measured } from './figures.ts';
import type { Footprint } from './footprint.ts';
import { GROWTH_CONTESTANTS, GROWTH_SIZES } from './plan-races.ts';

export interface Verdict {
  readonly subject: string;
  readonly measure: string;
  readonly value: number;
  readonly unit: string;
  readonly bound: 'at least' | 'at most';
  readonly target: number;
}

export const isMet = ({ value, bound, target }: Verdict) =>
  bound === 'at least' ? value >= target : value <= target;

const PEER = 'peer';
/** Contestant, rival, and the least speed-up. */
type Goal = readonly [string, string, number];

const MOVE: Goal[] = [
  ['exact', PEER, 2.2],
  ['fast', PEER, 6],
  ['fast', ENTT.view, 2],
];
const PARTICLES: Goal[] = [
  ['exact', 'bitECS', 1.3],
  ['fast', 'bitECS', 4],
];
const GAME: Goal[] = [
  ['exact', BY_HAND, 2],
  ['exact, 2 threads', BY_HAND, 3],
];
const PUBLIC: Goal = ['exact', PEER, 1.5];
const STRUCTURAL: Goal = ['exact', 'bitECS', 20];
const SMALL_GAME: Goal = ['exact', BY_HAND, 1];
const SHAPE: Goal = ['exact', BY_HAND, 0.8];
const CHURNING_SHAPE: Goal = ['exact', BY_HAND, 0.5];
/** Of the steady shapes. */
const GEOMETRIC_MEAN = 1.5;
const SPARSE: Goal = ['exact', PEER, 0.8];
const HALF: Goal = ['exact', PEER, 1.2];
const CALL: Goal = ['exact', 'Koota', 1];
const COMPUTE_BOUND: Goal = ['exact, 2 threads', 'exact', 1.7];

const GOALS: readonly (readonly [scene: string, entities: number, ...Goal[]])[] = [
  ['move', 100_000, ...MOVE],
  ['move', 1_000_000, ...MOVE],
  ['move-churned', 100_000, ...MOVE],
  ['move-churned', 1_000_000, ...MOVE],
  ['move-half', 100_000, HALF],
  ['move-sparse', 100_000, SPARSE],
  ['particles', 100_000, ...PARTICLES],
  ['particles', 1_000_000, ...PARTICLES, COMPUTE_BOUND],
  ['particles-half', 100_000, HALF],
  ['particles-sparse', 100_000, SPARSE],
  ['pipeline', 1_000_000, ['exact', PEER, 3], ['fast, 2 threads', PEER, 12]],
  ['boids', 20_000, ...GAME, COMPUTE_BOUND],
  ['shooter', 1000, SMALL_GAME, ['js', BY_HAND, 0.15]],
  ['shooter', 50_000, ...GAME],
  ['shooter-8', 50_000, ...GAME],
  ...STEADY_SHAPES.map((scene) => [scene, SHAPE_TARGET_SIZE, SHAPE] as const),
  ...CHURNING_SHAPES.map((scene) => [scene, SHAPE_TARGET_SIZE, CHURNING_SHAPE] as const),
  ['follow-read', SHAPE_TARGET_SIZE, COMPUTE_BOUND],
  ['near-pairs', SHAPE_TARGET_SIZE, COMPUTE_BOUND],
  ['packed', 1000, PUBLIC],
  ['simple', 4000, PUBLIC],
  ['fragmented', 2600, PUBLIC],
  ['entity-cycle', 1000, PUBLIC, STRUCTURAL],
  ['add-remove', 1000, PUBLIC, STRUCTURAL],
  ['spawn', 10_000, CALL],
  ['get', 10_000, CALL],
  ['set', 10_000, CALL],
  ['destroy', 10_000, CALL],
  ['move-js', 10_000, ['js', KOOTA_UPDATE_EACH, 1.5]],
  ['poses', 2000, ['exact', BY_HAND, 0.5]],
  ['condition', 1_000_000, ['cached', 'impure', 3]],
  ['colony', 2000, ['exact', BY_HAND, 1.2], ['exact, 2 threads', BY_HAND, 1.8]],
  ['flood-fill', 4, ['exact', BY_HAND, 1]],
  ['a-star', 16, ['exact', BY_HAND, 1]],
  ['flow-field', 2000, ['exact', BY_HAND, 1.5]],
  ['fog', 2000, ['exact', BY_HAND, 1]],
  ['rollback', 10_000, ['restore and 8 ticks', '10 ticks', 1]],
  ['wire-1%', 100_000, ['Precept', PEER, 20]],
  ['wire-all', 100_000, ['Precept', PEER, 20]],
];

/** Scene, contestant, and the most bytes for each changed entity of 100,000. */
const WIRE_SIZES = [
  ['wire-1%', 'Precept', 9.5],
  ['wire-all', 'Precept', 8.2],
  ['wire-all', 'Precept, quantised', 3],
] as const;

/** Races whose ticks are timed one by one, and are many enough for a 99th percentile. */
const TAIL_RACES = ['move', 'particles', 'pipeline'].map((scene) => ({ scene, entities: 100_000 }));

const title = ({ scene, entities }: Race) => `${scene}, ${count(entities)}`;

const raceOf = (races: readonly Race[], scene: string, entities: number) =>
  races.find((race) => race.scene === scene && race.entities === entities);

function pairIn(race: Race, name: string, rivalName: string): [Standing, Standing] | undefined {
  const one = standingOf(race, name);
  const rival = rivalName === PEER ? rivalIn(race) : standingOf(race, rivalName);
  return one && rival && (rivalName !== PEER || isPeer(rival.name)) ? [one, rival] : undefined;
}

function speed(race: Race, [name, rivalName, target]: Goal): Verdict[] {
  const pair = pairIn(race, name, rivalName);
  if (!pair) return [];
  const measure = `${name} against ${pair[1].name}${rivalName === PEER ? ' (best peer)' : ''}`;
  const value = speedUp(...pair);
  return [{ subject: title(race), measure, value, unit: 'x', bound: 'at least', target }];
}

/** Only if every steady shape was raced. */
function meanOfShapes(races: readonly Race[]): Verdict[] {
  const verdicts = STEADY_SHAPES.flatMap((scene) => {
    const race = raceOf(races, scene, SHAPE_TARGET_SIZE);
    return race ? speed(race, SHAPE) : [];
  });
  if (verdicts.length < STEADY_SHAPES.length) return [];
  const value =
    verdicts.reduce((product, { value }) => product * value, 1) ** (1 / verdicts.length);
  const subject = `geometric mean of the shapes, ${count(SHAPE_TARGET_SIZE)}`;
  return [{ ...verdicts[0], subject, value, target: GEOMETRIC_MEAN }];
}

function atMost(subject: string, measure: string, value: number, unit: string, target: number) {
  return { subject, measure, value, unit, bound: 'at most', target } as const;
}

/** Of a target that holds everywhere: each case that misses it, or else the one that comes closest. */
function everywhere(verdicts: readonly Verdict[]): Verdict[] {
  const missed = verdicts.filter((verdict) => !isMet(verdict));
  if (missed.length > 0) return missed;
  const margin = ({ value, target }: Verdict) => Math.abs(value - target);
  const [closest] = verdicts.toSorted((a, b) => margin(a) - margin(b));
  return closest
    ? [{ ...closest, subject: `worst of ${verdicts.length}: ${closest.subject}` }]
    : [];
}

const threadsNeverSlower = (race: Race) =>
  ['exact', 'fast'].flatMap((name) => speed(race, [`${name}, 2 threads`, name, 0.95]));

function growth(races: readonly Race[], scene: string): Verdict[] {
  return GROWTH_CONTESTANTS.flatMap((name) => {
    const [small, large] = GROWTH_SIZES.map((entities) => {
      const race = raceOf(races, scene, entities);
      return ((race && standingOf(race, name))?.median ?? NaN) / entities;
    });
    const measure = `cost of an entity, ${GROWTH_SIZES.map(count).reverse().join(' against ')}`;
    return Number.isNaN(large / small) ? [] : [atMost(scene, measure, large / small, 'x', 2)];
  });
}

function tailLatency(race: Race | undefined): Verdict[] {
  const pair = race && pairIn(race, 'exact', PEER);
  if (!pair) return [];
  const [ours, theirs] = pair.map(({ percentiles }) => percentiles[99] / percentiles[50]);
  return [atMost(title(race), `p99 / median, against ${pair[1].name}'s`, ours, 'x', theirs)];
}

function rollbackFrame(race: Race | undefined): Verdict[] {
  const pair = race && pairIn(race, '10 ticks', ROLLBACK_FRAME);
  if (!pair) return [];
  return [atMost(title(race), ROLLBACK_FRAME, 10 * speedUp(...pair), ' plain ticks', 12)];
}

function footprintVerdicts(footprint: Footprint): Verdict[] {
  const { allocation, bytesPerEntity, milliseconds, downloadBytes } = footprint;
  const startUp = milliseconds.compile / milliseconds.spawnInBitecs;
  // The smallest object has 12 bytes, so less than one is the noise of measuring.
  const allocations = Object.entries(allocation).map(([scene, bytes]) =>
    atMost(scene, 'JS allocation in a steady tick', Math.floor(bytes), ' B', 0),
  );
  return [
    ...everywhere(allocations),
    atMost('memory', 'an entity of 1,000,000', bytesPerEntity, ' B', 28),
    atMost('start-up', '50 rules, against 100,000 spawns in bitECS', startUp, 'x', 1),
    atMost('download', 'one thread, in Brotli', downloadBytes / 1000, ' KB', 320),
  ];
}

/** A verdict for each target that the run has the figures for. */
export function judge(
  races: readonly Race[],
  footprint?: Footprint,
  cliffs: Readonly<Record<string, number>> = {},
  measured: Measured = {},
): Verdict[] {
  const scenes = [...new Set(races.map(({ scene }) => scene))];
  return [
    ...GOALS.flatMap(([scene, entities, ...goals]) => {
      const race = raceOf(races, scene, entities);
      return race ? goals.flatMap((goal) => speed(race, goal)) : [];
    }),
    ...meanOfShapes(races),
    ...rollbackFrame(raceOf(races, 'rollback', 10_000)),
    ...WIRE_SIZES.flatMap(([scene, name, target]) => {
      const race = raceOf(races, scene, 100_000);
      const bytes = race && standingOf(race, name)?.bytes;
      return bytes ? [atMost(title(race), `${name}: a changed entity`, bytes, ' B', target)] : [];
    }),
    ...everywhere(races.flatMap(threadsNeverSlower)),
    ...everywhere(scenes.flatMap((scene) => growth(races, scene))),
    ...TAIL_RACES.flatMap(({ scene, entities }) => tailLatency(raceOf(races, scene, entities))),
    ...(footprint ? footprintVerdicts(footprint) : []),
    ...Object.entries(CLIFFS).flatMap(([name, { measure, limit }]) =>
      name in cliffs ? [atMost(name, measure, cliffs[name], 'x', limit)] : [],
    ),
    ...GROUPS.flatMap((subject) =>
      Object.entries(FIGURES[subject]).flatMap(([measure, { unit, bound, target }]) => {
        const value = measured[subject]?.[measure];
        return value === undefined ? [] : [{ subject, measure, value, unit, bound, target }];
      }),
    ),
  ];
}
