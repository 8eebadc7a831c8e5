/**
 * What the two ends say. A frame is a little-endian 32-bit size and a body. A body is a message in
 * JSON, or an update: a zero byte, the step as an `f64`, and batches, each after its 32-bit size.
 *
 * A **step** counts one server's ticks. Unlike `Time.tick`, it goes on rising when a save is loaded.
 */

import { isRecord } from '../define/values.ts';
import { PreceptError } from '../errors.ts';

export const VERSION = 1;
export const SIZE_BYTES = 4;
/** With Colyseus's own header, this still fits the 4 KiB that its sockets take. */
export const MOST_CLIENT_BYTES = 4000;
export const MOST_SERVER_BYTES = 2 ** 29;
/** The inputs of one client that may be waiting for their tick. */
export const MOST_WAITING_INPUTS = 1024;

/** `inputs` counts a client's inputs from its first, across connections. */
export type ClientMessage =
  /** `key` is the client's secret, by which it is known again. `inputs` have taken effect. */
  | { type: 'hello'; version: number; key: string; inputs: number }
  /** `step` is the one that the client predicts it in, or 0 for the next. */
  | { type: 'input'; event: string; fields: unknown; step: number }
  /** For each update. A `time` asks for an echo. */
  | { type: 'ack'; time?: number | undefined }
  | { type: 'bye' };

/** A client's time, and the step at which the message that carried it arrived. */
export type Echo = readonly [time: number, step: number];

export interface Welcome {
  type: 'welcome';
  sender: string;
  tickRate: number;
  sendRate: number;
  /** Those that have arrived, and so are not to be sent again. */
  inputs: number;
}

export type ServerMessage =
  | Welcome
  /** Comes before an update, in which `inputs` have taken effect. */
  | { type: 'report'; inputs: number; echo?: Echo | undefined }
  | { type: 'bye'; reason: string };

export interface Update {
  type: 'update';
  step: number;
  batches: Uint8Array[];
}

export type Frame = Uint8Array<ArrayBuffer>;

const UPDATE = 0;
const UPDATE_HEADER = 9;
const LONGEST_KEY = 64;

export const damaged = (problem: string) => new PreceptError('damaged-bytes', problem);

const viewOf = (bytes: Uint8Array) => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
const encoder = /* @__PURE__ */ new TextEncoder();
const decoder = /* @__PURE__ */ new TextDecoder();

function emptyFrame(bodyBytes: number): Frame {
  const frame = new Uint8Array(SIZE_BYTES + bodyBytes);
  viewOf(frame).setUint32(0, bodyBytes, true);
  return frame;
}

export const bodySize = (frame: Uint8Array) => viewOf(frame).getUint32(0, true);

export function jsonFrame(value: object): Frame {
  const body = encoder.encode(JSON.stringify(value));
  const frame = emptyFrame(body.length);
  frame.set(body, SIZE_BYTES);
  return frame;
}

export function updateFrame(step: number, batches: readonly Uint8Array[]): Frame {
  const frame = emptyFrame(
    batches.reduce((n, { length }) => n + SIZE_BYTES + length, UPDATE_HEADER),
  );
  const view = viewOf(frame);
  view.setFloat64(SIZE_BYTES + 1, step, true);
  let at = SIZE_BYTES + UPDATE_HEADER;
  for (const batch of batches) {
    view.setUint32(at, batch.length, true);
    frame.set(batch, at + SIZE_BYTES);
    at += SIZE_BYTES + batch.length;
  }
  return frame;
}

/** The object in a body, if it holds one. */
export function tryJson(body: Uint8Array): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(decoder.decode(body));
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

const isCount = (value: unknown) => Number.isSafeInteger(value) && (value as number) >= 0;

function isWellFormed(message: Record<string, unknown>): boolean {
  const { type, key, inputs, event, step, time } = message;
  switch (type) {
    case 'hello':
      return typeof key === 'string' && key.length <= LONGEST_KEY && isCount(inputs);
    case 'input':
      return typeof event === 'string' && isCount(step);
    case 'ack':
      return time === undefined || Number.isFinite(time);
    default:
      return type === 'bye';
  }
}

export function readClientMessage(body: Uint8Array): ClientMessage {
  const message = tryJson(body);
  if (message?.type === 'hello' && message.version !== VERSION) {
    throw damaged(
      `the server speaks version ${String(VERSION)} of the protocol, and the client another`,
    );
  }
  if (message === undefined || !isWellFormed(message)) throw damaged('a message is malformed');
  return message as ClientMessage;
}

/** A client trusts its server: this finds only bytes that are of something else. */
export function readServerMessage(body: Uint8Array): ServerMessage | Update {
  if (body[0] !== UPDATE || body.length < UPDATE_HEADER) {
    const message = tryJson(body);
    if (message === undefined) throw damaged('a message is malformed');
    return message as ServerMessage;
  }
  const batches = [];
  let rest = body.subarray(UPDATE_HEADER);
  while (rest.length >= SIZE_BYTES) {
    const end = SIZE_BYTES + bodySize(rest);
    batches.push(rest.subarray(SIZE_BYTES, end));
    rest = rest.subarray(end);
  }
  return { type: 'update', step: viewOf(body).getFloat64(1, true), batches };
}

/** Random hexadecimal digits, two for each byte. */
export function randomName(bytes: number): string {
  const random = crypto.getRandomValues(new Uint8Array(bytes));
  return Array.from(random, (byte) => byte.toString(16).padStart(2, '0')).join('');
}
