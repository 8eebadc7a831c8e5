/**
 * The engine that runs rules as JavaScript over any `Store`. It is the plain statement of the rule
 * model, which the core must equal: one rule after another, one visit at a time, nothing cached.
 */

import type { DataPlan, Stored } from '../../define/plan.ts';
import { decodeFields, isColumnLike } from '../../define/values.ts';
import { PreceptError } from '../../errors.ts';
import type { Access, Engine, EngineSettings, Part, StoredColumn } from '../interface/engine.ts';
import { NO_ENTITY } from '../interface/engine.ts';
import { addToHash } from '../interface/objects.ts';
import type { Store } from '../interface/store.ts';
import { Digest } from './digest.ts';
import { Entities } from './entities.ts';
import { Feed } from './feed.ts';
import { getMany, setMany } from './many.ts';
import { matchesOf } from './matches.ts';
import { redefine } from './redefinition.ts';
import { checkpoint, hashedObjects, load, save } from './saves.ts';
import { Schedule } from './schedule.ts';
import { hashState } from './state-hash.ts';
import { State } from './state.ts';

const storesInUse = new WeakSet<Store>();

function claim(store: Store, { maxMemory }: EngineSettings): void {
  if (maxMemory !== undefined) {
    throw new PreceptError(
      'invalid-argument',
      'createWorld() cannot cap the memory of a `store`; leave out `maxMemory` or `store`',
    );
  }
  if (storesInUse.has(store)) {
    throw new PreceptError(
      'invalid-argument',
      'createWorld() was given the `store` of a world that is not disposed; give each its own',
    );
  }
  storesInUse.add(store);
}

function spawnMany(state: State, count: number, parts: readonly Part<Stored | StoredColumn>[]) {
  state.entities.checkRoom(count);
  const family = state.familyFor(parts, count);
  return Float64Array.from({ length: count }, (_, index) =>
    state.spawn(
      parts.map(({ component, values }) => ({
        component,
        values: values.map((value) => (isColumnLike(value) ? value[index] : value)),
      })),
      family,
    ),
  );
}

function refuseBytes(): never {
  throw new PreceptError(
    'invalid-argument',
    'a world on a `store` cannot load a binary save; load it into a world without one, ' +
      "and give this one that world's toJSON()",
  );
}

function accessTo(state: State, data: DataPlan): Access {
  const table = state.table(data);
  return {
    has: (id) => state.read(id, table) !== undefined,
    get(id) {
      const row = state.read(id, table);
      return row && decodeFields(data, row);
    },
    set(id, update) {
      if (id !== NO_ENTITY && !state.entities.isAlive(id)) return false;
      state.set(id, table, update);
      return true;
    },
    remove: (id) => state.remove(id, table),
  };
}

export function simulate(store: Store, settings: EngineSettings): Engine {
  claim(store, settings);
  const state = new State(store, settings.origin);
  const schedule = new Schedule(state, settings.seed);
  const sender = { origin: settings.origin };

  return {
    info:
      settings.threads === 1
        ? { threads: 1 }
        : { threads: 1, reason: 'a world on a `store` runs its rules as JavaScript' },

    sender,

    define: (plan, sameAs) => state.define(plan, sameAs),
    redefine: (changes, work) => redefine(state, changes, work),
    // Any rule can run as JavaScript.
    admit: () => undefined,
    setRules: (listed) => schedule.setRules(listed),
    add: (runnable) => schedule.add(runnable),
    enable: (runnable, enabled) => schedule.enable(runnable, enabled),
    isEnabled: (runnable) => schedule.isEnabled(runnable),
    run(runnable) {
      schedule.run(runnable);
      schedule.reportOverflow();
    },
    tick(dt) {
      state.startTick(dt);
      try {
        schedule.tick();
      } finally {
        state.endTick();
      }
    },

    checkRoom: (count) => state.entities.checkRoom(count),
    spawn: (parts) => state.spawn(parts),
    spawnMany: (count, parts) => spawnMany(state, count, parts),
    alive: (id) => state.entities.isAlive(id),
    destroy(id) {
      const wasAlive = state.destroy(id);
      state.references.settle();
      return wasAlive;
    },

    access: (data) => accessTo(state, data),
    getMany: (ids, component) => getMany(state, ids, component),
    setMany: (ids, component, columns) => setMany(state, ids, component, columns),
    emit: (event, record) => state.log(event).emit([...record]),
    events: (event, inputs) => state.log(event)[inputs ? 'inputs' : 'lastTick'],

    referrers: (id, component, fields) =>
      Float64Array.from(state.references.referrers(id, state.table(component), fields)),
    query: (filter) => matchesOf(state, filter),
    watch: (watched, { where }) => new Feed(state, watched, where),
    occupant: (id) => state.entities.occupant(id),
    patch: (patch) => state.patch(patch),
    setOrigin(origin) {
      if (state.entities.blocks.length > 0) return false;
      state.entities = new Entities((sender.origin = origin));
      return true;
    },
    seed: () => schedule.seed,
    setSeed: (seed) => void (schedule.seed = seed),

    save: () => undefined,
    load: refuseBytes,
    pauseFeeds(paused) {
      for (const log of state.logs) log.silent = paused;
    },
    tables: ({ objects } = { objects: true }) => save(state, schedule, objects),
    readTables: refuseBytes,
    loadTables: (tables) => load(state, schedule, tables),
    checkpoint: () => checkpoint(state, schedule),

    hash() {
      const { value } = new Digest().add(hashState(state)).add(schedule.hash());
      return addToHash(value.toString(16).padStart(16, '0'), hashedObjects(state, schedule));
    },
    explain: () => schedule.explain(),
    stats: () => ({ rules: schedule.stats(), bytes: undefined }),
    timeline: (records) => schedule.timeline(records),
    dispose() {
      store.clear();
      storesInUse.delete(store);
    },
  };
}
