export const clamp = (value: number, min: number, max: number) =>
  Math.max(min, Math.min(max, value));

/** The value that is `share` of the way from one number to another. */
export const mix = (from: number, to: number, share: number) => from + (to - from) * share;
