/** `precept-ecr/rollup` */
import type { PluginOptions } from './options.ts';
import { unplugin } from './plugin.ts';

export type { PluginOptions } from './options.ts';

/** A plugin for Rollup. It is described without that tool's types, so that it fits any version. */
export interface RollupPlugin {
  name: string;
}

/**
 * The build plugin, for Rollup: `plugins: [precept()]`. With it, rules use the constants and helpers
 * around them, across modules. List it before any plugin that compiles TypeScript.
 */
export const precept = (options?: PluginOptions): RollupPlugin =>
  unplugin.rollup(options) as RollupPlugin;
