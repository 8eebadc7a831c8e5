import type { Component, EventDefinition, ReadonlyResource } from '../define/data.ts';
import type { Columns, Fields, Values } from '../define/fields.ts';

/** Some entities, and for every field an array of their values now, in the same order. */
export interface EntityColumns<F extends Fields = Fields> {
  readonly entities: Float64Array;
  readonly fields: Columns<F>;
}

/** One component's changes. An entity is in at most one of the three lists. */
export interface ComponentChanges<F extends Fields = Fields> {
  readonly added: EntityColumns<F>;
  /** Includes entities that lost the component and gained it again. */
  readonly changed: EntityColumns<F>;
  /** Includes destroyed entities. */
  readonly removed: Float64Array;
}

/**
 * What happened between two takes of a feed. Its arrays are valid until that feed's next take,
 * which reuses their memory; copy what you keep for longer. Nothing else affects them.
 */
export interface Batch {
  /** `Time.tick` when it was taken. */
  readonly tick: number;
  /** The entities that this feed has reported and that have been destroyed since. */
  readonly destroyed: Float64Array;
  /** Throws if the feed does not watch the definition, or has been taken again. */
  of<F extends Fields>(component: Component<F>): ComponentChanges<F>;
  /** The value if it changed or was added, `null` if it was removed, and otherwise `undefined`. */
  of<F extends Fields>(resource: ReadonlyResource<F>): Values<F> | null | undefined;
  /** The records emitted, oldest first. A first take has those that have not expired. */
  of<F extends Fields>(event: EventDefinition<F>): Values<F>[];
}

/** A reader of changes with a cursor of its own. */
export interface Feed {
  /** Everything since the last take. The first take has the whole state as added. */
  take(): Batch;
  /** Ends the feed and its cost. Later takes throw; closing again does nothing. */
  close(): void;
}
