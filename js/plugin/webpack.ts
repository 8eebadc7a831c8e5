/** `precept-ecr/webpack` */
import type { PluginOptions } from './options.ts';
import { unplugin } from './plugin.ts';

export type { PluginOptions } from './options.ts';

/** A plugin for webpack. It is described without that tool's types, so that it fits any version. */
export interface WebpackPlugin {
  /** @hidden */
  apply(compiler: unknown): void;
}

/**
 * The build plugin, for webpack: `plugins: [precept()]`. With it, rules use the constants and helpers
 * around them, across modules.
 */
export const precept = (options?: PluginOptions): WebpackPlugin => unplugin.webpack(options);
