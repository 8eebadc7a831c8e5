/** What a tick is given: players' inputs, and their comings and goings. */

import { dataPlan, type EventDefinition } from '../../define/data.ts';
import { PreceptError } from '../../errors.ts';
import { ByteReader, ByteWriter } from '../bytes.ts';
import { damaged } from '../frames.ts';
import { checkInput } from '../inputs.ts';
import { readRecord, writeRecord } from '../record-codec.ts';
import { ENTRY_KINDS, MOST_INPUT_BYTES, MOST_PLAYERS, type EntryKind } from './protocol.ts';
import type { SessionSettings } from './settings.ts';

export interface Entry {
  readonly kind: EntryKind;
  readonly seat: number;
  readonly event: EventDefinition;
  /** With its `sender`. */
  readonly record: Readonly<Record<string, unknown>>;
  /** An input as it travels. */
  readonly bytes?: Uint8Array;
}

/** Checks an input, and gives the index of its event and its record as bytes. */
export function encodeInput({ inputs }: SessionSettings, event: unknown, record: unknown) {
  const plan = dataPlan(event, 'send', 'event');
  const index = inputs.findIndex((input) => input.plan.name === plan.name);
  if (index < 0) {
    const problem = `send() got ${plan.name}, which is not among the session's \`inputs\``;
    throw new PreceptError('invalid-argument', problem);
  }
  const out = new ByteWriter().number('u8', index);
  writeRecord(out, inputs[index].layout, checkInput(inputs[index].plan, record));
  const bytes = out.toBytes();
  if (bytes.length <= MOST_INPUT_BYTES) return bytes;
  throw new PreceptError(
    'too-large',
    `this ${plan.name} has ${String(bytes.length)} bytes, and the most for an input is ` +
      `${String(MOST_INPUT_BYTES)}; send it as several`,
  );
}

/** A player reads its own inputs back too, so that its guess has the values that the others get. */
export function readInput(settings: SessionSettings, seat: number, from: ByteReader): Entry {
  const start = from.at;
  const input = settings.inputs.at(from.number('u8'));
  if (input === undefined) throw damaged('an input is of no known event');
  const record = { ...readRecord(from, input.layout), sender: settings.terms.players[seat] };
  // A Buffer's `slice` would make no copy.
  const bytes = new Uint8Array(from.source.subarray(start, from.at));
  return { kind: 'input', seat, event: input.event, record, bytes };
}

/** Leaves out the comings and goings that the game has no event for. */
export function readEntries(settings: SessionSettings, from: ByteReader): Entry[] {
  const entries: Entry[] = [];
  while (from.left > 0) {
    const byte = from.number('u8');
    const [index, seat] = [Math.floor(byte / MOST_PLAYERS), byte % MOST_PLAYERS];
    const [kind, sender] = [ENTRY_KINDS.at(index), settings.terms.players.at(seat)];
    if (kind === undefined || sender === undefined) throw damaged('a tick is malformed');
    const event = settings.presence[index - 1];
    if (kind === 'input') entries.push(readInput(settings, seat, from));
    else if (event) entries.push({ kind, seat, event, record: { sender } });
  }
  return entries;
}

const areSame = (a: Entry, b: Entry) =>
  a.kind === b.kind &&
  a.seat === b.seat &&
  a.bytes?.length === b.bytes?.length &&
  (a.bytes?.every((byte, i) => byte === b.bytes?.[i]) ?? true);

export const areSameEntries = (a: readonly Entry[], b: readonly Entry[]) =>
  a.length === b.length && a.every((entry, i) => areSame(entry, b[i]));
