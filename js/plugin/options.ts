/** The options of `precept()`, in any bundler. */
export interface PluginOptions {
  /** Modules to leave as they are, by glob or pattern. Their functions see only their parameters. */
  readonly exclude?: readonly (string | RegExp)[];
  /** Installed packages to describe as fully as your own code. Small libraries of helpers need no mention. */
  readonly packages?: readonly string[];
  /** `true` keeps the WebAssembly within the scripts, for a page that may not fetch a file. */
  readonly inlineCore?: boolean;
}
