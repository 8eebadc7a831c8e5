import { describe } from '../define/describe.ts';
import { fromJsonNumber } from '../define/json-numbers.ts';
import { checkBudget } from '../define/limits.ts';
import { isContainer, TIME_PLAN, type ContainerPlan, type DataPlan } from '../define/plan.ts';
import type { FieldPlan, Stored } from '../define/plan.ts';
import { encodeContainer, fieldProblem, tryEncodeField } from '../define/values.ts';
import { propertyType } from '../define/versions.ts';
import { PreceptError } from '../errors.ts';
import { bySlot, canBeId, GENERATION_UNIT, slotOf } from '../engines/interface/ids.ts';
import { NO_ENTITY } from '../engines/interface/engine.ts';
import { tagPlainData } from '../engines/interface/plain-data.ts';
import { checksumOf, type Checksums } from './checksums.ts';
import { JsonValue } from './json-value.ts';
import {
  checkFitsJson,
  countValues,
  CURSOR_KINDS,
  savedProperties,
  savedTable,
  splitSeed,
  type SavedTable,
} from '../engines/interface/tables.ts';

type DataKind = 'component' | 'resource' | 'local' | 'event';
/** The world's definition of this kind and name, if it has one. */
export type FindPlan = (kind: DataKind, name: string) => DataPlan | undefined;

export interface ImportSettings {
  readonly find: FindPlan;
  readonly maxBytes: number;
  /** Of the save as it was written, if they are known. */
  readonly checksums: Checksums | undefined;
  /**
   * After a migration: the ids that were alive before it. The values are then taken to be of
   * today's types, whatever `types` says.
   */
  readonly migratedFrom: readonly unknown[] | undefined;
}

/** Values with the entities that they are about, or `NO_ENTITY`. */
type Records = readonly (readonly [number, JsonValue])[];

/** About what a value takes on its way into a world, and in the object store. */
const VALUE_BYTES = 32;
const MIGRATE = '; load it with a `migrate` that converts it';
const ADVICE = '; correct it, or load it with a `migrate` that converts it';

const mismatch = (message: string) => new PreceptError('schema-mismatch', message);
const idOf = (json: JsonValue, least = 1) => json.whole(least, Number.MAX_SAFE_INTEGER);
const wholes = (list: JsonValue) => list.items().map((item) => item.whole());

/** See js/engines/interface/objects.ts. */
function objectText({ codec }: FieldPlan, json: JsonValue): string {
  if (codec && !(typeof json.value === 'string' && !/[^A-Za-z\d+/=]/.test(json.value))) {
    throw json.refuse('bytes in base64', ADVICE);
  }
  const refuse = (found: string) =>
    new PreceptError('invalid-value', `${json.path} takes plain data, but has ${found}`);
  return JSON.stringify(tagPlainData(json.value, refuse, true));
}

/** Refuses the changes to a definition that need `migrate`. */
function checkTypes(plan: DataPlan, types: JsonValue, records: Records): void {
  for (const property of plan.properties) {
    const [then, now] = [types.at(property.name).value, propertyType(plan, property)];
    if (typeof then !== 'string' || then === now) continue;
    if (then === 'bytes' && plan.fields[property.first].saving === 'transient') continue;
    if (!/^\w+(\[\d+\]|\(\w+(, \d+)?\))?$/.test(then))
      throw types.at(property.name).refuse('a type');
    throw mismatch(
      `the save has ${plan.name}.${property.name} as ${then}, but it is now ${now}${MIGRATE}`,
    );
  }
  const names = new Set(plan.properties.map(({ name }) => name));
  const gained = savedProperties(plan).filter(({ name }) => types.at(name).value === undefined);
  for (const [lost, type] of types.entries()) {
    const renamed =
      !names.has(lost) && gained.find((each) => propertyType(plan, each) === type.value);
    // An edit may have moved the values already.
    if (!renamed || records.every(([, fields]) => fields.at(lost).value === undefined)) continue;
    throw mismatch(
      `the save has ${plan.name}.${lost}, which may have been renamed to ` +
        `${plan.name}.${renamed.name}${MIGRATE}`,
    );
  }
}

function storedContainer(field: ContainerPlan, json: JsonValue): Stored {
  if (!Array.isArray(json.value)) throw json.refuse('an array', ADVICE);
  let index = 0;
  const encode = (element: FieldPlan, value: unknown) =>
    storedOf(element, new JsonValue(value, json, index++));
  const encoded = encodeContainer(field, json.value, encode);
  if (encoded.problem === undefined) return encoded.stored;
  throw new PreceptError('invalid-value', json.path + encoded.problem + ADVICE);
}

function storedOf(field: FieldPlan, json: JsonValue): Stored {
  if (isContainer(field)) return storedContainer(field, json);
  if (field.kind === 'object') return objectText(field, json);
  const isNumeric = field.kind === 'number' || field.kind === 'entity';
  const value = isNumeric ? fromJsonNumber(json.value) : json.value;
  const stored = tryEncodeField(field, value);
  if (stored === undefined) {
    throw new PreceptError('invalid-value', `${json.path} ${fieldProblem(field, value)}${ADVICE}`);
  }
  // A save's number is never truncated or wrapped.
  if (field.kind === 'number' && !field.storage.startsWith('f') && stored !== value) {
    throw json.refuse(`a whole number that fits ${field.storage}`, ADVICE);
  }
  return stored;
}

/** Checks a save's JSON form against a world's definitions, and turns it into tables. */
class JsonImport {
  readonly tables: SavedTable[] = [];
  readonly #find: FindPlan;
  readonly #settings: ImportSettings;
  readonly #types: JsonValue;
  readonly #migrated: boolean;
  /** By definition: what has been added and what changed since the save was written. */
  readonly #edits = new Map<string, Record<'added' | 'changed', number[]>>();
  /** A few characters can stand for a wide component at its defaults. */
  #values = 0;

  constructor(root: JsonValue, settings: ImportSettings) {
    const { find, migratedFrom } = settings;
    const [, seed, types, entities, resources, atDefaults, locals, events, removals, rules, ids] =
      root.parts(
        ...'precept seed types entities resources atDefaults locals events removals rules ids'.split(
          ' ',
        ),
        'checksums',
        'padding',
      );
    this.#find = find;
    this.#types = types;
    this.#settings = settings;
    this.#migrated = migratedFrom !== undefined;
    this.#addEntities(idOf(seed, -Number.MAX_SAFE_INTEGER), entities, ids);
    const spare = new Set(atDefaults.items().map(({ value }) => value));
    this.#addResources('resource', resources, spare);
    for (const [name, sums] of settings.checksums ?? []) {
      if (sums.has(NO_ENTITY)) this.#noteEdits(name, [[NO_ENTITY, resources.at(name)]]);
    }
    this.#addResources('local', locals, new Set());
    for (const [name, log] of events.entries()) {
      const [lastTick, since] = log.parts('lastTick', 'since').map((list) => list.items());
      const records = [...lastTick, ...since].map((record) => [0, record] as const);
      if (records.length > 0) this.#addValues('event', name, records, lastTick.length);
    }
    for (const [name, list] of removals.entries()) {
      const parts = list.items().map((removal) => removal.parts('entity', 'value'));
      const records = parts.map(([entity, value]) => [idOf(entity), value] as const);
      // A migration that drops a component need not know of its removals.
      if (this.#migrated && !find('component', name)) continue;
      if (records.length > 0) this.#addValues('removals', name, records);
    }
    for (const [name, rule] of rules.entries()) this.#addRule(name, rule);
  }

  #spend(values: number): void {
    checkFitsJson((this.#values += values));
    checkBudget(this.#values * VALUE_BYTES, this.#settings.maxBytes, 'the save');
  }

  #plan(kind: DataKind, name: string): DataPlan {
    const plan = this.#find(kind, name);
    if (plan !== undefined) return plan;
    throw mismatch(
      `the save has the ${kind} ${describe(name)}, which this world does not know; ` +
        `add ${kind === 'local' ? 'its rule' : 'it'} to createWorld's \`components\`, ` +
        'or drop it with `migrate`',
    );
  }

  #addEntities(seed: number, entities: JsonValue, ids: JsonValue): void {
    const [origin, blocks, next, families, shared, adopted, adoptedBlocks] = ids.parts(
      ...'origin blocks next families shared adopted adoptedBlocks'.split(' '),
    );
    const slots = new Map<number, JsonValue>();
    const claim = (json: JsonValue, retired = false) => {
      const id = idOf(json);
      const rival = slots.get(slotOf(id));
      if (rival) throw json.refuse(`an id in another slot than that of ${rival.path}`);
      if (!canBeId(id) && !(retired && canBeId(id - GENERATION_UNIT))) {
        throw json.refuse('an id that a world could give out');
      }
      slots.set(slotOf(id), json);
      return id;
    };
    const members = new Map<string, (readonly [number, JsonValue])[]>();
    const living = entities.items().map((entity) => {
      const [json, components] = entity.parts('id', 'components');
      const id = claim(json);
      for (const [name, fields] of components.entries()) {
        if (members.get(name)?.push([id, fields]) === undefined) members.set(name, [[id, fields]]);
      }
      return id;
    });
    const free = next.items().map((id) => claim(id, true));
    // The ids of those that a migration has dropped are not given out again.
    for (const id of this.#settings.migratedFrom ?? []) {
      if (canBeId(id) && !slots.has(slotOf(id)))
        free.push(claim(new JsonValue(id + GENERATION_UNIT), true));
    }
    const adoptedIds = adopted.items().map((id) => idOf(id));
    this.tables.push(
      savedTable('world', '', [...splitSeed(seed), origin.whole(), blocks.whole()]),
      savedTable('living', '', [], living.sort(bySlot)),
      savedTable('free', '', [], free.sort(bySlot)),
      savedTable('adopted', '', wholes(adoptedBlocks), adoptedIds),
      savedTable('family', '', wholes(shared)),
    );
    for (const [name, list] of families.entries()) {
      // A migration that drops a component need not know of its families.
      if (this.#migrated && !this.#find('component', name)) continue;
      this.tables.push(savedTable('family', this.#plan('component', name).name, wholes(list)));
    }
    for (const [name, records] of members) {
      this.#addValues(
        'component',
        name,
        records.sort(([a], [b]) => bySlot(a, b)),
      );
      this.#noteEdits(name, records);
    }
  }

  #noteEdits(name: string, records: Records): void {
    const sums = this.#settings.checksums?.get(name);
    if (sums === undefined) return;
    const edited = records.filter(([id, { value }]) => sums.get(id) !== checksumOf(value));
    const changed = edited.map(([id]) => id);
    this.#edits.set(name, { changed, added: changed.filter((id) => !sums.has(id)) });
  }

  #addResources(kind: 'resource' | 'local', all: JsonValue, spare: ReadonlySet<unknown>): void {
    for (const [name, value] of all.entries()) {
      if (spare.has(name) && !this.#find(kind, name)) {
        const sum = this.#settings.checksums?.get(name)?.get(NO_ENTITY);
        if (sum === undefined || sum === checksumOf(value.value)) continue;
      }
      if (name === TIME_PLAN.name) idOf(value.at('tick'), 0);
      this.#addValues(kind, name, value.value === null ? [] : [[0, value]]);
    }
  }

  #addValues(kind: DataKind | 'removals', name: string, records: Records, number = 0): void {
    const plan = this.#plan(kind === 'removals' ? 'component' : kind, name);
    this.#spend(countValues(records.length, plan));
    const types = this.#types.at(name);
    if (!this.#migrated) checkTypes(plan, types, records);
    const properties = new Map(savedProperties(plan).map((each) => [each.name, each]));
    const rows = records.map(([, fields]) => {
      const row = plan.fields.map(({ kind, initial }) => (kind === 'object' ? '' : initial));
      for (const [key, json] of fields.entries()) {
        const property = properties.get(key);
        if (property === undefined) {
          // One that the save knew has been removed since. Any other is a typing mistake.
          if (types.at(key).value === undefined)
            throw fields.refuseKey(key, [...properties.keys()]);
        } else if (json.value !== undefined) {
          const { first, length } = property;
          if (plan.fields[first].element && Array.isArray(json.value))
            this.#spend(json.value.length);
          const elements = length === undefined ? [json] : json.items();
          if (elements.length !== (length ?? 1)) {
            throw json.refuse(`${String(length)} elements, not ${String(elements.length)}`, ADVICE);
          }
          elements.forEach(
            (element, at) => (row[first + at] = storedOf(plan.fields[first], element)),
          );
        }
      }
      return row;
    });
    const ids = records.map(([id]) => id);
    this.tables.push(savedTable(kind, name, [number], ids, plan, rows));
  }

  #addRule(name: string, rule: JsonValue): void {
    const [enabled, listed, runs, overflowed, ...cursors] = rule.parts(
      'enabled',
      'listed',
      'runs',
      'overflowed',
      ...CURSOR_KINDS,
    );
    this.tables.push(savedTable('rule', name, [enabled.negated(), listed.negated(), runs.whole()]));
    CURSOR_KINDS.forEach((kind, index) => {
      for (const [source, pending] of cursors[index].entries()) {
        if (kind === 'removed' || kind === 'events') {
          const isOwed = overflowed.items().some(({ value }) => value === source);
          this.tables.push(savedTable(kind, source, [pending.whole(), Number(isOwed)]));
          continue;
        }
        const edited = this.#edits.get(source)?.[kind] ?? [];
        this.#spend(edited.length);
        const ids = new Set([...pending.items().map((id) => idOf(id, 0)), ...edited]);
        this.tables.push(savedTable(kind, source, [], [...ids]));
      }
    });
  }
}

export const fromJson = (root: JsonValue, settings: ImportSettings): SavedTable[] =>
  new JsonImport(root, settings).tables;
