import { dataPlan, Time, type Component } from '../../define/data.ts';
import type { DataPlan } from '../../define/plan.ts';
import { badArgument } from '../../world/arguments.ts';
import type { EntityColumns } from '../../world/batch.ts';
import { filterOf, type LiveQuery, type QueryTerm } from '../../world/query.ts';
import type { World } from '../../world/world.ts';
import { blend, dropJumps, motionBetween, rowsIn, tracksOf } from './blending.ts';
import type { Floats, Track } from './blending.ts';
import type { InterpolationOptions, Sample } from './client.ts';
import { OptionReader } from '../options.ts';
import type { Moment, ServerTime } from '../server-time.ts';

const CALL = 'interpolate';
const SMOOTH_SECONDS = 0.1;

/** The arguments of `interpolate`, checked. */
export interface InterpolationSettings {
  readonly component: Component;
  readonly plan: DataPlan;
  readonly query: LiveQuery;
  readonly tracks: readonly Track[];
  readonly delaySeconds: number | undefined;
  readonly snap: number | undefined;
  readonly predicted: ((id: number) => boolean) | undefined;
  readonly smoothSeconds: number;
}

export function interpolationSettings(
  world: World,
  component: Component,
  options: InterpolationOptions | undefined,
): InterpolationSettings {
  const plan = dataPlan(component, CALL, 'component');
  const read = new OptionReader(CALL, options, [
    'where',
    'angles',
    'snap',
    'delaySeconds',
    'predicted',
    'smoothSeconds',
  ]);
  const { where = [], angles, delaySeconds, snap } = options ?? {};
  const query = Array.isArray(where) ? world.query(component, ...(where as QueryTerm[])) : where;
  if (filterOf(query) === undefined) {
    throw badArgument(CALL, 'a query or an array of terms as `where`', where);
  }
  return {
    component,
    plan,
    query: query as LiveQuery,
    tracks: tracksOf(CALL, plan, angles),
    delaySeconds: delaySeconds === undefined ? undefined : read.number('delaySeconds', 0, 0, 10),
    snap: snap === undefined ? undefined : read.number('snap', 0, 0),
    predicted: read.callback('predicted'),
    smoothSeconds: read.number('smoothSeconds', SMOOTH_SECONDS, 0, 10),
  };
}

export const readColumns = (query: LiveQuery, component: Component): EntityColumns => ({
  entities: query.entities(),
  fields: query.columns(component),
});

/** What one update brought. */
interface Snapshot extends EntityColumns {
  readonly step: number;
  readonly tick: number;
  /** By track: the changes since the snapshot before, and those until the next. */
  incoming?: readonly Float64Array[];
  outgoing?: readonly Float64Array[];
}

/**
 * An entity that the next update lacks went at some time in between, on average halfway. So it is
 * drawn going on at this share of its last speed.
 */
const LAST_STRETCH = 0.5;

/** Keeps the recent updates of one component, and gives its state at a moment between them. */
export class Interpolator {
  readonly close: () => void;
  readonly #world: World;
  readonly #settings: InterpolationSettings;
  /** Those that have exited since the last update. One that is there again is another entity. */
  readonly #exited = new Set<number>();
  /** By track: the columns of the last sample. */
  readonly #blended: Floats[] = [];
  /** Oldest first, and never empty. */
  #snapshots: Snapshot[];
  #serverTime: ServerTime | undefined;

  constructor(world: World, settings: InterpolationSettings, serverTime: ServerTime | undefined) {
    this.#world = world;
    this.#settings = settings;
    this.#serverTime = serverTime;
    this.#snapshots = [this.#read(serverTime?.confirmed ?? 0)];
    this.close = settings.query.subscribe({ exit: (id) => this.#exited.add(id) });
  }

  /** Keeps the values that an update has just brought. */
  record(moment: Moment): void {
    const { serverTime } = moment;
    const next = this.#read(serverTime.confirmed);
    // Another connection may be to another server, with other steps.
    const kept = serverTime === this.#serverTime ? this.#snapshots : [];
    const shown = this.stepAt(moment);
    while (kept.length > 1 && kept[1].step <= shown) kept.shift();
    if (kept.length > 0) this.#findMotion(kept[kept.length - 1], next);
    kept.push(next);
    this.#exited.clear();
    this.#snapshots = kept;
    this.#serverTime = serverTime;
  }

  /** The step that it shows at a moment. */
  stepAt({ serverTime, drawn, received }: Moment): number {
    const { delaySeconds } = this.#settings;
    return delaySeconds === undefined ? drawn : received - delaySeconds * serverTime.tickRate;
  }

  sample(moment: Moment | undefined): Sample {
    const snapshots = this.#snapshots;
    const step = moment && moment.serverTime === this.#serverTime ? this.stepAt(moment) : Infinity;
    let at = 0;
    while (at + 1 < snapshots.length && snapshots[at + 1].step <= step) at++;
    const { entities, outgoing, tick, ...from } = snapshots[at];
    const steps = outgoing ? Math.max(step - from.step, 0) : 0;
    const share = steps && steps / (snapshots[at + 1].step - from.step);
    const fields = { ...from.fields };
    this.#settings.tracks.forEach(({ name }, track) => {
      const values = from.fields[name] as Floats;
      fields[name] = this.#blended[track] = outgoing
        ? blend(values, outgoing[track], share, this.#blended[track])
        : values.slice();
    });
    return { entities, keys: entities, fields, tick: tick + steps };
  }

  /** Finds how each entity goes from one snapshot to the next. */
  #findMotion(last: Snapshot, next: Snapshot): void {
    const { tracks, snap = Infinity } = this.#settings;
    const rows = rowsIn(last.entities, next.entities);
    if (this.#exited.size > 0) {
      next.entities.forEach((id, row) => this.#exited.has(id) && (rows[row] = -1));
    }
    const motion = motionBetween(tracks, last, next, rows);
    dropJumps(tracks, motion, snap);
    next.incoming = motion.changes;
    last.outgoing = tracks.map(({ width }, track) => {
      const changes = motion.changes[track];
      const outgoing =
        last.incoming?.[track].map((change) => change * LAST_STRETCH) ??
        new Float64Array(last.entities.length * width);
      for (let row = 0; row < rows.length; row++) {
        for (let k = 0; k < width && rows[row] >= 0; k++) {
          outgoing[rows[row] * width + k] = changes[row * width + k];
        }
      }
      return outgoing;
    });
    delete last.incoming;
  }

  #read(step: number): Snapshot {
    const { query, component } = this.#settings;
    return { ...readColumns(query, component), step, tick: this.#world.get(Time)?.tick ?? 0 };
  }
}
