/** The options of `precept()`, in any bundler. */
export interface PluginOptions {
  /** Modules to leave as they are, by glob or pattern. Their functions see only their parameters. */
  readonly exclude?: readonly (string | RegExp)[];
  /** `true` keeps the WebAssembly within the scripts, for a page that may not fetch a file. */
  readonly inlineCore?: boolean;
}
