/**
 * A server's save: a frame of JSON, the batches of records that it lists, and the world's save.
 * The JSON lists the seats under the key `sessions`.
 * Version 1 has only the sender and key of each client, and no batches.
 */

import { isRecord } from '../../define/values.ts';
import type { SavedBacklog } from './backlog.ts';
import {
  concatenate,
  damaged,
  isCount,
  jsonFrame,
  SIZE_BYTES,
  sizeAt,
  tryJson,
} from '../frames.ts';
import type { Identity } from './seat.ts';

export interface FormerClient extends Identity {
  readonly kickedFor?: string | undefined;
}

export interface SavedSeat {
  readonly sender: string;
  readonly identity: Identity | undefined;
  readonly dropped: boolean;
  readonly leaving: boolean;
  readonly backlog: SavedBacklog;
}

export interface SavedSeats {
  readonly seats: readonly SavedSeat[];
  readonly former: readonly FormerClient[];
}

const VERSION = 2;

export function writeServerSave({ seats, former }: SavedSeats, world: Uint8Array): Uint8Array {
  // Backlogs share most of their batches, so each is written once and named by its position.
  const positions = new Map<Uint8Array, number>();
  const positionOf = (batch: Uint8Array) =>
    positions.get(batch) ?? positions.set(batch, positions.size).size - 1;
  const listed = seats.map(({ backlog, ...seat }) => ({
    ...seat,
    backlog: { ...backlog, batches: backlog.batches.map(positionOf) },
  }));
  const batches = [...positions.keys()];
  const sizes = batches.map(({ length }) => length);
  const head = jsonFrame({ version: VERSION, sessions: listed, former, sizes });
  return concatenate([head, ...batches, world]);
}

const notASave = () => damaged("these bytes are not from a server's save()");

function checked<Value>(value: unknown, fits: (value: unknown) => value is Value): Value {
  if (fits(value)) return value;
  throw notASave();
}

const record = (value: unknown) => checked(value, isRecord);
const count = (value: unknown) => checked(value, isCount);
const text = (value: unknown) => checked(value, (given) => typeof given === 'string');
const list = (value: unknown): unknown[] => checked(value, Array.isArray);

function readIdentity(value: unknown): Identity {
  const { key, ledger } = record(value);
  const { id, count: inputs, refused } = record(ledger);
  return {
    key: text(key),
    ledger: { id: count(id), count: count(inputs), refused: list(refused).map(count) },
  };
}

function readFormerClient(value: unknown): FormerClient {
  const { kickedFor } = record(value);
  return {
    ...readIdentity(value),
    kickedFor: kickedFor === undefined ? undefined : text(kickedFor),
  };
}

function readSeat(value: unknown, all: readonly Uint8Array[]): SavedSeat {
  const { sender, identity, dropped, leaving, backlog } = record(value);
  const { epoch, acknowledged, first, fork, batches } = record(backlog);
  return {
    sender: text(sender),
    identity: identity === undefined ? undefined : readIdentity(identity),
    dropped: dropped === true,
    leaving: leaving === true,
    backlog: {
      epoch: count(epoch),
      acknowledged: count(acknowledged),
      first: count(first),
      fork: count(fork),
      batches: list(batches).map((at) =>
        checked(all[count(at)], (batch) => batch instanceof Uint8Array),
      ),
    },
  };
}

/** Its key is left out: the clients that had one speak a protocol that no server takes now. */
const readVersion1Seat = (value: unknown): SavedSeat => ({
  sender: text(record(value).sender),
  identity: undefined,
  dropped: false,
  leaving: false,
  backlog: { epoch: 0, acknowledged: 0, first: 0, fork: 0, batches: [] },
});

export function readServerSave(save: Uint8Array): SavedSeats & { world: Uint8Array } {
  let at = SIZE_BYTES + sizeAt(save);
  const head = record(tryJson(save.subarray(SIZE_BYTES, at)));
  if (head.version === 1) {
    const seats = list(head.clients).map(readVersion1Seat);
    return { seats, former: [], world: save.subarray(at) };
  }
  if (count(head.version) !== VERSION) {
    throw damaged(`this server's save has version ${String(head.version)}: upgrade Precept`);
  }
  // Copies, which outlast the caller's bytes. A Buffer's `slice` would not make one.
  const batches = list(head.sizes).map(
    (size) => new Uint8Array(save.subarray(at, (at += count(size)))),
  );
  return {
    seats: list(head.sessions).map((seat) => readSeat(seat, batches)),
    former: list(head.former).map(readFormerClient),
    world: save.subarray(at),
  };
}
