/**
 * The binary frames. A body starts with a byte for its kind, and its numbers are `f64`.
 *
 * | Kind    | From   | Then                                                     |
 * | ------- | ------ | -------------------------------------------------------- |
 * | Update  | Server | The step, and batches of state, each after a 32-bit size |
 * | Records | Server | One batch of records                                     |
 * | Report  | Server | The fields of a `Report`, ahead of an update             |
 * | Ack     | Client | The fields of an `Ack`                                   |
 */

import { damaged, putSize, SIZE_BYTES, sizeAt, tryJson, type Frame } from './frames.ts';
import type { ServerMessage } from './messages.ts';

export interface Update {
  type: 'update';
  step: number;
  batches: Uint8Array[];
}

export interface Report {
  /** The ledger's count, as of the update that follows. */
  inputs: number;
  /** In milliseconds, or NaN before it is known. */
  roundTrip: number;
  /** The `time` of an ack, or NaN, and the step in which that arrived. */
  echoTime: number;
  echoStep: number;
}

export interface Ack {
  /** All that have arrived on this connection. */
  bytes: number;
  /** The number of the batch of records that the client needs next. */
  records: number;
  /** The client's clock if it wants an echo, or NaN. */
  time: number;
}

/** A transport is given no more at once, so that its other end sees a large state make progress. */
const PIECE_BYTES = 16_384;

const UPDATE = 0;
const RECORDS = 1;
const REPORT = 2;
const ACK = 3;
const NUMBER_BYTES = 8;
const UPDATE_BODY = 1 + NUMBER_BYTES;
const REPORT_BODY = 1 + 4 * NUMBER_BYTES;
const ACK_BODY = 1 + 3 * NUMBER_BYTES;

/** Numbers pass through here, as making a `DataView` for each frame costs more than filling it. */
const numberBytes = /* @__PURE__ */ new Uint8Array(NUMBER_BYTES);
const numberView = /* @__PURE__ */ (() => new DataView(numberBytes.buffer))();

function numberAt(body: Uint8Array, position: number): number {
  for (let i = 0; i < NUMBER_BYTES; i++) numberBytes[i] = body[1 + position * NUMBER_BYTES + i];
  return numberView.getFloat64(0, true);
}

/** Writes a known count of bytes as pieces that are full but for the last. */
class PieceWriter {
  readonly pieces: Frame[] = [];
  #piece: Frame;
  #at = 0;
  #unallocated: number;

  constructor(bytes: number) {
    this.#unallocated = bytes;
    this.#piece = this.#nextPiece();
  }

  byte(value: number): void {
    if (this.#at === this.#piece.length) this.#piece = this.#nextPiece();
    this.#piece[this.#at++] = value;
  }

  size(value: number): void {
    for (let i = 0; i < SIZE_BYTES; i++) this.byte(value >>> (8 * i));
  }

  number(value: number): void {
    numberView.setFloat64(0, value, true);
    for (let i = 0; i < NUMBER_BYTES; i++) this.byte(numberBytes[i]);
  }

  bytes(bytes: Uint8Array): void {
    let rest = bytes;
    while (rest.length > this.#piece.length - this.#at) {
      const room = this.#piece.length - this.#at;
      this.#piece.set(rest.subarray(0, room), this.#at);
      rest = rest.subarray(room);
      this.#piece = this.#nextPiece();
    }
    this.#piece.set(rest, this.#at);
    this.#at += rest.length;
  }

  #nextPiece(): Frame {
    const piece = new Uint8Array(Math.min(this.#unallocated, PIECE_BYTES));
    this.#unallocated -= piece.length;
    this.#at = 0;
    this.pieces.push(piece);
    return piece;
  }
}

/** All that one send has for a client. It is one piece unless it is large. */
export function updatePieces(
  report: Report | undefined,
  step: number,
  batches: readonly Uint8Array[],
  records: readonly Uint8Array[],
): Frame[] {
  let updateBody = UPDATE_BODY;
  for (const { length } of batches) updateBody += SIZE_BYTES + length;
  let bytes = SIZE_BYTES + updateBody + (report ? SIZE_BYTES + REPORT_BODY : 0);
  for (const { length } of records) bytes += SIZE_BYTES + 1 + length;

  const writer = new PieceWriter(bytes);
  if (report) {
    writer.size(REPORT_BODY);
    writer.byte(REPORT);
    writer.number(report.inputs);
    writer.number(report.roundTrip);
    writer.number(report.echoTime);
    writer.number(report.echoStep);
  }
  writer.size(updateBody);
  writer.byte(UPDATE);
  writer.number(step);
  for (const batch of batches) {
    writer.size(batch.length);
    writer.bytes(batch);
  }
  for (const batch of records) {
    writer.size(1 + batch.length);
    writer.byte(RECORDS);
    writer.bytes(batch);
  }
  return writer.pieces;
}

export function ackFrame({ bytes, records, time }: Ack): Frame {
  const frame = new Uint8Array(SIZE_BYTES + ACK_BODY);
  putSize(frame, 0, ACK_BODY);
  frame[SIZE_BYTES] = ACK;
  [bytes, records, time].forEach((value, position) => {
    numberView.setFloat64(0, value, true);
    frame.set(numberBytes, SIZE_BYTES + 1 + position * NUMBER_BYTES);
  });
  return frame;
}

export const isAckFrame = (frame: Uint8Array) =>
  frame.length === SIZE_BYTES + ACK_BODY && frame[SIZE_BYTES] === ACK;

export function tryAck(body: Uint8Array): Ack | undefined {
  if (body[0] !== ACK || body.length !== ACK_BODY) return undefined;
  return { bytes: numberAt(body, 0), records: numberAt(body, 1), time: numberAt(body, 2) };
}

type Received =
  | ServerMessage
  | Update
  | ({ type: 'report' } & Report)
  | { type: 'records'; batch: Uint8Array };

/** A client trusts its server: this finds only bytes that are of something else. */
export function readServerMessage(body: Uint8Array): Received {
  if (body[0] === RECORDS) return { type: 'records', batch: body.subarray(1) };
  if (body[0] === REPORT && body.length === REPORT_BODY) {
    const [inputs, roundTrip, echoTime, echoStep] = [0, 1, 2, 3].map((at) => numberAt(body, at));
    return { type: 'report', inputs, roundTrip, echoTime, echoStep };
  }
  if (body[0] === UPDATE && body.length >= UPDATE_BODY) {
    const batches = [];
    for (let at = UPDATE_BODY; at + SIZE_BYTES <= body.length;) {
      const start = at + SIZE_BYTES;
      at = start + sizeAt(body, at);
      batches.push(body.subarray(start, at));
    }
    return { type: 'update', step: numberAt(body, 0), batches };
  }
  const message = tryJson(body);
  if (message === undefined) throw damaged('a message is malformed');
  return message as unknown as ServerMessage;
}
