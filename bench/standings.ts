/** What a race leaves: plain data, with times in milliseconds a tick. */

import { BY_HAND, isPeer } from './contestant-names.ts';

export interface Standing {
  readonly name: string;
  /** The median of each round. */
  readonly rounds: readonly number[];
  /** The median of `rounds`. */
  readonly median: number;
  /** The width of the middle half of `rounds`, as a share of `median`. */
  readonly spread: number;
  /** Of all samples, from the quickest at 0 to the slowest at 100. */
  readonly percentiles: readonly number[];
  readonly samples: number;
  /** If it encodes: the bytes for each changed entity. */
  readonly bytes?: number;
}

export interface Race {
  readonly scene: string;
  readonly entities: number;
  readonly standings: readonly Standing[];
  /** Why, by the name of the contestant. */
  readonly satOut: Readonly<Record<string, string>>;
}

const ascending = (values: readonly number[]) => Float64Array.from(values).sort();

function quantile(sorted: Float64Array, fraction: number): number {
  const place = (sorted.length - 1) * fraction;
  const [below, above] = [sorted[Math.floor(place)], sorted[Math.ceil(place)]];
  return below + (above - below) * (place % 1);
}

export const median = (values: readonly number[]) => quantile(ascending(values), 0.5);

/** @param samples of each round. */
export function summarise(name: string, samples: readonly number[][]): Standing {
  const rounds = samples.map(median);
  const [low, middle, high] = [0.25, 0.5, 0.75].map((at) => quantile(ascending(rounds), at));
  const all = ascending(samples.flat());
  return {
    name,
    rounds,
    median: middle,
    spread: (high - low) / middle,
    percentiles: Array.from({ length: 101 }, (_, percent) => quantile(all, percent / 100)),
    samples: all.length,
  };
}

/** How many times as quick one is as its rival: the median of the ratios within each round, if both ran all. */
export function speedUp(one: Standing, rival: Standing): number {
  if (one.rounds.length !== rival.rounds.length) return rival.median / one.median;
  return median(rival.rounds.map((time, round) => time / one.rounds[round]));
}

export const standingOf = (race: Race, name: string) =>
  race.standings.find((standing) => standing.name === name);

/** The quickest peer. Where none takes part, the loops by hand or the first contestant stand in. */
export function rivalIn(race: Race): Standing {
  const peers = race.standings.filter(({ name }) => isPeer(name));
  const [quickest] = peers.sort((a, b) => a.median - b.median);
  return quickest ?? standingOf(race, BY_HAND) ?? race.standings[0];
}

/** Three significant digits. */
export const figure = (value: number) =>
  value.toLocaleString('en', { maximumSignificantDigits: 3 });

export const count = (value: number) => value.toLocaleString('en');

export function duration(milliseconds: number): string {
  if (milliseconds >= 1) return `${figure(milliseconds)} ms`;
  return milliseconds >= 1e-3
    ? `${figure(milliseconds * 1e3)} µs`
    : `${figure(milliseconds * 1e6)} ns`;
}
