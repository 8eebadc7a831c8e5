/** A target that is one number, and no race between contestants. */

/** Makes a count of entities or clients smaller, for a test. */
export type Scale = (count: number) => number;

export interface Measurement {
  readonly unit: string;
  readonly bound: 'at least' | 'at most';
  readonly target: number;
  measure(scale: Scale): Promise<number>;
}
