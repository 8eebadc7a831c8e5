import type { Channel } from './channel.ts';
import type { Definitions } from './definitions.ts';
import type { Handles } from './handles.ts';
import type { QueryLoops } from './query-loops.ts';

/** What the parts of the engine need to speak of one world to the core. */
export interface Bridge {
  readonly channel: Channel;
  readonly handles: Handles;
  readonly definitions: Definitions;
  readonly loops: QueryLoops;
  /** See `WorldOptions.generateCode`. */
  readonly generatesCode: boolean;
}
