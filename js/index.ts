export * from './define/index.ts';
export { PreceptError, RuleError, type ErrorCode } from './errors.ts';
export type { Batch, ComponentChanges, EntityColumns, Feed } from './world/batch.ts';
export { createWorld } from './world/create-world.ts';
export type { Explanation, RuleExplanation } from './world/explain.ts';
export type { WorldOptions } from './world/options.ts';
export type { LiveQuery, QueryTerm } from './world/query.ts';
export type { World, WorldInfo } from './world/world.ts';
