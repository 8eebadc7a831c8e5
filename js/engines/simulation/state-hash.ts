/** The hash of core/state/state_hash.cpp. */

import { canonicalColumn, elementsOf } from '../../define/containers.ts';
import {
  isBuffer,
  isPresentation,
  type BufferPlan,
  type DataPlan,
  type Stored,
} from '../../define/plan.ts';
import { meaningOf } from '../../define/values.ts';
import { NO_ENTITY } from '../interface/engine.ts';
import type { Row } from '../interface/store.ts';
import { ELEMENTS_PER_CHUNK } from '../../generated/constants.ts';
import { MEANINGS, STORAGES } from '../../generated/enums.ts';
import { Digest, sumOf, textDigest } from './digest.ts';
import { ANY_MIX, blockOf, laneOf } from './entities.ts';
import type { EventLog } from './event-log.ts';
import { rowDigest } from './row-digest.ts';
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
    digest.add(textDigest(value));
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

/** The ids, which are in slot order, by the number of their block. */
function byBlock(ids: readonly number[]): Map<number, number[]> {
  const blocks = new Map<number, number[]>();
  for (const id of ids) {
    const block = blockOf(id);
    if (!blocks.get(block)?.push(id)) blocks.set(block, [id]);
  }
  return blocks;
}

/** Adds each block's number and lanes. `ids` are in slot order. */
export function addBlocks(digest: Digest, ids: readonly number[]): Digest {
  for (const [block, members] of byBlock(ids)) digest.add(block).add(laneMask(members.map(laneOf)));
  return digest;
}

function hashSlots({ entities, tables }: State): bigint[] {
  const prints = new Map(tables.map(({ number, plan }) => [number, fingerprint(plan)]));
  prints.set(ANY_MIX, 1n);
  const maskOf = (flags: readonly boolean[]) =>
    laneMask([...flags.keys()].filter((lane) => flags[lane]));
  return entities.blocks.flatMap((block) => {
    const { number, generations, living, adopted, family } = block;
    const isReached = entities.isReached(block);
    if (!isReached && !family) return [];
    const rows = generations.map((value, lane) =>
      isReached || living[lane] ? [value] : undefined,
    );
    const digest = new Digest().add(number).add(maskOf(living)).add(maskOf(adopted));
    digest.add(rowDigest([{ kind: 'number', storage: 'u32' }], rows));
    if (family) digest.add(sumOf(family.map((table) => prints.get(table) as bigint)));
    return digest.value;
  });
}

function hashComponent(state: State, table: Table): bigint {
  if (isPresentation(table.plan)) return 0n;
  const print = fingerprint(table.plan);
  const digests = Array.from(byBlock(state.members(table)), ([block, members]) => {
    const rows: (Row | undefined)[] = [];
    for (const id of members) rows[laneOf(id)] = state.read(id, table);
    const digest = new Digest().add(print + BigInt(block)).add(laneMask(members.map(laneOf)));
    return digest.add(rowDigest(table.plan.fields, rows)).value;
  });
  return sumOf(digests);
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
  const sum = sumOf([...hashSlots(state), ...tables, ...state.logs.map(hashEvent)]);
  return new Digest().add(state.entities.origin).add(sum).value;
}
