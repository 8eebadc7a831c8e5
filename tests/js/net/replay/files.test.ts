import { afterAll, expect, test } from 'vitest';
import { openReplay } from 'precept-ecr/net';
import { ByteWriter } from '../../../../js/net/bytes.ts';
import { crc32 } from '../../../../js/net/crc32.ts';
import { concatenate } from '../../../../js/net/frames.ts';
import { CHUNKS, header, readChunks, writeChunk } from '../../../../js/net/replay/format.ts';
import { Ledger, ledgerWorld } from './ledger.ts';
import { VERSION_1_REPLAY as FILE } from './version-1.ts';

const world = await ledgerWorld();
afterAll(() => world.dispose());

function play(file: Uint8Array) {
  const replay = openReplay(world, file);
  while (replay.step());
  replay.close();
  return replay;
}

const chunks = Array.from(readChunks(FILE), ({ kind, body }) => {
  const start = body.source.byteOffset - FILE.byteOffset - 9;
  return { kind, body: body.source, start, end: start + 13 + body.source.length };
});
const ticksBefore = (at: number) =>
  chunks.filter(({ kind, end }) => kind === CHUNKS.tick && end <= at).length;

/** A file of these chunks whose checks are right. */
function sealed(parts: readonly { kind: number; body: Uint8Array }[]): Uint8Array {
  let check = 0;
  const written = parts.map(({ kind, body }) => {
    const chunk = writeChunk(kind, body, check);
    ({ check } = chunk);
    return chunk.bytes;
  });
  return concatenate([header(), ...written]);
}

test('the checks are those of zlib', () => {
  const digits = new TextEncoder().encode('123456789');
  expect(crc32(digits.subarray(4), crc32(digits.subarray(0, 4)))).toBe(0xcbf43926);
});

test('a file of version 1, with every kind of chunk, plays and seeks', () => {
  expect(new Set(chunks.map(({ kind }) => kind))).toEqual(new Set(Object.values(CHUNKS)));
  expect(play(FILE)).toMatchObject({ firstTick: 0, tick: 8, tickRate: 4, complete: true });
  expect(world.get(Ledger)).toMatchObject({ total: -1396, text: 'Zoë', who: 1 });
  openReplay(world, FILE).seek(4);
  expect(world.get(Ledger)).toMatchObject({ total: 6, text: 'ann', who: null });
});

test('cut anywhere, it plays up to its last whole tick', () => {
  for (let length = 0; length < FILE.length; length++) {
    const cut = FILE.subarray(0, length);
    if (length < chunks[0].end) expect(() => play(cut)).toThrow(/cut before|not a replay/);
    else expect(play(cut)).toMatchObject({ tick: ticksBefore(length), complete: false });
  }
});

test('any byte that is damaged is refused with its tick, and the world is as it was', () => {
  const hash = world.hash();
  for (let at = 0; at < FILE.length; at++) {
    const chunk = chunks.find(({ start, end }) => start <= at && at < end);
    const where = chunk === chunks[0] ? 'at its start' : `from tick ${String(ticksBefore(at) + 1)}`;
    const message = chunk
      ? `damaged ${where}: a checksum fails at byte ${String(chunk.start)}`
      : /not a replay|has version/;
    for (const flip of [0x01, 0x80, 0xff]) {
      expect(() => openReplay(world, FILE.with(at, FILE[at] ^ flip))).toThrow(message);
    }
  }
  expect(world.hash()).toBe(hash);
});

test('so is a chunk that is missing or repeated, and what follows the end', () => {
  for (const { start, end } of chunks.slice(0, -1)) {
    const [before, own, after] = [FILE.slice(0, start), FILE.slice(start, end), FILE.slice(end)];
    expect(() => play(concatenate([before, after]))).toThrow('a checksum fails');
    expect(() => play(concatenate([before, own, own, after]))).toThrow('a checksum fails');
  }
  expect(() => play(concatenate([FILE, FILE]))).toThrow('goes on past its end');
  expect(() => play(FILE.with(8, 2))).toThrow('has version 2');
  const asText = new TextEncoder().encode(new TextDecoder().decode(FILE));
  expect(() => play(asText)).toThrow('as if they were text');
});

test('a body that is wrong under right checks plays as it says, or gives an error of ours', () => {
  expect(sealed(chunks)).toEqual(FILE);
  const codes = new Set<unknown>();
  for (const [index, { kind, body }] of chunks.entries()) {
    // The saves' own tests go through their bytes.
    const length = kind <= CHUNKS.keyframe ? 16 : body.length;
    for (let at = 0; at < length; at++) {
      for (const altered of [body.with(at, 0), body.with(at, 0xff), body.subarray(0, at)]) {
        try {
          play(sealed(chunks.with(index, { ...chunks[index], body: altered })));
        } catch (error) {
          codes.add((error as { code?: unknown }).code);
        }
      }
    }
  }
  expect([...codes].sort()).toEqual(['damaged-bytes', 'desync', 'schema-mismatch']);

  const tick = { kind: CHUNKS.tick, body: new ByteWriter().number('f64', 0).toBytes() };
  expect(() => play(sealed([tick]))).toThrow('out of its order');
  expect(() => play(sealed([chunks[0], { kind: 99, body: tick.body }]))).toThrow('unknown');
});
