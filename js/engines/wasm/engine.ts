import type { LoadedCore } from './core/load.ts';
import type { DataPlan, RulePlan, Stored } from '../../define/plan.ts';
import type { SavedTable } from '../interface/tables.ts';
import type {
  Access,
  Engine,
  EngineSettings,
  Filter,
  Matches,
  Occupant,
  Part,
  Patch,
  Redefinition,
  EngineCheckpoint,
  RuleReport,
  Runnable,
  StoredColumn,
  StoredFeed,
  Timeline,
} from '../interface/engine.ts';
import { addToHash } from '../interface/objects.ts';
import type { Applied, WorldInfo } from '../interface/results.ts';
import { Channel } from './channel.ts';
import { CoreAccess } from './core-access.ts';
import { Definitions } from './definitions.ts';
import { CoreFeed } from './feed.ts';
import { Handles } from './handles.ts';
import { InPlaceAccess } from './in-place-access.ts';
import type { Bridge } from './bridge.ts';
import { getMany, setMany } from './many.ts';
import { CoreMatches } from './matches.ts';
import { ReplyReader } from './packed.ts';
import { QueryLoops } from './query-loops.ts';
import { applyBytes, applyPatch, occupantOf } from './replica.ts';
import { readReports, readStats, readTimeline } from './reports.ts';
import { RuleTable } from './rule-table.ts';
import { CoreCheckpoint, heldObjects, load, loadTables, readTables, save } from './saves.ts';
import { CoreServedFeed } from './served-feed.ts';
import { spawn, spawnMany } from './spawning.ts';

const hex = (bits: number) => bits.toString(16).padStart(8, '0');

/** A world in the WebAssembly core. */
export class WasmEngine implements Engine, Bridge {
  readonly info: WorldInfo;
  readonly sender: { origin: number };
  readonly channel: Channel;
  readonly handles: Handles;
  readonly definitions: Definitions;
  readonly loops = new QueryLoops();
  readonly generatesCode: boolean;
  readonly #rules: RuleTable;
  readonly #feeds = new Set<CoreFeed>();

  constructor({ core, threads, reason }: LoadedCore, settings: EngineSettings) {
    this.info = reason === undefined ? { threads } : { threads, reason };
    this.sender = { origin: settings.origin };
    this.generatesCode = settings.generateCode;
    this.channel = new Channel(
      core,
      settings.seed,
      settings.origin,
      threads,
      settings.maxMemory ?? Infinity,
    );
    this.handles = new Handles(this.channel);
    this.definitions = new Definitions(this.channel, this.handles);
    this.#rules = new RuleTable(this, settings);
  }

  define(plan: DataPlan, sameAs: DataPlan | undefined): void {
    this.definitions.define(plan, sameAs);
  }

  redefine(changes: readonly Redefinition[], work: () => void): void {
    for (const feed of this.#feeds) feed.detachBatch();
    this.definitions.redefine(changes, work);
  }

  admit(rule: RulePlan): void {
    this.#rules.admit(rule);
  }

  setRules(listed: readonly Runnable[]): void {
    this.#rules.setRules(listed);
  }

  add(runnable: Runnable): void {
    this.#rules.add(runnable);
  }

  enable(runnable: Runnable, enabled: boolean): void {
    const { core, world } = this.channel;
    this.channel.check(core._precept_enable(world, this.#rules.numberOf(runnable), enabled));
  }

  isEnabled(runnable: Runnable): boolean {
    const { core, world } = this.channel;
    return core._precept_enabled(world, this.#rules.numberOf(runnable)) === 1;
  }

  tick(dt: number): void {
    this.#rules.uses.beforeTick(this);
    this.loops.beforeChange();
    const { core, world } = this.channel;
    this.#endRun(core._precept_tick(world, dt));
  }

  run(runnable: Runnable): void {
    this.#rules.uses.beforeRun(runnable, this);
    this.loops.beforeChange();
    const { core, world } = this.channel;
    this.#endRun(core._precept_run(world, this.#rules.numberOf(runnable)));
  }

  checkRoom(count: number): void {
    const { channel } = this;
    channel.check(channel.core._precept_check_room(channel.world, count));
  }

  spawn(parts: readonly Part[]): number {
    this.loops.beforeChange();
    return spawn(this, parts);
  }

  spawnMany(count: number, parts: readonly Part<Stored | StoredColumn>[]): Float64Array {
    this.loops.beforeChange();
    return spawnMany(this, count, parts);
  }

  destroy(id: number): boolean {
    if (this.definitions.haveCascades) this.loops.beforeChange();
    else this.loops.beforeChangeOf(id);
    const { channel } = this;
    return channel.check(channel.core._precept_destroy(channel.world, id)) === 1;
  }

  alive(id: number): boolean {
    const { core, world } = this.channel;
    return core._precept_alive(world, id) === 1;
  }

  access(data: DataPlan): Access {
    return data.kind === 'component' ? new InPlaceAccess(this, data) : new CoreAccess(this, data);
  }

  getMany(ids: Float64Array, component: DataPlan): StoredColumn[] {
    return getMany(this, ids, component);
  }

  setMany(
    ids: Float64Array,
    component: DataPlan,
    columns: readonly (StoredColumn | undefined)[],
  ): void {
    this.loops.beforeChange();
    setMany(this, ids, component, columns);
  }

  emit(event: DataPlan, record: readonly Stored[]): void {
    const { channel } = this;
    const { number, hasHandles } = this.definitions.of(event);
    channel.send((hasHandles ? this.handles.encodeAll(record) : record) as readonly number[]);
    channel.check(channel.core._precept_emit(channel.world, number, record.length));
  }

  events(event: DataPlan, inputs = false): Stored[][] {
    const { channel } = this;
    const { number } = this.definitions.of(event);
    const reply = new ReplyReader(
      channel,
      channel.core._precept_events(channel.world, number, inputs),
    );
    return this.handles.decodeRecords(event, reply.number(), reply.number());
  }

  referrers(id: number, component: DataPlan, fields: readonly number[]): Float64Array {
    const { channel } = this;
    const { number } = this.definitions.of(component);
    channel.send([fields.length, ...fields]);
    const result = channel.core._precept_referrers(channel.world, id, number);
    return new ReplyReader(channel, result).ids();
  }

  query(filter: Filter): Matches {
    return new CoreMatches(this, filter);
  }

  watch(...definitions: Parameters<Engine['watch']>): StoredFeed {
    return new CoreFeed(this, this.#feeds, ...definitions);
  }

  serve(...settings: Parameters<Required<Engine>['serve']>): CoreServedFeed {
    return new CoreServedFeed(this, ...settings);
  }

  changeServer(): void {
    this.channel.check(this.channel.core._precept_change_server(this.channel.world));
  }

  setOrigin(origin: number): boolean {
    const { channel } = this;
    if (channel.check(channel.core._precept_set_origin(channel.world, origin)) === 0) return false;
    this.sender.origin = origin;
    return true;
  }

  seed(): number {
    return this.channel.core._precept_seed(this.channel.world);
  }

  setSeed(seed: number): void {
    this.channel.check(this.channel.core._precept_set_seed(this.channel.world, seed));
  }

  occupant(id: number): Occupant | undefined {
    return occupantOf(this, id);
  }

  patch(patch: Patch): void {
    this.loops.beforeChange();
    applyPatch(this, patch);
  }

  apply(bytes: Uint8Array, maxBytes: number): Applied {
    this.loops.beforeChange();
    return applyBytes(this, bytes, maxBytes);
  }

  save(): Uint8Array {
    return save(this);
  }

  load(bytes: Uint8Array, maxBytes: number): void {
    this.loops.beforeChange();
    this.handles.sweep();
    load(this, bytes, maxBytes);
  }

  tables({ objects } = { objects: true }): SavedTable[] {
    return readTables(this.channel, save(this, objects));
  }

  readTables(bytes: Uint8Array, onlyLocals: boolean): SavedTable[] {
    return readTables(this.channel, bytes, onlyLocals);
  }

  loadTables(tables: readonly SavedTable[], maxBytes: number): void {
    this.loops.beforeChange();
    this.handles.sweep();
    loadTables(this, tables, maxBytes);
  }

  checkpoint(): EngineCheckpoint {
    return new CoreCheckpoint(this);
  }

  pauseFeeds(paused: boolean): void {
    const { channel } = this;
    channel.check(channel.core._precept_pause_feeds(channel.world, paused));
  }

  hash(): string {
    const { channel } = this;
    const reply = new ReplyReader(channel, channel.core._precept_hash(channel.world));
    return addToHash(hex(reply.number()) + hex(reply.number()), heldObjects(this, 'bytes'));
  }

  explain(): RuleReport[] {
    return readReports(this, this.#rules);
  }

  stats(): ReturnType<Engine['stats']> {
    return readStats(this, this.#rules);
  }

  timeline(records: boolean): Timeline {
    return readTimeline(this, this.#rules, records);
  }

  dispose(): void {
    this.loops.beforeChange();
    for (const feed of this.#feeds) feed.detachBatch();
    this.channel.handle.delete();
  }

  #endRun(result: number): void {
    const failure = result < 0 ? this.#rules.failure() : undefined;
    this.handles.sweep();
    if (failure) throw failure;
  }
}
