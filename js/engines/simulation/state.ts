import { updatedBuffer } from '../../define/containers.ts';
import {
  defaultsOf,
  isAwaited,
  isBuffer,
  isPresentation,
  TIME_PLAN,
  type DataPlan,
  type FieldPlan,
} from '../../define/plan.ts';
import { NO_ENTITY, type Filter, type Part, type Patch, type Update } from '../interface/engine.ts';
import type { ObservedQuery, Row, Store } from '../interface/store.ts';
import { Entities } from './entities.ts';
import { EventLog } from './event-log.ts';
import { References } from './references.ts';
import { isSameValue, type RowRewriter, type Table } from './rows.ts';

const typeOf = ({ kind, storage }: FieldPlan) =>
  kind === 'list'
    ? 'string'
    : kind === 'string' || kind === 'object' || kind === 'buffer'
      ? kind
      : storage;

export const shapeOf = ({ name, fields }: DataPlan) => ({
  name,
  fields: fields.map((field) => ({ name: field.name, type: typeOf(field) })),
});

/** A world's data. It alone gives the store commands, and it knows what each table is for. */
export class State {
  readonly store: Store;
  entities: Entities;
  readonly references = new References(this);
  readonly tables: Table[] = [];
  readonly logs: EventLog[] = [];
  readonly deathObservers = new Set<(id: number) => void>();
  /** By living id. After a load or a restore, these tell apart the entities that have had one id. */
  readonly births = new Map<number, number>();
  /** Changes with each load. */
  era = 0;
  /** Set while rows are given other fields, which is no change to a rule. */
  isConverting = false;
  #lastBirth = 0;
  /** The aliases of a definition lead to the same one. */
  readonly #storages = new Map<DataPlan, Table | EventLog>();

  constructor(store: Store, origin: number) {
    this.store = store;
    this.entities = new Entities(origin);
    this.define(TIME_PLAN, undefined);
  }

  define(plan: DataPlan, sameAs: DataPlan | undefined): void {
    const known = sameAs && this.#storages.get(sameAs);
    const storage = known ?? (plan.kind === 'event' ? this.#addLog(plan) : this.#addTable(plan));
    this.#storages.set(plan, storage);
  }

  table(plan: DataPlan): Table {
    return this.#storages.get(plan) as Table;
  }

  log(plan: DataPlan): EventLog {
    return this.#storages.get(plan) as EventLog;
  }

  storage(plan: DataPlan): Table | EventLog {
    return this.#storages.get(plan) as Table | EventLog;
  }

  /** The component, resource or event of this name. */
  named(name: string): Table | EventLog | undefined {
    return [...this.tables, ...this.logs].find(
      ({ plan }) => plan.name === name && plan.purpose.scope !== 'local',
    );
  }

  query({ required, excluded, anyOf }: Filter): ObservedQuery {
    const numbers = (plans: readonly DataPlan[]) => plans.map((plan) => this.table(plan).number);
    return this.store.query({
      required: numbers(required),
      excluded: numbers(excluded),
      anyOf: anyOf.map(numbers),
    });
  }

  /** The entities that have a row in the table, in slot order; or `NO_ENTITY` for a resource. */
  members(table: Table): readonly number[] {
    if (table.plan.kind === 'resource') return this.read(NO_ENTITY, table) ? [NO_ENTITY] : [];
    return this.query({ required: [table.plan], excluded: [], anyOf: [] }).entities();
  }

  read(entity: number, table: Table): Row | undefined {
    return this.store.read(entity, table.number);
  }

  /** Adds the row with its defaults first, if it is absent. */
  set(entity: number, table: Table, update: Update): void {
    const before = this.read(entity, table);
    const { fields } = table.plan;
    const row = (before ?? defaultsOf(table.plan)).map((value, at) => {
      const [field, given] = [fields[at], update[at]];
      if (given === undefined) return value;
      return isBuffer(field) ? updatedBuffer(field, value, given) : given;
    });
    if (before?.every((value, at) => isSameValue(fields[at], value, row[at]))) return;
    this.store.apply({ type: 'put', entity, table: table.number, row });
  }

  reset(resource: Table): void {
    this.set(NO_ENTITY, resource, defaultsOf(resource.plan));
  }

  remove(entity: number, table: Table): boolean {
    if (this.read(entity, table) === undefined) return false;
    this.store.apply({ type: 'remove', entity, table: table.number });
    return true;
  }

  /** The family for `count` entities that are spawned together with these components. */
  familyFor(parts: readonly Pick<Part, 'component'>[], count: number): readonly number[] {
    const counted = parts.filter(({ component }) => !isPresentation(component));
    const mix = new Set(counted.map(({ component }) => this.table(component)));
    const has = (id: number, table: Table) => this.read(id, table) !== undefined;
    const own = [...mix];
    const hasMix = (id: number) =>
      own.every((table) => has(id, table)) &&
      this.tables.every((table) => mix.has(table) || isPresentation(table.plan) || !has(id, table));
    return this.entities.familyFor(
      own.map(({ number }) => number),
      count,
      hasMix,
    );
  }

  spawn(parts: readonly Part[], family = this.familyFor(parts, 1)): number {
    const entity = this.entities.allocate(family);
    this.create(entity);
    for (const { component, values } of parts) this.set(entity, this.table(component), values);
    return entity;
  }

  beginEra(): void {
    this.era = ++this.#lastBirth;
  }

  /** For one that `entities` has just brought to life. */
  create(entity: number, birth = ++this.#lastBirth): void {
    this.births.set(entity, birth);
    this.store.apply({ type: 'create', entity });
  }

  /** Fields go on naming the entity until `references.settle`. */
  destroy(entity: number): boolean {
    if (!this.entities.isAlive(entity)) return false;
    this.entities.release(entity);
    this.births.delete(entity);
    this.store.apply({ type: 'destroy', entity });
    this.references.noteDeath(entity);
    for (const observer of this.deathObservers) observer(entity);
    return true;
  }

  patch({ destroyed, adopted, steps }: Patch): void {
    const logs = steps.flatMap(({ type, data }) => (type === 'emit' ? this.log(data) : []));
    for (const log of new Set(logs)) log.limitWaiting();
    for (const entity of destroyed) this.destroy(entity);
    for (const entity of adopted) {
      this.entities.adopt(entity);
      this.create(entity);
    }
    for (const { type, entity, data, update } of steps) {
      if (type === 'set') this.set(entity, this.table(data), update);
      else if (type === 'remove') this.remove(entity, this.table(data));
      else this.log(data).emit([...update] as Row);
    }
    this.references.settle();
  }

  get time(): { readonly elapsed: number; readonly tick: number } {
    const [, elapsed, tick] = this.read(NO_ENTITY, this.table(TIME_PLAN)) as readonly number[];
    return { elapsed, tick };
  }

  startTick(dt: number): void {
    const { elapsed, tick } = this.time;
    this.set(NO_ENTITY, this.table(TIME_PLAN), [dt, elapsed + dt, tick + 1]);
    for (const table of this.tables) {
      if (table.plan.purpose.scope === 'shared') this.reset(table);
    }
    for (const log of this.logs) log.startTick();
  }

  endTick(): void {
    for (const log of this.logs) log.endTick();
  }

  #addLog(plan: DataPlan): EventLog {
    const log = new EventLog(plan);
    this.logs.push(log);
    return log;
  }

  #addTable(plan: DataPlan): Table {
    const table = {
      number: this.store.define(shapeOf(plan)),
      plan,
      rewriters: new Set<RowRewriter>(),
    };
    this.tables.push(table);
    this.#storages.set(plan, table);
    this.references.addTable(table);
    if (plan.kind === 'resource' && !isAwaited(plan)) this.reset(table);
    return table;
  }
}
