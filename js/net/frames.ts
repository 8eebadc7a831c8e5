/** All traffic travels in **frames**: a little-endian 32-bit size, and then a body of that many bytes. */

import { isRecord } from '../define/values.ts';
import { PreceptError } from '../errors.ts';

export type Frame = Uint8Array<ArrayBuffer>;

export const SIZE_BYTES = 4;

export const damaged = (problem: string) => new PreceptError('damaged-bytes', problem);

const encoder = /* @__PURE__ */ new TextEncoder();
const decoder = /* @__PURE__ */ new TextDecoder();

export const sizeAt = (bytes: Uint8Array, at = 0) =>
  (bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24)) >>> 0;

export function putSize(bytes: Uint8Array, at: number, size: number): void {
  for (let i = 0; i < SIZE_BYTES; i++) bytes[at + i] = size >>> (8 * i);
}

export function concatenate(parts: readonly Uint8Array[]): Frame {
  const whole = new Uint8Array(parts.reduce((bytes, { length }) => bytes + length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

export function jsonFrame(value: object): Frame {
  const body = encoder.encode(JSON.stringify(value));
  const frame = new Uint8Array(SIZE_BYTES + body.length);
  putSize(frame, 0, body.length);
  frame.set(body, SIZE_BYTES);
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

export const isCount = (value: unknown): value is number =>
  Number.isSafeInteger(value) && (value as number) >= 0;

/** A count that the other end has chosen, small enough that adding to it stays exact. */
export const isSmallCount = (value: unknown) => isCount(value) && value < 2 ** 48;
