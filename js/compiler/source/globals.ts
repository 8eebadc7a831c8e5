/** The globals that compile. */

/** Stands for `console`, whose methods a program may replace. */
export const CONSOLE: Readonly<Record<string, object>> = Object.freeze(
  Object.fromEntries(['log', 'info', 'warn', 'error', 'debug'].map((name) => [name, () => name])),
);

export const GLOBALS: ReadonlyMap<string, unknown> = new Map(
  Object.entries({
    undefined,
    NaN,
    Infinity,
    Math,
    Number,
    Boolean,
    String,
    console: CONSOLE,
    Array,
    Object,
    isNaN,
    isFinite,
    Float32Array,
    Float64Array,
    Int8Array,
    Uint8Array,
    Int16Array,
    Uint16Array,
    Int32Array,
    Uint32Array,
  }),
);
