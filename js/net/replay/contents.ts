import { ByteReader } from '../bytes.ts';
import { damaged, tryJson } from '../frames.ts';
import { isFieldLayout, readRecord, type FieldLayout } from '../record-codec.ts';
import { checkHeader, CHUNKS, readChunks, readHash } from './format.ts';

export interface RecordedEvent {
  readonly name: string;
  readonly fields: readonly FieldLayout[];
}

/** A state to load or a tick to run, after which the world is at `tick`. Only a seek loads a keyframe. */
export type Item = { readonly tick: number; readonly body: Uint8Array } & (
  | { readonly kind: 'state' | 'keyframe' }
  | { readonly kind: 'tick'; readonly dt: number }
);

export interface Contents {
  /** By rising tick. The first is a state. A body starts with the hash that its item leads to. */
  readonly items: readonly Item[];
  readonly events: readonly RecordedEvent[];
  readonly complete: boolean;
}

function readEvent(body: ByteReader): RecordedEvent {
  const { name, fields } = tryJson(body.bytes()) ?? {};
  if (typeof name === 'string' && Array.isArray(fields) && fields.every(isFieldLayout)) {
    return { name, fields };
  }
  throw damaged('an event is malformed');
}

/** The records that follow a tick's hash. */
export function readGiven(from: ByteReader, events: readonly RecordedEvent[]) {
  const given = [];
  while (from.left > 0) {
    const event = events.at(from.count());
    if (event === undefined) throw damaged('a record is of no known event');
    given.push({ name: event.name, record: readRecord(from, event.fields) });
  }
  return given;
}

/** Checks a whole file, and lists what it holds up to any cut. The items are views of it. */
export function readContents(file: Uint8Array): Contents {
  checkHeader(file);
  const items: Item[] = [];
  const events: RecordedEvent[] = [];
  let dt = NaN;
  let complete = false;
  try {
    for (const { kind, body } of readChunks(file)) {
      const last = items.at(-1)?.tick;
      if (kind === CHUNKS.state || kind === CHUNKS.keyframe) {
        const tick = body.count(2 ** 48);
        const isState = kind === CHUNKS.state;
        if (isState ? tick < (last ?? 0) : tick !== last) throw damaged('a state is out of order');
        items.push({ kind: isState ? 'state' : 'keyframe', tick, body: body.bytes() });
      } else if (kind === CHUNKS.tick && last !== undefined && dt >= 0 && dt < Infinity) {
        items.push({ kind: 'tick', tick: last + 1, dt, body: body.source });
        readHash(body);
        readGiven(body, events);
      } else if (kind === CHUNKS.event) {
        events.push(readEvent(body));
      } else if (kind === CHUNKS.dt) {
        dt = body.number('f64');
      } else if (kind === CHUNKS.end) {
        complete = true;
      } else {
        throw damaged('a chunk is unknown, or out of its order');
      }
    }
  } catch (error) {
    const last = items.at(-1)?.tick;
    const where = last === undefined ? 'at its start' : `from tick ${String(last + 1)}`;
    throw damaged(`the replay is damaged ${where}: ${(error as Error).message}`);
  }
  if (items.length > 0) return { items, events, complete };
  throw damaged(`the replay ${complete ? 'was ended' : 'is cut'} before its first state`);
}
