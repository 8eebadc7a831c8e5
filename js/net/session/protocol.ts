/**
 * What a session's peers and their relay say, in the frames of frames.ts. What flows all the time
 * is binary, and starts with one of `KINDS`. The rest is JSON.
 *
 * The relay keeps the clock. On each tick it **seals** the inputs that are due, and sends them to
 * all. A tick that a peer has run with its sealed inputs is **confirmed**.
 */

import { isRecord } from '../../define/values.ts';
import { PreceptError } from '../../errors.ts';
import { ByteWriter } from '../bytes.ts';
import {
  damaged,
  isCount,
  isSmallCount,
  jsonFrame,
  SIZE_BYTES,
  tryJson,
  type Frame,
} from '../frames.ts';
import { isFieldShape, type FieldShape } from '../record-codec.ts';

export const SESSION_VERSION = 1;

export const KINDS = {
  /** To the relay: the tick that it is meant for, the event's index in a byte, and its record. */
  input: 1,
  /** To the relay: the peer's time, a tick, and 32 bits of the hash of that and each later one. */
  report: 2,
  /** To the relay: a transfer's number, the state's tick and size, and the next of its bytes. */
  part: 3,
  /** The next tick's entries. Each is a byte with its kind and seat, and for an input what follows its tick. */
  tick: 4,
  /** A report's time, and the relay's tick when it arrived. */
  echo: 5,
  /** Allows one more `part`. */
  credit: 6,
  /** The save that a `state` message has announced. */
  save: 7,
} as const;

export const begin = (kind: keyof typeof KINDS) => new ByteWriter().number('u8', KINDS[kind]);

/** Whether a peer's frame answers one of the relay's. */
export const isAnswerFrame = (frame: Uint8Array) =>
  frame[SIZE_BYTES] === KINDS.report || frame[SIZE_BYTES] === KINDS.part;

export const PRESENCE_EVENTS = ['join', 'leave', 'drop', 'resume'] as const;
export const ENTRY_KINDS = ['input', ...PRESENCE_EVENTS] as const;
export type EntryKind = (typeof ENTRY_KINDS)[number];

export const MOST_PLAYERS = 32;
export const MOST_EVENTS = 256;
export const MOST_TICK_RATE = 240;
export const LONGEST_NAME = 64;
/** Each of these leaves room for its message's other bytes in `MOST_CLIENT_BYTES`. */
export const [PART_BYTES, MOST_INPUT_BYTES, MOST_HASHES] = [3960, 3980, 960];
/** Of one player's inputs that wait for their tick. */
export const MOST_WAITING_BYTES = 2 ** 18;

export const entryByte = (kind: EntryKind, seat: number) =>
  ENTRY_KINDS.indexOf(kind) * MOST_PLAYERS + seat;

/** The part of a world's hash that peers compare. */
export const shortHash = (hash: string) => parseInt(hash.slice(-8), 16);

/** The options that all peers of a session must agree on. The first player sets them. */
export interface Terms {
  /** The sender of each seat. */
  readonly players: readonly string[];
  readonly minPlayers: number;
  readonly tickRate: number;
  /** By event. */
  readonly inputs: readonly (readonly FieldShape[])[];
  /** A digest of the names and fields of its events. */
  readonly events: number;
}

export interface Hello {
  type: 'hello';
  session: number;
  /** The secret by which a player gets its seat again. */
  key: string;
  /** Tells this call of `createSession` from another with the same key. */
  instance: string;
  /** Counts the instance's hellos. */
  number: number;
  /** The id of the match in the last welcome. */
  match: string | undefined;
  spectator: boolean;
  /** Whether it has had a state of that match. */
  started: boolean;
  terms: Terms;
  /** Its confirmed state, from which it goes on if the relay can let it. */
  tick: number;
  hash: number;
}

export type PeerMessage =
  | Hello
  /** The state that it was sent does not load, or has another hash. */
  | { type: 'unfit'; reason: string }
  | { type: 'bye' };

export interface Welcome {
  type: 'welcome';
  match: string;
  seat: number | undefined;
  /** Up to this tick, so many of the seat's inputs have been sealed. It must send the rest again. */
  tick: number;
  inputs: number;
  /** Whether the ticks after the hello's come next. Otherwise a state comes first. */
  follows: boolean;
}

export type SeatState = 'free' | 'connected' | 'away';

/** The peer is out. Another's state follows, if it can be had, to compare its own with. */
export interface Desync {
  type: 'desync';
  tick: number;
  /** Whether as many players gave its hash as gave the accepted one. */
  tie: boolean;
}

/** What both ends say of a tie, so that nobody takes the one who is out for a cheat. */
export const TIE = 'No majority decided this, so either side may be at fault';

export type RelayMessage =
  | Welcome
  | { type: 'roster'; seats: SeatState[]; spectators: number }
  /** Asks for the confirmed state of this tick, or of the nearest later one. By default, the latest. */
  | { type: 'wanted'; transfer: number; tick: number | undefined }
  | { type: 'state'; tick: number; hash: number | undefined }
  | Desync
  | { type: 'bye'; reason: string; cause?: 'mismatch' | 'early' | undefined };

export const frameOf: (message: PeerMessage | RelayMessage) => Frame = jsonFrame;

const isName = (value: unknown) => typeof value === 'string' && value.length <= LONGEST_NAME;
const isListOf = (value: unknown, most: number, fits: (item: unknown) => boolean) =>
  Array.isArray(value) && value.length <= most && value.every(fits);
const isWithin = (value: unknown, least: number, most: number) =>
  typeof value === 'number' && value >= least && value <= most;

function areTerms(terms: unknown): boolean {
  if (!isRecord(terms)) return false;
  const { players, minPlayers, tickRate, inputs, events } = terms;
  return (
    isListOf(players, MOST_PLAYERS, isName) &&
    isWithin(minPlayers, 1, (players as string[]).length) &&
    isWithin(tickRate, 1, MOST_TICK_RATE) &&
    isListOf(inputs, MOST_EVENTS, (shapes) => isListOf(shapes, Infinity, isFieldShape)) &&
    isCount(events)
  );
}

function isWellFormed(message: Record<string, unknown>): boolean {
  const { type, key, instance, number, match = '', spectator, terms, tick, hash } = message;
  if (type === 'unfit') return typeof message.reason === 'string';
  if (type !== 'hello') return type === 'bye';
  return (
    [key, instance, match].every(isName) &&
    [number, tick, hash].every(isSmallCount) &&
    [spectator, message.started].every((flag) => typeof flag === 'boolean') &&
    areTerms(terms)
  );
}

export function readPeerMessage(body: Uint8Array): PeerMessage {
  const message = tryJson(body);
  if (message?.type === 'hello' && message.session !== SESSION_VERSION) {
    throw new PreceptError(
      'schema-mismatch',
      `this is a relay for createSession, with version ${String(SESSION_VERSION)} of its ` +
        'protocol, and the peer speaks another',
    );
  }
  if (message === undefined || !isWellFormed(message)) throw damaged('a message is malformed');
  return message as PeerMessage;
}
