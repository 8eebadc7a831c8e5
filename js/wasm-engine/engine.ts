import { loadCore, type CoreSource, type LoadedCore } from '../core/load.ts';
import type { DataPlan, RulePlan, Stored } from '../define/plan.ts';
import { PlanTable } from '../define/plan-table.ts';
import { decodeFields, type FieldValue } from '../define/values.ts';
import type { SavedTable } from '../saves/tables.ts';
import type { Applied } from '../world/batch.ts';
import type {
  Engine,
  EngineSettings,
  Filter,
  Matches,
  Occupant,
  Part,
  Patch,
  Rewind,
  RuleReport,
  Runnable,
  StoredColumn,
  StoredFeed,
  Update,
} from '../world/engine.ts';
import { NO_ENTITY } from '../world/engine.ts';
import type { WorldInfo } from '../world/world.ts';
import { Channel } from './channel.ts';
import { Definitions } from './definitions.ts';
import { CoreFeed } from './feed.ts';
import { Handles } from './handles.ts';
import { Holders } from './holders.ts';
import type { Link } from './link.ts';
import { CoreMatches } from './matches.ts';
import { ReplyReader } from './packed.ts';
import { applyBytes, applyPatch, occupantOf } from './replica.ts';
import { readReports, readStats } from './reports.ts';
import { RuleTable } from './rule-table.ts';
import { load, loadTables, readTables, save } from './saves.ts';
import { spawn, spawnMany } from './spawning.ts';

export async function createWasmEngine(
  settings: EngineSettings,
  source?: CoreSource,
): Promise<Engine> {
  return new WasmEngine(await loadCore(settings.threads, source), settings);
}

const hex = (bits: number) => bits.toString(16).padStart(8, '0');

/** A world in the WebAssembly core. */
class WasmEngine implements Engine, Link {
  readonly info: WorldInfo;
  readonly channel: Channel;
  readonly handles: Handles;
  readonly definitions: Definitions;
  readonly #rules: RuleTable;
  readonly #holders = new PlanTable<Holders>();

  constructor({ core, threads, reason }: LoadedCore, settings: EngineSettings) {
    this.info = reason === undefined ? { threads } : { threads, reason };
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

  define(plan: DataPlan, twin: DataPlan | undefined): void {
    this.definitions.define(plan, twin);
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

  tick(dt: number): void {
    const { core, world } = this.channel;
    this.#endRun(core._precept_tick(world, dt));
  }

  run(runnable: Runnable): void {
    const { core, world } = this.channel;
    this.#endRun(core._precept_run(world, this.#rules.numberOf(runnable)));
  }

  checkRoom(count: number): void {
    const { channel } = this;
    channel.check(channel.core._precept_check_room(channel.world, count));
  }

  spawn(parts: readonly Part[]): number {
    return spawn(this, parts);
  }

  spawnMany(count: number, parts: readonly Part<Stored | StoredColumn>[]): Float64Array {
    return spawnMany(this, count, parts);
  }

  destroy(id: number): boolean {
    const { channel } = this;
    return channel.check(channel.core._precept_destroy(channel.world, id)) === 1;
  }

  alive(id: number): boolean {
    const { core, world } = this.channel;
    return core._precept_alive(world, id) === 1;
  }

  has(id: number, data: DataPlan): boolean {
    if (id !== NO_ENTITY) return this.#holdersOf(data).has(id);
    const { core, world } = this.channel;
    return core._precept_has_resource(world, this.definitions.of(data).number) === 1;
  }

  get(id: number, data: DataPlan): Record<string, FieldValue> | undefined {
    return id === NO_ENTITY ? this.#getResource(data) : this.#holdersOf(data).get(id);
  }

  set(id: number, data: DataPlan, update: Update): boolean {
    const inPlace = id !== NO_ENTITY && this.#holdersOf(data).trySet(id, update);
    return inPlace || this.#setInCore(id, data, update);
  }

  remove(id: number, data: DataPlan): boolean {
    const { channel } = this;
    const { number } = this.definitions.of(data);
    return channel.check(channel.core._precept_remove(channel.world, id, number)) === 1;
  }

  emit(event: DataPlan, record: readonly Stored[]): void {
    const { channel } = this;
    const { number, hasHandles } = this.definitions.of(event);
    channel.send((hasHandles ? this.#encode(record) : record) as readonly number[]);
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
    return new CoreFeed(this, ...definitions);
  }

  occupant(id: number): Occupant | undefined {
    return occupantOf(this, id);
  }

  patch(patch: Patch): void {
    applyPatch(this, patch);
  }

  apply(bytes: Uint8Array, maxBytes: number): Applied {
    return applyBytes(this, bytes, maxBytes);
  }

  save(): Uint8Array {
    return save(this.channel);
  }

  load(bytes: Uint8Array): void {
    this.handles.sweep();
    load(this.channel, bytes);
  }

  tables(bytes = this.save()): SavedTable[] {
    return readTables(this.channel, bytes);
  }

  loadTables(tables: readonly SavedTable[]): void {
    this.handles.sweep();
    loadTables(this.channel, tables);
  }

  checkpoint(): Rewind {
    const { channel } = this;
    const { core, world } = channel;
    const number = channel.check(core._precept_checkpoint(world));
    return {
      restore: () => channel.check(core._precept_restore(world, number)),
      release: () => channel.check(core._precept_release(world, number)),
    };
  }

  hash(): string {
    const { channel } = this;
    const reply = new ReplyReader(channel, channel.core._precept_hash(channel.world));
    return hex(reply.number()) + hex(reply.number());
  }

  explain(): RuleReport[] {
    return readReports(this, this.#rules);
  }

  stats(): ReturnType<Engine['stats']> {
    return readStats(this, this.#rules);
  }

  dispose(): void {
    this.channel.handle.delete();
  }

  #holdersOf(component: DataPlan): Holders {
    return this.#holders.get(component) ?? this.#addHolders(component);
  }

  #addHolders(component: DataPlan): Holders {
    const holders = new Holders(this, component);
    this.#holders.set(component, holders);
    return holders;
  }

  #getResource(data: DataPlan): Record<string, FieldValue> | undefined {
    const { channel } = this;
    const { number } = this.definitions.of(data);
    const result = channel.core._precept_get_resource(channel.world, number, data.fields.length);
    if (result === 0) return undefined;
    const start = channel.reply(result);
    return decodeFields(data, this.handles.decodeAll(data, channel.heap.doubles, start));
  }

  #setInCore(id: number, data: DataPlan, update: Update): boolean {
    const { channel } = this;
    const { number, hasHandles } = this.definitions.of(data);
    const values = hasHandles ? this.#encode(update) : update;
    let index = channel.request(2 * values.length);
    const { doubles, words } = channel.heap;
    let given = 0;
    for (let field = 0; field < values.length; field++) {
      const value = values[field];
      if (value === undefined) continue;
      words[2 * index++] = field;
      doubles[index++] = value as number;
      given++;
    }
    return channel.check(channel.core._precept_set(channel.world, id, number, given)) === 1;
  }

  #encode(update: Update): (number | undefined)[] {
    this.handles.sweep();
    return update.map((value) => (value === undefined ? value : this.handles.encode(value)));
  }

  #endRun(result: number): void {
    const failure = result < 0 ? this.#rules.failure() : undefined;
    this.handles.sweep();
    if (failure) throw failure;
  }
}
