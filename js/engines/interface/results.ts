/** What an engine reports, and a world passes on as it is. */

/** What a world got of what `createWorld` asked for. */
export interface WorldInfo {
  /** The threads that a tick may use, counting the caller's. */
  readonly threads: number;
  /** Why there are fewer than were asked for. */
  readonly reason?: string;
}

/** The batch that has been applied. */
export interface Applied {
  readonly tick: number;
  readonly number: number;
  /** Whether it was a whole state. */
  readonly full: boolean;
}
