import { componentOf } from '../../define/data.ts';
import { anyOf, not } from '../../define/terms.ts';
import type { Filter } from '../../engines/interface/engine.ts';
import { refusal } from '../../world/arguments.ts';
import type { EntityColumns } from '../../world/batch.ts';
import { componentsInFilter, filterOf, type LiveQuery, type QueryTerm } from '../../world/query.ts';
import { blend, dropJumps, gather, motionBetween, rowsIn, rangesWhere } from './blending.ts';
import type { Floats } from './blending.ts';
import type { Sample } from './client.ts';
import { readColumns, type InterpolationSettings } from './interpolation.ts';
import type { Prediction, PredictionObserver } from './prediction.ts';
import type { Moment } from '../server-time.ts';

/** What is left of a correction after this many times `smoothSeconds` is dropped. */
const LONGEST_FADE = 8;

/** The entities that are drawn from the prediction, in one of its ticks. */
interface OwnEntities extends EntityColumns {
  readonly keys: Float64Array;
}

/** How far an entity was drawn from its predicted values at some time: by track, its elements. */
interface Offset {
  readonly time: number;
  readonly values: readonly Float64Array[];
}

function termsOf(filter: Filter): QueryTerm[] {
  return [
    ...filter.required.map(componentOf),
    ...filter.excluded.map((plan) => not(componentOf(plan))),
    ...filter.anyOf.map(([first, ...rest]) => anyOf(componentOf(first), ...rest.map(componentOf))),
  ];
}

/**
 * Draws a player's own entities from a prediction: between its last two ticks, and with each
 * correction spread over time.
 */
export class Smoother implements PredictionObserver {
  readonly prediction: Prediction;
  readonly #settings: InterpolationSettings;
  readonly #query: LiveQuery;
  /**
   * The server's entities that are drawn from here, each with the step at which the server
   * dropped it. The interpolated sample must leave it out until it has reached that step.
   */
  readonly #claimed = new Map<number, number>();
  /** By key. */
  readonly #offsets = new Map<number, Offset>();
  #confirmed: Float64Array = new Float64Array();
  #uncorrected: OwnEntities | undefined;
  #previous: EntityColumns | undefined;
  #latest: (OwnEntities & { readonly changes: readonly Float64Array[] }) | undefined;
  /** The greatest change in a tick that has been kept up for two, as no teleport is. */
  #topSpeed = 0;
  #lastSpeed = 0;
  #lastStep = 0;

  constructor(settings: InterpolationSettings, predictions: Iterable<Prediction>) {
    const filter = filterOf(settings.query) as Filter;
    const needed = componentsInFilter(filter).map(({ name }) => name);
    const all = [...predictions];
    const prediction = all.find(({ names }) => needed.every((name) => names.includes(name)));
    if (prediction === undefined) {
      throw refusal('interpolate')(
        `has \`predicted\`, so call predict() first, with ${needed.join(' and ')} among its components`,
      );
    }
    this.prediction = prediction;
    this.#settings = settings;
    this.#query = prediction.ahead.query(...termsOf(filter));
  }

  beforeRollback(isContinuous: boolean): void {
    this.#uncorrected = isContinuous ? this.#ownEntities() : undefined;
    this.#previous = undefined;
    if (isContinuous) return;
    this.#offsets.clear();
    this.#claimed.clear();
  }

  restored(): void {
    this.#confirmed = this.#query.entities();
  }

  replayed(moment: Moment): void {
    this.#claim(moment.serverTime.confirmed);
    if (this.#uncorrected) this.#absorb(this.#uncorrected, this.#ownEntities(), moment);
  }

  beforeLastTick(): void {
    this.#previous = readColumns(this.#query, this.#settings.component);
  }

  advanced({ serverTime }: Moment): void {
    const { tracks } = this.#settings;
    const own = this.#ownEntities();
    const previous = this.#previous ?? own;
    const rows = rowsIn(previous.entities, own.entities);
    const motion = motionBetween(tracks, previous, own, rows);
    if (this.prediction.step !== this.#lastStep) {
      const speed = motion.sizes.reduce((most, size) => Math.max(most, size), 0);
      this.#topSpeed = Math.max(this.#topSpeed, Math.min(speed, this.#lastSpeed));
      this.#lastSpeed = speed;
      this.#lastStep = this.prediction.step;
    }
    dropJumps(tracks, motion, this.#snap(serverTime.tickRate));
    this.#latest = { ...own, changes: motion.changes };
  }

  /** Puts its own entities in place of their delayed selves, after the others. */
  merge(delayed: Sample, delayedStep: number, moment: Moment): Sample {
    const claimed = this.#claimed;
    const latest = this.#latest;
    if (latest === undefined) return delayed;
    for (const [id, end] of claimed) if (end <= delayedStep) claimed.delete(id);
    const others = rangesWhere(delayed, (id) => !claimed.has(id));
    const own = { entities: latest.entities, fields: this.#fieldsAt(moment) };
    const merged = gather(this.#settings.plan, [...others, ...rangesWhere(own, () => true)]);
    const keys = merged.entities.slice();
    keys.set(latest.keys, keys.length - latest.keys.length);
    return { ...merged, keys, tick: delayed.tick };
  }

  #fieldsAt({ predicted, time }: Moment): Sample['fields'] {
    const { tracks } = this.#settings;
    const { keys, changes, ...latest } = this.#latest as OwnEntities & { changes: Float64Array[] };
    const behind = 1 - Math.min(Math.max(predicted - this.prediction.step, 0), 1);
    const fields = { ...latest.fields };
    tracks.forEach(({ name, width }, track) => {
      const column = (fields[name] = blend(fields[name] as Floats, changes[track], -behind));
      keys.forEach((key, row) => {
        const offset = this.#offsets.get(key);
        const left = offset ? this.#shareLeft(offset, time) : 0;
        offset?.values[track].forEach((value, k) => (column[row * width + k] += value * left));
      });
    });
    return fields;
  }

  #claim(step: number): void {
    const claimed = this.#claimed;
    for (const [id, end] of claimed) if (end === Infinity) claimed.set(id, step);
    for (const id of this.#confirmed) {
      const isOwn = this.prediction.spawns.keyOf(id) !== id || this.#settings.predicted?.(id);
      if (isOwn) claimed.set(id, Infinity);
      else claimed.delete(id);
    }
  }

  /** Offsets each entity by its correction, so that it is drawn where it was. */
  #absorb(before: OwnEntities, after: OwnEntities, { serverTime, time }: Moment): void {
    const { tracks } = this.#settings;
    const offsets = this.#offsets;
    for (const [key, offset] of offsets) {
      if (this.#shareLeft(offset, time) === 0) offsets.delete(key);
    }
    const rows = rowsIn(before.keys, after.keys);
    const { changes, sizes } = motionBetween(tracks, before, after, rows);
    after.keys.forEach((key, row) => {
      if (sizes[row] > this.#snap(serverTime.tickRate)) return void offsets.delete(key);
      const errors = tracks.map(({ width }, at) =>
        changes[at].subarray(row * width, (row + 1) * width),
      );
      if (errors.every((error) => error.every((change) => change === 0))) return;
      const old = offsets.get(key);
      const left = old ? this.#shareLeft(old, time) : 0;
      const values = errors.map((error, at) =>
        error.map((change, k) => (old?.values[at][k] ?? 0) * left - change),
      );
      offsets.set(key, { time, values });
    });
  }

  #shareLeft(offset: Offset, time: number): number {
    const age = (time - offset.time) / (this.#settings.smoothSeconds * 1000);
    return age < LONGEST_FADE ? Math.exp(-age) : 0;
  }

  /** Unless the option says, a teleport is more than a second's travel at the top speed so far. */
  #snap(tickRate: number): number {
    return this.#settings.snap ?? (this.#topSpeed * tickRate || Infinity);
  }

  #ownEntities(): OwnEntities {
    const { component, plan } = this.#settings;
    const { spawns } = this.prediction;
    const all = readColumns(this.#query, component);
    const isOwn = (id: number) => this.#claimed.get(id) === Infinity || spawns.keyOf(id) !== id;
    const own = gather(plan, rangesWhere(all, isOwn));
    return { ...own, keys: own.entities.map((id) => spawns.keyOf(id)) };
  }
}
