import { dataPlan, type Component } from '../define/data.ts';
import type { EntityColumns } from '../world/batch.ts';
import { slotOf } from '../engines/interface/ids.ts';
import type { LiveQuery, QueryTerm } from '../world/query.ts';
import { badArgument } from '../world/options.ts';
import type { World } from '../world/world.ts';
import type { InterpolationOptions } from './client.ts';
import { OptionReader } from './options.ts';
import type { ServerTime } from './server-time.ts';

type Floats = Float32Array | Float64Array;

/** A field that is blended, with `width` values for each entity. */
interface Track {
  readonly name: string;
  readonly width: number;
}

/** The tracks' columns in one update. */
interface Snapshot {
  readonly step: number;
  columns: Floats[];
}

/** For each of `now`, its position in `before`, or -1. Both are in slot order. */
function positionsIn(before: Float64Array, now: Float64Array): Int32Array {
  const positions = new Int32Array(now.length);
  for (let i = 0, at = 0; i < now.length; i++) {
    while (at < before.length && before[at] !== now[i] && slotOf(before[at]) <= slotOf(now[i]))
      at++;
    positions[i] = before[at] === now[i] ? at++ : -1;
  }
  return positions;
}

/** `old` in the order of `latest`, which also gives the values of the entities that are new. */
function reordered(old: Floats, latest: Floats, positions: Int32Array, width: number): Floats {
  const column = latest.slice();
  for (let i = 0; i < positions.length; i++) {
    const from = positions[i] * width;
    if (from >= 0) for (let k = 0; k < width; k++) column[i * width + k] = old[from + k];
  }
  return column;
}

/** The recent values of one component. Every snapshot has the entities of the latest. */
export class History {
  readonly #component: Component;
  readonly #query: LiveQuery;
  readonly #tracks: readonly Track[];
  readonly #delaySeconds: number | undefined;
  readonly #snap: number;
  /** What `sample` gives, whose blended columns it overwrites. */
  #shown: EntityColumns;
  /** Those that have exited since the last update. One that is there again is another entity. */
  readonly #exited = new Set<number>();
  readonly close: () => void;
  #snapshots: Snapshot[] = [];
  #serverTime: ServerTime | undefined;

  constructor(world: World, component: Component, options: InterpolationOptions | undefined) {
    const { properties, fields } = dataPlan(component, 'interpolate', 'component');
    const read = new OptionReader('interpolate', options, ['where', 'delaySeconds', 'snap']);
    const { where = [], delaySeconds } = options ?? {};
    this.#component = component;
    this.#query = Array.isArray(where)
      ? world.query(component, ...(where as QueryTerm[]))
      : (where as LiveQuery);
    if (typeof (this.#query as Partial<LiveQuery> | null)?.columns !== 'function') {
      throw badArgument('interpolate', 'a query or an array of terms as `where`', where);
    }
    this.#delaySeconds =
      delaySeconds === undefined ? undefined : read.number('delaySeconds', 0, 0, 10);
    this.#snap = read.number('snap', Infinity, 0);
    this.#tracks = properties
      .filter(({ first }) => fields[first].kind === 'number' && fields[first].storage[0] === 'f')
      .map(({ name, length }) => ({ name, width: length ?? 1 }));
    this.#shown = this.#read();
    this.close = this.#query.subscribe({ exit: (id) => this.#exited.add(id) });
  }

  /** Keeps the values that an update has just brought. */
  record(serverTime: ServerTime): void {
    const before = this.#shown.entities;
    this.#shown = this.#read();
    const step = serverTime.confirmed;
    const latest = this.#tracks.map(({ name }) => (this.#shown.fields[name] as Floats).slice());
    // Another connection may be to another server, with other steps.
    const kept = serverTime === this.#serverTime ? this.#snapshots : [];
    while (kept.length > 1 && kept[1].step <= step - 2 * this.#delaySteps(serverTime)) kept.shift();

    const positions = positionsIn(before, this.#shown.entities);
    if (this.#exited.size > 0) {
      this.#shown.entities.forEach((id, i) => this.#exited.has(id) && (positions[i] = -1));
      this.#exited.clear();
    }
    if (positions.length !== before.length || positions.includes(-1)) {
      for (const snapshot of kept) {
        snapshot.columns = snapshot.columns.map((old, track) =>
          reordered(old, latest[track], positions, this.#tracks[track].width),
        );
      }
    }
    this.#snapshots = [...kept, { step, columns: latest }];
    this.#serverTime = serverTime;
  }

  sample(time: number): EntityColumns {
    const serverTime = this.#serverTime;
    if (serverTime === undefined) return this.#shown;
    const step = serverTime.received(time) - this.#delaySteps(serverTime);
    const snapshots = this.#snapshots;
    const next = snapshots.findIndex((snapshot) => snapshot.step > step);
    const to = snapshots.at(next) as Snapshot;
    const from = next > 0 ? snapshots[next - 1] : to;
    const share = from === to ? 0 : (step - from.step) / (to.step - from.step);

    const shown = this.#tracks.map(({ name }) => this.#shown.fields[name] as Floats);
    const jumping: number[] = [];
    const snap = this.#snap;
    shown.forEach((column, track) => {
      const [a, b] = [from.columns[track], to.columns[track]];
      for (let i = 0; i < column.length; i++) {
        const change = b[i] - a[i];
        // An infinite value or a NaN cannot be blended.
        column[i] = change - change === 0 ? a[i] + change * share : a[i];
        if (Math.abs(change) > snap) jumping.push(Math.floor(i / this.#tracks[track].width));
      }
    });
    for (const entity of jumping) {
      this.#tracks.forEach(({ width }, track) => {
        const at = entity * width;
        shown[track].set(from.columns[track].subarray(at, at + width), at);
      });
    }
    return this.#shown;
  }

  #delaySteps({ tickRate, sendRate }: ServerTime): number {
    return (this.#delaySeconds ?? 2 / sendRate) * tickRate;
  }

  #read(): EntityColumns {
    return { entities: this.#query.entities(), fields: this.#query.columns(this.#component) };
  }
}
