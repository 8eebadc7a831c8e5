/** The hash of core/state/state_hash.cpp. */

import { canonicalColumn, elementsOf } from '../../define/containers.ts';
import { isBuffer, type BufferPlan, type DataPlan, type Stored } from '../../define/plan.ts';
import { hasHandle, meaningOf } from '../../define/values.ts';
import { NO_ENTITY } from '../interface/engine.ts';
import type { Row } from '../interface/store.ts';
import { ELEMENTS_PER_CHUNK, LANES_PER_BLOCK } from '../../generated/constants.ts';
import { MEANINGS, STORAGES } from '../../generated/enums.ts';
import { Digest, sumOf } from './digest.ts';
import { slotOf } from '../interface/ids.ts';
import { ANY_MIX } from './entities.ts';
import type { EventLog } from './event-log.ts';
import { isAtDefaults, type Table } from './rows.ts';
import type { State } from './state.ts';

const scratch = new DataView(new ArrayBuffer(8));
const NAN_BITS = 0x7ff8000000000000n;

export function fingerprint({ name, fields }: DataPlan): bigint {
  const digest = new Digest().addName(name);
  for (const field of fields) {
    const meaning = MEANINGS.indexOf(meaningOf(field));
    const element = STORAGES.indexOf(field.element?.storage ?? STORAGES[0]);
    const type = STORAGES.indexOf(field.storage) | (meaning << 8) | (element << 16);
    digest.addName(field.name).add(type + (field.length ?? 0) * 2 ** 24);
  }
  return digest.value;
}

function addValue(digest: Digest, value: Stored): void {
  if (typeof value === 'number') {
    scratch.setFloat64(0, value);
    digest.add(Number.isNaN(value) ? NAN_BITS : scratch.getBigUint64(0));
  } else if (typeof value === 'string') {
    const units = Uint16Array.from({ length: value.length }, (_, at) => value.charCodeAt(at));
    digest.add(new Digest().addBytes(units).value);
  }
}

export function addRow(digest: Digest, row: Row): void {
  for (const value of row) addValue(digest, value);
}

function hashBuffer(field: BufferPlan, stored: Stored): bigint {
  const elements = canonicalColumn(field.element.storage, elementsOf(field, stored));
  const chunks: bigint[] = [];
  for (let first = 0; first < elements.length; first += ELEMENTS_PER_CHUNK) {
    const chunk = elements.subarray(first, first + ELEMENTS_PER_CHUNK);
    chunks.push(new Digest().add(first).addBytes(chunk).value);
  }
  return sumOf(chunks);
}

function laneMask(lanes: readonly number[]): bigint {
  const halves = [0, 0];
  for (const lane of lanes) halves[lane >> 5] |= 1 << lane;
  return (BigInt(halves[1] >>> 0) << 32n) | BigInt(halves[0] >>> 0);
}

/** Adds each block's number and lanes, and then calls `addMore`. `ids` are in slot order. */
export function addBlocks(
  digest: Digest,
  ids: readonly number[],
  addMore?: (members: readonly number[]) => void,
): Digest {
  const blockAt = (index: number) => Math.floor(slotOf(ids[index]) / LANES_PER_BLOCK);
  for (let first = 0, end = 0; first < ids.length; first = end) {
    while (end < ids.length && blockAt(end) === blockAt(first)) end++;
    const members = ids.slice(first, end);
    digest.add(blockAt(first)).add(laneMask(members.map((id) => slotOf(id) % LANES_PER_BLOCK)));
    addMore?.(members);
  }
  return digest;
}

function hashEntities({ entities, tables }: State): bigint {
  const prints = new Map(tables.map(({ number, plan }) => [number, fingerprint(plan)]));
  prints.set(ANY_MIX, 1n);
  const digest = new Digest();
  if (entities.origin !== 0) digest.add(entities.origin);
  const maskOf = (flags: readonly boolean[]) =>
    laneMask([...flags.keys()].filter((lane) => flags[lane]));
  for (const block of entities.blocks) {
    const { number, generations, living, adopted, family } = block;
    const isReached = entities.isReached(block);
    if (!isReached && !family) continue;
    if (adopted.includes(true)) digest.add(number).add(maskOf(adopted));
    digest.add(maskOf(living));
    digest.addBytes(
      Uint32Array.from(generations, (value, lane) => (isReached || living[lane] ? value : 0)),
    );
    if (family) digest.add(sumOf(family.map((table) => prints.get(table) as bigint)));
  }
  return digest.value;
}

function hashComponent(state: State, table: Table): bigint {
  const ids = state.members(table);
  if (ids.length === 0) return 0n;
  const digest = new Digest().add(fingerprint(table.plan));
  return addBlocks(digest, ids, (members) => {
    const rows = members.map((id) => state.read(id, table) as Row);
    table.plan.fields.forEach((field, position) => {
      const values = rows.map((row) => row[position]);
      if (hasHandle(field)) addRow(digest, values);
      else digest.addBytes(canonicalColumn(field.storage, values as number[]));
    });
  }).value;
}

function hashResource(state: State, table: Table): bigint {
  const row = state.read(NO_ENTITY, table);
  if (isAtDefaults(table.plan, row)) return 0n;
  const digest = new Digest().add(fingerprint(table.plan));
  row?.forEach((value, at) => {
    const field = table.plan.fields[at];
    if (isBuffer(field)) digest.add(hashBuffer(field, value));
    else addValue(digest, value);
  });
  return digest.value;
}

function hashEvent({ plan, unexpired }: EventLog): bigint {
  if (unexpired.length === 0) return 0n;
  const digest = new Digest().add(fingerprint(plan)).add(unexpired.length);
  for (const record of unexpired) addRow(digest, record);
  return digest.value;
}

export function hashState(state: State): bigint {
  const tables = state.tables.map((table) =>
    (table.plan.kind === 'component' ? hashComponent : hashResource)(state, table),
  );
  const data = sumOf([...tables, ...state.logs.map(hashEvent)]);
  return new Digest().add(hashEntities(state)).add(data).value;
}
