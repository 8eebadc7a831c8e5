export type { Command, CommandFields, CommandValue } from './batches/command.ts';
export type { Bounds, Point, Region, Selection } from './world/where.ts';
export * from './define/index.ts';
export { DesyncError, PreceptError, RuleError, type ErrorCode } from './errors.ts';
export type { Checkpoint, LoadOptions, SavedWorld } from './saves/saved-world.ts';
export type { SavedEntity, SavedFields, SavedIds, SavedRule } from './saves/saved-world.ts';
export { syncTest } from './world/sync-test.ts';
export type { ApplyOptions, WatchOptions } from './world/batch.ts';
export type {
  Batch,
  ComponentChanges,
  ResourceChanges,
  EntityColumns,
  Feed,
} from './world/batch.ts';
export type { Subscriber } from './world/subscriptions.ts';
export { createWorld } from './world/create-world.ts';
export type { RuleStats } from './engines/interface/engine.ts';
export type {
  Borrow,
  Execution,
  Explanation,
  RuleConflict,
  RuleExplanation,
} from './world/explain.ts';
export type { WorldOptions } from './world/options.ts';
export type { Coordinates, LiveQuery, NumberKey, QueryTerm } from './world/query.ts';
export type { Applied, WorldInfo } from './engines/interface/results.ts';
export type { Store } from './engines/interface/store.ts';
export type { Stats, World } from './world/world.ts';
