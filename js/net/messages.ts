/**
 * The JSON messages between a server and its clients, each in a frame of frames.ts. updates.ts has
 * the binary ones, which flow all the time.
 *
 * A **step** counts one server's ticks. Unlike `Time.tick`, it does not jump when a save is loaded.
 *
 * A client numbers its hellos. Where a server needs an id that this client has never seen, it takes
 * the number of a hello, so that its bytes hold nothing random and nothing about other clients.
 */

import { PreceptError } from '../errors.ts';
import { damaged, isCount, isSmallCount, tryJson } from './frames.ts';

export const PROTOCOL_VERSION = 2;
/** With Colyseus's own header, this still fits the 4 KiB that its sockets take. */
export const MOST_CLIENT_BYTES = 4000;
export const MOST_SERVER_BYTES = 2 ** 29;
/** An error's message is cut to this, so that it fits in a client's message. */
export const LONGEST_REASON = 500;
/** The inputs of one client that may be waiting for their tick. */
export const MOST_WAITING_INPUTS = 1024;

export interface Hello {
  type: 'hello';
  version: number;
  /** The client's secret, by which it is known again. */
  key: string;
  /** Counts this client's hellos, from 1. */
  number: number;
  /** The epoch of the last welcome, or 0. */
  epoch: number;
  /** The number of the batch of records that it needs next. */
  records: number;
}

export type ClientMessage =
  | Hello
  /**
   * `step` is the one that the client predicts it in, or 0 for the next. `schema` is a hash of the
   * client's definition, which tells an outdated client from a faulty one.
   */
  | { type: 'input'; event: string; schema?: number; fields: unknown; step: number }
  /** It cannot follow this server, and goes, but wants its seat kept. */
  | { type: 'outdated'; reason: string; records: number }
  | { type: 'bye' };

/** What has become of one client's inputs. It is saved with the world that they changed. */
export interface Ledger {
  /** The number of the hello that opened it. A client that finds a new id cannot tell what became of its earlier inputs. */
  readonly id: number;
  /** The inputs that have had their turn. The client numbers the next from here. */
  count: number;
  /** The numbers of the recent ones that were over their event's limit, rising. */
  readonly refused: number[];
}

/** What a prediction needs to know of the server's world. */
export interface WorldFacts {
  /** The names of the definitions that are sent. */
  readonly watched: readonly string[];
  readonly origin: number;
  /** Only with `shareSeed`. */
  readonly seed?: number | undefined;
}

export interface Welcome {
  type: 'welcome';
  sender: string;
  tickRate: number;
  sendRate: number;
  /** The client acknowledges what arrives once this much time has passed, or so many bytes. */
  ackSeconds: number;
  ackBytes: number;
  /** The hello with which this running server first gave this client this seat. */
  epoch: number;
  ledger: Ledger;
  /** The number of the batch of records that comes next. */
  records: number;
  /** Batches before this number are from a save, and may have other definitions. */
  savedRecords: number;
  world: WorldFacts;
}

export interface Bye {
  type: 'bye';
  reason: string;
  cause?: 'outdated' | 'restarting' | undefined;
  /** Final: no other input of this client will take effect. */
  ledger?: Ledger | undefined;
}

export type ServerMessage =
  | Welcome
  /** Additions to the ledger's list. */
  | { type: 'refused'; inputs: number[] }
  /** The batches of records before this number are no longer kept. */
  | { type: 'missed'; records: number }
  | Bye;

const LONGEST_KEY = 64;

export const outdated = (problem: string, cause?: unknown) =>
  new PreceptError('schema-mismatch', `the client is outdated: ${problem}`, { cause });

function isWellFormed(message: Record<string, unknown>): boolean {
  const { type, key, number, epoch, records, event, step, reason } = message;
  switch (type) {
    case 'hello':
      return (
        typeof key === 'string' &&
        key.length <= LONGEST_KEY &&
        [number, epoch, records].every(isSmallCount)
      );
    case 'input':
      return typeof event === 'string' && isCount(step);
    case 'outdated':
      return typeof reason === 'string' && isCount(records);
    default:
      return type === 'bye';
  }
}

export function readClientMessage(body: Uint8Array): ClientMessage {
  const message = tryJson(body);
  if (message?.type === 'hello' && message.version !== PROTOCOL_VERSION) {
    const version = String(PROTOCOL_VERSION);
    throw outdated(`the server speaks version ${version} of the protocol, and the client another`);
  }
  if (message === undefined || !isWellFormed(message)) throw damaged('a message is malformed');
  return message as ClientMessage;
}
