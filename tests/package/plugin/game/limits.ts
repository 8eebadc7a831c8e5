import { bounded, half } from './tuning.ts';

export const REACH = bounded(half(160));

export function doubled(value: number): number {
  return bounded(2 * value);
}
