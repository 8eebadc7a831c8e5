/** `precept-ecr/esbuild` */
import type { PluginOptions } from './options.ts';
import { unplugin } from './plugin.ts';

export type { PluginOptions } from './options.ts';

/** A plugin for esbuild. It is described without that tool's types, so that it fits any version. */
export interface EsbuildPlugin {
  name: string;
  /** @hidden */
  setup(build: unknown): void | Promise<void>;
}

/**
 * The build plugin, for esbuild: `plugins: [precept()]`. With it, rules use the constants and helpers
 * around them, across modules.
 */
export const precept = (options?: PluginOptions): EsbuildPlugin => unplugin.esbuild(options);
