import { PreceptError } from '../../errors.ts';
import { badArgument } from '../../world/arguments.ts';
import { concatenate } from '../frames.ts';
import { OptionReader } from '../options.ts';
import type { WorldServer } from '../server/server-side.ts';
import type { Server } from '../server/server.ts';
import type { WorldSession } from '../session/session-side.ts';
import type { Session } from '../session/session.ts';
import { followServer, followSession, type Guarded } from './sources.ts';
import { ReplayWriter } from './writer.ts';

/** The options of `recordReplay`. */
export interface RecordingOptions {
  /** Gets the file piece by piece, as it grows, in place of memory. The bytes never change. */
  readonly write?: ((bytes: Uint8Array<ArrayBuffer>) => void) | undefined;
  /** How often a whole state is added, for a seek to start from: every 60 by default. */
  readonly keyframeSeconds?: number | undefined;
}

/** A replay that is being written. */
export interface Recording {
  /** What has ended it early: a `write` or a `save` that threw. The game goes on. */
  readonly error: Error | undefined;
  /** A whole file of all that has been recorded so far. Throws if it has a `write`. */
  bytes(): Uint8Array<ArrayBuffer>;
  /** Ends the file, and throws the `error` if there is one. Stopping again does nothing. */
  stop(): void;
}

/** An array for each tick would take several times the memory of its bytes. */
const PIECES_PER_BLOCK = 256;

function followerOf(source: unknown) {
  const internals = source as Partial<WorldServer & WorldSession> | null | undefined;
  // Not by `instanceof`, which would put the server in every page that records.
  if (internals?.observers instanceof Set)
    return internals.saveConfirmed ? followSession : followServer;
  throw badArgument('recordReplay', 'a session or a server', source);
}

/** Records a session's confirmed ticks, or a server's ticks, from now on. */
export function recordReplay(source: Session | Server, options?: RecordingOptions): Recording {
  const follow = followerOf(source);
  const read = new OptionReader('recordReplay', options, ['write', 'keyframeSeconds']);
  if ((source as Partial<Session>).status === 'closed') {
    throw new PreceptError('invalid-argument', 'recordReplay() got a session that is closed');
  }
  const streamed = read.callback('write');
  const [blocks, pieces]: Uint8Array[][] = [[], []];
  const keep = (bytes: Uint8Array) => {
    if (pieces.push(bytes) === PIECES_PER_BLOCK) blocks.push(concatenate(pieces.splice(0)));
  };
  const writer = new ReplayWriter(streamed ?? keep, read.number('keyframeSeconds', 60, 1));

  let error: Error | undefined;
  let stopped = false;
  const guarded: Guarded = (work) => {
    try {
      if (error === undefined) work();
    } catch (thrown) {
      error = thrown as Error;
    }
  };
  const unfollow = follow(source as never, writer, guarded);
  return {
    get error() {
      return error;
    },
    bytes() {
      // After an error it has no end, so that it does not pass for the whole game.
      if (!streamed) return concatenate([...blocks, ...pieces, ...(error ? [] : [writer.ending])]);
      throw new PreceptError('invalid-argument', 'a recording with `write` keeps no bytes');
    },
    stop() {
      if (stopped) return;
      stopped = true;
      unfollow();
      if (error) throw error;
      streamed?.(writer.ending);
    },
  };
}
