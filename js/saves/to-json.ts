import { elementsOf } from '../define/containers.ts';
import { toJsonNumber } from '../define/json-numbers.ts';
import { checkBudget, checkLimit, LIMITS } from '../define/limits.ts';
import { isContainer } from '../define/plan.ts';
import { decodeFields } from '../define/values.ts';
import { propertyType } from '../define/versions.ts';
import { slotOf } from '../engines/interface/ids.ts';
import { readText } from '../engines/interface/objects.ts';
import { SLOTS_PER_PAGE } from '../generated/constants.ts';
import { findChecksums, writeChecksums } from './checksums.ts';
import { JsonValue } from './json-value.ts';
import type { SavedEntity, SavedFields, SavedIds, SavedRule, SavedWorld } from './saved-world.ts';
import {
  checkFitsJson,
  countValues,
  joinSeed,
  savedProperties,
  type SavedTable,
} from '../engines/interface/tables.ts';

const UNPADDED_PAGES = 256;
/** About what a character of an object's text takes once it is parsed. */
const CHARACTER_BYTES = 16;

/** As an assignment, but also for the name `__proto__`. */
function put<Value>(record: Record<string, Value>, name: string, value: Value): Value {
  if (name !== '__proto__') return (record[name] = value);
  const open = { enumerable: true, writable: true, configurable: true };
  Object.defineProperty(record, name, { value, ...open });
  return value;
}

function fieldsOf({ name: owner, shape, rows }: SavedTable): SavedFields[] {
  const properties = savedProperties(shape);
  return rows.map((row) => {
    const fields = decodeFields({ fields: shape.fields, properties }, row);
    for (const { name, first } of properties) {
      const text = row[first] as string;
      if (shape.fields[first].kind !== 'object') fields[name] = toJsonNumber(fields[name]);
      else if (text === '') Reflect.deleteProperty(fields, name);
      else fields[name] = readText(`${owner}.${name}`, (): unknown => JSON.parse(text));
    }
    return fields;
  });
}

/** In a binary save any number of rows may share one text, but here each gets its own copy. */
function objectCharacters({ shape, rows }: SavedTable): number {
  const objects = savedProperties(shape).filter(
    ({ first }) => shape.fields[first].kind === 'object',
  );
  let sum = 0;
  for (const { first } of objects) for (const row of rows) sum += (row[first] as string).length;
  return sum;
}

function countElements({ shape, rows }: SavedTable): number {
  let sum = 0;
  shape.fields.forEach((field, at) => {
    if (!isContainer(field)) return;
    for (const row of rows) sum += field.length ?? elementsOf(field, row[at]).length;
  });
  return sum;
}

/** For a replica whose dead lie far apart: an id alone is too short to pay for its page. */
function paddingFor({ next }: SavedIds): string | undefined {
  const pages = new Set(next.map((id) => Math.floor(slotOf(id) / SLOTS_PER_PAGE))).size;
  return pages > UNPADDED_PAGES && next.length < 4 * pages ? ' '.repeat(32 * pages) : undefined;
}

const newRule = ([disabled = 0, unlisted = 0, runs = 0]: readonly number[]): SavedRule => ({
  enabled: disabled === 0,
  listed: unlisted === 0,
  runs,
  added: {},
  changed: {},
  removed: {},
  events: {},
});

export function toJson(tables: readonly SavedTable[], maxBytes = Infinity): SavedWorld {
  const characters = tables.reduce((sum, table) => sum + objectCharacters(table), 0);
  checkLimit(characters, LIMITS.jsonBytes, "a save's JSON form", 'bytes');
  checkBudget(characters * CHARACTER_BYTES, maxBytes, 'the save');
  checkFitsJson(
    tables.reduce((sum, it) => sum + countValues(it.ids.length, it.shape) + countElements(it), 0),
  );
  const saved: SavedWorld = {
    precept: 1,
    seed: 0,
    types: {},
    entities: [],
    resources: {},
    atDefaults: [],
    locals: {},
    events: {},
    removals: {},
    rules: {},
    ids: { origin: 0, blocks: 0, next: [], families: {}, adopted: [], adoptedBlocks: [] },
  };
  const living = new Map<number, SavedEntity>();
  let rule = newRule([]);

  for (const table of tables) {
    const { kind, name, numbers, ids, shape } = table;
    const values = fieldsOf(table);
    const [number = 0, , origin = 0, blocks = 0] = numbers;
    const types = savedProperties(shape).map((each) => [each.name, propertyType(shape, each)]);
    if (types.length > 0) put(saved.types, name, Object.fromEntries(types));

    if (kind === 'world') {
      saved.seed = joinSeed(numbers);
      Object.assign(saved.ids, { origin, blocks });
    } else if (kind === 'living') {
      for (const id of ids) {
        const entity = { id, components: {} };
        living.set(id, entity);
        saved.entities.push(entity);
      }
    } else if (kind === 'free') saved.ids.next = [...ids];
    else if (kind === 'adopted') {
      Object.assign(saved.ids, { adopted: [...ids], adoptedBlocks: [...numbers] });
    } else if (kind === 'family' && name === '') saved.ids.shared = [...numbers];
    else if (kind === 'family') put(saved.ids.families, name, [...numbers]);
    else if (kind === 'component') {
      ids.forEach((id, row) => put(living.get(id)?.components ?? {}, name, values[row]));
    } else if (kind === 'resource' || kind === 'local') {
      put(saved[`${kind}s`], name, values.at(0) ?? null);
      if (number !== 0) saved.atDefaults.push(name);
    } else if (kind === 'event') {
      put(saved.events, name, { lastTick: values.slice(0, number), since: values.slice(number) });
    } else if (kind === 'removals') {
      put(
        saved.removals,
        name,
        ids.map((entity, row) => ({ entity, value: values[row] })),
      );
    } else if (kind === 'rule') rule = put(saved.rules, name, newRule(numbers));
    else if (kind === 'added' || kind === 'changed') put(rule[kind], name, [...ids]);
    else put(rule[kind], name, number);
    if (kind === 'removed' && numbers[1] === 1) (rule.overflowed ??= []).push(name);
  }
  const checksums = findChecksums(new JsonValue(saved));
  if (checksums.size > 0) saved.checksums = writeChecksums(checksums);
  const padding = paddingFor(saved.ids);
  if (padding !== undefined) saved.padding = padding;
  return saved;
}
