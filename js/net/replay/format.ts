/** The file of a replay, which docs/replays.md describes: a header, and chunks that each have a check. */

import { ByteReader, ByteWriter } from '../bytes.ts';
import { crc32 } from '../crc32.ts';
import { damaged, sizeAt } from '../frames.ts';

/** As in PNG, these show a file that was taken for text. */
const MAGIC = [0x89, 0x50, 0x52, 0x50, 0x0d, 0x0a, 0x1a, 0x0a];
const VERSION = 1;
const HEADER_BYTES = MAGIC.length + 4;
/** A kind, a size and their check; and after the body, its check. */
const [HEAD_BYTES, CHECK_BYTES] = [9, 4];

export const CHUNKS = { state: 1, keyframe: 2, event: 3, dt: 4, tick: 5, end: 6 } as const;

export const header = () =>
  new ByteWriter().bytes(Uint8Array.from(MAGIC)).number('u32', VERSION).toBytes();

export const writeHash = (out: ByteWriter, hash: string) =>
  out.number('u32', parseInt(hash.slice(8), 16)).number('u32', parseInt(hash.slice(0, 8), 16));

export function readHash(from: ByteReader): string {
  const [low, high] = [0, 1].map(() => from.number('u32').toString(16).padStart(8, '0'));
  return high + low;
}

/**
 * Each check goes on from the last chunk's, so a chunk that is missing, repeated or moved shows. The
 * head has a check of its own, so a damaged size is not taken for a cut.
 */
export function writeChunk(kind: number, body: Uint8Array, lastCheck: number) {
  const head = new ByteWriter().number('u8', kind).number('u32', body.length).toBytes();
  const headCheck = crc32(head, lastCheck);
  const check = crc32(body, headCheck);
  const out = new ByteWriter().bytes(head).number('u32', headCheck);
  return { bytes: out.bytes(body).number('u32', check).toBytes(), check };
}

export function checkHeader(file: Uint8Array): void {
  if (file.length === 0 || MAGIC.some((byte, at) => at < file.length && file[at] !== byte)) {
    throw damaged('these bytes are not a replay, or have been altered as if they were text');
  }
  if (file.length < HEADER_BYTES) return;
  const version = sizeAt(file, MAGIC.length);
  if (version !== VERSION) {
    throw damaged(
      `the replay has version ${String(version)}: it is damaged, or needs a later Precept`,
    );
  }
}

/** Gives each whole chunk, and stops at a cut. Throws at one that fails its check. */
export function* readChunks(file: Uint8Array): Generator<{ kind: number; body: ByteReader }> {
  let check = 0;
  for (let at = HEADER_BYTES; at + HEAD_BYTES <= file.length;) {
    const verify = (start: number, end: number) => {
      check = crc32(file.subarray(start, end), check);
      if (check !== sizeAt(file, end)) throw damaged(`a checksum fails at byte ${String(at)}`);
    };
    verify(at, at + HEAD_BYTES - CHECK_BYTES);
    const start = at + HEAD_BYTES;
    const end = start + sizeAt(file, at + 1);
    if (end + CHECK_BYTES > file.length) return;
    verify(start, end);
    if (file[at] === CHUNKS.end && end + CHECK_BYTES < file.length) {
      throw damaged(`it goes on past its end, at byte ${String(end + CHECK_BYTES)}`);
    }
    yield { kind: file[at], body: new ByteReader(file.subarray(start, end)) };
    at = end + CHECK_BYTES;
  }
}
